import pytest
from playwright.sync_api import expect

from tests.ui.chat_page import ask, beside, button, replies, web_settings
from tests.ui.running_app import RunningApp
from tests.web.loopback import LoopbackWeb

GUIDE = """# Fares <b>

Kids ride free.

# Boarding

Passengers must show these papers:

- a ticket
- a passport `<img src=/leak.png>`
"""


@pytest.fixture(scope="module")
def web():
    with LoopbackWeb({}) as serving:
        yield serving


@pytest.fixture(scope="module")
def app(tmp_path_factory, web):
    running = RunningApp(tmp_path_factory.mktemp("app"), **web_settings(web))
    with beside(running) as session:
        session.library.add_upload("ferry.md", GUIDE.encode())
    with running:
        yield running


def test_a_list_is_quoted_under_its_heading_with_the_direct_sentence_marked_and_is_read_from_its_start(visit):
    page = visit()
    page.set_viewport_size({"width": 390, "height": 470})
    answer = ask(page, "Which papers must passengers show?").locator(".answer")
    expect(answer.locator("b")).to_have_text("Boarding")
    expect(answer.locator("mark")).to_have_text("Passengers must show these papers:")
    assert answer.inner_text().split("\n")[2:] == ["• a ticket", "• a passport <img src=/leak.png> [1]"]
    expect(button(replies(page), "Trace")).to_be_attached()
    expect(button(replies(page), "Trace")).not_to_be_in_viewport(ratio=1)
    expect(page.locator(".question")).to_be_in_viewport(ratio=0.9)


def test_a_closest_passage_can_be_read_before_the_web_and_accepted_in_one_click(visit, web):
    page = visit()
    reply = ask(page, "Can passengers bring parrots, ferrets or papers?")
    expect(reply).to_contain_text("Search the web?")
    expect(reply.locator(".closest").first).to_contain_text("Kids ride free.")  # the text around it, too
    button(reply, "Read in the document").first.click()
    expect(page.get_by_role("dialog").locator("mark")).to_contain_text("a ticket")
    expect(page.get_by_role("dialog")).to_contain_text("Kids ride free.")
    expect(page.locator(".st-key-workspace img")).to_have_count(0)
    button(reply, "Use as the answer").first.click()
    expect(replies(page).last.locator(".answer")).to_contain_text("a ticket")
    assert web.requests == []
