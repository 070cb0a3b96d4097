import re
from dataclasses import replace
from pathlib import Path

import pytest
from playwright.sync_api import expect

from pipeline.evaluation.marks import marked_cases
from tests.ui.chat_page import ask, beside, button, question_box, replies, send, upload, web_settings
from tests.ui.running_app import RunningApp
from tests.web.loopback import LoopbackWeb, Response

FACTS = {
    "warranty.txt": ("How long does the warranty last?", "The warranty does last a long time: 24 months."),
    "parking.txt": ("Where do visitors park?", "Visitors park behind the bakery."),
    "kettle.txt": ("How many litres does the kettle hold?", "The kettle does hold 2 litres."),
}
(WARRANTY, _), (PARKING, _), (KETTLE, _) = FACTS.values()
OTTERS = "What do sea otters eat?"
MARKUP = "$5 to $10 or $x$ **b** :red[r] :tada: ![i](/leak.png) <img src=/leak.png> <b>h</b>"
MARKUP_NAME = "$1$ *a* ![i](leak) <b>:tada:.txt"


@pytest.fixture(scope="module")
def web():
    pages = {"Otters": "Sea otters eat urchins and clams.", "$2$ <b> ![i](leak)": f"Ferry crossings: {MARKUP}"}
    with LoopbackWeb(pages) as serving:
        yield serving


@pytest.fixture(scope="module")
def app(tmp_path_factory, web):
    running = RunningApp(tmp_path_factory.mktemp("app"), web="auto", **web_settings(web))
    with beside(running) as session:
        for name, (_, fact) in FACTS.items():
            session.library.add_upload(name, fact.encode(), {"collection": name.removesuffix(".txt")})
    with running:
        yield running


def test_a_click_a_second_message_and_a_reload_during_an_answer_lose_nothing(app, visit):
    page = visit()
    with app.held():
        ask(page, WARRANTY)
        send(page, WARRANTY)
        expect(question_box(page)).to_have_value("")
        send(page, PARKING)
        expect(replies(page)).to_contain_text(["Searching your documents", "Waiting to start"])
        button(page, "All documents").click()
        expect(page.get_by_text("Limit this chat")).to_be_visible()
        page.reload()
        expect(replies(page)).to_contain_text(["Searching your documents", "Waiting to start"])
        page.get_by_role("link", name="Library").click()
        expect(page.get_by_text("kettle.txt")).to_be_visible()
        page.get_by_role("link", name="Chat").click()
        question_box(page).fill("still typing")
    expect(replies(page)).to_contain_text(["24 months", "behind the bakery"])
    expect(replies(page)).to_have_count(2)
    expect(question_box(page)).to_have_value("still typing")
    expect(question_box(page)).to_be_focused()


def test_a_stopped_run_can_be_asked_again_and_its_answer_checked_and_marked(app, visit):
    page = visit()
    with app.held():
        button(ask(page, KETTLE), "Stop").click()
        expect(replies(page).first).to_contain_text("Stopped")
    button(page, "Ask again").click()
    reply = replies(page).nth(1)
    reply.get_by_text("[1]", exact=True).click()
    expect(page.get_by_role("dialog").locator("mark")).to_have_text("The kettle does hold 2 litres.")
    page.keyboard.press("Escape")

    reply.get_by_role("radio", name="Thumbs up").click()
    expect(page.get_by_text("Marked right")).to_be_visible()
    reply = ask(page, KETTLE)  # the later mark counts
    reply.get_by_role("radio", name="Thumbs down").click()
    expect(page.get_by_text("Marked wrong")).to_be_visible()
    with beside(app) as session:
        assert [(case.question, case.wrong_answer) for case in marked_cases(session)] == [FACTS["kettle.txt"]]
    page.reload()
    expect(reply.get_by_role("radio", name="Thumbs down")).to_be_checked()


def test_chats_are_renamed_downloaded_reopened_and_deleted(app, visit):
    page = visit()
    chats, title = page.locator(".st-key-chat_list"), page.locator(".chat-title")
    expect(ask(page, PARKING)).to_contain_text("behind the bakery")
    button(page, "Rename").click()
    page.get_by_label("Chat name").fill("Visitors")
    page.keyboard.press("Enter")
    expect(title).to_have_text("Visitors")
    page.keyboard.press("Escape")
    with page.expect_download() as download:
        button(page, "Download").click()
    assert "Visitors park behind the bakery." in Path(download.value.path()).read_text(encoding="utf-8")

    button(page, "New chat").click()
    expect(replies(page)).to_have_count(0)
    button(chats, "Visitors").click()
    expect(replies(page)).to_contain_text(["behind the bakery"])
    page.go_back()
    expect(replies(page)).to_have_count(0)
    page.go_forward()
    button(page, "Delete").click()
    button(page, "Delete chat").click()
    expect(page.get_by_text("Ask your documents")).to_be_visible()
    expect(button(chats, "Visitors")).to_have_count(0)
    expect(page.get_by_role("alert")).to_have_count(0)


