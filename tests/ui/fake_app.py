"""`python -m tests.ui.fake_app [OPTION...] PORT` serves the real app with the fake models.

While a file named `hold` is in the working folder, the sifter waits, so that a test can look at a run half done.
While one named `download` is there, the models seem to be downloading.
A synced folder's changes wait for QUIET_SECONDS, an hour by default, so that no test's own sync races the watcher.
"""

import os
import sys
import time
from pathlib import Path

from pipeline.cli.entry import run
from pipeline.graph import parts
from pipeline.library.following import waiting
from pipeline.models import local
from pipeline.models.preparation import Progress
from tests.fakes import FakeJudge, FakeModels


def wait_while(name):
    while Path(name).exists():
        time.sleep(0.05)


class HeldJudge(FakeJudge):
    def read(self, question, texts, contexts):
        wait_while("hold")
        return super().read(question, texts, contexts)


class AppModels(FakeModels):
    def __init__(self, settings):
        super().__init__()
        self.sifter = HeldJudge()

    @property
    def progress(self):
        return Progress("Downloading a-model, once only: 40 MB so far", 0.4) if Path("download").exists() else None

    def warm_up(self):
        wait_while("download")


if __name__ == "__main__":
    local.Models = parts.Models = AppModels
    waiting.QUIET_SECONDS = float(os.environ.get("QUIET_SECONDS", 3600))
    sys.exit(run(["serve", *sys.argv[1:-1], "--port", sys.argv[-1]]))
