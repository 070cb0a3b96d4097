"""Each node alone: a dictionary in, the changed keys out, and no graph."""

import pytest

from pipeline.graph import nodes
from pipeline.graph.context import Context
from pipeline.graph.state import State, merged
from tests.graph.world import LOCAL, NOWHERE, WEB


@pytest.fixture
def context(session):
    return Context({"parts": session.parts})


def after(context, *steps, query, **options):
    state = {"query": query, **options}
    for node in (nodes.resolve_query, *steps):
        update = node(state, context)
        assert set(update) <= set(State.__annotations__)  # LangGraph would drop any other silently
        state = merged(state, update)
    return state


def graded(context, query, **options):
    return after(context, nodes.search_local, nodes.grade, query=query, **options)


@pytest.fixture
def proposed(context):
    return after(context, nodes.search_local, nodes.grade, nodes.answer, query=LOCAL)


def test_resolve_query_passes_a_question_on(context):
    state = after(context, query=f" {LOCAL} ")
    assert (state["question"], state["request"]) == (LOCAL, {"kind": "question"})


def test_search_local_keeps_to_the_scope_and_sets_no_flag(context):
    state = {"query": LOCAL, "question": LOCAL, "request": {"kind": "question"}, "scope": {"documents": ["gate.txt"]}}
    update = nodes.search_local(state, context)
    assert set(update) == {"documents", "passages", "candidates", "source"}
    assert {passage["source"] for passage in update["documents"]} == {"gate.txt"}


@pytest.mark.parametrize(("query", "flag"), [(LOCAL, 1), (NOWHERE, 0)])
def test_grade_sets_the_flag_from_evidence_and_gives_a_reason(context, query, flag):
    state = graded(context, query)
    assert state["passages"] and state["reason"]
    assert state["success_flag"] == flag and type(state["success_flag"]) is int


def test_grade_looks_only_at_the_latest_search(context):
    assert nodes.grade(graded(context, LOCAL) | {"passages": []}, context)["success_flag"] == 0


def test_a_forced_flag_counts_once_and_cannot_answer_from_nothing(context):
    assert [graded(context, NOWHERE, forced_flag=1)[key] for key in ("success_flag", "forced_flag")] == [1, None]
    assert nodes.grade(graded(context, LOCAL) | {"passages": [], "forced_flag": 1}, context)["success_flag"] == 0


def test_search_web_ranks_pages(context, web):
    state = after(context, nodes.search_local, nodes.grade, nodes.ask_web, nodes.search_web, query=WEB)
    assert "urchins" in state["passages"][0]["text"]
    assert (state["web_status"], web.queries) == ("tried", [WEB])


def test_ask_web_does_not_let_out_words_that_the_user_never_typed(context):
    update = nodes.ask_web(
        {"query": "Who made it?", "question": "Who made zephyrine?", "request": {}, "candidates": []}, context
    )
    assert update["web_status"] == "not allowed" and "web_query" not in update


def test_search_web_sends_nothing_if_the_web_was_closed_after_leave_was_given(context, web):
    state = after(context, nodes.search_local, nodes.grade, nodes.ask_web, query=WEB)
    assert nodes.search_web(state | {"web_mode": "off"}, context)["web_status"] == "not allowed"
    assert web.requests == []


def test_answer_proposes_and_review_accepts_a_verbatim_quote(context, proposed):
    assert "response" not in proposed
    update = nodes.review(proposed, context)
    assert (update["success_flag"], update["route"]) == (1, "local")
    assert "24 months" in update["response"]


def test_review_refuses_a_quote_that_is_not_in_its_passage(context, proposed):
    proposed["proposal"]["citations"][0]["quote"] = "The kettle warranty lasts 99 months."
    update = nodes.review(proposed, context)
    assert update["success_flag"] == 0 and "response" not in update


def test_review_refuses_a_quote_from_a_document_removed_meanwhile(context, proposed):
    context.library.remove("manual.txt")
    assert nodes.review(proposed, context)["success_flag"] == 0


def test_abstain_gives_every_reason_once(context):
    state = {"query": WEB, "misses": ["Not here.", "Not here."], "web_problem": "No web.", "caveats": ["One expired."]}
    response = "I found no clear answer. Not here. No web.\n\nOne expired."
    assert nodes.abstain(state, context) == {"response": response, "citations": [], "route": "none"}
