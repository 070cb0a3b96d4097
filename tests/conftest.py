"""Every test gets a library of its own and none of the caller's settings. In CI a skipped test fails."""

import gc
import os
from pathlib import Path
from unittest.mock import patch

import pytest

from pipeline.models.local import Models
from pipeline.models.preparation import PreparedModel
from pipeline.settings import Settings, load_settings
from pipeline.storage.database import Database

os.environ["PYTHON_KEYRING_BACKEND"] = "keyring.backends.null.Keyring"  # never the caller's own


def pytest_collection_modifyitems(items):
    """The browser's tests are the longest, so they start first, and no worker is left with one at the end."""
    items.sort(key=lambda item: item.path.parent.name != "ui")


def pytest_collection_finish():
    """As in the app. What the imports made, torch's millions of objects included, need not be looked at again."""
    gc.set_threshold(50_000)
    gc.freeze()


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


class Unconverted(PreparedModel):
    def _on_cpu(self):
        from pipeline.models.originals import Original  # here, to spare the other tests torch

        return Original(self.spec)


def _models():
    cache = os.environ.get("GLASSRAG_CACHE")
    return Models(Settings(cache=Path(cache)) if cache else Settings())


@pytest.fixture(scope="session")
def real_models():
    return _models()


@pytest.fixture(scope="module", params=["converted", "unconverted"])
def either_models(request):
    """Runs a test twice: on the int8 models, whose last digits differ between processors, and on their originals.

    The originals are large, so each loads when it is first used, and goes with the module.
    """
    if request.param == "converted":
        return request.getfixturevalue("real_models")
    with patch("pipeline.models.local.PreparedModel", Unconverted):
        return _models()


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome = "failed"
        report.longrepr = f"Nothing may be skipped in CI: {report.longrepr[-1]}"
    return report
