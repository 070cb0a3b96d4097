"""Commands run in the test's own process. `conftest.py` imports the fixtures."""

import json
from types import SimpleNamespace

import pytest

from pipeline.cli import entry
from pipeline.graph import parts
from tests.fakes import FakeModels


@pytest.fixture
def models():
    return FakeModels()


@pytest.fixture
def run(models, monkeypatch, capsys):
    """Runs a command in this process with the fake models and the web off."""
    monkeypatch.setattr(parts, "Models", lambda settings: models)
    monkeypatch.setenv("GLASSRAG_WEB", "off")

    def run_one(*words):
        try:
            status = entry.run(words)
        except SystemExit as leaving:
            status = leaving.code
        out, err = capsys.readouterr()
        lines = [json.loads(line) for line in out.splitlines()] if "--json" in words else None
        return SimpleNamespace(status=status, out=out, err=err, lines=lines)

    return run_one


def listed(run):
    return {line["name"]: line for line in run("list", "--json").lines}
