from dataclasses import replace

import pytest

from pipeline.library.library import Library
from pipeline.storage.database import Database
from tests.fakes import FakeEmbedder
from tests.library.support import RunningChroma


@pytest.fixture(scope="package")
def chroma_server(tmp_path_factory):
    with RunningChroma(tmp_path_factory.mktemp("chroma")) as server:
        yield server


@pytest.fixture
def open_library(settings):
    """Opens the test's library, as often as asked, with any settings changed."""
    opened = []

    def open_it(embedder=None, **changes):
        changed = replace(settings, **changes)
        opened.append(Library(changed, Database(changed.home), embedder or FakeEmbedder()))
        return opened[-1]

    yield open_it
    for each in opened:
        each.close()
        each.database.close()


@pytest.fixture(params=["embedded", pytest.param("server", marks=pytest.mark.server)])
def chroma_url(request, monkeypatch):
    """Runs a test twice: with embedded Chroma, and against a real server."""
    url = request.getfixturevalue("chroma_server").url if request.param == "server" else None
    monkeypatch.setenv("GLASSRAG_CHROMA_URL", url or "")
    return url


@pytest.fixture
def library(open_library, chroma_url):
    return open_library(chroma_url=chroma_url)
