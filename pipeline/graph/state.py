"""The three schemas. A caller gives `Input`, the nodes share `State`, and the caller gets `Output` back.

A node's update overwrites a key, unless the key is annotated with a reducer: `add` appends to the list.
"""

from collections.abc import Mapping
from operator import add
from typing import Annotated, Any, Literal, NotRequired, get_type_hints

from typing_extensions import TypedDict  # pydantic cannot describe typing's own before Python 3.12

from pipeline.answers.review import SentenceCheck
from pipeline.answers.writing import Draft
from pipeline.judging.grades import Grade
from pipeline.llm.client import ModelCall
from pipeline.notes import Note
from pipeline.planning.plans import Conversation, Request
from pipeline.records import Answer, Candidate, Citation, Disclosure, Message, Passage, Route, Scope, WebMode

Update = dict[str, Any]  # what a node returns: the keys that it changes
WebStatus = Literal["not tried", "tried", "not allowed"]


class Input(TypedDict):
    query: str
    history: NotRequired[list[Message]]
    scope: NotRequired[Scope]
    web_mode: NotRequired[WebMode | None]  # these two stand in for the settings, for one question
    threshold: NotRequired[float | None]
    picked: NotRequired[list[int] | None]  # ids of the passages to keep, whatever the search prefers
    forced_flag: NotRequired[int | None]  # overrules the next grade; reruns use it


class Output(TypedDict):
    response: str
    citations: list[Citation]
    route: Route
    closest: NotRequired[list[Citation]]  # offered for reading where the documents gave no clear answer


class State(Input, Output, total=False):
    # The question
    question: str  # the query, made to stand alone
    resolution: Note | str  # how it got that way
    parts: list[str]  # what is searched for, where that is not just the question
    searches: list[str]  # further wordings, by a language model
    table_plans: list[dict[str, Any]]  # what it wants computed
    excerpts: list[Passage]  # what it was shown to plan with, or by a step that was cut short
    leads: list[int]  # passages to read in any case
    rejected: list[int]  # passages that the user has called wrong, or would with this reply
    conversation: Conversation
    request: Request | None  # a greeting, a summary or the like, which needs no search

    # The searches
    documents: Annotated[list[Passage], add]  # what every search so far has kept
    passages: list[Passage]  # what the latest one kept
    candidates: list[Candidate]
    notes: list[Note | str]

    # The decision
    success_flag: int
    reason: Note | str
    evidence: Grade
    rewordings: list[str]  # what a language model would search for after a miss
    reworded: bool
    web_status: WebStatus
    web_query: str
    web_problem: Note
    misses: Annotated[list[Note], add]  # what to tell the user if there is no answer

    # The answer
    draft: Draft | None  # written by a language model
    proposal: Answer  # quoted
    checks: list[SentenceCheck]
    document_ids: list[int]  # read whole, for a summary or a table's answer
    caveats: Annotated[list[Note | str], add]  # what to tell the user in any case

    # The record
    calls: Annotated[list[ModelCall], add]
    disclosures: Annotated[list[Disclosure], add]  # what left the machine


APPENDED = frozenset(
    key for key, hint in get_type_hints(State, include_extras=True).items() if add in getattr(hint, "__metadata__", ())
)


def parts_of(state: State) -> list[str]:
    return state.get("parts") or [state["question"]]


def merged(state: Mapping[str, Any], update: Mapping[str, Any]) -> dict[str, Any]:
    """The state after a node's update, as LangGraph makes it."""
    return {**state, **{key: [*state.get(key, []), *new] if key in APPENDED else new for key, new in update.items()}}
