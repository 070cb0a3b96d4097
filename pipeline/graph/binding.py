"""Fits a plain node to LangGraph: hands it its context, and keeps one question's state from the next."""

from collections.abc import Callable
from typing import Any

from langgraph.runtime import Runtime
from langgraph.types import Overwrite

from pipeline.graph.context import Context, Given
from pipeline.graph.nodes import resolve_query
from pipeline.graph.parts import Parts
from pipeline.graph.state import APPENDED, Input, State, Update

Node = Callable[[State, Context], Update]


def bound(node: Node, parts: Parts) -> Any:
    def run(state: State, runtime: Runtime[Given]) -> Update:
        given = Given(parts=parts) | (runtime.context or {})
        update = node(state, Context(given, runtime.stream_writer))
        if node is resolve_query:
            return _cleared(state) | update
        if (
            "route" in update and "caller" not in given
        ):  # a caller's own checkpointer would keep the options for the next question
            return dict.fromkeys(state.keys() & Input.__optional_keys__) | update
        return update

    return run


def _cleared(state: State) -> Update:
    """On a checkpointed thread, every key still holds the last question's value."""
    stale = (key for key, held in state.items() if key not in Input.__annotations__ and held not in (None, []))
    return {
        key: Overwrite([]) if key in APPENDED else [] if isinstance(state.get(key), list) else None for key in stale
    }