def test_questions_sent_in_a_burst_are_all_asked_and_a_chat_deleted_elsewhere_says_so(app, visit):
    def delete_the_chat():
        with beside(app) as session:
            session.chats.delete(session.chats.recent()[0].id)

    page, downloads = visit(), []
    page.on("download", lambda download: downloads.append(download))
    expect(question_box(page)).to_be_visible()
    with app.frozen():  # the busiest machine there is: all three arrive together
        for question in (WARRANTY, PARKING, KETTLE):
            send(page, question)
            expect(question_box(page)).to_have_value("")
    expect(replies(page)).to_contain_text([fact for _, fact in FACTS.values()])

    delete_the_chat()
    send(page, PARKING)
    expect(page.get_by_role("alert")).to_contain_text("That chat has been deleted")
    expect(question_box(page)).to_have_value(PARKING)
    expect(replies(page)).to_have_count(0)
    question_box(page).press("Enter")
    expect(replies(page)).to_contain_text(["behind the bakery"])
    expect(page.locator(".st-key-trace_pane")).to_contain_text("Output")

    delete_the_chat()
    button(page, "Download").click()
    expect(page.get_by_role("alert")).to_contain_text("That chat has been deleted")
    assert downloads == []


def test_a_chat_can_be_limited_to_a_collection_and_a_document(visit):
    page = visit()
    expect(page.get_by_role("radio", name="Off")).to_be_disabled()  # this app's web mode comes from its environment
    button(page, "All documents").click()
    for field, name in (("Collections", "kettle"), ("Documents", "parking.txt")):
        page.get_by_role("combobox", name=field).click()
        page.get_by_role("option", name=name).click()
        page.get_by_text("Limit this chat").click()  # closes the list
    page.get_by_text("Ask your documents").click()
    expect(button(page.locator(".st-key-chat_options"), "kettle +1")).to_be_visible()
    page.reload()
    expect(ask(page, KETTLE)).to_contain_text("2 litres")
    expect(ask(page, PARKING)).to_contain_text("behind the bakery")
    expect(ask(page, WARRANTY)).to_contain_text("No answer")


def test_a_web_answer_is_dated_saved_and_erased_with_its_page(app, web, visit):
    page = visit()
    reply = ask(page, OTTERS)
    expect(reply).to_contain_text("From the web")
    button(reply, "[1] 127.0.0.1 · Otters").click()
    expect(page.get_by_role("dialog")).to_contain_text("fetched 20")
    page.keyboard.press("Escape")
    button(reply, "Save to library").click()
    expect(page.get_by_text("is in your library, at low trust")).to_be_visible()
    reply = ask(page, OTTERS)
    expect(reply).to_contain_text("From your documents")

    with beside(app) as session:
        (saved,) = [each for each in session.library.documents() if each.source == web.page_url("Otters")]
        assert saved.trust == "low"
        session.remove([saved.name])
    page.reload()
    expect(reply).to_contain_text("has been removed, and its text erased")
    expect(reply).not_to_contain_text("urchins")


def test_bad_input_gets_a_message_and_loses_nothing(app, web, visit, monkeypatch):
    page = visit()
    for question, message in (("?!…", "no words"), ("word " * 20_000, "too long")):
        send(page, question)
        expect(page.get_by_role("alert")).to_contain_text(message)
        expect(question_box(page)).to_have_value(question)
    assert "chat=" not in page.url

    upload(page, {"broken.pdf": b"%PDF-1.7 and then nothing", "fine.txt": b"Swans moult in July."})
    page.get_by_text("1 failed, 1 added").click()
    expect(page.get_by_text("Failed broken.pdf")).to_be_visible()
    expect(page.get_by_text("Added fine.txt")).to_be_visible()

    monkeypatch.setitem(web.routes, "/search", Response("Broken", status=500))
    reply = ask(page, "Who painted Guernica?")
    expect(reply).to_contain_text("No answer")
    expect(reply).to_contain_text("SearXNG")
    expect(page.get_by_role("alert")).to_have_count(0)


