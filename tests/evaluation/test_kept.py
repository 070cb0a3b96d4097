import io
import json

import openpyxl
import pytest

from pipeline.chats.records import Turn
from pipeline.chats.store import now
from pipeline.errors import GlassragError
from pipeline.evaluation import figures
from pipeline.evaluation.cases import Case, read_cases
from pipeline.evaluation.comparing import compare, differing_settings
from pipeline.evaluation.drafting import draft_cases
from pipeline.evaluation.running import evaluate
from pipeline.evaluation.store import Evaluations
from pipeline.evaluation.trials import Trial
from pipeline.evaluation.workbook import as_workbook
from tests.answers.scripted_llm import Reply, ScriptedLLM
from tests.graph.world import GATE, LOCAL, NOWHERE, WEB, add
from tests.web.loopback import Response

CASES = [Case(LOCAL, "local", ["two years"]), Case(GATE, "local", ["4417"]), Case(WEB, "web", ["urchins"])]


def evaluated(session, cases=CASES, trial=None):
    list(evaluate(session, cases, trial, "set.csv"))
    kept = Evaluations(session)
    return kept.results(kept.all()[0].id)


def verdicts(results):
    return [each.judgement for each in results]


def stored_bytes(session):
    return b"".join(file.read_bytes() for file in session.settings.home.glob("glassrag.sqlite3*"))


def test_results_outlast_a_restart_and_only_a_miss_keeps_its_trace(session, open_session):
    results = evaluated(session)
    assert verdicts(results) == ["wrong", "right", "right"]
    restarted = open_session()
    assert Evaluations(restarted).results(1) == results
    evaluated(restarted)
    assert [each.turn_id is not None for each in Evaluations(restarted).results(1)] == [True, False, False]
    Evaluations(restarted).delete(1)
    assert restarted.chats.turn(results[0].turn_id) is None


def test_an_overruled_verdict_holds_for_the_same_reply_later_and_can_be_taken_back(session):
    kept = Evaluations(session)
    kept.overrule(evaluated(session)[0].id, True)
    again = evaluated(session)
    assert figures.measured(again).share("right") == 100
    kept.overrule(again[0].id, None)
    assert verdicts(kept.results(1)) == verdicts(kept.results(2)) == ["wrong", "right", "right"]


def test_a_service_that_is_down_sets_its_questions_apart_but_finding_nothing_does_not(session, web):
    assert verdicts(evaluated(session, [Case("Which zebras hum?", "web", ["None"])])) == ["missed"]
    web.routes["/search"] = Response(status=504)
    results = evaluated(session, [*CASES[1:], Case(NOWHERE, "local")])
    assert ([each.outage for each in results], verdicts(results)) == (
        [None, "web", None],
        ["right", "unjudged", "missed"],
    )
    with ScriptedLLM(Reply(status=500)) as server:
        session.parts.apply(server.settings(session.settings))
        assert figures.measured(evaluated(session, CASES[:2])).share("routing") is None
        asked = len(server.requests)
        assert verdicts(evaluated(session.without_language_model(), CASES[:2])) == ["wrong", "right"]
    assert (len(server.requests), [each.model for each in Evaluations(session).all()[:2]]) == (
        asked,
        [None, "scripted"],
    )


def test_two_evaluations_are_compared_on_the_questions_that_both_judged_with_every_setting_that_differs(session):
    first = evaluated(session)
    second = evaluated(session, CASES[1:], Trial({"candidates": 9}, threshold=1, web_mode="off"))
    compared = compare(first, second)
    assert (verdicts(second), compared.left_out) == (["missed", "unjudged"], 2)
    assert [verdicts(pair) for pair in compared.changed] == [["right", "missed"]]
    assert [figures.measured(each).counts["declined"] for each in (compared.first, compared.second)] == [(0, 1), (1, 1)]
    assert differing_settings(*Evaluations(session).all()) == ["threshold", "web", "web_provider", "candidates"]
    assert (session.settings.threshold, session.settings.candidates) == (0.5, None)


def test_an_evaluation_runs_the_users_graph_and_a_comparison_names_its_file(session, open_session, tmp_path):
    file = tmp_path / "doubting.py"
    file.write_text("def customise(graph):\n    graph.replace_judge(lambda _, passages, __: [0.1] * len(passages))")
    both = [evaluated(each, CASES[1:2], Trial(web_mode="off")) for each in (session, open_session(graph=file))]
    assert [(each.judgement, each.lost_at) for (each,) in both] == [("right", None), ("missed", "under_threshold")]
    assert differing_settings(*Evaluations(session).all()) == ["graph"]


def test_a_stopped_evaluation_keeps_all_its_questions_and_can_be_renamed(session):
    kept = Evaluations(session)
    next(evaluate(session, CASES, name="set.csv"))
    kept.rename(1, " first\n try ")
    assert (len(kept.results(1)), kept.cases(1), kept.all()[0].name) == (1, CASES, "first try")


