"""Routing, right and wrong, as measured and as they would be at other thresholds."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from pipeline.evaluation.judging import Judgement
from pipeline.evaluation.results import Result
from pipeline.notes import Note, note
from pipeline.records import Route

THRESHOLDS = [step / 20 for step in range(1, 20)]
FEW_QUESTIONS = 30
NAMES = {
    "routing": note("Routing"),
    "stayed": note("Stayed"),
    "left": note("Left"),
    "right": note("Right"),
    "wrong": note("Wrong"),
    "shown": note("Shown"),
}
_LEAST_GAIN = 1.0  # points

_Counted = tuple[Route | None, bool, Judgement]  # the route expected, whether the documents answered, and how well


@dataclass(frozen=True)
class Figures:
    """Percentages, and None where no question bears on one. `shown` is known only as it was measured."""

    routing: float | None
    stayed: float | None
    left: float | None
    right: float | None
    wrong: float | None
    shown: float | None = None


def measured(results: Sequence[Result]) -> Figures:
    answerable = [each for each in _usable(results) if each.expected == "local"]
    shown = _share(each.judgement == "right" or each.outcome.is_offered for each in answerable)
    return replace(_figures([_at(each, each.outcome.threshold) for each in _usable(results)]), shown=shown)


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
    if curve[current].stayed is None or curve[current].left is None:
        return current
    gain = {threshold: round((each.right or 0) - (each.wrong or 0), 1) for threshold, each in curve.items()}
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
    if figures.left is None:
        notes.append(
            note("Add questions that your documents do not answer: without them a loose threshold costs nothing.")
        )
    if figures.stayed is None:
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


def percent(share: float | None) -> str:
    return "–" if share is None else f"{share:g}%"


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
    stayed = _share(local for expected, local, _ in outcomes if expected == "local")
    left = _share(not local for expected, local, _ in outcomes if expected in ("web", "none"))
    halves = [half for half in (stayed, left) if half is not None]
    judged = [judgement for _, _, judgement in outcomes if judgement != "unjudged"]
    return Figures(
        routing=round(sum(halves) / len(halves), 1) if halves else None,
        stayed=stayed,
        left=left,
        right=_share(each == "right" for each in judged),
        wrong=_share(each == "wrong" for each in judged),
    )


def _share(flags: Iterable[bool]) -> float | None:
    counted = list(flags)
    return round(100 * sum(counted) / len(counted), 1) if counted else None
