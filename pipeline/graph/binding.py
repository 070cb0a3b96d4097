"""Fits plain nodes to LangGraph: hands each its context, lists what it sent, and wires in the user's own."""

from collections.abc import Callable
from typing import Any

from langgraph.graph import END, StateGraph
from langgraph.runtime import Runtime
from langgraph.types import Overwrite
from typing_extensions import TypedDict

from pipeline.graph.context import Context, Overrides
from pipeline.graph.nodes import resolve_query
from pipeline.graph.own import OwnGraph
from pipeline.graph.own_code import as_node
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


def state_with(keys: list[str]) -> Any:
    """The internal schema, with the keys that the user's own nodes add."""
    make: Any = TypedDict
    return make("State", State.__annotations__ | dict.fromkeys(keys, Any), total=False) if keys else State


def add_own_nodes(graph: StateGraph[Any, Any, Any, Any], own: OwnGraph, parts: Parts) -> None:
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
