"""Records of what goes to a language model or a Chroma server. The web keeps its own."""

from collections.abc import Sequence
from urllib.parse import urlsplit

from pipeline.answers.writing import Draft
from pipeline.graph.context import Context
from pipeline.graph.state import Update
from pipeline.models.llm import ModelCall
from pipeline.records import Disclosure


def of_calls(calls: Sequence[ModelCall], context: Context) -> Update:
    """The part of a node's update that records its model calls."""
    if not calls:
        return {}
    if context.llm is not None and context.llm.is_on_this_machine:
        return {"calls": list(calls)}
    sent = [
        Disclosure(to=call["host"], purpose=call["purpose"], sent="\n\n".join(m["content"] for m in call["messages"]))
        for call in calls
    ]
    return {"calls": list(calls), "disclosures": sent}


def of_draft(draft: Draft | None, context: Context) -> Update:
    return {"draft": draft} | of_calls([draft["call"]] if draft["call"] else [], context) if draft else {}


def to_chroma_server(question: str, context: Context) -> list[Disclosure]:
    if context.settings.chroma_url is None:
        return []
    host = urlsplit(context.settings.chroma_url).netloc.rpartition("@")[2]
    return [Disclosure(to=host, purpose="search the Chroma server", sent=f"The vector of: {question}")]
