"""What a judge gives."""

from collections.abc import Sequence
from typing import Literal, NotRequired, Protocol

from typing_extensions import TypedDict

from pipeline.judging.signals import OTHER_CODE, PLACE
from pipeline.language.passages import spans_of
from pipeline.language.question import Question
from pipeline.llm.client import Draft
from pipeline.models.protocols import Judgement
from pipeline.notes import Note, note
from pipeline.records import Passage

Relation = Literal["sibling", "rival"] | None

MODEL_DECLINED = note("The language model says that the passages do not answer the question.")


class Sentence(TypedDict):
    """`text[start:end]` of a passage, and how likely an answer from that passage needs it."""

    start: int
    end: int
    needed: float


class Finding(TypedDict):
    """How surely `passages[passage]` answers part `part` of the question. `sentences[direct]` does so most directly.

    Beside the likeliest passage, it is a "sibling" if it says the like about something else, as a second customer's
    invoice does, and a "rival" if it is another source's word on the same matter. `section` is the level of
    a heading above it that the question asks for as a whole, from 1.
    """

    part: int
    passage: int
    confidence: float
    sentences: list[Sentence]
    direct: int
    relation: Relation
    section: NotRequired[int]


class Grade(TypedDict):
    """Each part's winner is the first of its `findings`. `signals` add up to the log-odds of `confidence`.

    `preferred` tells that trust or date chose the winner over a passage that answers as well. With `by_model`, a
    language model's verdict is `success`, and the rest is only the trained judge's opinion. It may come with
    its `draft`, or with `rewordings` to search for. With `by_hand`, the user's flag overruled `success`.
    """

    success: bool
    confidence: float
    threshold: float
    signals: dict[str, float]
    findings: list[Finding]
    preferred: bool
    by_model: NotRequired[bool]
    by_hand: NotRequired[bool]
    draft: NotRequired[Draft]
    rewordings: NotRequired[list[str]]


def scored_sentences(passage: Passage, judgement: Judgement) -> list[Sentence]:
    return [
        Sentence(start=start, end=end, needed=round(needed, 3))
        for (start, end), needed in zip(spans_of(passage), judgement.needed, strict=True)
    ]


def direct_sentence(finding: Finding, passages: Sequence[Passage]) -> str:
    sentence = finding["sentences"][finding["direct"]]
    return passages[finding["passage"]]["text"][sentence["start"] : sentence["end"]]


def deciding_confidence(grade: Grade | None) -> float | None:
    """None where no threshold decided."""
    return grade["confidence"] if grade and not (grade.get("by_model") or grade.get("by_hand")) else None


def reason_for(grade: Grade) -> Note:
    """It holds no document text, so it can outlive an erasure."""
    if grade.get("by_model") and grade["success"]:
        return note("The language model read the passages and found the answer in them.")
    if grade.get("by_model"):
        return MODEL_DECLINED
    if not grade["findings"]:
        return note("The search found nothing to judge.")
    figures = {"sure": min(grade["confidence"], 0.99), "needed": grade["threshold"]}
    if grade["success"] and PLACE in grade["signals"]:
        return note("The passage stands at the place that the question names.")
    if grade["success"] and grade["preferred"]:
        return note("Several sources answer. The more trusted or newer one wins, at {sure:.0%}.", **figures)
    if grade["success"]:
        return note("The judge is {sure:.0%} sure that this passage answers, and {needed:.0%} is enough.", **figures)
    if OTHER_CODE in grade["signals"]:
        return note("The best passage is about another code or year, so the judge is only {sure:.0%} sure.", **figures)
    return note(
        "The judge is only {sure:.0%} sure that the best passage answers, and {needed:.0%} is needed.", **figures
    )


class Judge(Protocol):
    def grade(self, parts: Sequence[Question], passages: Sequence[Passage], threshold: float) -> Grade:
        """It succeeds if any part of the question is answered."""
