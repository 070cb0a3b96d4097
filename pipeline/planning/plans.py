"""What a planner gives."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, Protocol

from typing_extensions import TypedDict

from pipeline.notes import Note
from pipeline.records import Message, Passage, Scope

SmallTalk = Literal["greeting", "thanks", "goodbye", "help", "documents", "unusable"]
Revisit = Literal["sure", "more", "pick"]


class Request(TypedDict):
    """Something other than a plain search. It holds no document text.

    `documents` are the ids that a summary may be of, and `position` is the choice that was picked, from 0.
    """

    kind: SmallTalk | Revisit | Literal["summary", "table"]
    documents: list[int]
    position: int


class Conversation(TypedDict):
    """The part of the history that this question uses: the latest turns, and perhaps a summary of the dropped."""

    messages: list[Message]
    summary: str
    kept_turns: int
    dropped_turns: int


@dataclass(frozen=True)
class Plan:
    """`question` can be understood without the chat; `parts` are its halves, if it asks two things.

    `leads` are passages to read whatever the search finds, and `rejected` ones must not be used. A language model,
    which was shown `excerpts`, may add `searches` in the documents' words, and `table_plans`.
    """

    question: str
    resolution: Note | str
    request: Request | None = None
    parts: list[str] = field(default_factory=list)
    leads: list[int] = field(default_factory=list)
    rejected: list[int] | None = None
    conversation: Conversation | None = None
    searches: list[str] = field(default_factory=list)
    table_plans: list[dict[str, Any]] = field(default_factory=list)
    excerpts: list[Passage] = field(default_factory=list)


class Planner(Protocol):
    def plan(self, query: str, history: Sequence[Message], scope: Scope | None) -> Plan: ...


def request(
    kind: SmallTalk | Revisit | Literal["summary", "table"], documents: Sequence[int] = (), position: int = 0
) -> Request:
    return Request(kind=kind, documents=list(documents), position=position)
