"""Seeded bursts of real clicks and keys on a busy machine. Each input must count once.

A busy machine is one on which messages are late, so beside the load the app is frozen for part of each burst, and its
replies are held up on their way. GLASSRAG_TEST_BURSTS is the number of seeds.
"""

import os
import random
import subprocess
import sys
from contextlib import ExitStack, contextmanager, nullcontext

import pytest
from playwright.sync_api import expect

from tests.ui.chat_page import ask, beside, button, question_box, upload
from tests.ui.running_app import RunningApp

SEEDS = range(int(os.environ.get("GLASSRAG_TEST_BURSTS", 1)))
# While `lag` is set, each of the app's messages reaches the page that many milliseconds late, in order.
LAGGING_SOCKET = """{
  const { addEventListener } = WebSocket.prototype;
  let last = Promise.resolve();
  WebSocket.prototype.addEventListener = function (type, listener) {
    addEventListener.call(this, type, type !== "message" ? listener : (event) => {
      const due = window.lag && new Promise((done) => setTimeout(done, window.lag));
      last = last.then(() => due).then(() => listener(event));
    });
  };
}"""
# So that a poll falls due before the key's own message is sent.
STALL_AT_NEXT_KEY = """stall => addEventListener("keydown", () => {
  for (const end = Date.now() + stall; Date.now() < end;);
}, { once: true, capture: true })"""


@pytest.fixture(scope="module")
def app(tmp_path_factory):
    with RunningApp(tmp_path_factory.mktemp("app")) as running:
        yield running


@pytest.fixture
def session(app):
    with beside(app) as opened:
        opened.library.add_upload("warranty.txt", b"The warranty does last 24 months.")
        yield opened
        opened.remove([each.name for each in opened.library.documents()])


@pytest.fixture(params=SEEDS)
def chance(request):
    return random.Random(request.param)


@pytest.fixture
def lagging(visit, app):
    def open_page(path=""):
        page = visit("/_stcore/health")
        page.add_init_script(LAGGING_SOCKET)
        page.goto(app.url + path)
        return page

    return open_page


@contextmanager
def busy(page, chance):
    page.evaluate("lag => window.lag = lag", chance.randint(500, 900))
    load = subprocess.Popen([sys.executable, "-c", "while True: pass"])
    try:
        yield lambda: page.wait_for_timeout(chance.choice([0, 0, 50, 250]))
    finally:
        load.kill()
        load.wait()
        page.evaluate("window.lag = 0")


def drained(page):
    """Messages are taken in order, so all earlier ones are done with once this one's reply shows."""
    page.get_by_role("link", name="Find").click()
    expect(page.get_by_label("Text to find")).to_be_visible()


def names_in(session):
    return {each.name for each in session.library.documents()}


def test_each_question_is_stored_once_and_in_order(lagging, app, session, chance):
    page, questions = lagging(), [f"Warranty {number}?" for number in range(6)]

    def send(question):
        page.keyboard.insert_text(question)
        page.evaluate(STALL_AT_NEXT_KEY, 300)
        for _ in range(chance.randint(1, 2)):
            page.keyboard.press("Enter")
        expect(question_box(page)).to_have_value("")

    question_box(page).click()
    with ExitStack() as first_answer:
        first_answer.enter_context(app.held())
        send(questions[0])
        expect(button(page, "Stop")).to_be_visible()  # so the page is polling
        with busy(page, chance) as pause:
            with app.frozen():
                first_answer.close()
                for question in questions[1:4]:
                    send(question)
            for question in questions[4:]:
                pause()
                send(question)
    expect(page.locator(".question").last).to_have_text(questions[-1])
    drained(page)
    assert [turn.query for turn in session.chats.turns(session.chats.recent()[0].id)] == questions


def test_each_upload_is_handled_once_and_ticks_nothing(lagging, session, chance):
    for number in range(20):
        session.library.add_upload(f"old {number}.txt", f"Old {number}.".encode())
    page, before = lagging("/library"), names_in(session)
    search = page.get_by_placeholder("Search names")
    expect(page.get_by_text("old 19.txt")).to_be_visible()
    batches = [{f"a {batch}{each}.txt": f"New {batch}{each}.".encode() for each in "xyz"} for batch in range(2)]
    with busy(page, chance) as pause:
        for batch in batches:
            upload(page, batch)
            for _ in range(2):  # each is a message, and reports the files and the rows that have gone since
                pause()
                search.press("Space")
                search.press("Enter")
    expect(page.get_by_text("27 documents")).to_be_visible()
    drained(page)
    page.get_by_role("link", name="Library").click()
    expect(page.get_by_text("a 1z.txt").first).to_be_visible()
    assert names_in(session) == before.union(*batches)
    assert page.get_by_text("unchanged").count() == 0
    assert page.get_by_text("selected").count() == 0


def test_just_what_was_ticked_is_removed(lagging, app, session, chance):
    names = [f"note {number}.txt" for number in range(5)]
    for name in names:
        session.library.add_upload(name, name.encode())
    page, ticked = lagging("/library"), {names[0]}
    page.get_by_text(names[0]).click()
    expect(page.get_by_text("1 selected")).to_be_visible()
    with busy(page, chance) as pause:
        for name in chance.choices(names[1:], k=7):
            with app.frozen() if chance.random() < 0.3 else nullcontext():
                if chance.random() < 0.5:
                    page.get_by_text(name).click()
                else:
                    page.get_by_role("checkbox", name=name).press("Space")
                ticked ^= {name}
                pause()
        button(page, "Remove").click()
        button(page.get_by_role("dialog"), "Remove for good").dblclick()
    expect(page.get_by_role("dialog")).to_have_count(0)
    drained(page)
    assert names_in(session) == {*names, "warranty.txt"} - ticked


def test_a_late_message_undoes_no_choice_that_was_made_since(lagging, session, chance):
    session.library.edit(["warranty.txt"], {"collection": "Shop"})
    session.library.set_never_web("Shop", False)
    session.choose(web=None)
    page = lagging()
    never = button(ask(page, "What do sea otters eat?"), "Never")
    expect(never).to_be_visible()
    with busy(page, chance) as pause:
        never.click()
        for _ in range(3):
            page.get_by_text("Step through").click()
            pause()
    page.get_by_role("link", name="Library").click()
    page.get_by_role("tab", name="Collections").click()
    with busy(page, chance) as pause:
        page.get_by_text("Never use the web", exact=True).click()
        for name in ("Find", "Grid", "Chat"):
            page.get_by_role("link", name=name).click()
            pause()
    expect(page.get_by_role("radio", name="Off")).to_be_checked()
    drained(page)
    assert session.library.web_forbidden({"collections": ["Shop"]}) == "Shop"
