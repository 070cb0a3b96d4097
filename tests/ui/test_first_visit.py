"""A newcomer's first minutes: nothing downloaded, nothing added and nothing chosen."""

import pytest
from playwright.sync_api import expect

from tests.ui.chat_page import ask, button, question_box, replies, web_settings
from tests.ui.running_app import RunningApp
from tests.web.loopback import LoopbackWeb

PAGES = {
    "Kilimanjaro": "Mount Kilimanjaro is 5,895 metres tall.",
    "Penicillin": "Alexander Fleming discovered penicillin in 1928.",
}


@pytest.fixture
def web():
    with LoopbackWeb(PAGES) as serving:
        yield serving


@pytest.fixture
def app(tmp_path, web):
    (tmp_path / "download").touch()
    with RunningApp(tmp_path, **web_settings(web)) as running:
        yield running


def test_from_an_empty_page_to_answers_that_outlast_a_restart(app, web, visit):
    page = visit()
    expect(page.get_by_text("Downloading a-model, once only")).to_be_visible()
    expect(page.get_by_text("Your library is empty")).to_be_visible()
    expect(page.get_by_text("you are asked before the question goes to SearXNG")).to_be_visible()
    question_box(page).fill("half a thought")
    (app.folder / "download").unlink()
    expect(page.get_by_text("Downloading a-model")).to_be_hidden()
    expect(question_box(page)).to_have_value("half a thought")

    button(page, "Load sample documents").click()
    expect(page.get_by_text("Your library has 4 documents")).to_be_visible()
    button(page, "How long is the warranty on the Breeze 300?").click()
    expect(replies(page).first).to_contain_text("From your documents")
    expect(replies(page).first).to_contain_text("24 months")

    reply = ask(page, "How tall is Mount Kilimanjaro, for Ana's trip?")
    expect(reply).to_contain_text("Exactly this goes to SearXNG")
    page.reload()
    expect(reply.get_by_role("textbox")).to_have_value("How tall is Mount Kilimanjaro, for Ana's trip?")
    assert web.requests == []
    reply.get_by_role("textbox").fill("Kilimanjaro height")
    button(reply, "This time").click()
    expect(reply.locator(".answer")).to_be_visible()
    assert web.queries == ["Kilimanjaro height"]

    reply = ask(page, "Who discovered penicillin?")
    button(reply, "Always").click()
    expect(reply).to_contain_text("From the web")
    expect(reply).to_contain_text("Alexander Fleming")
    expect(page.get_by_role("radio", name="Auto")).to_be_checked()

    address = page.url.removeprefix(app.url)
    page.close()
    app.stop()
    app.start()
    page = visit(address)
    button(replies(page).first, "Trace").click()
    expect(page.locator(".st-key-trace_pane")).to_contain_text("How long is the warranty on the Breeze 300?")
    expect(page.get_by_role("radio", name="Auto")).to_be_checked()
    expect(ask(page, "How tall is Mount Kilimanjaro?")).to_contain_text("5,895 metres")


def test_never_sends_nothing_and_can_be_undone_beside_the_chat(app, web, visit):
    (app.folder / "download").unlink()
    page = visit()
    button(page, "Who discovered penicillin?").click()
    button(page, "Never").click()
    expect(replies(page).first).to_contain_text("No answer")
    expect(replies(page).first).to_contain_text("library is empty")
    expect(page.get_by_role("radio", name="Off")).to_be_checked()

    page.get_by_role("radio", name="Ask").click()
    button(page, "Ask again").click()
    reply = replies(page).nth(1)
    expect(button(reply, "Send")).to_be_visible()
    button(reply, "Skip").click()
    expect(reply).to_contain_text("No answer")
    assert web.requests == []
