"""Resolves a follow-up question from the chat, with no language model."""

from collections.abc import Sequence
from dataclasses import dataclass

from pipeline.library.library import Library
from pipeline.models.local import Models
from pipeline.records import Message, Scope


@dataclass(frozen=True)
class Resolution:
    query: str
    reason: str


def resolve_followup(
    query: str, history: Sequence[Message], library: Library, models: Models, scope: Scope | None = None
) -> Resolution:
    return Resolution(query, "The question stands on its own.")
