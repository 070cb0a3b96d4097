"""Each node alone: a dictionary in, the changed keys out, and no graph."""

from dataclasses import replace

import pytest
from langgraph.runtime import Runtime

from pipeline.graph import disclosures, nodes
from pipeline.graph.state import State, merged
from tests.graph.world import LOCAL, NOWHERE, WEB


def asking(query):
    return {"query": query, "question": query}


def graded(assistant, query, **options):
    state = asking(query) | options
    for node in (nodes.search_local, nodes.grade):
        state = merged(state, node(state, assistant))
    return state


@pytest.fixture
def proposed(assistant):
    state = graded(assistant, LOCAL)
    return merged(state, nodes.answer(state, Runtime(), assistant))


def test_resolve_query_passes_a_question_on(assistant):
    assert nodes.resolve_query({"query": f" {LOCAL} "}, Runtime(), assistant) == {"question": LOCAL, "request": None}


def test_resolve_query_shows_how_much_of_a_long_chat_was_kept(assistant):
    history = [{"role": role, "content": f"Line {n}"} for n in range(500) for role in ("user", "assistant")]
    kept = nodes.resolve_query({"query": LOCAL, "history": history}, Runtime(), assistant)["conversation"]
    assert kept["messages"] == history[-2 * kept["kept_turns"] :]
    assert kept["dropped_turns"] == 500 - kept["kept_turns"] > 400


def test_answer_directly_lists_the_documents(assistant):
    state = {"query": "Which documents do I have?"}
    state |= nodes.resolve_query(state, Runtime(), assistant)
    update = nodes.answer_directly(state, Runtime(), assistant)
    assert "manual.txt" in update["response"]
    assert set(update) <= set(State.__annotations__)


def test_search_local_keeps_to_the_scope_and_sets_no_flag(assistant):
    update = nodes.search_local(asking(LOCAL) | {"scope": {"documents": ["gate.txt"]}}, assistant)
    assert set(update) == {"documents", "passages", "candidates"}
    assert {passage["source"] for passage in update["documents"]} == {"gate.txt"}


@pytest.mark.parametrize(("query", "flag"), [(LOCAL, 1), (NOWHERE, 0)])
def test_grade_sets_the_flag_from_evidence_and_gives_a_reason(assistant, query, flag):
    state = graded(assistant, query)
    assert state["passages"] and state["reason"]
    assert state["success_flag"] == flag and type(state["success_flag"]) is int


def test_grade_looks_only_at_the_latest_search(assistant):
    state = graded(assistant, LOCAL) | {"passages": []}
    assert nodes.grade(state, assistant)["success_flag"] == 0


def test_a_forced_flag_counts_once_and_cannot_answer_from_nothing(assistant):
    assert [graded(assistant, NOWHERE, forced_flag=1)[key] for key in ("success_flag", "forced_flag")] == [1, None]
    assert nodes.grade(asking(LOCAL) | {"passages": [], "forced_flag": 1}, assistant)["success_flag"] == 0


def test_search_web_ranks_pages_and_lists_what_it_sent(assistant, web):
    update = nodes.search_web(asking(WEB), Runtime(), assistant)
    assert "urchins" in update["passages"][0]["text"]
    assert (update["web_status"], update["disclosures"][0]["sent"]) == ("tried", WEB)


def test_search_web_does_not_send_words_that_the_user_never_typed(assistant, web):
    update = nodes.search_web({"query": "Who made it?", "question": "Who made zephyrine?"}, Runtime(), assistant)
    assert (update["web_status"], web.requests) == ("not allowed", [])


def test_answer_proposes_and_review_accepts_a_verbatim_quote(assistant, proposed):
    assert "response" not in proposed
    update = nodes.review(proposed, assistant)
    assert (update["success_flag"], update["route"]) == (1, "local")
    assert "24 months" in update["response"]


def test_review_refuses_a_quote_that_is_not_in_its_passage(assistant, proposed):
    proposed["proposal"]["citations"][0]["quote"] = "The kettle warranty lasts 99 months."
    update = nodes.review(proposed, assistant)
    assert update["success_flag"] == 0 and "response" not in update


def test_review_refuses_a_quote_from_a_document_removed_meanwhile(assistant, proposed):
    assistant.library.remove("manual.txt")
    assert nodes.review(proposed, assistant)["success_flag"] == 0


def test_abstain_gives_every_reason_once(assistant):
    state = asking(WEB) | {"misses": ["Not here.", "Not here."], "web_problem": "No web.", "caveats": ["One expired."]}
    response = "I found no answer. Not here. No web.\n\nOne expired."
    assert nodes.abstain(state, assistant) == {"response": response, "citations": [], "route": "none"}


def test_a_chroma_server_is_named_without_its_password(assistant):
    assistant.settings = replace(assistant.settings, chroma_url="http://ann:secret@127.0.0.1:9")
    (sent,) = disclosures.to_chroma_server(LOCAL, assistant)
    assert sent["to"] == "127.0.0.1:9"
