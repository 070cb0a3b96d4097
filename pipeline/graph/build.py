"""The whole graph: documents first, the web once at most, else an honest "no answer"."""

from collections.abc import Hashable
from typing import Any

import langsmith
from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.graph import END, START, StateGraph
from langgraph.graph.state import CompiledStateGraph

from pipeline.graph import across, nodes, revisiting, tables, tasks
from pipeline.graph.binding import add_own_nodes, bound, state_with
from pipeline.graph.context import Overrides
from pipeline.graph.own import own_graph
from pipeline.graph.parts import Parts
from pipeline.graph.routing import by_flag, by_kind, by_leave, by_reply, by_source, to_each_document
from pipeline.graph.state import Input, Output

NODES = (
    *(nodes.resolve_query, nodes.search_local, nodes.grade, nodes.reword, nodes.answer, nodes.review),
    *(nodes.ask_web, nodes.search_web, nodes.abstain, tables.compute_table),
    *(tasks.summarise, tasks.compare_documents, tasks.show_figure, revisiting.revisit, tasks.answer_directly),
    *(across.choose_documents, across.ask_document, across.gather_answers, across.find_mentions),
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
    state = state_with(own.keys)
    graph = StateGraph(state, Overrides, input_schema=Input, output_schema=Output)
    for node in NODES:
        graph.add_node(node.__name__, bound(node, parts), input_schema=state)

    # The documents first, then the web
    graph.add_edge(START, "resolve_query")
    graph.add_conditional_edges("resolve_query", by_kind, KINDS)
    graph.add_conditional_edges("search_local", by_source, {"text": "grade", "table": "compute_table"})
    graph.add_conditional_edges("grade", by_flag, {"success": "answer", "search again": "reword", **MISSES})
    graph.add_edge("reword", "search_local")
    graph.add_edge("answer", "review")
    graph.add_conditional_edges("review", by_flag, {"success": END, **MISSES})
    graph.add_conditional_edges("ask_web", by_leave, {"send": "search_web", "send nothing": "abstain"})
    graph.add_edge("search_web", "grade")

    # The side branches
    graph.add_conditional_edges("choose_documents", to_each_document, {"Send": "ask_document"})
    graph.add_edge("ask_document", "gather_answers")
    for writing in ("summarise", "revisit"):
        graph.add_conditional_edges(writing, by_reply, {"replied": END, "go on": "review"})
    for task in ("compare_documents", "show_figure", "gather_answers", "find_mentions"):
        graph.add_conditional_edges(task, by_reply, {"replied": END, "go on": "search_local"})
    for last in ("abstain", "compute_table", "answer_directly"):
        graph.add_edge(last, END)

    add_own_nodes(graph, own, parts)
    return graph.compile(checkpointer=checkpointer, name="glassrag")
