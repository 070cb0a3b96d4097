"""`python -m tests.ui.fake_app PORT` serves the real app with the fake models.

While a file named `hold` is in the working folder, the reranker waits, so that a test can look at a run half done.
"""

import sys
import time
from pathlib import Path

from pipeline.models import local
from pipeline.ui.server import serve
from tests.fakes import FakeModels, FakeReranker


class HeldReranker(FakeReranker):
    def score(self, query, texts):
        while Path("hold").exists():
            time.sleep(0.05)
        return super().score(query, texts)


class AppModels(FakeModels):
    def __init__(self, settings):
        super().__init__()
        self.reranker = HeldReranker()


if __name__ == "__main__":
    local.Models = AppModels
    serve(int(sys.argv[1]))
