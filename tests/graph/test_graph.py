import json
import runpy
from pathlib import Path

import langsmith
import pytest
from langchain_core.tracers.context import _tracing_v2_is_enabled
from langgraph.checkpoint.memory import InMemorySaver

from pipeline import build_graph
from pipeline.graph import nodes, parts
from pipeline.graph.context import Context
from pipeline.graph.routing import by_flag, by_kind
from pipeline.graph.state import merged
from pipeline.planning.limits import MAX_QUESTION_CHARS
from tests.answers.scripted_llm import Reply, ScriptedLLM
from tests.fakes import FakeModels
from tests.graph.world import GATE, LOCAL, NOWHERE, WEB, add
from tests.web.loopback import Response

SEARCH = ["resolve_query", "search_local", "grade"]


def run(session, query, **options):
    """The names of the nodes that ran, and the last state."""
    events = list(build_graph(session.parts).stream({"query": query, **options}, stream_mode=["updates", "values"]))
    return [next(iter(event)) for mode, event in events if mode == "updates"], events[-1][1]


@pytest.fixture
def llm(session):
    with ScriptedLLM() as server:
        session.parts.apply(server.settings(session.settings))
        yield server


def test_the_edges_are_those_of_the_contract(session):
    edges = {(edge.source, edge.target, edge.conditional) for edge in build_graph(session.parts).get_graph().edges}
    conditional = {
        "resolve_query": [
            "search_local",
            "summarise",
            "compare_documents",
            "show_figure",
            "revisit",
            "answer_directly",
            "choose_documents",
            "find_mentions",
        ],
        "choose_documents": ["ask_document"],
        "gather_answers": ["__end__", "search_local"],
        "find_mentions": ["__end__", "search_local"],
        "search_local": ["grade", "compute_table"],
        "grade": ["answer", "reword", "ask_web", "abstain"],
        "review": ["__end__", "ask_web", "abstain"],
        "ask_web": ["search_web", "abstain"],
        **{writing: ["__end__", "review"] for writing in ("summarise", "revisit")},
        **{task: ["__end__", "search_local"] for task in ("compare_documents", "show_figure")},
    }
    fixed = {"__start__": "resolve_query", "search_web": "grade", "answer": "review"}
    fixed |= {"reword": "search_local", "ask_document": "gather_answers"}
    fixed |= dict.fromkeys(["answer_directly", "abstain", "compute_table"], "__end__")
    assert edges == {(a, b, True) for a, ends in conditional.items() for b in ends} | {
        (*e, False) for e in fixed.items()
    }


@pytest.mark.parametrize(
    ("flag", "web_status", "label"),
    [
        (1, "not tried", "success"),
        (1, "tried", "success"),
        (0, "not tried", "try web"),
        (0, "tried", "give up"),
        (0, "not allowed", "give up"),
    ],
)
def test_the_flag_router_only_reads(flag, web_status, label):
    state = {"success_flag": flag, "web_status": web_status}
    assert by_flag(state) == label
    assert state == {"success_flag": flag, "web_status": web_status}


def test_the_kind_router_sends_requests_past_the_search():
    assert [by_kind({"request": {"kind": kind}}) for kind in ("question", "greeting")] == ["question", "direct"]


def test_the_output_schema_lets_only_the_answer_through(session):
    output = build_graph(session.parts).invoke({"query": LOCAL})
    assert set(output) == {"response", "citations", "route"}
    assert "24 months" in output["response"]
    assert (output["route"], output["citations"][0]["source"]) == ("local", "manual.txt")


def test_the_input_schema_keeps_internal_keys_out(session):
    _, state = run(session, NOWHERE, success_flag=1, documents=[{"text": "planted"}], web_status="not allowed")
    assert (state["route"], state["web_status"]) == ("none", "tried")
    assert {"text": "planted"} not in state["documents"]


def test_a_local_answer_never_touches_the_web(session, web):
    nodes, state = run(session, LOCAL)
    assert nodes == [*SEARCH, "answer", "review"]
    assert (state["success_flag"], state["disclosures"], web.requests) == (1, [], [])


def test_the_web_answers_when_the_documents_do_not(session, web):
    nodes, state = run(session, WEB)
    assert nodes == [*SEARCH, "ask_web", "search_web", "grade", "answer", "review"]
    assert (state["route"], state["citations"][0]["source"]) == ("web", web.page_url("Otters"))
    assert "urchins" in state["response"]
    assert {passage["origin"] for passage in state["documents"]} == {"local", "web"}
    assert {passage["origin"] for passage in state["passages"]} == {"web"}
    assert WEB in [each["sent"] for each in state["disclosures"]]


