"""The two ways of answering from graded passages: quoting them, and having a language model write from them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from pipeline.answers.conflicts import disagreements
from pipeline.answers.quoting import quote_answer
from pipeline.answers.writing import Draft, write_answer
from pipeline.judging.grades import Grade
from pipeline.library.library import Library
from pipeline.models.llm import LanguageModel, OnText
from pipeline.notes import Language
from pipeline.planning.plans import Conversation
from pipeline.records import Answer, Passage


@dataclass(frozen=True)
class Brief:
    """All that a writer is given."""

    question: str
    parts: Sequence[str]
    passages: Sequence[Passage]
    grade: Grade
    language: Language
    conversation: Conversation | None


class Writer(Protocol):
    def write(self, brief: Brief, on_text: OnText) -> tuple[Answer, Draft | None]:
        """Quotations, and any draft. The quotations stand in if the draft fails its review."""


class QuotingWriter:
    def __init__(self, library: Library) -> None:
        self._library = library

    def write(self, brief: Brief, on_text: OnText) -> tuple[Answer, Draft | None]:
        return quote_answer(brief.parts, brief.passages, brief.grade, self._library, brief.language), None


class ModelWriter:
    def __init__(self, library: Library, llm: LanguageModel) -> None:
        self._quoting = QuotingWriter(library)
        self._llm = llm

    def write(self, brief: Brief, on_text: OnText) -> tuple[Answer, Draft | None]:
        """The winner comes first. A source that differs from it is left out, and quoted afterwards."""
        differing = {each["source"] for each in disagreements(brief.passages, brief.grade)}
        ranked = dict.fromkeys(each["passage"] for each in brief.grade["findings"])
        passages = [brief.passages[at] for at in ranked if brief.passages[at]["source"] not in differing]
        chat = brief.conversation
        messages, summary = (chat["messages"], chat["summary"]) if chat else ([], "")
        draft = write_answer(brief.question, passages, messages, self._llm, on_text, summary)
        return self._quoting.write(brief, on_text)[0], draft
