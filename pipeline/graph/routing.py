"""Routers. Each only reads state and returns a label; the path maps in build.py turn labels into nodes.

LangGraph hands a router just the keys of its type hint, so the hint is also the list of what it may read.
"""

from typing import Literal, NotRequired, TypedDict

from langgraph.types import Send

from pipeline.graph.state import WebStatus
from pipeline.planning.plans import Request
from pipeline.records import Route
from pipeline.settings import Tuning
from pipeline.tables.source import Source


class Kind(TypedDict):
    request: Request


class Searched(TypedDict):
    source: Source


class Chosen(TypedDict):
    chosen: list[str]
    question: str
    parts: NotRequired[list[str]]
    request: Request
    threshold: NotRequired[float | None]
    tuning: NotRequired[Tuning | None]


class Flag(TypedDict):
    success_flag: int
    web_status: WebStatus
    rewordings: NotRequired[list[str]]


class Leave(TypedDict):
    web_status: WebStatus


class Reply(TypedDict, total=False):
    route: Route


def by_kind(
    state: Kind,
) -> Literal["question", "summary", "compare", "figure", "each", "mention", "last answer", "direct"]:
    match state["request"]["kind"]:
        case "question" | "wrong":
            return "question"
        case "summary" | "compare" | "figure" | "each" | "mention" as task:
            return task
        case "sure" | "more" | "pick" | "rewrite":
            return "last answer"
    return "direct"


def by_source(state: Searched) -> Literal["table", "text"]:
    return state["source"]["kind"]


def to_each_document(state: Chosen) -> list[Send]:
    """The map. Each `Send` starts a branch with its own state, and their updates meet in the reducer of `cells`."""
    asked = {key: value for key, value in state.items() if key != "chosen"}
    return [Send("ask_document", asked | {"document": name}) for name in state["chosen"]]


def by_flag(state: Flag) -> Literal["success", "search again", "try web", "give up"]:
    if state["success_flag"] == 1:
        return "success"
    if state.get("rewordings"):
        return "search again"
    return "try web" if state["web_status"] == "not tried" else "give up"


def by_leave(state: Leave) -> Literal["send", "send nothing"]:
    return "send nothing" if state["web_status"] == "not allowed" else "send"


def by_reply(state: Reply) -> Literal["replied", "go on"]:
    return "replied" if state.get("route") else "go on"
