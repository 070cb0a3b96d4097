"""From a question to a reply, or to the word that the tables do not hold it."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from pipeline.library.library import Library
from pipeline.notes import Note, note
from pipeline.records import Citation, Message, Scope
from pipeline.tables import choosing
from pipeline.tables.mentions import operations_in

if TYPE_CHECKING:
    from pipeline.models.local import Models


@dataclass(frozen=True)
class Outcome:
    """Without citations it declines or asks back. `question` stands alone, for the next follow-up."""

    response: str
    citations: list[Citation]
    reading: Note
    question: str
    document_ids: list[int]


def concerns_tables(question: str, previous: str, library: Library, scope: Scope | None) -> bool:
    """Whether `answer_from_tables` is worth trying. It runs no model and computes nothing."""
    return bool(operations_in(question) or operations_in(previous)) and bool(library.tables(scope))


def answer_from_tables(
    question: str, previous: str, library: Library, models: "Models", scope: Scope | None
) -> Outcome | None:
    """None where the tables do not clearly hold it, so that it is searched for instead."""
    history = [Message(role="user", content=previous)] if previous else []
    question = choosing.completed_question(question, history, library, scope)
    if (found := choosing.answer_from_tables(question, library, scope)) is None:
        return None
    citations = found.answer["citations"]
    reading = note("Computed from every row of the table.") if citations else note("Declined rather than guessed.")
    return Outcome(found.answer["response"], citations, reading, question, found.document_ids)
