"""What a planner gives."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, Protocol, Required

from typing_extensions import TypedDict

from pipeline.notes import Note
from pipeline.records import Message, Passage, Scope

SmallTalk = Literal["greeting", "thanks", "goodbye", "help", "documents", "unusable"]
Revisit = Literal["sure", "more", "pick", "rewrite"]
Kind = Literal["question", "wrong", "summary", "compare", "figure", "each", "mention"] | SmallTalk | Revisit


class Conversation(TypedDict):
    """The part of the history that this question uses: the latest turns, and perhaps a summary of the dropped."""

    messages: list[Message]
    summary: str
    kept_turns: int
    dropped_turns: int


class Request(TypedDict, total=False):
    """What a message asks for, besides its words."""

    kind: Required[Kind]
    earlier: list[str]  # the question that set the subject, and the latest that followed it up
    names: str  # from the last answer; searched for, but kept out of any web query
    chained: bool  # the second part leans on the first
    leads: list[int]  # passages to read whatever the search finds
    rejected: list[int]  # passages that the user has called wrong, or would with this reply
    conversation: Conversation  # what a language model saw of the chat
    by_model: bool  # a language model saw the tables, so only its plans for them count
    documents: list[int]  # those that a summary or a figure may be of, or the two to compare
    position: int  # the choice that was picked, from 0


@dataclass(frozen=True)
class Plan:
    """`parts` are the question's halves, if it asks two things.

    A language model, which was shown `excerpts`, may add `searches` in the documents' words, and `table_plans`.
    """

    question: str
    resolution: Note | str
    request: Request = field(default_factory=lambda: Request(kind="question"))
    parts: list[str] = field(default_factory=list)
    searches: list[str] = field(default_factory=list)
    table_plans: list[dict[str, Any]] = field(default_factory=list)
    excerpts: list[Passage] = field(default_factory=list)


class Planner(Protocol):
    def plan(self, query: str, history: Sequence[Message], scope: Scope | None) -> Plan: ...
