"""Records of what goes to a language model or a Chroma server. The web keeps its own."""

from collections.abc import Sequence
from urllib.parse import urlsplit

from pipeline.graph.parts import Parts
from pipeline.graph.state import Update
from pipeline.models.llm import ModelCall
from pipeline.records import Disclosure


def of_calls(calls: Sequence[ModelCall], parts: Parts) -> Update:
    """The part of a node's update that records its model calls."""
    if not calls:
        return {}
    if parts.llm is not None and parts.llm.is_on_this_machine:
        return {"calls": list(calls)}
    sent = [
        Disclosure(to=call["host"], purpose=call["purpose"], sent="\n\n".join(m["content"] for m in call["messages"]))
        for call in calls
    ]
    return {"calls": list(calls), "disclosures": sent}


def to_chroma_server(question: str, parts: Parts) -> list[Disclosure]:
    if parts.settings.chroma_url is None:
        return []
    host = urlsplit(parts.settings.chroma_url).netloc.rpartition("@")[2]
    return [Disclosure(to=host, purpose="search the Chroma server", sent=f"The vector of: {question}")]
