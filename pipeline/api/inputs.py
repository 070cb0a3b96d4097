"""Checks what a program or a command gives beside its question. Each raises an error that names the fault."""

from collections.abc import Sequence
from typing import Annotated, Any, Literal

from pydantic import Field
from typing_extensions import TypedDict  # pydantic cannot describe typing's own before Python 3.12

from pipeline.errors import QuestionError
from pipeline.library.errors import NoSuchDocument
from pipeline.library.names import clean_name
from pipeline.planning.limits import as_history
from pipeline.records import Message, Scope
from pipeline.session import Session
from pipeline.tables.plan import Plan

MOST_PASSAGES = 200

Plans = Annotated[
    list[Plan] | None,
    Field(
        max_length=3, description="What to compute from a table, in place of reading the query: a reply's, or edited."
    ),
]


class Earlier(TypedDict):
    role: Literal["user", "assistant"]
    content: str


def checked_history(history: object) -> list[Message]:
    if (messages := as_history(history or [])) is None:
        raise QuestionError('"history" must be a list of {"role": "user" or "assistant", "content": text}.')
    return messages


def checked_scope(session: Session, collections: Sequence[str], documents: Sequence[str]) -> Scope:
    """A misspelt name is refused: it would match nothing and send the question to the web."""
    collections, documents = (list(dict.fromkeys(map(clean_name, names))) for names in (collections, documents))
    for name in collections:
        if not session.library.documents({"collections": [name]}):
            raise NoSuchDocument(f"No document is in a collection named {name!r}.")
    for name in documents:
        if not session.library.documents({"documents": [name]}):
            raise NoSuchDocument(f"No document is named {name!r}.")
    return {"collections": collections, "documents": documents} if collections or documents else {}


def requested_scope(session: Session, collections: Sequence[str] | None, documents: Sequence[str] | None) -> Scope:
    """A program's filter that came out empty must not mean the whole library."""
    if not (collections or documents) and (collections, documents) != (None, None):
        raise QuestionError('An empty "collections" or "documents" selects nothing. Leave it out to use everything.')
    return checked_scope(session, collections or [], documents or [])


def written(plans: Sequence[Plan] | None) -> list[dict[str, Any]]:
    return [each.model_dump(exclude_defaults=True) for each in plans or []]


def checked_count(k: object) -> int:
    if type(k) is not int or not 1 <= k <= MOST_PASSAGES:
        raise QuestionError(f"k must be a whole number from 1 to {MOST_PASSAGES}.")
    return k
