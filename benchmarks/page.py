"""The page under load, with the real models: `python -m benchmarks.page SET`.

Eight browser sessions ask at once while a 300-page PDF is added; then a 200-turn chat is redrawn beside a 2-turn one.
"""

import argparse
import statistics
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from playwright.sync_api import Browser, Page, expect

from benchmarks import question_sets
from benchmarks.driving import chromium, glassrag, long_pdf, new_session, report
from pipeline.session import Session
from pipeline.settings import Settings
from tests.ui.chat_page import button, question_box, replies, upload
from tests.ui.running_app import RunningApp

SESSIONS = 8
ROUNDS = 3

# Milliseconds from a click until Streamlit has run the script and drawn its result.
_TIME_A_REDRAW = """control => new Promise(done => {
    const app = document.querySelector('[data-testid=stApp]'), started = performance.now();
    new MutationObserver((_, watcher) => {
        if (app.dataset.testScriptState !== 'notRunning') return;
        watcher.disconnect();
        requestAnimationFrame(() => done(performance.now() - started));
    }).observe(app, {attributeFilter: ['data-test-script-state']});
    control.click();
})"""


def question_of(tab: int, round_: int) -> str:
    return f"What is the door code of room R-{tab}{round_}?"


def ask_at_once(browser: Browser, app: RunningApp, session: Session, pdf: bytes) -> None:
    pages = [new_session(browser, app.url) for _ in range(SESSIONS)]
    uploader = new_session(browser, app.url)
    upload(uploader, {"long.pdf": pdf})
    uploader.get_by_text("1 added").wait_for()  # its vectors are still to be made
    print(f"before the questions: {session.library.unindexed_count():,} passages still to embed")
    for round_ in range(ROUNDS):
        for tab, page in enumerate(pages):
            question_box(page).fill(question_of(tab, round_))
        for page in pages:
            question_box(page).press("Enter")
        for tab, page in enumerate(pages):
            expect(replies(page).nth(round_).locator(".answer")).to_contain_text(f"is 77{tab}{round_}.")
        print(f"round {round_ + 1}: {session.library.unindexed_count():,} passages still to embed")
    for tab, page in enumerate(pages):
        expect(page.locator(".question")).to_have_text([question_of(tab, round_) for round_ in range(ROUNDS)])
        page.close()
    if "Traceback" in app.log:
        raise RuntimeError(app.log)
    seconds = [turn.seconds for chat in session.chats.recent() for turn in session.chats.turns(chat.id)]
    print(f"{len(seconds)} right answers, each in its own chat: median {statistics.median(seconds):.1f} s, ", end="")
    print(f"slowest {max(seconds):.1f} s", flush=True)


def chat_of(session: Session, turns: int) -> int:
    chat = session.chats.create()
    for turn in range(turns):
        session.wait(session.send(chat.id, question_of(turn % SESSIONS, turn % ROUNDS)).id)
    return chat.id


def redraw_milliseconds(page: Page) -> float:
    times = []
    for click in range(11):
        page.wait_for_timeout(700)
        times.append(button(replies(page).nth(-1 - click % 2), "Trace").evaluate(_TIME_A_REDRAW))
    page.close()
    return statistics.median(times)


def main(work: Path, prose: str) -> None:
    rooms = (f"{tab}{round_}" for tab in range(SESSIONS) for round_ in range(ROUNDS))
    codes = "\n\n".join(f"## Room R-{room}\n\nThe door code of room R-{room} is 77{room}." for room in rooms)
    glassrag(work / "home", "add", question_sets.write_files({"rooms.md": codes.encode()}, work / "documents"))
    with (
        RunningApp(work, real_models=True, web="off") as app,
        closing(Session(Settings(home=app.home, web="off"))) as session,
        chromium() as browser,
    ):
        ask_at_once(browser, app, session, long_pdf(prose, 300, ""))
        session.library.wait_until_indexed()
        chats = [chat_of(session, turns) for turns in (200, 2)]
        times = [redraw_milliseconds(new_session(browser, f"{app.url}/?chat={chat}")) for chat in chats]
        report("redraw", *times, ("200 turns", "2 turns"), "ms")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("set", type=Path, help="a question set, whose documents fill the PDF")
    given = question_sets.load(parser.parse_args().set)
    with TemporaryDirectory() as scratch:
        main(Path(scratch), b" ".join([*given.library.values(), *given.web.values()]).decode())