def test_a_passage_size_is_tried_on_a_copy(session):
    filler = " ".join(f"Crate {number} holds spare hinges and brass screws." for number in range(12))
    add(session, "store.txt", f"The cellar key hangs by the stairs. {filler} The cellar key is green.")
    before = session.library.document_passages("store.txt")
    cases = [Case("Where does the cellar key hang?", "local", [before[0]["text"]])]
    (own,), (tried,) = evaluated(session, cases), evaluated(session, cases, Trial({"passage_size": 50}))
    assert (own.outcome.lost_at, tried.lost_at) == ("left_out", "cut")
    assert session.library.document_passages("store.txt") == before
    assert session.chats.turn(tried.turn_id).citations[0]["passage"]["text"] != before[0]["text"]


def test_a_declined_question_keeps_its_closest_passages_until_their_document_goes(session):
    session.choose(web="off")
    (declined,) = evaluated(session, [Case(GATE, "none")], Trial(threshold=1))
    assert (declined.judgement, declined.closest[0]["source"]) == ("right", "gate.txt")
    assert "because web search is off" in declined.response
    session.remove(["gate.txt"])
    assert Evaluations(session).results(1)[0].closest == [] and b"zephyrine" not in stored_bytes(session)


@pytest.mark.parametrize("language", ["en", "ko"])
def test_a_download_tells_where_each_miss_was_lost_and_reads_back_as_questions(session, language):
    results = evaluated(session)
    written = as_workbook(Evaluations(session).all()[0], results, language)
    assert read_cases(written) == CASES
    questions, shares, lost, _ = (list(sheet.values) for sheet in openpyxl.load_workbook(io.BytesIO(written)))
    assert [count for _, count in lost[1:]] == [1, 0, 0, 0, 0, 0] and questions[1][-1] == lost[1][0]
    assert shares[3][1:] == (66.7, 2, 3)


def test_removing_a_document_erases_its_words_and_leaves_the_figures(session):
    gate = next(each.id for each in session.library.documents() if each.name == "gate.txt")
    cases = [*CASES, Case(GATE, "local", ["9999"]), Case("Who is zephyrine's aunt?", "local", documents=[gate])]
    before = evaluated(session, cases)
    session.remove(["gate.txt"])
    after = Evaluations(session).results(1)
    assert [each.is_erased for each in after] == [False, True, False, True, True]
    assert figures.measured(after) == figures.measured(before)
    assert len(evaluated(session, cases[-1:])) == 0
    assert b"zephyrine" not in stored_bytes(session)


def test_a_download_keeps_text_as_text(session):
    answers = ["=1+1", "31-Mar", "007", "http://127.0.0.1/", "<r>x</r>", "-5\x07"]
    results = evaluated(session, [Case(LOCAL, "local", [answer]) for answer in answers])
    book = openpyxl.load_workbook(io.BytesIO(as_workbook(Evaluations(session).all()[0], results, "ko")))
    heading, *cells = book["질문"]["B"]
    assert (heading.value, {cell.data_type for cell in cells}) == ("기대한 답", {"s"})
    assert [cell.value.strip() for cell in cells[:-1]] == answers[:-1]


def drafting(body):
    task, given = (each["content"] for each in body["messages"])
    if "answered" in task and "unanswered" not in task:
        return json.dumps({"answered": False})
    question, answer = (GATE, "4417") if "4417" in given else (LOCAL, "24 Months" if "24" in given else "made up")
    return json.dumps({"question": question if answer != "made up" else "휴가는?", "answer": answer, "unanswered": WEB})


def test_drafted_questions_have_answers_that_stand_in_the_documents_and_stay_off_the_web(session, web):
    with ScriptedLLM(drafting) as server:
        session.parts.apply(server.settings(session.settings))
        cases = list(draft_cases(session, 10))
    assert sorted((each.question, each.route) for each in cases) == [(LOCAL, "local"), (WEB, "none"), (GATE, "local")]
    assert verdicts(evaluated(session.without_language_model(), cases)) == ["right"] * 3
    assert web.requests == []


@pytest.mark.parametrize(("reply", "said"), [("I cannot.", "drafted no question"), (Reply(status=500), "500")])
def test_a_model_that_drafts_nothing_is_told_of(session, reply, said):
    with ScriptedLLM(reply) as server, pytest.raises(GlassragError, match=said):
        session.parts.apply(server.settings(session.settings))
        list(draft_cases(session, 3))


def test_a_new_evaluation_leaves_the_question_that_another_is_about_to_ask(session):
    waiting = session.chats.add(Turn(id=0, chat_id=None, query=LOCAL, status="queued", created_at=now()))
    Evaluations(session).begin("other.csv", CASES, {})
    assert session.chats.turn(waiting.id) == waiting
