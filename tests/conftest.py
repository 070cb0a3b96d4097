"""Every test gets a library of its own and none of the caller's settings. In CI a skipped test fails."""

import os
from pathlib import Path

import pytest

from pipeline.models.local import Models
from pipeline.settings import Settings, load_settings
from pipeline.storage.database import Database

os.environ["PYTHON_KEYRING_BACKEND"] = "keyring.backends.null.Keyring"  # never the caller's own


@pytest.fixture(autouse=True)
def own_home(tmp_path, monkeypatch):
    for name in list(os.environ):
        if name.startswith("GLASSRAG_") and name != "GLASSRAG_CACHE":
            monkeypatch.delenv(name)
    monkeypatch.setenv("GLASSRAG_HOME", str(tmp_path / "home"))
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def settings(own_home):
    return load_settings()


@pytest.fixture
def database(settings):
    opened = Database(settings.home)
    yield opened
    opened.close()


@pytest.fixture(scope="session")
def real_models():
    cache = os.environ.get("GLASSRAG_CACHE")
    return Models(Settings(cache=Path(cache)) if cache else Settings())


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome = "failed"
        report.longrepr = f"Nothing may be skipped in CI: {report.longrepr[-1]}"
    return report
