import os

import pytest

from pipeline.web import fallback, searching


@pytest.fixture(autouse=True)
def no_proxy_and_short_pauses(monkeypatch):
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    monkeypatch.setattr(searching, "RETRY_PAUSE", 0.01)


@pytest.fixture
def impatient(monkeypatch):
    """For tests that wait for a deadline to pass."""
    monkeypatch.setattr(fallback, "SEARCH_SECONDS", 1.0)
    monkeypatch.setattr(fallback, "DOWNLOAD_SECONDS", 1.5)
