"""The trace panel in Chromium. Runs that only need to be looked at are made beside the app."""

import json
import re

import pytest
from playwright.sync_api import expect

from pipeline.judging import local
from tests.answers.scripted_llm import ScriptedLLM
from tests.graph.world import DOCUMENTS, GATE, LOCAL, PAGES, WEB, add, say
from tests.ui.chat_page import ask, beside, button, replies, web_settings
from tests.ui.running_app import RunningApp
from tests.web.loopback import LoopbackWeb

WEB_PATH = ["resolve_query", "search_local", "grade", "ask_web", "search_web", "grade", "answer", "review"]
OLD_MANUAL = "The kettle warranty lasts 12 months."


@pytest.fixture(scope="module")
def web():
    with LoopbackWeb(PAGES) as server:
        yield server


@pytest.fixture(scope="module")
def app(tmp_path_factory, web):
    running = RunningApp(tmp_path_factory.mktemp("app"), web="auto", **web_settings(web))
    with beside(running) as assistant:
        for name, text in DOCUMENTS.items():
            add(assistant, name, text)
        add(assistant, "old.txt", OLD_MANUAL, trust="low")
        add(assistant, "expired.txt", "The kettle warranty lasts 6 months.", valid_until="2001-01-01")
        assistant.library.wait_until_indexed()
    with running:
        yield running


@pytest.fixture
def assistant(app, web):
    with beside(app) as opened:
        opened.apply(web.settings(opened.settings))
        yield opened


@pytest.fixture
def trace_of(assistant, visit):
    def open_trace(question, **options):
        chat = assistant.chats.create()
        say(assistant, chat, question)
        return visit(f"/?chat={chat.id}", **options)

    return open_trace


def step(page, number):
    return page.locator(f"#step-{number}")


def node_names(page):
    return page.locator(".t-entry.node .t-name")


def unfold(entry, title):
    entry.locator(".t-fold > summary", has_text=title).click()
    return entry.locator(".t-folded:visible")


def marked(page, element, mark):
    return page.locator(f".st-key-trace_graph g#{element}.{mark}")


def rerun_form(page, change):
    page.get_by_role("tab", name="Rerun").click()
    form = page.get_by_role("tabpanel", name="Rerun")
    form.get_by_text(change, exact=True).click()
    return form


def compared(page, row):
    return page.locator(".t-compare tr", has=page.get_by_text(row, exact=True)).locator("td")


def test_one_question_shows_its_path_routers_state_and_output(trace_of, web):
    page = trace_of(WEB)
    expect(node_names(page)).to_have_text(WEB_PATH)
    for edge, mark in {"grade-ask_web": "taken", "search_web-grade": "taken", "grade-abstain": "idle"}.items():
        expect(marked(page, f"edge-{edge}", mark)).to_be_attached()
    taught = page.locator(".t-lesson b").all_inner_texts()
    assert {"state", "node", "router", "conditional edge", "path map", "reducer", "output schema"} <= set(taught)

    router = page.locator(".t-entry.branch").nth(1)
    expect(router).to_contain_text('Read success_flag = 0 and web_status = "not tried", and returned “try web”.')
    expect(router.locator(".t-way.taken")).to_have_text("try web → ask_web")
    expect(router.locator(".t-way:not(.taken)")).to_have_text(["success → answer", "give up → abstain"])

    expect(page.locator(".t-row code")).to_have_text(WEB_PATH)
    expect(step(page, 5)).not_to_be_in_viewport()
    page.locator(".t-row", has_text="search_web").click()
    expect(step(page, 5)).to_be_in_viewport()
    rows = unfold(step(page, 5), "Before and after").locator("tr")
    for key, how in {
        "documents": "internal · appended",
        "passages": "internal · overwritten",
        "query": "input",
    }.items():
        expect(rows.filter(has=page.get_by_text(key, exact=True))).to_contain_text(how)
    expect(rows.filter(has_text="web_status").locator("td")).to_contain_text(["web_status", "not tried", "tried"])
    assert json.loads(unfold(step(page, 5), "JSON").inner_text())["web_status"] == "tried"

    output = page.locator(".t-entry.end")
    expect(output.locator(".t-key.output")).to_have_text(["response", "citations", "route"])
    expect(output).to_contain_text(re.compile("Held back: .*documents.*success_flag"))
    page.locator(".t-left > summary").click()
    expect(page.locator(".t-sent summary")).to_contain_text([WEB, web.page_url("Otters")])

    with page.expect_download() as download:
        button(page.locator(".st-key-trace_header"), "JSON").click()
    assert [each["node"] for each in json.loads(download.value.path().read_bytes())["steps"]] == WEB_PATH


