"""The two ways of answering from graded passages: quoting them, and having a language model write from them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Protocol

from pipeline.answers.conflicts import disagreements
from pipeline.answers.drafts import cited_in, write_answer
from pipeline.answers.quoting import quote_answer
from pipeline.judging.grades import Grade
from pipeline.language.question import Question
from pipeline.library.library import Library
from pipeline.llm.client import Draft, LanguageModel, OnText
from pipeline.notes import Language
from pipeline.records import Answer, Passage, passage_key

_LONGEST_DRAFT = 600  # characters


@dataclass(frozen=True)
class Brief:
    """All that a writer is given."""

    question: str
    parts: Sequence[Question]
    passages: Sequence[Passage]
    grade: Grade
    language: Language

    def quoted(self, library: Library) -> Answer:
        return quote_answer(self.parts, self.passages, self.grade, library, self.language)


class Writer(Protocol):
    def write(self, brief: Brief, on_text: OnText) -> tuple[Answer, Draft | None]:
        """Quotations, and any draft. The quotations stand in if the draft fails its review."""


@dataclass(frozen=True)
class QuotingWriter:
    library: Library

    def write(self, brief: Brief, on_text: OnText) -> tuple[Answer, Draft | None]:
        return brief.quoted(self.library), None


@dataclass(frozen=True)
class JudgesWriter:
    """For a draft that came with a language model's verdict. It quotes what the model relied on, however unsure of
    that the trained judge is."""

    library: Library
    draft: Draft

    def write(self, brief: Brief, on_text: OnText) -> tuple[Answer, Draft | None]:
        if brief.grade.get("by_model"):
            cited = set(map(passage_key, cited_in(self.draft)))
            findings = [
                each for each in brief.grade["findings"] if passage_key(brief.passages[each["passage"]]) in cited
            ]
            brief = replace(brief, grade=brief.grade | {"findings": findings, "threshold": 0.0})
        return brief.quoted(self.library), None


@dataclass(frozen=True)
class ModelWriter:
    library: Library
    llm: LanguageModel
    prompt: str

    def write(self, brief: Brief, on_text: OnText) -> tuple[Answer, Draft | None]:
        """It is given only the passages that are quoted, and not a source that differs from them."""
        quoted = brief.quoted(self.library)
        differing = {each["source"] for each in disagreements(brief.passages, brief.grade)}
        passages = {passage_key(each["passage"]): each["passage"] for each in quoted["citations"]}
        offered = [each for each in passages.values() if each["source"] not in differing]
        return quoted, write_answer(brief.question, offered, self.llm, on_text, self.prompt, _LONGEST_DRAFT)
