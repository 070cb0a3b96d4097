"""The trace panel in Chromium. Runs that only need to be looked at are made beside the app."""

import json
import re

import pytest
from playwright.sync_api import expect

from pipeline.judging import signals
from tests.answers.scripted_llm import ScriptedLLM
from tests.graph.world import DOCUMENTS, GATE, LOCAL, PAGES, WEB, add, say
from tests.ui.chat_page import ask, beside, button, replies, web_settings
from tests.ui.contrast import faint_texts
from tests.ui.running_app import RunningApp
from tests.web.loopback import LoopbackWeb, Response

WEB_PATH = ["resolve_query", "search_local", "grade", "ask_web", "search_web", "grade", "answer", "review"]
OLD_MANUAL = "The kettle warranty lasts 12 months."


@pytest.fixture(scope="module")
def web():
    with LoopbackWeb(PAGES) as server:
        yield server


@pytest.fixture(scope="module")
def app(tmp_path_factory, web):
    running = RunningApp(tmp_path_factory.mktemp("app"), web="auto", **web_settings(web))
    with beside(running) as session:
        for name, text in DOCUMENTS.items():
            add(session, name, text)
        add(session, "old.txt", OLD_MANUAL, trust="low")
        add(session, "expired.txt", "The kettle warranty lasts 6 months.", valid_until="2001-01-01")
        session.library.wait_until_indexed()
    with running:
        yield running


@pytest.fixture
def session(app, web):
    with beside(app) as opened:
        opened.parts.apply(web.settings(opened.settings))
        yield opened


@pytest.fixture
def trace_of(session, visit):
    def open_trace(question, **options):
        chat = session.chats.create()
        say(session, chat, question)
        return visit(f"/?chat={chat.id}", **options)

    return open_trace


def step(page, number):
    return page.locator(f"#step-{number}")


def node_names(page):
    return page.locator(".t-entry.node .t-name")


def unfold(entry, title):
    entry.locator(".t-fold > summary", has_text=title).click()
    return entry.locator(".t-folded:visible")


def node(page, name, mark=None):
    return page.locator(f"#node-{name}" + (f".{mark}" if mark else ""))


def edge(page, ends, mark):
    return page.locator(f'.t-edge.{mark}[data-edges~="{ends}"] i').last


def diagram_faults(page):
    """As measured in the browser: labels that are small, cut short, or crossed by an edge."""
    return page.locator(".t-graph").evaluate("""(graph) => {
      const shown = (selector) => [...graph.querySelectorAll(selector)].filter((each) => each.checkVisibility());
      const size = (element) => parseFloat(getComputedStyle(element).fontSize);
      const lines = shown(".t-edge i").map((each) => each.getBoundingClientRect());
      return shown("button, .t-flag").filter((label) => {
        const range = new Range();
        range.selectNodeContents(label);
        const { left, right, top, bottom, width } = range.getBoundingClientRect();
        const crosses = (line) => line.left < right && left < line.right && line.top < bottom && top < line.bottom;
        return size(label) < size(document.documentElement) || width > label.clientWidth || lines.some(crosses)
          || label.scrollWidth > label.clientWidth;
      }).map((label) => label.textContent);
    }""")


def rerun_form(page):
    page.get_by_role("tab", name="Rerun").click()
    form = page.get_by_role("tabpanel", name="Rerun")
    expect(button(form, "Rerun")).to_be_attached()
    return form


def run_it(form, planned):
    """Once the form has taken in the changes. Returns when the new run has ended, beside the one that it came from."""
    expect(form.locator(".st-key-rerun_plan")).to_contain_text(planned)
    button(form, "Rerun").click()
    expect(compared(form.page, "Outcome").last).to_have_text(re.compile("From|No answer"))


def compared(page, row):
    return page.locator(".t-compare tr:visible", has=page.locator("th", has_text=re.compile(f"^{row}"))).locator("td")


def changed(page):
    return page.locator(".t-changed tbody th")