def test_a_search_shows_its_candidates_and_a_grade_its_signals_on_a_phone(trace_of, monkeypatch):
    signals = {"a name is missing": -1.5, "next to nothing": 0.01, "close match": 4.0}
    monkeypatch.setattr(local, "weighed", lambda *given: signals)
    page = trace_of(LOCAL, dark=True, phone=True)
    table = unfold(step(page, 2), "Candidates")
    expect(table.locator("th")).to_have_text(["Keyword", "Vector", "Rerank", "Trust", "Date", "Score"])
    expect(table.locator(".t-passage").first).to_contain_text(re.compile(r"1\. manual\.txt.*Kept", re.DOTALL))
    expect(table.locator(".t-passage", has_text="expired.txt")).to_contain_text("Dropped: expired")
    scores = table.locator("tr:not(.t-passage)").nth(1).locator("td").all_inner_texts()
    _, _, rerank, trust, date, score = map(float, scores)
    assert trust > 0 and rerank + trust + date - 3 <= score <= rerank + trust + date + 0.02

    expect(step(page, 3).locator(".t-judged mark")).to_have_text("The kettle warranty lasts 24 months.")
    expect(step(page, 3).locator(".t-gauge")).to_contain_text(re.compile(r"\d+% confidence · threshold \d+%"))
    expect(step(page, 3).locator(".t-signals")).to_contain_text("close match+4.0a name is missing-1.5")
    expect(step(page, 3)).not_to_contain_text("next to nothing", use_inner_text=True)
    expect(page.locator(".t-left")).to_have_text("Nothing left this machine.")
    assert page.locator(".st-key-trace").evaluate("panel => panel.scrollWidth <= panel.clientWidth")


def test_a_model_call_shows_its_exact_prompt_and_why_its_draft_failed(trace_of, assistant):
    with ScriptedLLM("The warranty lasts 99 months. [1]") as server:
        assistant.apply(server.settings(assistant.settings))
        page = trace_of(LOCAL)
    call = unfold(step(page, 4), "Prompt and reply")
    sent = [message["content"] for message in server.requests[-1]["messages"]]
    assert call.locator("pre").all_text_contents() == [*sent, server.replies[0]]
    expect(call).to_contain_text(re.compile(r"101 prompt tokens · \d+ reply tokens"))
    expect(unfold(step(page, 5), "Checks").locator(".t-error")).to_contain_text("99")


def test_an_error_is_on_the_node_that_raised_it_and_that_node_can_be_rerun(trace_of, assistant):
    assistant.models.judge.read = lambda *given: 1 / 0
    page = trace_of(LOCAL)
    expect(step(page, 2).locator(".t-error")).to_contain_text("ZeroDivisionError in test_trace.py")
    expect(marked(page, "node-search_local", "failed")).to_be_attached()
    button(rerun_form(page, "Nothing"), "Rerun").click()
    expect(compared(page, "Outcome")).to_have_text(["Failed", "From your documents"])


