"""What became of one question."""

from dataclasses import dataclass, field
from typing import Literal

from pipeline.evaluation.cases import Case
from pipeline.evaluation.judging import Judgement
from pipeline.evaluation.lost.losses import Stage
from pipeline.notes import Note, note
from pipeline.records import Citation, Route

Outage = Literal["web", "model"]

_VERDICTS = {
    "right": note("Right"),
    "wrong": note("Wrong answer"),
    "missed": note("No answer"),
    "unjudged": note("Not judged"),
}
_OUTAGES = {"web": note("Set apart: the web search failed"), "model": note("Set apart: the language model failed")}


@dataclass(frozen=True)
class Outcome:
    """`if_local` judges the answer from the documents, which is given at any threshold up to `confidence`.

    It is None where they give none at any threshold, and `confidence` is None where no threshold decided.
    `is_offered` tells that a reply without an answer showed the expected one among its closest passages.
    `lost_at` is the stage that lost an expected answer from the documents, if that was looked into.
    """

    route: Route
    judgement: Judgement
    threshold: float
    confidence: float | None = None
    if_local: Judgement | None = None
    is_offered: bool = False
    outage: Outage | None = None
    seconds: float = 0.0
    lost_at: Stage | None = None


@dataclass(frozen=True)
class Result:
    """`overruled` is the user's own word on whether the reply is right. `id` is 0 unless the result is kept."""

    case: Case
    outcome: Outcome
    response: str = ""
    overruled: bool | None = None
    id: int = 0
    turn_id: int | None = None
    closest: list[Citation] = field(default_factory=list)

    @property
    def is_erased(self) -> bool:
        return not self.case.question

    @property
    def judgement(self) -> Judgement:
        if self.overruled is None:
            return self.outcome.judgement
        return "right" if self.overruled else "missed" if self.outcome.route == "none" else "wrong"

    @property
    def expected(self) -> Route | None:
        """A reply that the user calls right took the right route too."""
        return self.outcome.route if self.overruled else self.case.route

    @property
    def outage(self) -> Outage | None:
        return self.outcome.outage if self.overruled is None else None

    @property
    def is_misrouted(self) -> bool:
        return self.expected is not None and (self.outcome.route == "local") != (self.expected == "local")

    @property
    def is_miss(self) -> bool:
        return not self.outage and (self.is_misrouted or self.judgement in ("wrong", "missed"))

    @property
    def lost_at(self) -> Stage | None:
        """Only for a miss on a question that the documents answer."""
        return (self.outcome.lost_at or "unknown") if self.is_miss and self.expected == "local" else None

    @property
    def verdict(self) -> Note:
        if self.outage:
            return _OUTAGES[self.outage]
        if self.judgement == "right" and self.is_misrouted:
            return note("Right, by the wrong route")
        if self.judgement == "missed" and self.outcome.is_offered:
            return note("No answer, but the passage was shown")
        return _VERDICTS[self.judgement]
