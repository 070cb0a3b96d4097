"""A turn as a tree of spans, with the OpenInference attributes that Phoenix and Langfuse both display."""

import json
from dataclasses import dataclass, field
from datetime import datetime
from typing import TYPE_CHECKING, Any

from pipeline.chats.records import Step, Turn
from pipeline.graph.steps import type_of
from pipeline.notes import say

if TYPE_CHECKING:
    from pipeline.llm.client import ModelCall

_KIND = "openinference.span.kind"
_SHOWN_ELSEWHERE = ("documents", "passages", "calls")


@dataclass(frozen=True)
class Span:
    """Times are Unix seconds."""

    name: str
    start: float
    end: float
    attributes: dict[str, Any]
    error: str | None = None
    children: list["Span"] = field(default_factory=list)


def span_tree(turn: Turn) -> Span:
    """The question at the root, a span for each node, and under a node its calls to the language model."""
    created = datetime.fromisoformat(turn.created_at).timestamp()
    nodes = [_node(step, turn.state_before(position)) for position, step in enumerate(turn.steps)]
    if turn.rerun_of:  # the steps that it shares with the original would count their time and tokens twice
        nodes = [node for node in nodes if node.start >= created]
    start = nodes[0].start if nodes else created
    attributes = {
        _KIND: "CHAIN",
        "input.value": turn.query,
        "output.value": turn.response,
        "session.id": None if turn.chat_id is None else f"chat-{turn.chat_id}",
        "glassrag.route": turn.route,
        "glassrag.rerun_of": turn.rerun_of,
        "glassrag.turn": turn.id or None,
        "glassrag.sources": [citation["source"] for citation in turn.citations] or None,
    }
    return Span("question", start, nodes[-1].end if nodes else start, _known(attributes), turn.error, nodes)


def _node(step: Step, state: dict[str, Any]) -> Span:
    update = {key: value for key, value in step.update.items() if key not in _SHOWN_ELSEWHERE}
    if "candidates" in update:
        update["candidates"] = [each | {"passage": each["passage"]["source"]} for each in update["candidates"]]
    attributes = {
        _KIND: "RETRIEVER" if type_of(step.node).is_search else "CHAIN",
        "graph.node.id": step.node,
        "input.value": state.get("question") or state.get("query"),
        "output.value": json.dumps(update, ensure_ascii=False),
        "output.mime_type": "application/json",
        "glassrag.success_flag": update.get("success_flag"),
        "glassrag.reason": say(update["reason"]) if update.get("reason") else None,
        "glassrag.branch": step.branch["label"] if step.branch else None,
    }
    for number, passage in enumerate(step.update.get("passages", [])):
        document = f"retrieval.documents.{number}.document"
        attributes[f"{document}.id"] = f"{passage['source']}#{passage['id']}"
        attributes[f"{document}.content"] = passage["text"]
        attributes[f"{document}.score"] = passage.get("score")
    # A call's own start is not recorded, so calls are laid end to end from the node's.
    calls: list[Span] = []
    for call in step.update.get("calls", []):
        calls.append(_call(call, calls[-1].end if calls else step.started_at))
    return Span(step.node, step.started_at, step.started_at + step.seconds, _known(attributes), step.error, calls)


def _call(call: "ModelCall", start: float) -> Span:
    attributes = {
        _KIND: "LLM",
        "llm.model_name": call["model"],
        "llm.token_count.prompt": call["prompt_tokens"],
        "llm.token_count.completion": call["reply_tokens"],
        "input.value": json.dumps(call["messages"], ensure_ascii=False),
        "input.mime_type": "application/json",
        "output.value": call["reply"],
        "llm.output_messages.0.message.role": "assistant",
        "llm.output_messages.0.message.content": call["reply"],
    }
    for number, message in enumerate(call["messages"]):
        attributes[f"llm.input_messages.{number}.message.role"] = message["role"]
        attributes[f"llm.input_messages.{number}.message.content"] = message["content"]
    return Span(call["purpose"], start, start + call["seconds"], _known(attributes), call["problem"])


def _known(attributes: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in attributes.items() if value is not None}
