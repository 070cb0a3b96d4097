"""Fits a plain node to LangGraph: hands it its context, lists what it sent, and keeps questions apart."""

from collections.abc import Callable
from typing import Any

from langgraph.runtime import Runtime
from langgraph.types import Overwrite

from pipeline.graph.context import Context, Overrides
from pipeline.graph.nodes import resolve_query
from pipeline.graph.parts import Parts
from pipeline.graph.state import APPENDED, Input, State, Update
from pipeline.outgoing import Outbox

Node = Callable[[State, Context], Update]


def bound(node: Node, parts: Parts) -> Any:
    def run(state: State, runtime: Runtime[Overrides]) -> Update:
        given = Overrides(parts=parts) | (runtime.context or {})
        given["parts"] = given["parts"].tuned(state.get("tuning") or {})
        context = Context(given, runtime.stream_writer)
        with Outbox(context.caller.stop, context.caller.on_send) as outbox:
            update = node(state, context)
        recorded = {"calls": outbox.calls, "disclosures": outbox.sent, "documents_read": sorted(context.documents_read)}
        update = update | {key: listed for key, listed in recorded.items() if listed}
        if node is resolve_query:
            return _afresh(state, update)
        if "route" in update and "caller" not in given:
            # A checkpointer of the user's own would keep the options for the next question.
            return dict.fromkeys(state.keys() & Input.__optional_keys__) | update
        return update

    return run


def _afresh(state: State, update: Update) -> Update:
    """On a checkpointed thread, every key still holds the last question's value."""
    stale = [key for key, held in state.items() if key not in Input.__annotations__ and held not in (None, [])]
    cleared: Update = {key: [] if isinstance(state.get(key), list) else None for key in stale}
    return cleared | update | {key: Overwrite(update.get(key, [])) for key in stale if key in APPENDED}
