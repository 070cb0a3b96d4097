"""The whole graph: documents first, the web once at most, else an honest "no answer"."""

from collections.abc import Hashable
from typing import Any

import langsmith
from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.graph import END, START, StateGraph
from langgraph.graph.state import CompiledStateGraph
from langgraph.types import Send
from typing_extensions import TypedDict

from pipeline.graph import across, nodes, tasks
from pipeline.graph.binding import bound
from pipeline.graph.context import Overrides
from pipeline.graph.own import OwnGraph, own_graph
from pipeline.graph.own_code import as_node
from pipeline.graph.parts import Parts
from pipeline.graph.routing import by_flag, by_kind, by_leave, by_reply, by_source, to_each_document
from pipeline.graph.state import Input, Output, State

NODES = (
    nodes.resolve_query,
    nodes.search_local,
    nodes.grade,
    nodes.reword,
    nodes.answer,
    nodes.review,
    nodes.ask_web,
    nodes.search_web,
    nodes.abstain,
    nodes.compute_table,
    nodes.summarise,
    tasks.compare_documents,
    tasks.show_figure,
    nodes.revisit,
    nodes.answer_directly,
    across.choose_documents,
    across.ask_document,
    across.gather_answers,
    across.find_mentions,
)
KINDS: dict[Hashable, str] = {
    "question": "search_local",
    "summary": "summarise",
    "compare": "compare_documents",
    "figure": "show_figure",
    "each": "choose_documents",
    "mention": "find_mentions",
    "last answer": "revisit",
    "direct": "answer_directly",
}
MISSES: dict[Hashable, str] = {"try web": "ask_web", "give up": "abstain"}


def build_graph(
    parts: Parts | None = None, checkpointer: BaseCheckpointSaver | None = None
) -> CompiledStateGraph[Any, Any]:
    """With no arguments, settings come from the environment and the graph never pauses.

    `parts` serve the runs that are given no others in their context.
    """
    langsmith.configure(enabled=False)  # an inherited LANGSMITH_TRACING would upload every passage
    parts = parts or Parts()

    own = own_graph(parts.settings.graph)
    state = _with_keys(own.keys) if own.keys else State
    graph = StateGraph(state, Overrides, input_schema=Input, output_schema=Output)
    for node in NODES:
        graph.add_node(node.__name__, bound(node, parts), input_schema=state)

    graph.add_edge(START, "resolve_query")
    graph.add_conditional_edges("resolve_query", by_kind, KINDS)
    graph.add_conditional_edges("search_local", by_source, {"text": "grade", "table": "compute_table"})
    graph.add_conditional_edges("grade", by_flag, {"success": "answer", "search again": "reword", **MISSES})
    graph.add_edge("reword", "search_local")
    graph.add_edge("answer", "review")
    graph.add_conditional_edges("review", by_flag, {"success": END, **MISSES})
    graph.add_conditional_edges("ask_web", by_leave, {"send": "search_web", "send nothing": "abstain"})
    graph.add_edge("search_web", "grade")
    graph.add_conditional_edges("choose_documents", to_each_document, {"Send": "ask_document"})
    graph.add_edge("ask_document", "gather_answers")
    for writing in ("summarise", "revisit"):
        graph.add_conditional_edges(writing, by_reply, {"replied": END, "go on": "review"})
    for task in ("compare_documents", "show_figure", "gather_answers", "find_mentions"):
        graph.add_conditional_edges(task, by_reply, {"replied": END, "go on": "search_local"})
    for last in ("abstain", "compute_table", "answer_directly"):
        graph.add_edge(last, END)
    _add_own_nodes(graph, own, parts)
    return graph.compile(checkpointer=checkpointer, name="glassrag")


def _with_keys(keys: list[str]) -> Any:
    make: Any = TypedDict
    return make("State", State.__annotations__ | dict.fromkeys(keys, Any), total=False)


def _add_own_nodes(graph: StateGraph[Any, Any, Any, Any], own: OwnGraph, parts: Parts) -> None:
    """Each takes over all of its neighbour's ways in, or ways out, so no branch can go round it."""
    last: dict[str, str] = {}  # of those after a node
    for name, node in own.nodes.items():
        graph.add_node(name, bound(as_node(node.function), parts), input_schema=graph.state_schema)
        if node.side == "before":
            following = END if node.neighbour == "END" else node.neighbour
            graph.edges = {(source, name if target == following else target) for source, target in graph.edges}
            for ends in (branch.ends or {} for named in graph.branches.values() for branch in named.values()):
                ends |= {label: name for label, target in ends.items() if target == following}
            graph.add_edge(name, following)
        else:
            earlier, last[node.neighbour] = last.get(node.neighbour, node.neighbour), name
            graph.edges = {(name if source == earlier else source, target) for source, target in graph.edges}
            graph.branches[name] = graph.branches.pop(earlier, {})
            graph.add_edge(earlier, name)


class _Cells(State):
    pairs: list[tuple[str, str]]  # a document's name and a question


def build_map(parts: Parts) -> CompiledStateGraph[Any, Any]:
    """The map alone, for a kept grid, which stores each branch's update as it is streamed."""

    def to_each_cell(state: _Cells) -> list[Send]:
        branches = (
            {"document": name, "question": asked, "request": {"kind": "each"}} for name, asked in state["pairs"]
        )
        return [Send("ask_document", each) for each in branches]

    langsmith.configure(enabled=False)
    graph = StateGraph(_Cells, Overrides)
    graph.add_node("ask_document", bound(across.ask_document, parts))
    graph.add_conditional_edges(START, to_each_cell, ["ask_document"])
    return graph.compile(name="grid")