def test_markup_in_a_question_a_name_or_a_passage_stays_text(trace_of, assistant, web):
    image = f"{web.url}/pixel"
    hostile = f'Quokka fare $5 to $10 ![x]({image}) <img src="{image}"> <script>window.ran = 1</script> **loud**'
    name = '<b onclick="x">$a$ :red[b] "fares".txt'
    add(assistant, name, hostile)
    page = trace_of(hostile)
    expect(page.locator(".t-entry.start")).to_contain_text(hostile)
    expect(unfold(step(page, 2), "Candidates")).to_contain_text(f"1. {name}")
    expect(step(page, 2).locator(".t-best")).to_contain_text(hostile)
    foreign = page.locator(".st-key-trace").locator("img, .katex, a[href], [onclick]")
    expect(foreign).to_have_count(0)
    form = rerun_form(page, "Passages")
    expect(form.get_by_test_id("stCheckbox").first).to_contain_text("Quokka fare $5 to $10 ![x](http")
    expect(foreign).to_have_count(0)
    button(form, "Rerun").click()
    expect(compared(page, "Question")).to_have_text([hostile, hostile])
    expect(foreign).to_have_count(0)
    assert page.evaluate("window.ran") is None and "/pixel" not in [each.path for each in web.requests]

    assistant.remove_document(name)
    page.reload()
    expect(page.locator(".t-notice")).to_contain_text("erased")
    expect(step(page, 2).locator(".t-best")).to_contain_text("[erased]")


def test_each_kind_of_change_reruns_and_compares_with_the_original(trace_of):
    page = trace_of(LOCAL)

    def rerun(change, edit, changed, row="Changed"):
        button(replies(page).first, "Trace").click()
        expect(page.locator(".t-title b")).to_have_text("Trace")
        form = rerun_form(page, change)
        edit(form)
        button(form, "Rerun").click()
        expect(compared(page, row).last).to_contain_text(changed)

    def keep_only_the_old_manual(form):
        box = form.get_by_test_id("stCheckbox").filter(has_text="24 months")
        box.locator("label").click()
        expect(box.get_by_role("checkbox")).not_to_be_checked()

    rerun("Question", lambda form: form.get_by_role("textbox").fill(GATE), GATE, row="Question")
    expect(compared(page, "Answer")).to_contain_text(["24 months", "4417"])
    rerun("Flag", lambda form: expect(form.get_by_label("0: they do not answer")).to_be_checked(), "forced_flag = 0")
    expect(compared(page, "Path").last).to_contain_text("search_web")
    rerun("Threshold", lambda form: form.get_by_role("slider").press("End"), "threshold = 1")
    expect(compared(page, "Outcome")).to_have_text(["From your documents", "No answer"])
    rerun("Passages", keep_only_the_old_manual, "picked")
    expect(compared(page, "Answer")).to_contain_text(["24 months", OLD_MANUAL])

    page.get_by_role("tab", name="Steps").click()
    expect(step(page, 1)).to_contain_text("from the original run")
    expect(page.locator(".t-entry.start")).to_contain_text("picked")
    expect(replies(page)).to_have_count(5)


def test_step_through_waits_before_each_node_and_keeps_it_in_view(visit):
    page = visit()
    page.get_by_text("Step through").click()
    reply = ask(page, LOCAL)
    for done, node in enumerate(["resolve_query", "search_local", "grade", "answer"]):
        waiting = page.locator(".t-entry.paused")
        expect(waiting.locator(".t-name")).to_have_text(node)
        expect(waiting).to_be_in_viewport()
        expect(marked(page, f"node-{node}", "paused")).to_be_in_viewport()
        expect(page.locator(".t-entry.node.done")).to_have_count(done)
        button(reply, "Next step" if node != "answer" else "Run to the end").click()
    expect(page.locator(".t-entry.end")).to_contain_text("24 months")


def test_a_live_run_marks_its_node_and_a_stop_or_a_crash_ends_it_there(visit, app):
    page = visit()
    with app.held():
        reply = ask(page, LOCAL)
        expect(marked(page, "node-search_local", "running")).to_be_attached()
        expect(step(page, 1).locator(".t-changes")).to_contain_text(LOCAL)
        button(reply, "Stop").click()
        expect(step(page, 2).locator(".t-head")).to_have_text("search_localstopped")
    page = visit()
    with app.held():
        ask(page, LOCAL)
        expect(step(page, 2).locator(".t-head")).to_have_text("search_localrunning")
        app.kill()
    app.start()
    page.reload()
    expect(step(page, 2).locator(".t-head")).to_contain_text("cut off by a crash")
    expect(marked(page, "node-search_local", "crashed")).to_be_attached()
    expect(page.locator(".t-entry.end")).to_contain_text("No output")
