"""Routing, right and wrong, as measured and as they would be at other thresholds."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from pipeline.evaluation.cases import Case
from pipeline.evaluation.judging import Judgement
from pipeline.evaluation.running import Result

THRESHOLDS = [step / 20 for step in range(1, 20)]
FEW_QUESTIONS = 30
_LEAST_GAIN = 1.0  # points


@dataclass(frozen=True)
class Figures:
    """Percentages, and None where no question bears on one."""

    routing: float | None
    stayed: float | None
    left: float | None
    right: float | None
    wrong: float | None


def measured(results: Sequence[Result]) -> Figures:
    return _figures([(each.case, each.route == "local", each.judgement) for each in results])


def at_threshold(results: Sequence[Result], threshold: float) -> Figures:
    """Of the documents alone: falling back is right where they do not hold the answer, whatever the web would say."""
    outcomes: list[tuple[Case, bool, Judgement]] = []
    for each in results:
        if each.if_local and (each.confidence is None or each.confidence >= threshold):
            outcomes.append((each.case, True, each.if_local))
        else:
            expected = each.case.route
            outcomes.append(
                (each.case, False, "missed" if expected == "local" else "right" if expected else "unjudged")
            )
    return _figures(outcomes)


def trade_off(results: Sequence[Result], current: float) -> dict[float, Figures]:
    return {threshold: at_threshold(results, threshold) for threshold in sorted({*THRESHOLDS, current})}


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


def cautions(results: Sequence[Result]) -> list[str]:
    """What a reader must know before trusting the figures."""
    figures, notes = measured(results), []
    if len(results) < FEW_QUESTIONS:
        notes.append(f"With so few questions, each one moves a figure by {100 / len(results):.0f} points or more.")
    if figures.left is None:
        notes.append("Add questions that your documents do not answer: without them a loose threshold costs nothing.")
    if figures.stayed is None:
        notes.append("Add questions that your documents answer: without them a strict threshold costs nothing.")
    if unjudged := sum(each.judgement == "unjudged" for each in results):
        notes.append(
            f"Not judged right or wrong: {unjudged:,}. They needed the web, which was not used, "
            "or only a wrong answer is known for them."
        )
    return notes


def percent(share: float | None) -> str:
    return "–" if share is None else f"{share:g}%"


def _figures(outcomes: list[tuple[Case, bool, Judgement]]) -> Figures:
    stayed = _share(local for case, local, _ in outcomes if case.route == "local")
    left = _share(not local for case, local, _ in outcomes if case.route in ("web", "none"))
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
