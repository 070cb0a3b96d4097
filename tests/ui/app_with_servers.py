"""`python -m tests.ui.app_with_servers URL PORT` is the fake app, which looks for Ollama at URL and nowhere else."""

import runpy
import sys

from pipeline.llm import discovery

discovery.USUAL_SERVERS = {"Ollama": sys.argv.pop(1)}
runpy.run_module("tests.ui.fake_app", run_name="__main__")
