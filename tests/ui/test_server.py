import tomllib

import pytest

from pipeline.readers.limits import MAX_FILE_BYTES
from pipeline.ui.guard import is_own
from tests.ui.running_app import ROOT

WEBSOCKET = {
    "Connection": "Upgrade",
    "Upgrade": "websocket",
    "Sec_WebSocket_Version": "13",
    "Sec_WebSocket_Key": "AAAAAAAAAAAAAAAAAAAAAA==",
}
CONFIG = tomllib.loads((ROOT / ".streamlit" / "config.toml").read_text(encoding="utf-8"))


@pytest.mark.parametrize(
    ("method", "path"),
    [
        ("GET", "/"),
        ("GET", "/library"),
        ("GET", "/_stcore/health"),
        ("GET", "/_stcore/host-config"),
        ("GET", "/media/a.png"),
        ("GET", "/favicon.png"),
        ("PUT", "/_stcore/upload_file/a/b"),
    ],
)
def test_a_foreign_host_is_refused_on_every_route(app, method, path):
    assert app.request(path, method, Host=f"rebound.test:{app.port}").status == 403


def test_only_the_apps_own_page_may_open_the_websocket(app):
    assert app.request("/_stcore/stream", Origin=app.url, **WEBSOCKET).status == 101
    assert app.request("/_stcore/stream", Host="rebound.test", **WEBSOCKET).status == 403
    assert app.request("/_stcore/stream", Origin="http://localhost:1", **WEBSOCKET).status == 403


@pytest.mark.parametrize("host", ["localhost", "LOCALHOST:8501", "127.0.0.1:80", "[::1]:8501"])
def test_loopback_names_are_the_apps_own(host):
    assert is_own(host, None)
    assert is_own(host, f"http://{host}")
    assert not is_own(host, "null")


@pytest.mark.parametrize("host", ["", "localhost.test", "127.0.0.1.test", "a.localhost", "localhost:1@a.test"])
def test_names_that_only_look_like_loopback_are_not(host):
    assert not is_own(host, None)


def test_the_browser_is_told_to_load_nothing_from_elsewhere(app):
    policy = app.request("/").getheader("Content-Security-Policy")
    sources = {source for directive in policy.split(";") for source in directive.split()[1:]}
    assert policy.startswith("default-src 'self'")
    assert sources <= {"'self'", "'none'", "'unsafe-inline'", "'unsafe-eval'", "data:", "blob:"}


def test_the_server_is_private():
    assert CONFIG["server"]["address"] == "127.0.0.1"
    assert CONFIG["browser"]["gatherUsageStats"] is False
    assert CONFIG["client"]["showErrorDetails"] == "none"


def test_the_upload_limit_is_the_readers_limit():
    assert CONFIG["server"]["maxUploadSize"] * 2**20 == MAX_FILE_BYTES


def test_starting_logs_the_address_and_nothing_else(app):
    assert app.log.splitlines() == [f"Glassrag is at http://localhost:{app.port} (Ctrl+C stops it)"]
