import io
import json

import openpyxl
import pytest

from pipeline.chats.records import Turn
from pipeline.chats.store import now
from pipeline.errors import GlassragError
from pipeline.evaluation import figures
from pipeline.evaluation.cases import Case
from pipeline.evaluation.comparing import compare
from pipeline.evaluation.drafting import draft_cases
from pipeline.evaluation.job import evaluate_and_keep
from pipeline.evaluation.store import Evaluations
from pipeline.evaluation.workbook import as_workbook
from tests.answers.scripted_llm import Reply, ScriptedLLM
from tests.graph.world import GATE, LOCAL, NOWHERE, WEB
from tests.web.loopback import Response

CASES = [Case(LOCAL, "local", ["two years"]), Case(GATE, "local", ["4417"]), Case(WEB, "web", ["urchins"])]


def evaluated(assistant, cases=CASES):
    list(evaluate_and_keep(assistant, "set.csv", cases))
    kept = Evaluations(assistant)
    return kept.results(kept.all()[0].id)


def verdicts(results):
    return [each.judgement for each in results]


def stored_bytes(assistant):
    return b"".join(file.read_bytes() for file in assistant.settings.home.glob("glassrag.sqlite3*"))


def test_results_outlast_a_restart_and_only_a_miss_keeps_its_trace(assistant, open_assistant):
    results = evaluated(assistant)
    assert verdicts(results) == ["wrong", "right", "right"]
    restarted = open_assistant()
    assert Evaluations(restarted).results(1) == results
    evaluated(restarted)
    assert [each.turn_id is not None for each in Evaluations(restarted).results(1)] == [True, False, False]
    Evaluations(restarted).delete(1)
    assert restarted.chats.turn(results[0].turn_id) is None


def test_an_overruled_verdict_holds_for_the_same_reply_later_and_can_be_taken_back(assistant):
    kept = Evaluations(assistant)
    kept.overrule(evaluated(assistant)[0].id, True)
    again = evaluated(assistant)
    assert figures.measured(again).right == 100
    kept.overrule(again[0].id, None)
    assert verdicts(kept.results(1)) == verdicts(kept.results(2)) == ["wrong", "right", "right"]


def test_a_service_that_is_down_sets_its_questions_apart_but_finding_nothing_does_not(assistant, web):
    assert verdicts(evaluated(assistant, [Case("Which zebras hum?", "web", ["None"])])) == ["missed"]
    web.routes["/search"] = Response(status=504)
    results = evaluated(assistant, [*CASES[1:], Case(NOWHERE, "local")])
    assert ([each.outage for each in results], verdicts(results)) == (
        [None, "web", None],
        ["right", "unjudged", "missed"],
    )
    with ScriptedLLM(Reply(status=500)) as server:
        assistant.apply(server.settings(assistant.settings))
        assert figures.measured(evaluated(assistant, CASES[:2])).routing is None
        asked = len(server.requests)
        assert verdicts(evaluated(assistant.without_language_model(), CASES[:2])) == ["wrong", "right"]
    assert (len(server.requests), [each.model for each in Evaluations(assistant).all()[:2]]) == (
        asked,
        [None, "scripted"],
    )


def test_two_evaluations_are_compared_on_the_questions_that_they_share(assistant):
    first = evaluated(assistant)
    assistant.choose(threshold=1)
    compared = compare(first, evaluated(assistant, CASES[1:2]))
    assert (compared.shared, compared.first.right, compared.second.right, compared.second.shown) == (1, 100, 0, 100)
    assert [verdicts(pair) for pair in compared.changed] == [["right", "missed"]]


def test_removing_a_document_erases_its_words_and_leaves_the_figures(assistant):
    gate = next(each.id for each in assistant.library.documents() if each.name == "gate.txt")
    cases = [*CASES, Case(GATE, "local", ["9999"]), Case("Who is zephyrine's aunt?", "local", documents=[gate])]
    before = evaluated(assistant, cases)
    assistant.remove_document("gate.txt")
    after = Evaluations(assistant).results(1)
    assert [each.is_erased for each in after] == [False, True, False, True, True]
    assert figures.measured(after) == figures.measured(before)
    assert len(evaluated(assistant, cases[-1:])) == 0
    assert b"zephyrine" not in stored_bytes(assistant)


def test_a_download_keeps_text_as_text(assistant):
    answers = ["=1+1", "31-Mar", "007", "http://127.0.0.1/", "<r>x</r>", "-5\x07"]
    results = evaluated(assistant, [Case(LOCAL, "local", [answer]) for answer in answers])
    book = openpyxl.load_workbook(io.BytesIO(as_workbook(Evaluations(assistant).all()[0], results, "ko")))
    heading, *cells = book["질문"]["B"]
    assert (heading.value, {cell.data_type for cell in cells}) == ("기대한 답", {"s"})
    assert [cell.value.strip() for cell in cells[:-1]] == answers[:-1]


def drafting(body):
    task, given = (each["content"] for each in body["messages"])
    if "answered" in task and "unanswered" not in task:
        return json.dumps({"answered": False})
    question, answer = (GATE, "4417") if "4417" in given else (LOCAL, "24 Months" if "24" in given else "made up")
    return json.dumps({"question": question if answer != "made up" else "휴가는?", "answer": answer, "unanswered": WEB})


def test_drafted_questions_have_answers_that_stand_in_the_documents_and_stay_off_the_web(assistant, web):
    with ScriptedLLM(drafting) as server:
        assistant.apply(server.settings(assistant.settings))
        cases = list(draft_cases(assistant, 10))
    assert sorted((each.question, each.route) for each in cases) == [(LOCAL, "local"), (WEB, "none"), (GATE, "local")]
    assert verdicts(evaluated(assistant.without_language_model(), cases)) == ["right"] * 3
    assert web.requests == []


@pytest.mark.parametrize(("reply", "said"), [("I cannot.", "drafted no question"), (Reply(status=500), "500")])
def test_a_model_that_drafts_nothing_is_told_of(assistant, reply, said):
    with ScriptedLLM(reply) as server, pytest.raises(GlassragError, match=said):
        assistant.apply(server.settings(assistant.settings))
        list(draft_cases(assistant, 3))


def test_a_new_evaluation_leaves_the_question_that_another_is_about_to_ask(assistant):
    waiting = assistant.chats.add(Turn(id=0, chat_id=None, query=LOCAL, status="queued", created_at=now()))
    Evaluations(assistant).begin("other.csv", 1, uses_web=False)
    assert assistant.chats.turn(waiting.id) == waiting
