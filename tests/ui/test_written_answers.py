import re
import threading

import pytest
from playwright.sync_api import expect

from tests.answers.scripted_llm import MODEL, Reply, ScriptedLLM
from tests.ui.chat_page import ask, beside
from tests.ui.running_app import RunningApp


@pytest.fixture
def llm():
    with ScriptedLLM() as serving:
        yield serving


@pytest.fixture
def app(tmp_path, llm):
    running = RunningApp(tmp_path, web="off", llm_url=llm.url, llm_model=MODEL, llm_role="judge")
    with beside(running) as session:
        session.library.add_upload("kettle.txt", b"The kettle does hold 2 litres.")
    with running:
        yield running


def test_streaming_text_is_marked_unchecked_and_an_invention_does_not_stand(llm, visit):
    last_word = threading.Event()
    llm.replies = ["{}", Reply("The kettle holds 9 litres, for $5 to $10 <img src=/leak.png>. [1]", gate=last_word)]
    page = visit()
    reply = ask(page, "How many litres does the kettle hold?")
    expect(reply).to_contain_text("Not yet checked")
    page.reload()
    expect(reply.locator(".draft")).to_contain_text("9 litres, for $5 to $10 <img src=/leak.png>")

    last_word.set()
    expect(reply.locator(".answer")).to_contain_text("The kettle does hold 2 litres.")
    expect(reply).not_to_contain_text("Not yet checked")
    expect(reply).not_to_contain_text("9 litres")

    llm.replies = [
        "{}",
        "The kettle does hold 2 litres. [1]\n\n1. The kettle does hold 2 litres. [1]\n2. It has 3. [1]",
    ]
    steps = ask(page, "How many litres does the kettle hold, step by step?").locator(".answer li")
    expect(steps).to_have_text(["The kettle does hold 2 litres. [1]", re.compile("Withheld")])
