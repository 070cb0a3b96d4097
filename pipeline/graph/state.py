"""The three schemas. A caller gives `Input`, the nodes share `State`, and the caller gets `Output` back.

A node's update overwrites a key, unless the key is annotated with a reducer: `add` appends to the list.
"""

from collections.abc import Mapping
from operator import add
from typing import Annotated, Any, Literal, NotRequired, get_type_hints

from typing_extensions import TypedDict  # pydantic cannot describe typing's own before Python 3.12

from pipeline.across.cells import Cell
from pipeline.answers.review import SentenceCheck
from pipeline.judging.grades import Grade
from pipeline.language.question import Question
from pipeline.llm.client import Draft, ModelCall
from pipeline.notes import Note, language_of, say
from pipeline.planning.plans import Request
from pipeline.records import (
    Answer,
    Candidate,
    Citation,
    Disclosure,
    Message,
    Passage,
    Route,
    Scope,
    TableReading,
    WebMode,
)
from pipeline.settings import Tuning
from pipeline.tables.source import Source

Update = dict[str, Any]  # what a node returns: the keys that it changes
WebStatus = Literal["not tried", "tried", "not allowed"]


class Input(TypedDict):
    query: str
    history: NotRequired[list[Message]]
    scope: NotRequired[Scope]
    web_mode: NotRequired[WebMode | None]  # these three stand in for the settings, for one question
    threshold: NotRequired[float | None]
    tuning: NotRequired[Tuning | None]
    picked: NotRequired[list[int] | None]  # ids of the passages to keep, whatever the search prefers
    forced_flag: NotRequired[int | None]  # overrules the next grade; reruns use it
    given_plans: NotRequired[list[dict[str, Any]] | None]  # what to compute from a table, in place of reading the query


class Output(TypedDict):
    response: str
    citations: list[Citation]
    route: Route
    closest: NotRequired[list[Citation]]  # offered for reading where the documents gave no clear answer
    value: NotRequired[str]  # what was computed from a table, alone
    plans: NotRequired[list[dict[str, Any]]]  # and how
    readings: NotRequired[list[TableReading]]  # offered where a question about a table is unsure


class Asked(TypedDict):
    """What one document said to one question, and the passages that were read for it."""

    document: str
    question: str
    cell: Cell
    passages: list[Passage]


class State(Input, Output, total=False):
    # The question
    question: str  # what is asked now
    resolution: Note | str  # how it got that way
    request: Request  # which kind of message it is, and what it leans on
    parts: list[str]  # what is searched for, where that is not just the question
    searches: list[str]  # further wordings, by a language model
    table_plans: list[dict[str, Any]]  # what is to be computed
    excerpts: list[Passage]  # what it was shown to plan with, or by a step that was cut short

    # The searches
    documents: Annotated[list[Passage], add]  # what every search so far has kept
    passages: list[Passage]  # what the latest one kept
    candidates: list[Candidate]

    # A question for each document
    chosen: list[str]  # the documents to ask
    document: str  # only in what `Send` gives to a branch
    cells: Annotated[list[Asked], add]  # one from each branch

    # The decision
    source: Source  # a table's cells, or the passages
    success_flag: int
    reason: Note | str
    evidence: Grade
    rewordings: list[str]  # what a language model would search for after a miss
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
    documents_read: Annotated[list[int], add]  # by code of the user's own, which may have copied their text anywhere
    calls: Annotated[list[ModelCall], add]
    disclosures: Annotated[list[Disclosure], add]  # what left the machine


APPENDED = frozenset(
    key for key, hint in get_type_hints(State, include_extras=True).items() if add in getattr(hint, "__metadata__", ())
)


def question_of(state: State) -> Question:
    """In the user's own words, so it may go to the web."""
    return Question(state["question"], state["request"].get("earlier", ()))


def parts_of(state: State) -> list[Question]:
    """What the searches and the judge are asked."""
    request = state["request"]
    *others, last = request.get("earlier") or [""]
    earlier = [*others, f"{last} {request.get('names', '')}".strip()]
    first, *rest = state.get("parts") or [state["question"]]
    return [
        Question(first, earlier),
        *(Question(each, [first] if request.get("chained") else earlier) for each in rest),
    ]


def unless_empty(**values: object) -> Update:
    return {key: value for key, value in values.items() if value}


def uncited(response: Note | str, route: Route = "none") -> Update:
    """A reply in Glassrag's own words."""
    return {"response": response, "citations": [], "route": route}


def off_the_web(why: Note | None) -> Update:
    return {"web_status": "not allowed", "web_problem": why}


def with_caveats(response: str, state: State) -> str:
    caveats = dict.fromkeys(say(each, language_of(state["query"])) for each in state.get("caveats", []))
    return "\n\n".join([response, *caveats])


def merged(state: Mapping[str, Any], update: Mapping[str, Any]) -> dict[str, Any]:
    """The state after a node's update, as LangGraph makes it."""
    return {**state, **{key: [*state.get(key, []), *new] if key in APPENDED else new for key, new in update.items()}}