def test_a_named_product_without_its_price_goes_to_the_web(session, web):
    web.pages["Shop"] = "The retail price of the kettle in euros is 39."
    assert run(session, "What is the retail price of the kettle in euros?")[1]["route"] == "web"


def test_a_grader_that_always_refuses_ends_in_one_web_search_and_an_abstention(session, web):
    nodes, state = run(session, WEB, threshold=1.0)
    assert nodes == [*SEARCH, "ask_web", "search_web", "grade", "abstain"]
    assert (state["route"], state["citations"], web.queries) == ("none", [], [WEB])
    assert "no clear answer" in state["response"] and "web pages" in state["response"]


def test_nothing_carries_over_from_one_question_to_the_next(session):
    graph = build_graph(session.parts)
    routes = [graph.invoke({"query": query})["route"] for query in (WEB, LOCAL, NOWHERE)]
    *_, state = graph.stream({"query": LOCAL}, stream_mode="values")
    assert routes == ["web", "local", "none"]
    assert {passage["origin"] for passage in state["documents"]} == {"local"}


def test_with_the_web_off_an_off_topic_question_is_refused_before_and_after_a_hit(session, web):
    history = []
    for query, route in ((WEB, "none"), (LOCAL, "local"), (WEB, "none")):
        nodes, state = run(session, query, web_mode="off", history=history)
        assert state["route"] == route and "search_web" not in nodes
        history += [{"role": "user", "content": query}, {"role": "assistant", "content": state["response"]}]
    assert web.requests == []


def test_folding_the_updates_gives_langgraphs_own_state(session):
    state = {"query": WEB}
    for mode, event in build_graph(session.parts).stream(state, stream_mode=["updates", "values"]):
        if mode == "updates":
            state = merged(state, *event.values())
        else:
            assert {key: value for key, value in event.items() if key in state or value} == state


@pytest.mark.parametrize(
    ("query", "path"),
    [
        ("Hello!", ["answer_directly"]),
        ("Which documents do I have?", ["answer_directly"]),
        ("Summarise manual.txt", ["summarise", "review"]),
    ],
)
def test_a_direct_request_skips_the_search_and_the_web(session, web, query, path):
    nodes, state = run(session, query)
    assert (nodes, state["route"], web.requests) == (["resolve_query", *path], "local", [])


def test_a_second_question_on_a_checkpointed_thread_starts_clean(session, web):
    graph, thread = build_graph(session.parts, InMemorySaver()), {"configurable": {"thread_id": "one"}}
    web.routes["/search"] = Response(status=403)
    near_miss = "Does the kettle warranty cover dents and rust abroad?"
    first = graph.invoke({"query": near_miss, "scope": {"documents": ["manual.txt"]}, "threshold": 0.9}, thread)
    assert "web search failed" in first["response"] and first["closest"]
    assert "4417" in graph.invoke({"query": GATE}, thread)["response"]
    state = graph.get_state(thread).values
    assert state["documents"] == state["passages"] and state["evidence"]["threshold"] == 0.5
    assert not any(state[key] for key in ("closest", "misses", "disclosures", "web_problem"))
    assert "failed" not in graph.invoke({"query": NOWHERE, "web_mode": "off"}, thread)["response"]
    assert "empty" in graph.invoke({"query": ""}, thread)["response"]


@pytest.mark.parametrize(
    ("query", "said"),
    [("  ", "empty"), ("?!…", "no words"), ("why " * 10**6, f"limit is {MAX_QUESTION_CHARS:,}")],
    ids=range(3),
)
def test_an_unusable_question_is_told_so(session, web, query, said):
    output = build_graph(session.parts).invoke({"query": query})
    assert said in output["response"]
    assert (output["route"], web.requests) == ("none", [])


def test_an_empty_library_goes_to_the_web_and_is_named_in_an_abstention(open_session):
    empty = open_session()
    assert run(empty, WEB)[1]["route"] == "web"
    assert "library is empty" in run(empty, NOWHERE)[1]["response"]


def test_a_dead_web_is_named_in_the_abstention(session, web):
    web.routes["/search"] = Response(status=403)
    state = run(session, WEB)[1]
    assert state["route"] == "none"
    assert "web search failed" in state["response"] and "SearXNG" in state["response"]


def test_a_korean_question_is_refused_in_korean(session):
    response = run(session, "화성의 천장은 누가 그렸나요?", web_mode="off")[1]["response"]
    assert response.startswith("분명한 답을 찾지 못했습니다.") and not any("a" <= letter <= "z" for letter in response)


def test_an_expired_match_is_mentioned_and_not_quoted(session):
    session.library.edit(["gate.txt"], {"valid_until": "2001-02-03"})
    response = run(session, GATE)[1]["response"]
    assert "gate.txt" in response and "2001-02-03" in response and "4417" not in response


