"""The three schemas. A caller gives `Input`, the nodes share `State`, and the caller gets `Output` back.

A node's update overwrites a key, unless the key is annotated with a reducer: `add` appends to the list.
"""

from collections.abc import Mapping
from operator import add
from typing import Annotated, Any, Literal, NotRequired, get_args, get_origin, get_type_hints

from typing_extensions import TypedDict

from pipeline.records import Answer, Candidate, Citation, Disclosure, Message, Passage, Route, Scope, WebMode

WebStatus = Literal["not tried", "tried", "not allowed"]


class Input(TypedDict):
    query: str
    history: NotRequired[list[Message]]
    scope: NotRequired[Scope]
    web_mode: NotRequired[WebMode | None]
    threshold: NotRequired[float | None]


class Output(TypedDict):
    response: str
    citations: list[Citation]
    route: Route


class State(Input, Output, total=False):
    question: str
    documents: Annotated[list[Passage], add]
    passages: list[Passage]
    candidates: list[Candidate]
    success_flag: int
    reason: str
    web_status: WebStatus
    proposal: Answer
    disclosures: Annotated[list[Disclosure], add]


APPENDED = frozenset(
    key for key, hint in get_type_hints(State, include_extras=True).items() if get_origin(hint) and add in get_args(hint)
)


def merged(state: Mapping[str, Any], update: Mapping[str, Any]) -> dict[str, Any]:
    """The state after a node's update, as LangGraph makes it."""
    return {**state, **{key: [*state.get(key, []), *new] if key in APPENDED else new for key, new in update.items()}}
