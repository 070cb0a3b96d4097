import re

import pytest
from playwright.sync_api import expect

from tests.ui.chat_page import ask, beside, button
from tests.ui.running_app import RunningApp

FILLER = " ".join(f"Crate {number} holds spare hinges and brass screws." for number in range(24))
STORE = f"{FILLER} The cellar key hangs by stairs. Its tag is green and round.\n\n# Birds\n\nOwls nest in barns."
GRAPH = """
def count_words(state, context):
    return {"word_count": len(state["question"].split())}

def customise(graph):
    graph.add_node(count_words, before="search_local", keys=["word_count"])
"""


@pytest.fixture
def app(tmp_path):
    (tmp_path / "own.py").write_text(GRAPH, encoding="utf-8")
    with RunningApp(tmp_path, graph=tmp_path / "own.py") as running:
        yield running


def test_words_are_followed_through_ones_own_graph_and_each_rerun_tests_the_diagnosis(app, visit):
    with beside(app) as session:
        session.library.add_upload("store.md", STORE.encode())
        session.choose(web="off")
    page = visit()
    reply = ask(page, "Where does the cellar key hang?")
    stage = page.locator(".t-loss h3")

    def paste(words):
        page.get_by_label("The words that should have been the answer").fill(words)
        button(page, "Find where they were lost").click()

    page.locator("#node-count_words.done").click()
    expect(page.locator(".st-key-node_card")).to_contain_text(re.compile("word_count=6.*own.py:2.*def count_words"))

    reply.locator('[class*="st-key-source_"] button').first.click()
    page.locator(".reading-text p").last.select_text()
    page.locator(".t-lost-button").click()
    expect(stage).to_have_text("Under the threshold")
    expect(page.locator(".t-loss mark")).to_contain_text("Owls nest in barns")
    button(page, "Rerun with this passage as the answer").click()
    expect(stage).to_have_text("Not lost")

    paste("Owls nest in <b>silos</b>")
    expect(stage).to_have_text("Not read from the file")
    page.get_by_text("Open what was read").click()
    expect(page.locator(".st-key-trace .reading-text")).to_contain_text("Owls nest in barns")

    paste("brass screws. The cellar key hangs by stairs. Its tag is gre-\nen")
    expect(stage).to_have_text("Cut in two")
    expect(stage).to_be_in_viewport()
    button(page, "Rerun at passage size 300").click()
    expect(page.locator(".t-loss .t-judged")).to_have_count(1)
    page.get_by_role("tab", name="Compare").click()
    expect(page.locator(".t-changed")).to_contain_text("Passage size")