def test_with_no_arguments_it_sends_nothing_and_says_how_to_allow_it(web, monkeypatch):
    monkeypatch.setattr(parts, "Models", lambda settings: FakeModels())
    for name, value in web.environment.items():
        monkeypatch.setenv(name, value)
    graph = build_graph()
    output = graph.invoke({"query": WEB})
    assert graph.checkpointer is None
    assert (output["route"], web.requests) == ("none", [])
    assert "GLASSRAG_WEB=auto" in output["response"]


def test_a_private_question_is_not_sent_by_itself(session, web):
    response = run(session, "When does my lease end?")[1]["response"]
    assert "my lease" in response and "permission" in response
    assert web.requests == []


def test_a_question_about_a_whole_table_is_not_answered_from_one_row(session):
    add(session, "valves.csv", "Valve,Price\nAlpha,4\nBeta,3\nGamma,9\n")
    context, query = Context({"parts": session.parts}), "Which valve is cheapest?"
    state = {"query": query, "question": query, "request": {"kind": "question"}, "threshold": 0.0}
    for node in (nodes.search_local, nodes.grade, nodes.answer, nodes.review):
        state |= node(state, context)
    assert state["evidence"]["success"] and state["success_flag"] == 0
    assert "that row alone" in nodes.abstain(state, context)["response"]


def test_a_webless_collection_closes_the_web_to_its_chats_and_its_topics(session, web):
    add(session, "heron.txt", "Project Heron builds submarines in Oslo.", collection="secret")
    session.library.set_never_web("secret", True)
    on_topic = run(session, "What budget did Project Heron submarines get from Berlin?")[1]
    limited = run(session, WEB, scope={"collections": ["secret"]})[1]
    assert all("“secret”" in state["response"] for state in (on_topic, limited))
    assert web.requests == []
    assert run(session, WEB)[1]["route"] == "web"


def test_a_written_answer_streams_and_passes_review(session, llm):
    llm.replies = ["The warranty lasts 24 months. [1]"]
    events = list(build_graph(session.parts).stream({"query": LOCAL}, stream_mode=["custom", "values"]))
    pieces = [event["draft"] for mode, event in events if mode == "custom"]
    assert len(pieces) > 1 and "".join(pieces) == events[-1][1]["response"] == llm.replies[0]


@pytest.mark.parametrize(
    "reply", ["The warranty lasts 99 months. [1]", Reply("Overloaded", status=400)], ids=["wrong", "dead"]
)
def test_a_failed_draft_falls_back_to_quotation_and_says_so(session, llm, reply):
    llm.replies = [reply]
    state = run(session, LOCAL)[1]
    assert state["route"] == "local"
    assert "24 months" in state["response"] and "quoted" in state["response"] and "99 m" not in state["response"]


def test_a_model_that_failed_its_trial_cannot_take_an_answer_away(session, llm):
    llm.replies = ["NO_ANSWER"]
    nodes, state = run(session, LOCAL)
    assert nodes == [*SEARCH, "answer", "review"]
    assert "24 months" in state["response"] and "read it with care" in state["response"]


def test_a_prompt_is_a_disclosure_only_when_the_model_is_elsewhere(session, llm):
    assert run(session, LOCAL)[1]["disclosures"] == []
    session.llm.is_on_this_machine = False
    (sent,) = run(session, LOCAL)[1]["disclosures"]
    assert sent["to"] == session.llm.host and "24 months" in sent["sent"]


def test_inherited_langsmith_tracing_is_switched_off(session):
    langsmith.configure(enabled=True)
    build_graph(session.parts)
    assert not _tracing_v2_is_enabled()


def test_langgraph_json_names_a_graph_whose_schemas_can_be_described(monkeypatch):
    monkeypatch.setattr(parts, "Models", lambda settings: FakeModels())
    root = Path(__file__).parents[2]
    file, name = json.loads((root / "langgraph.json").read_text())["graphs"]["glassrag"].split(":")
    graph = runpy.run_path(root / file)[name]
    assert graph.get_input_jsonschema()["required"] == ["query"]
    of_tables = {"value", "plans", "readings"}
    assert set(graph.get_output_jsonschema()["properties"]) == {"response", "citations", "route", "closest", *of_tables}
    assert graph.get_context_jsonschema()["properties"] == {}


def test_a_true_but_idle_draft_gives_way_to_quotation(session, llm):
    llm.replies = ["Descale the kettle with citric acid. [1]"]
    response = run(session, LOCAL)[1]["response"]
    assert "24 months" in response and "citric" not in response
