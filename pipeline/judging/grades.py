"""What a judge gives."""

from collections.abc import Sequence
from typing import Literal, NotRequired, Protocol

from typing_extensions import TypedDict

from pipeline.records import Passage

Relation = Literal["sibling", "rival"] | None


class Sentence(TypedDict):
    """`text[start:end]` of a passage, and how likely an answer from that passage needs it."""

    start: int
    end: int
    needed: float


class Finding(TypedDict):
    """How surely `passages[passage]` answers part `part` of the question. `sentences[direct]` does so most directly.

    Beside the likeliest passage, it is a "sibling" if it says the like about something else, as a second customer's
    invoice does, and a "rival" if it is another source's word on the same matter.
    """

    part: int
    passage: int
    confidence: float
    sentences: list[Sentence]
    direct: int
    relation: Relation


class Grade(TypedDict):
    """Each part's winner is the first of its `findings`. `signals` add up to the log-odds of `confidence`.

    `preferred` tells that trust or date chose the winner over a passage that answers as well. With `by_model`, a
    language model's verdict is `success`, and the rest is only the local judge's opinion.
    """

    success: bool
    confidence: float
    threshold: float
    signals: dict[str, float]
    findings: list[Finding]
    preferred: bool
    by_model: NotRequired[bool]


def deciding_confidence(grade: Grade | None) -> float | None:
    """None where no threshold decided."""
    return grade["confidence"] if grade and not grade.get("by_model") else None


class Judge(Protocol):
    def grade(self, parts: Sequence[str], passages: Sequence[Passage], threshold: float) -> Grade:
        """It succeeds if any part of the question is answered."""
