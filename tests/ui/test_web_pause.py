import pytest
from playwright.sync_api import expect

from tests.graph.world import NOWHERE, PAGES, WEB, until
from tests.ui.chat_page import ask, button, web_settings
from tests.ui.running_app import RunningApp
from tests.web.loopback import LoopbackWeb


@pytest.fixture(scope="module")
def web():
    with LoopbackWeb(PAGES) as serving:
        yield serving


@pytest.fixture(scope="module")
def app(tmp_path_factory, web):
    with RunningApp(tmp_path_factory.mktemp("app"), web="ask", **web_settings(web)) as running:
        yield running


def test_stop_ends_a_slow_search_and_a_reworded_query_is_answered_and_shown(visit, web):
    page = visit()
    web.gate.clear()
    reply = ask(page, WEB)
    button(reply, "Send").click()
    until(lambda: web.queries)
    expect(reply).to_contain_text("Searching the web")
    button(reply, "Stop").click()
    expect(reply.locator(".origin")).to_have_text("Stopped")
    expect(page.locator(".t-left")).to_contain_text("1 request")

    reply = ask(page, NOWHERE)
    expect(reply.get_by_role("textbox")).to_have_value(NOWHERE)  # while the first search is still unanswered
    web.gate.set()
    reply.get_by_role("textbox").fill(WEB)
    button(reply, "Send").click()
    expect(reply.locator(".answer")).to_contain_text("urchins")
    expect(reply.locator(".answer")).to_contain_text(f"your rewording: “{WEB}”")
    assert [request.path for request in web.requests] == ["/search", "/search", "/page/Otters"]
