"""Routing, right and wrong, as measured and as they would be at other thresholds."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import NamedTuple

from pipeline.evaluation.judging import Judgement
from pipeline.evaluation.lost.losses import STAGES, WAY, Stage
from pipeline.evaluation.results import Result
from pipeline.notes import Note, listed, note
from pipeline.records import Route

THRESHOLDS = [step / 20 for step in range(1, 20)]
FEW_QUESTIONS = 30
NAMES = {
    "right": note("Right"),
    "wrong": note("Wrong"),
    "declined": note("Declined"),
    "shown": note("Shown"),
    "routing": note("Routing"),
    "stayed": note("Stayed"),
    "left": note("Left"),
}
_LEAST_GAIN = 1.0  # points

_Counted = tuple[Route | None, bool, Judgement]  # the route expected, whether the documents answered, and how well


class Count(NamedTuple):
    some: int
    of: int

    @property
    def share(self) -> float | None:
        return 100 * self.some / self.of if self.of else None


@dataclass(frozen=True)
class Figures:
    """`counts` has each figure but routing, which is a mean. "shown" is known only as it was measured."""

    counts: dict[str, Count]

    def share(self, name: str) -> float | None:
        """In percent and not rounded, or None where no question bears on it."""
        if name != "routing":
            return self.counts.get(name, Count(0, 0)).share
        halves = [half for half in map(self.share, ("stayed", "left")) if half is not None]
        return fmean(halves) if halves else None

    def rounded(self) -> dict[str, float | None]:
        return {name: None if (share := self.share(name)) is None else round(share, 1) for name in NAMES}

    def percent(self, name: str) -> str:
        return "–" if (share := self.rounded()[name]) is None else f"{share:g}%"

    def out_of(self, name: str) -> Note | str:
        some, of = self.counts.get(name, Count(0, 0))
        return note("{some:,} of {all:,}", some=some, all=of) if of else ""

    def in_words(self, name: str) -> Note | str:
        return listed([count, f"({self.percent(name)})"]) if (count := self.out_of(name)) else self.percent(name)


def measured(results: Sequence[Result]) -> Figures:
    usable = _usable(results)
    answerable = [each for each in usable if each.expected == "local"]
    shown = _count(each.judgement == "right" or each.outcome.is_offered for each in answerable)
    return Figures(_figures([_at(each, each.outcome.threshold) for each in usable]).counts | {"shown": shown})


def losses(results: Sequence[Result]) -> dict[Stage, int]:
    """How many misses each stage accounts for: those on the way to a quotation, and then any others that occur."""
    counts = Counter(each.lost_at for each in results)
    return {stage: counts[stage] for stage in dict.fromkeys([*WAY, *reversed(STAGES)]) if stage in WAY or counts[stage]}


def at_threshold(results: Sequence[Result], threshold: float) -> Figures:
    return _figures([_at(each, threshold) for each in _usable(results)])


def trade_off(results: Sequence[Result], current: float) -> dict[float, Figures]:
    thresholds = sorted({*THRESHOLDS, current, *(each.outcome.threshold for each in results)})
    return {threshold: at_threshold(results, threshold) for threshold in thresholds}


def best_threshold(results: Sequence[Result], current: float) -> float:
    """The one with the most right less wrong, and of equals the nearest to the current one.

    With questions of only one kind, never or always answering would win, so the current one stays.
    """
    curve = trade_off(results, current)
    if None in map(curve[current].share, ("stayed", "left")):
        return current
    gain = {at: round((each.share("right") or 0) - (each.share("wrong") or 0), 6) for at, each in curve.items()}
    best = max(curve, key=lambda threshold: (gain[threshold], -abs(threshold - current)))
    return best if gain[best] - gain[current] >= _LEAST_GAIN else current


def cautions(results: Sequence[Result]) -> list[Note]:
    """What a reader must know before trusting the figures."""
    figures, notes = measured(results), []
    if outages := sum(each.outage is not None for each in results):
        notes.append(note("Set apart, because the web search or the language model failed: {count:,}.", count=outages))
    if not (usable := _usable(results)):
        return notes
    if len(usable) < FEW_QUESTIONS:
        step = 100 / len(usable)
        notes.append(note("With so few questions, each one moves a figure by {step:.0f} points or more.", step=step))
    if figures.share("left") is None:
        notes.append(
            note("Add questions that your documents do not answer: without them a loose threshold costs nothing.")
        )
    if figures.share("stayed") is None:
        notes.append(note("Add questions that your documents answer: without them a strict threshold costs nothing."))
    if unjudged := sum(each.judgement == "unjudged" and not each.outage for each in results):
        notes.append(
            note(
                "Not judged right or wrong: {count:,}. They needed the web, which was not used, "
                "or only a wrong answer is known for them.",
                count=unjudged,
            )
        )
    return notes


def _usable(results: Sequence[Result]) -> list[Result]:
    """Where only the web failed, the routing still counts."""
    return [each for each in results if each.outage != "model"]


def _at(result: Result, threshold: float) -> _Counted:
    """As it was measured, unless this threshold lies on the other side of its confidence."""
    outcome, expected = result.outcome, result.expected
    sure = outcome.confidence
    if sure is not None and outcome.threshold <= sure < threshold and outcome.route == "local":
        # What the web would then have said is not known.
        return expected, False, "missed" if expected == "local" else "right" if expected == "none" else "unjudged"
    if sure is not None and threshold <= sure < outcome.threshold and outcome.route != "local" and outcome.if_local:
        return expected, True, outcome.if_local if expected == result.case.route else "wrong"
    return expected, outcome.route == "local", result.judgement


def _figures(outcomes: list[_Counted]) -> Figures:
    judged = [judgement for _, _, judgement in outcomes if judgement != "unjudged"]
    counts = {
        "right": _count(each == "right" for each in judged),
        "wrong": _count(each == "wrong" for each in judged),
        "declined": _count(each == "missed" for each in judged),
        "stayed": _count(local for expected, local, _ in outcomes if expected == "local"),
        "left": _count(not local for expected, local, _ in outcomes if expected in ("web", "none")),
    }
    return Figures(counts)


def _count(flags: Iterable[bool]) -> Count:
    counted = list(flags)
    return Count(sum(counted), len(counted))
