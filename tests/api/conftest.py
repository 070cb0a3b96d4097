"""One app, with the fake models, a small library and a small web, serves every test of the HTTP doors."""

from contextlib import contextmanager

import httpx
import pytest

from tests.graph.world import DOCUMENTS, PAGES, open_session, session, web  # noqa: F401
from tests.ui.chat_page import beside, web_settings
from tests.ui.running_app import RunningApp
from tests.web.loopback import LoopbackWeb


@pytest.fixture(scope="package")
def shared_web():
    with LoopbackWeb(PAGES) as server:
        yield server


@pytest.fixture(scope="package")
def app(tmp_path_factory, shared_web):
    with RunningApp(tmp_path_factory.mktemp("api"), **web_settings(shared_web)) as running:
        yield running
    assert "Traceback" not in running.log, running.log


@pytest.fixture(scope="package")
def client(app):
    headers = {"Authorization": f"Bearer {app.token}"}
    with httpx.Client(base_url=app.url, headers=headers, timeout=60, trust_env=False) as opened:
        files = [("file", (name, text.encode())) for name, text in DOCUMENTS.items()]
        assert opened.post("/api/documents", files=files).status_code == 200
        yield opened


@pytest.fixture
def sent(shared_web):
    """Gives the queries that have reached the web during this test."""
    shared_web.requests.clear()
    return lambda: shared_web.queries


@pytest.fixture
def web_mode(app):
    @contextmanager
    def chosen(mode):
        with beside(app) as owner:
            owner.choose(web=mode)
            try:
                yield
            finally:
                owner.choose(web=None)

    return chosen
