"""Links, the welcome, the upload log, the trace's wording and size, and a record that is lost under an open page."""

import io
import re
import zipfile
from contextlib import closing

import pytest
from playwright.sync_api import expect

from pipeline.session import Session
from pipeline.settings import Settings
from pipeline.storage.database import FILE_NAME
from tests.readers.files import lines, pdf
from tests.tables.conftest import reading_tables
from tests.ui.chat_page import ask, beside, button, replies, send, upload
from tests.ui.running_app import RunningApp

WARRANTY = "How long does the warranty last?"
# 15 is baseFontSize in .streamlit/config.toml.
SMALL_TEXTS = """(pane) => [...pane.querySelectorAll(".t-entry *, .t-waterfall *, .st-key-node_card *")]
  .filter((each) => each.checkVisibility() && [...each.childNodes].some((node) => node.nodeValue?.trim()))
  .filter((each) => parseFloat(getComputedStyle(each).fontSize) < 15)
  .map((each) => each.textContent)"""
TOO_WIDE = """() => [...document.querySelectorAll("[data-testid=stMain], .st-key-trace_pane, .t-diagram, .t-changes")]
  .filter((each) => each.scrollWidth > each.clientWidth).map((each) => each.className)"""


@pytest.fixture(scope="module")
def app(tmp_path_factory):
    running = RunningApp(tmp_path_factory.mktemp("app"))
    with beside(running) as session:
        session.library.add_upload("warranty.txt", b"The warranty does last a long time: 24 months.")
    with running:
        yield running


def test_a_link_to_a_turn_opens_its_chat_there_or_says_why_not(app, visit):
    with beside(app) as session:
        chat = session.chats.create()
        turns = [session.wait(session.send(chat.id, f"{WARRANTY} {number}").id) for number in range(9)]
        alone = session.ask(WARRANTY, store=True)
    page = visit(f"/?turn={turns[1].id}")
    expect(replies(page)).to_have_count(8)
    expect(page.locator(".t-title")).to_contain_text(turns[1].query)
    expect(page.locator(".question").first).to_be_in_viewport()
    send(page, "Thanks")
    expect(page.locator(".question", has_text="Thanks")).to_be_in_viewport()
    expect(page).to_have_url(f"{app.url}/?chat={chat.id}")
    for turn, notice in ((alone.id, "belongs to no chat"), (10**6, "no longer stored")):
        page.goto(f"{app.url}/?turn={turn}")
        expect(page.get_by_role("alert")).to_contain_text(notice)


def test_a_full_library_is_calm_and_its_upload_log_takes_one_line(app, visit):
    with beside(app) as session:
        session.chats.create()
    page, archive = visit(), io.BytesIO()
    expect(button(page, "Summarise warranty.txt")).to_be_visible()
    expect(page.locator(".st-key-welcome")).not_to_contain_text(re.compile("sample|From the web"))
    chats = page.locator(".st-key-chat_list")
    top = chats.bounding_box()["y"]
    with zipfile.ZipFile(archive, "w") as zipped:
        zipped.writestr("open.txt", "Visitors park behind the bakery.")
        zipped.writestr("locked.pdf", pdf(lines("Kept safe."), encrypt="right"))
    upload(page, {f"{each}.txt": f"Note {each}.".encode() for each in "abcdef"} | {"both.zip": archive.getvalue()})
    page.get_by_text("7 added · 1 remark").click()
    expect(page.get_by_text("Save it as a file of its own, and add that with its password.")).to_be_visible()
    page.get_by_text("7 added").click()
    expect(page.get_by_role("progressbar")).to_have_count(0)
    assert chats.bounding_box()["y"] - top < 90


def test_a_korean_message_that_starts_with_an_address_is_answered_in_korean(app, visit):
    with beside(app) as session:
        session.choose(web="off")
    reply = ask(visit(), "https://example.com/docs/some/page 여기 내용 알려줘")
    expect(reply.locator(".answer")).to_contain_text(re.compile("[가-힣]+니다"))


def test_the_trace_is_in_words_of_the_pages_size_and_never_scrolls_sideways(visit):
    page = visit()
    ask(page, WARRANTY)
    pane = page.locator(".st-key-trace_pane")
    expect(pane.locator(".t-entry.end")).to_be_visible()
    source = pane.locator("#step-2 .t-change", has_text=re.compile("^source")).locator(".t-value")
    expect(source).to_have_text(re.compile(r"text · best passage \d+%"))
    routers = pane.locator(".t-entry.branch")
    expect(routers.filter(has_text="by_source")).to_contain_text(f"source = {source.inner_text()}")
    assert all("it read" in each and "null" not in each for each in routers.all_inner_texts())
    pane.locator("#node-grade").click()
    expect(pane.locator(".st-key-node_card .token").first).to_be_visible()
    assert pane.evaluate(SMALL_TEXTS) == []
    for width in (1280, 1000, 900, 800):
        page.set_viewport_size({"width": width, "height": 800})
        page.wait_for_function(f"!({TOO_WIDE})().length")


@pytest.mark.models
def test_a_table_is_computed_only_with_a_reason_and_its_numbers_have_commas(app, visit, real_models):
    with closing(Session(Settings(home=app.home, web="off"), reading_tables(real_models))) as session:
        session.library.add_upload("crates.csv", b"Crate,Worth\nAsh,5200733011968\nElm,4\nOak,71\n")
        session.library.wait_until_indexed()
        chat = session.chats.create()
        for question in (WARRANTY, "What is the highest worth?"):
            session.wait(session.send(chat.id, question).id)
    page = visit(f"/?chat={chat.id}")
    expect(replies(page).last.locator(".answer")).to_contain_text("5,200,733,011,968")
    expect(page.locator("#step-2")).to_contain_text(re.compile(r"A table is \d+% likely to answer"))
    button(replies(page).first, "Trace").click()
    expect(page.locator("#step-3 .t-name")).to_have_text("grade")


def test_a_record_that_is_lost_under_an_open_page_gives_the_recovery_notice(app, visit):
    """Last, since it ruins the library. `visit` fails on a traceback in the log."""
    page = visit()
    ask(page, WARRANTY)
    expect(page.locator(".t-entry.end")).to_be_visible()
    for path in app.home.glob(f"{FILE_NAME}*"):
        path.unlink()
    page.locator("#node-grade").click()  # redraws the trace's fragment alone, as a poll redraws its own
    expect(page.get_by_text("Your library needs mending")).to_be_visible()