def test_one_question_shows_its_path_routers_state_and_output(trace_of, web):
    page = trace_of(WEB)
    expect(node_names(page)).to_have_text(WEB_PATH)
    for ends, mark in {"grade-ask_web": "taken", "search_web-grade": "taken", "ask_web-abstain": "idle"}.items():
        expect(edge(page, ends, mark)).to_be_visible()
    expect(edge(page, "review-ask_web", "idle")).to_be_hidden()
    node(page, "review").hover()
    expect(edge(page, "review-ask_web", "idle")).to_be_visible()
    assert diagram_faults(page) == []
    taught = page.locator(".t-lesson b").all_inner_texts()
    assert {"state", "node", "router", "conditional edge", "path map", "reducer", "output schema"} <= set(taught)

    router = page.locator(".t-entry.branch").nth(2)
    expect(router.locator("code")).to_have_text(["success_flag = 0", 'web_status = "not tried"'])
    expect(router).to_contain_text("rewordings is not set")
    expect(router.locator(".t-way.taken")).to_have_text("try web → ask_web")
    expect(router.locator(".t-way:not(.taken)")).to_contain_text(["success → answer", "give up → abstain"])

    expect(page.locator(".t-row code")).to_have_text(WEB_PATH)
    expect(step(page, 5)).not_to_be_in_viewport()
    page.locator(".t-row", has_text="search_web").press("Enter")
    expect(step(page, 5)).to_be_focused()
    expect(step(page, 5)).to_be_in_viewport()
    rows = unfold(step(page, 5), "Before and after").locator("tr")
    for key, how in {
        "documents": "internal key · appended",
        "passages": "internal key · overwritten",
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


def test_a_node_opens_its_updates_and_source_and_the_pane_remembers_its_size(trace_of):
    page = trace_of(WEB)
    card, pane = page.locator(".st-key-node_card"), page.locator(".st-key-trace_pane")
    expect(node(page, "grade")).to_be_visible()
    expect(node(page, "summarise")).to_be_hidden()
    page.get_by_role("button", name="Other tasks").click()
    node(page, "summarise").click()
    expect(card).to_contain_text(re.compile("has not entered it.*def summarise", re.DOTALL))
    node(page, "grade").press("Enter")
    expect(card.locator(".t-change", has_text="success_flag")).to_have_text(["success_flag=0", "success_flag↻1"])
    expect(card.locator("pre")).to_contain_text(["def grade(", "def by_flag("])
    expect(node(page, "summarise")).to_be_visible()
    card.get_by_label("Close").click()
    expect(card).to_have_count(0)

    width = pane.bounding_box()["width"]
    page.get_by_label("Widen the trace").click()
    assert pane.bounding_box()["width"] > 1.3 * width
    page.get_by_label("Close the trace").click()
    page.reload()
    expect(page.get_by_label("Open the trace")).to_be_visible()
    assert pane.bounding_box()["width"] < 50
    button(replies(page), "Trace").click()
    expect(node(page, "grade")).to_be_visible()


def test_a_search_shows_its_candidates_and_a_grade_its_signals_on_a_phone(trace_of, monkeypatch):
    weighed = {signals.BASE: 0.0, signals.OTHER_CODE: -1.5, "next to nothing": 0.01, signals.JUDGE: 4.0}
    monkeypatch.setattr("pipeline.judging.trained.weighed", lambda *given: weighed)
    page = trace_of(LOCAL, dark=True, phone=True)
    table = unfold(step(page, 2), "Candidates")
    expect(table.locator("th")).to_have_text(["Keyword", "Vector", "Rerank", "Trust", "Date", "Score"])
    expect(table.locator(".t-passage").first).to_contain_text(re.compile(r"1\. manual\.txt.*Kept", re.DOTALL))
    expect(table.locator(".t-passage", has_text="expired.txt")).to_contain_text("Dropped: its document has expired")
    scores = table.locator("tr:not(.t-passage)").nth(1).locator("td").all_inner_texts()
    _, _, rerank, trust, date, score = map(float, scores)
    assert trust > 0 and rerank + trust + date - 3 <= score <= rerank + trust + date + 0.02

    expect(step(page, 3).locator(".t-judged mark")).to_have_text("The kettle warranty lasts 24 months.")
    expect(step(page, 3).locator(".t-gauge")).to_contain_text(re.compile(r"\d+% confidence · threshold \d+%"))
    expect(page.locator(".t-judged")).to_contain_text("The passage that was graded: manual.txt")
    expect(step(page, 3).locator(".t-signals tbody tr")).to_have_text(
        [
            "Before any passage is read 50%",
            "It reads like an answer to the question▲ 98%",
            "It has another code or year than the question▼ 92%",
        ]
    )
    expect(page.locator(".t-left")).to_have_text("Nothing left this machine.")
    assert page.locator(".st-key-trace").evaluate("panel => panel.scrollWidth <= panel.clientWidth")


def test_a_model_call_shows_its_exact_prompt_and_why_its_draft_failed(trace_of, session):
    with ScriptedLLM("The warranty lasts 99 months. [1]") as server:
        session.parts.apply(server.settings(session.settings))
        page = trace_of(LOCAL)
    call = unfold(step(page, 4), "Prompt and reply")
    sent = [message["content"] for message in server.requests[-1]["messages"]]
    assert call.locator("pre").all_text_contents() == [*sent, server.replies[0]]
    expect(call).to_contain_text(re.compile(r"101 prompt tokens · \d+ reply tokens"))
    expect(unfold(step(page, 5), "Checks").locator(".t-error")).to_contain_text("99")


def test_a_reworded_search_shows_its_loop_and_the_models_verdict(session, visit):
    replies = [json.dumps({"question": WEB}), "NO_ANSWER\nSEARCH: otter food", "Sea otters eat urchins and crabs. [1]"]
    with ScriptedLLM(*replies) as server:
        session.parts.apply(server.settings(session.settings, llm_role="judge"))
        turn = session.ask(WEB, scope={"documents": ["manual.txt"]}, store=True)
    page = visit(f"/?turn={turn.id}")
    expect(node_names(page)).to_contain_text(["grade", "reword", "search_local", "grade", "search_web", "grade"])
    expect(edge(page, "reword-search_local", "taken")).to_be_visible()
    expect(page.locator(".t-branch .t-node:visible")).to_have_text(["reword"])
    assert diagram_faults(page) == []
    expect(step(page, 4)).to_contain_text("searches=otter food")
    expect(step(page, 5).locator(".t-lesson b").first).to_have_text("loop")
    expect(step(page, 9).locator(".t-judged").first).to_contain_text("It relied on these:127.0.0.1, Otters")
    expect(page.locator(".t-gauge:visible")).to_have_count(0)


def test_an_error_is_on_the_node_that_raised_it_and_that_node_can_be_rerun(trace_of, session):
    session.parts.models.sifter.read = lambda *given: 1 / 0
    page = trace_of(LOCAL)
    expect(step(page, 2).locator(".t-error")).to_contain_text("ZeroDivisionError in test_trace.py")
    expect(node(page, "search_local", "failed")).to_be_attached()
    run_it(rerun_form(page), "Nothing is changed. It starts at step 2")
    expect(compared(page, "Outcome")).to_have_text(["Failed", "From your documents"])


def test_markup_in_a_question_a_name_or_a_passage_stays_text(trace_of, session, web):
    image = f"{web.url}/pixel"
    hostile = f'Quokka fare $5 to $10 ![x]({image}) <img src="{image}"> <script>window.ran = 1</script> **loud**'
    name = '<b onclick="x">$a$ :red[b] "fares".txt'
    add(session, name, hostile)
    page = trace_of(hostile)
    expect(page.locator(".t-entry.start")).to_contain_text(hostile)
    expect(unfold(step(page, 2), "Candidates")).to_contain_text(f"1. {name}")
    expect(step(page, 3).locator(".t-judged")).to_contain_text(hostile)
    foreign = page.locator(".st-key-trace").locator("img, .katex, a[href], [onclick]")
    expect(foreign).to_have_count(0)
    form = rerun_form(page)
    form.get_by_text("Pick by hand").click()
    expect(form.get_by_test_id("stCheckbox").first).to_contain_text("Quokka fare $5 to $10 ![x](http")
    expect(foreign).to_have_count(0)
    run_it(form, "Changed: Passages.")
    expect(compared(page, "Passages").last).to_contain_text(name)
    expect(foreign).to_have_count(0)
    assert page.evaluate("window.ran") is None and "/pixel" not in [each.path for each in web.requests]

    session.remove([name])
    page.reload()
    expect(page.locator(".t-notice")).to_contain_text("erased")
    expect(step(page, 3).locator(".t-judged")).to_contain_text("[erased]")


def test_reruns_inherit_each_others_choices_and_compare_shows_only_what_differs(session, visit):
    chat = session.chats.create()
    say(session, chat, LOCAL)
    session.chats.set_scope(chat.id, {"documents": ["gate.txt"]})
    page = visit(f"/?chat={chat.id}")
    form = rerun_form(page)
    expect(form).to_contain_text("This run keeps its own limit. The chat's is now: gate.txt")
    form.get_by_text("Pick by hand").click()
    best = form.get_by_test_id("stCheckbox").filter(has_text="24 months")
    expect(best).to_contain_text(re.compile(r"1\. manual\.txt.* · score \d"))
    best.get_by_role("checkbox").press("Space")
    expect(best.get_by_role("checkbox")).not_to_be_checked()
    form.get_by_role("slider").press("End")
    form.get_by_role("radio", name="Off").click()
    run_it(form, "Changed: Web search, Threshold, Passages. It starts at step 2, search_local.")
    expect(changed(page)).to_contain_text(["Web search", "Threshold", "Passages"])
    expect(compared(page, "Outcome")).to_have_text(["From your documents", "No answer"])

    rerun_form(page).get_by_text("1: they answer").click()
    run_it(form, "Changed: Flag. It starts at step 3, grade.")
    expect(page.locator(".t-changed th")).to_have_text(["Changed", "Rerun 1", "Rerun 2", "Flag ≠"])
    expect(compared(page, "Answer").last).to_contain_text(OLD_MANUAL)
    expect(compared(page, "Answer").last).not_to_contain_text("24 months")

    question = rerun_form(page).get_by_role("textbox", name="Question")
    question.fill("Summarise gate.txt")
    question.blur()
    run_it(form, "Changed: Question, Passages, Flag. It starts at step 1")
    expect(compared(page, "Steps").last).to_contain_text("summarise")
    expect(compared(page, "Answer").last).to_contain_text("4417")


@pytest.mark.parametrize("types_first", [True, False])
def test_a_rerun_gets_a_typed_question_and_a_click_in_either_order(trace_of, types_first):
    form = rerun_form(page := trace_of(LOCAL))
    acts = [lambda: form.get_by_role("textbox", name="Question").fill(GATE), form.get_by_text("0: they do not").click]
    for act in acts if types_first else reversed(acts):
        act()
    form.get_by_role("spinbutton", name="Candidates read").fill("2")
    button(form, "Rerun").click()  # at once, with the last field not yet left
    expect(changed(page)).to_have_text(["Question ≠", "Flag ≠", "Candidates read ≠"])
    expect(compared(page, "Candidates read")).to_have_text(["Automatic", "2"])
    expect(compared(page, "Grades").last).to_contain_text("flag 0 · by hand")


def test_a_run_from_a_table_offers_only_what_it_reads(session, visit):
    add(session, "parts.csv", "Part,Price\nValve,4\nPump,9\n")
    chat, plan = session.chats.create(), {"table": session.library.tables()[0].id, "operation": "count"}
    session.wait(session.answer_by(say(session, chat, LOCAL).id, [plan]).id)
    form = rerun_form(visit(f"/?chat={chat.id}"))
    expect(form).to_contain_text("computed its answer from a table")
    expect(form.get_by_role("slider")).to_have_count(0)
    session.remove(["parts.csv"])


def test_documents_only_holds_through_a_rerun_and_ask_again_keeps_the_questions_history(session, visit, web):
    chat = session.chats.create()
    session.wait(session.documents_only(say(session, chat, WEB).id).id)
    sent = len(web.requests)
    page = visit(f"/?chat={chat.id}")
    expect(page.locator(".t-row").nth(3)).to_contain_text("ask_webnothing sent")
    expect(page.locator(".t-row code")).to_have_text([*WEB_PATH[:4], "abstain"])
    expect(step(page, 2)).to_contain_text("from the earlier run")
    form = rerun_form(page)
    form.get_by_role("slider").press("End")
    run_it(form, "Changed: Threshold.")
    expect(compared(page, "Outcome")).to_have_text(["No answer", "No answer"])

    ask(page, GATE)
    button(replies(page).nth(1), "Ask again").click()
    expect(replies(page).nth(4)).to_contain_text("limited to your documents")
    assert session.chats.turns(chat.id, 1, trace=True)[0].input["history"] == []
    assert len(web.requests) == sent


def test_a_failed_search_and_a_flag_without_passages_are_told_as_they_were(session, visit, web, monkeypatch):
    monkeypatch.setitem(web.routes, "/search", Response(status=500))
    chat = session.chats.create()
    session.wait(session.rerun(say(session, chat, LOCAL).id, 0, {"keep": [], "flag": 1}).id)
    page = visit(f"/?chat={chat.id}")
    expect(step(page, 3)).to_contain_text("You asked for flag 1, but there is no passage to answer from")
    expect(page.locator(".t-row").nth(4)).to_contain_text("search failed")
    expect(step(page, 6)).to_contain_text("nothing to judge")
    expect(page.locator(".t-gauge")).to_have_count(0)


def test_a_run_outside_any_chat_opens_and_its_paused_rerun_can_go_on(session, visit):
    turn = session.ask("What do sea otters eat, ann@example.com?", store=True)
    page = visit(f"/?turn={turn.id}")
    button(rerun_form(page), "Rerun").click()
    trace = page.locator(".st-key-trace")
    trace.get_by_label("Exactly this goes to").fill(WEB)  # the form that is on its way out has a text box too
    button(trace, "Send").click()
    expect(compared(page, "Outcome")).to_have_text(["No answer", "From the web"])
    expect(compared(page, "Web query").last).to_have_text(WEB)


def test_every_tab_is_korean_legible_and_fits_a_phone(session, visit):
    chat = session.chats.create()
    session.wait(session.rerun(say(session, chat, WEB).id, 0, {"keep": [], "threshold": 0.4}).id)
    page = visit(f"/?chat={chat.id}", korean=True, phone=True)
    trace = page.locator(".st-key-trace")
    expect(trace.locator(".t-lesson b")).to_contain_text(["상태", "노드", "라우터", "리듀서", "출력 스키마"])
    page.get_by_role("button", name="다른 작업").click()
    expect(node(page, "compare_documents")).to_be_visible()
    assert diagram_faults(page) == []
    for tab, shown in {"단계": "판정한 구절", "다시 실행": "바꾼 조건이 없습니다", "비교": "처음 실행"}.items():
        page.get_by_role("tab", name=tab).press("Enter")
        expect(page.get_by_role("tabpanel", name=tab)).to_contain_text(shown)
        trace.locator(".t-fold").evaluate_all("folds => folds.forEach(each => { each.name = ''; each.open = true })")
        assert faint_texts(page) == []
        assert trace.evaluate("panel => panel.scrollWidth <= panel.clientWidth")


def test_step_through_waits_before_each_node_and_keeps_it_in_view(visit):
    page = visit()
    page.get_by_text("Step through").click()
    reply = ask(page, LOCAL)
    page.reload()
    expect(page.get_by_label("Step through")).to_be_checked()
    for done, name in enumerate(["resolve_query", "search_local", "grade", "answer"]):
        waiting = page.locator(".t-entry.paused")
        expect(waiting.locator(".t-name")).to_have_text(name)
        expect(waiting).to_be_in_viewport()
        expect(node(page, name, "paused")).to_be_in_viewport()
        expect(page.locator(".t-entry.node.done")).to_have_count(done)
        button(reply, "Next step" if name != "answer" else "Run to the end").click()
    expect(page.locator(".t-entry.end")).to_contain_text("24 months")


def test_a_live_run_marks_its_node_and_a_stop_or_a_crash_ends_it_there(visit, app):
    page = visit()
    with app.held():
        reply = ask(page, LOCAL)
        expect(node(page, "search_local", "running")).to_be_attached()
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
    expect(node(page, "search_local", "crashed")).to_be_attached()
    expect(page.locator(".t-entry.end")).to_contain_text("No output")
