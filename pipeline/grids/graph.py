"""The graph that fills a grid: the chat's `ask_document` node, once for each cell."""

from typing import Any

import langsmith
from langgraph.graph import START, StateGraph
from langgraph.graph.state import CompiledStateGraph
from langgraph.types import Send

from pipeline.graph.across import ask_document
from pipeline.graph.binding import bound
from pipeline.graph.context import Overrides
from pipeline.graph.parts import Parts
from pipeline.graph.state import State


class _Cells(State):
    pairs: list[tuple[str, str]]  # a document's name and a question


def build_map(parts: Parts) -> CompiledStateGraph[Any, Any]:
    """It has no reduce, since a grid stores each branch's update as it is streamed."""

    def to_each_cell(state: _Cells) -> list[Send]:
        return [
            Send("ask_document", {"document": name, "question": asked, "request": {"kind": "each"}})
            for name, asked in state["pairs"]
        ]

    langsmith.configure(enabled=False)
    graph = StateGraph(_Cells, Overrides)
    graph.add_node("ask_document", bound(ask_document, parts))
    graph.add_conditional_edges(START, to_each_cell, ["ask_document"])
    return graph.compile(name="grid")
