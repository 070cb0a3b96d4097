import errno
import os
import pwd
import signal
import socket
import sys
import tomllib

import httpx
import pytest
from playwright.sync_api import expect

from pipeline.access import tokens
from pipeline.access.hosting import Hosting
from pipeline.api.failures import failure
from pipeline.readers.limits import MAX_FILE_BYTES
from pipeline.ui.guard import is_own
from tests.ui.other_account import IS_REAL, other_account
from tests.ui.running_app import ROOT, RunningApp


@pytest.fixture(autouse=True)
def no_download_connection():
    """With one left open, this process would look like a tunnel."""
    if hub := sys.modules.get("huggingface_hub"):
        hub.close_session()


WEBSOCKET = {
    "Connection": "Upgrade",
    "Upgrade": "websocket",
    "Sec_WebSocket_Version": "13",
    "Sec_WebSocket_Key": "AAAAAAAAAAAAAAAAAAAAAA==",
}
PRIVATE = Hosting(ROOT)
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
    assert is_own(host, None, PRIVATE)
    assert is_own(host, f"http://{host}", PRIVATE)
    assert not is_own(host, "null", PRIVATE)


@pytest.mark.parametrize("host", ["", "localhost.test", "127.0.0.1.test", "a.localhost", "localhost:1@a.test"])
def test_names_that_only_look_like_loopback_are_not(host):
    assert not is_own(host, None, PRIVATE)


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


@pytest.fixture(scope="module")
def stranger(app):
    with other_account(app) as address:
        yield address


def status(address, path, method="GET", **headers):
    named = {name.replace("_", "-"): value for name, value in headers.items()}
    with httpx.stream(method, address + path, headers=named, trust_env=False, verify=False) as response:
        return response.status_code


def test_another_account_needs_the_token_everywhere(app, stranger):
    own = app.url.removeprefix("http://")  # or the relay's port alone would give it away
    for path in ("/", "/library", "/media/a.png", "/_stcore/metrics", "/_stcore/upload_file/a/b"):
        assert status(app.url, path) != 401
        assert status(stranger, path, Host=own) == status(stranger, path, "PUT", Host=own) == 401
        assert status(stranger, f"{path}?token={app.token}", Authorization="Bearer wrong") == 401
        assert status(stranger, path, Authorization=f"Bearer {app.token}") != 401
    assert status(stranger, "/_stcore/stream", Host=own, **WEBSOCKET) == 403
    assert status(stranger, "/_stcore/stream", Authorization=f"Bearer {app.token}", **WEBSOCKET) == 101


@pytest.mark.parametrize("header", ["X_Forwarded_For", "X_Forwarded_Host", "Forwarded", "Via", "X_Real_IP"])
def test_a_request_through_the_owners_proxy_is_not_the_owners(app, header):
    assert status(app.url, "/", **{header: "127.0.0.1"}) == 401


def test_a_browser_behind_the_owners_tunnel_from_another_port_is_not_the_owners(app):
    assert [app.request("/", Host=f"localhost{port}").status for port in (f":{app.port}", ":9", "")] == [200, 401, 401]


def test_a_bare_relay_in_the_owners_account_needs_the_token(app):
    own = app.url.removeprefix("http://")
    with other_account(app, pwd.getpwuid(os.geteuid()).pw_name) as relay:
        assert (status(app.url, "/"), status(relay, "/", Host=own)) == (200, 401)
        assert status(relay, "/_stcore/stream", Host=own, **WEBSOCKET) == 403
        assert status(relay, "/", Host=own, Authorization=f"Bearer {app.token}") == 200


@pytest.mark.parametrize("path", ["/api", "/api/ask", "/v1/models"])
def test_programs_need_the_token_even_in_the_owners_account(app, path):
    refused = httpx.get(app.url + path, trust_env=False, verify=False)
    assert refused.status_code == 401
    assert "glassrag token" in (message := refused.json()["error"]["message"])
    assert refused.json() == failure(401, message)
    assert status(app.url, path, Authorization=f"bearer {app.token}") != 401


def test_another_accounts_browser_gets_in_with_the_token_and_its_cookie_is_of_no_use_to_others(app, stranger, chromium):
    with chromium.new_context(locale="ko-KR") as korean:
        page = korean.new_page()
        page.goto(stranger)
        expect(page.get_by_role("heading")).to_have_text("비공개 라이브러리입니다")
    with chromium.new_context(locale="en-US") as context:
        page = context.new_page()
        page.goto(stranger)
        page.get_by_label("Token").fill("wrong")
        page.keyboard.press("Enter")
        expect(page.get_by_role("alert")).to_contain_text("not the token")
        page.get_by_label("Token").fill(app.token)
        page.keyboard.press("Enter")
        expect(page.get_by_test_id("stChatInput")).to_be_visible()

        cookies = "; ".join(f"{each['name']}={each['value']}" for each in context.cookies())
        assert app.token not in cookies + page.url + page.evaluate("JSON.stringify(localStorage)") + app.log
        assert status(stranger, "/media/a.png", Cookie=cookies) == 404
        assert status(stranger, "/_stcore/stream", Cookie=cookies, **WEBSOCKET) == 403
        assert status(stranger, "/api/ask", Cookie=cookies) == 401
        if IS_REAL:
            with other_account(app, "daemon") as third:
                assert status(third, "/", Cookie=cookies, Host=stranger.removeprefix("http://")) == 401

        tokens.issue(app.home, renew=True)
        expect(page.get_by_role("heading", name="This library is private")).to_be_visible()


def test_no_other_server_can_take_localhosts_other_address_since_the_app_answers_there(app):
    with pytest.raises(OSError) as refusal:
        socket.create_server(("::1", app.port), family=socket.AF_INET6).close()
    if refusal.value.errno == errno.EADDRINUSE:  # else the machine has no IPv6
        address = f"http://[::1]:{app.port}"
        assert (status(address, "/"), status(address, "/api/documents")) == (200, 401)
        assert status(address, "/_stcore/stream", **WEBSOCKET) == 101


def test_starting_logs_the_address_and_nothing_else(app):
    assert app.log.splitlines() == [f"Glassrag is at http://localhost:{app.port} (Ctrl+C stops it)"]


def test_ctrl_c_ends_it_as_it_ends_any_command(tmp_path):
    with RunningApp(tmp_path) as running:
        assert running.stop(signal.SIGINT) == 130
    assert "glassrag: interrupted." in running.log