def test_markup_in_questions_documents_names_and_web_pages_stays_text(visit):
    page = visit()
    requested = []
    page.on("request", lambda request: requested.append(request.url))

    def expect_no_markup():
        expect(page.locator('.katex, img[src*="leak"], a[href$="leak.png"], a[href="leak"]')).to_have_count(0)
        expect(page.locator("b, strong, em").filter(has_text=re.compile("^([abh]|:tada:.txt)$"))).to_have_count(0)
        expect(page.locator("body")).not_to_contain_text("🎉")

    expect(question_box(page)).to_be_visible()
    dropped = page.evaluate_handle(
        "([name, text]) => { const data = new DataTransfer(); data.items.add(new File([text], name)); return data }",
        [MARKUP_NAME, f"Museum tickets cost {MARKUP}"],
    )
    page.locator(".st-key-welcome").dispatch_event("drop", {"dataTransfer": dropped})
    expect(page.locator(".file-results")).to_contain_text(f"Added {MARKUP_NAME}")
    expect(button(page, f"Summarise {MARKUP_NAME}")).to_be_visible()

    question = f"Museum tickets cost {MARKUP[:50]}?"
    reply = ask(page, question)
    expect(reply.locator(".answer")).to_contain_text(MARKUP)
    expect(page.locator(".question")).to_have_text(question)
    expect(page.locator(".chat-title")).to_have_text(question)
    expect(button(page.locator(".st-key-chat_list"), question)).to_be_visible()
    reply.get_by_role("button", name=f"[1] {MARKUP_NAME}").click()
    expect(page.get_by_role("dialog")).to_contain_text(MARKUP)
    expect_no_markup()
    page.keyboard.press("Escape")

    button(page, "New chat").click()
    expect(replies(page)).to_have_count(0)
    reply = ask(page, "Which ferry crossings?")
    expect(reply.locator(".answer")).to_contain_text(MARKUP)
    button(reply, "Save to library").click()
    expect(reply.get_by_test_id("stCaptionContainer")).to_contain_text("$2$ <b> ![i](leak)")
    button(reply, "[1] 127.0.0.1 · $2$ <b> ![i](leak)").click()
    expect(page.get_by_role("dialog")).to_contain_text(MARKUP)
    expect_no_markup()
    assert [url for url in requested if "leak" in url] == []


def test_a_long_chat_draws_its_end_and_follows_a_new_question(app, visit):
    with beside(app) as session:
        chat, answered = session.chats.create(), session.ask(PARKING)
        for number in range(1, 201):
            session.chats.add(replace(answered, chat_id=chat.id, query=f"Question {number}"))
    page = visit(f"/?chat={chat.id}", phone=True, dark=True)
    questions = page.locator(".question")
    expect(questions).to_have_text([f"Question {number}" for number in range(195, 201)])
    expect(questions.last).to_be_in_viewport()
    expect(question_box(page)).to_be_in_viewport(ratio=1)
    assert page.get_by_test_id("stMain").evaluate("main => main.scrollWidth <= main.clientWidth")

    button(page, "Show earlier questions (194)").click()
    expect(questions).to_have_count(26)
    expect(questions.nth(20)).to_be_in_viewport()
    button(page, "Show earlier questions (174)").press("Enter")
    expect(questions).to_have_text([f"Question {number}" for number in range(155, 181)])
    expect(questions.nth(20)).to_be_in_viewport()
    button(page, "Show later questions (20)").press("Enter")
    expect(questions.last).to_have_text("Question 200")
    expect(questions.nth(5)).to_be_in_viewport()
    page.keyboard.press("/")
    expect(question_box(page)).to_be_focused()
    send(page, KETTLE)
    expect(page.locator(".answer").filter(has_text="2 litres")).to_be_in_viewport()
    button(replies(page).last, "Trace").click()
    expect(page.locator(".st-key-trace_pane")).to_be_in_viewport(ratio=0.2)


def test_sessions_asking_at_once_during_an_upload_keep_their_own_chats(app, visit):
    pages = [visit() for _ in FACTS]
    with app.held():
        for page, (question, _) in zip(pages, FACTS.values(), strict=True):
            ask(page, question)
        upload(pages[0], {"log.txt": "".join(f"Entry {number} is dull.\n\n" for number in range(2000)).encode()})
    for page, (question, fact) in zip(pages, FACTS.values(), strict=True):
        expect(replies(page)).to_contain_text([fact])
        expect(page.locator(".question")).to_have_text([question])
    expect(pages[0].locator(".file-results")).to_contain_text("Added log.txt")
