"""The whole graph: documents first, the web once at most, else an honest "no answer"."""

from functools import partial

import langsmith
from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.graph import END, START, StateGraph
from langgraph.graph.state import CompiledStateGraph

from pipeline.graph import nodes
from pipeline.graph.parts import Parts
from pipeline.graph.routing import by_flag, by_kind
from pipeline.graph.state import Input, Output, State

NODES = (
    nodes.resolve_query,
    nodes.answer_directly,
    nodes.search_local,
    nodes.grade,
    nodes.search_web,
    nodes.answer,
    nodes.review,
    nodes.abstain,
)


def build_graph(parts: Parts | None = None, checkpointer: BaseCheckpointSaver | None = None) -> CompiledStateGraph:
    """With no arguments, settings come from the environment and the graph never pauses."""
    langsmith.configure(enabled=False)  # an inherited LANGSMITH_TRACING would upload every passage
    parts = parts or Parts()

    graph = StateGraph(State, input_schema=Input, output_schema=Output)
    for node in NODES:
        graph.add_node(node.__name__, partial(node, parts=parts))

    graph.add_edge(START, "resolve_query")
    graph.add_conditional_edges("resolve_query", by_kind, {"question": "search_local", "direct": "answer_directly"})
    graph.add_edge("search_local", "grade")
    graph.add_conditional_edges("grade", by_flag, {"success": "answer", "try web": "search_web", "give up": "abstain"})
    graph.add_edge("search_web", "grade")
    graph.add_edge("answer", "review")
    graph.add_conditional_edges("review", by_flag, {"success": END, "try web": "search_web", "give up": "abstain"})
    graph.add_edge("answer_directly", END)
    graph.add_edge("abstain", END)
    return graph.compile(checkpointer=checkpointer, name="glassrag")
