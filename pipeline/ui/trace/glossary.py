"""Plain words for the names and labels that a run stores in English. One that is not listed is shown as it is."""

from pipeline.notes import note
from pipeline.search.picking import NOT_PICKED
from pipeline.ui.language import _, said

_DROPPED = {
    "ranked too low by keyword and vector to be reranked": note("the search ranked it too low to be read"),
    "no room in the language model's prompt": note("the language model has no room for it"),
    "expired": note("its document has expired"),
    NOT_PICKED: note("you did not pick it"),
}

_REQUESTS = {
    "plan the search": note("plan the search"),
    "summarise the chat": note("summarise the chat"),
    "summarise the document": note("summarise the document"),
    "write the answer": note("write the answer"),
    "try the model on near misses": note("try the model on near misses"),
    "ask about the language model": note("ask about the language model"),
    "search the Chroma server": note("search the Chroma server"),
    "page download": note("page download"),
    "span export": note("span export"),
}

_ROLES = {"system": note("instructions"), "user": note("message"), "assistant": note("reply")}


def why_dropped(label: str) -> str:
    return _("others scored higher") if label.startswith("not among the best") else said(_DROPPED.get(label, label))


def request_purpose(label: str) -> str:
    if label not in _REQUESTS and label.endswith(" search"):
        return _("{provider} search", provider=label.removesuffix(" search"))
    return said(_REQUESTS.get(label, label))


def role(label: str) -> str:
    return said(_ROLES.get(label, label))
