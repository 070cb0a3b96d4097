"""Routers. Each only reads state and returns a label; the path maps in build.py turn labels into nodes.

LangGraph hands a router just the keys of its type hint, so the hint is also the list of what it may read.
"""

from typing import Literal, TypedDict

from pipeline.answers.direct import Request
from pipeline.graph.state import WebStatus


class Kind(TypedDict):
    request: Request | None


class Flag(TypedDict):
    success_flag: int
    web_status: WebStatus


def by_kind(state: Kind) -> Literal["question", "direct"]:
    return "direct" if state["request"] else "question"


def by_flag(state: Flag) -> Literal["success", "try web", "give up"]:
    if state["success_flag"] == 1:
        return "success"
    return "try web" if state["web_status"] == "not tried" else "give up"
