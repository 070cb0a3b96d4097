"""`python -m tests.ui.fake_app PORT` serves the real app with the fake models.

While a file named `hold` is in the working folder, the reader waits, so that a test can look at a run half done.
"""

import sys
import time
from pathlib import Path

from pipeline.models import local
from pipeline.ui.server import serve
from tests.fakes import FakeModels, FakeReader


class HeldReader(FakeReader):
    def read(self, question, texts):
        while Path("hold").exists():
            time.sleep(0.05)
        return super().read(question, texts)


class AppModels(FakeModels):
    def __init__(self, settings):
        super().__init__()
        self.reader = HeldReader()


if __name__ == "__main__":
    local.Models = AppModels
    serve(int(sys.argv[1]))
