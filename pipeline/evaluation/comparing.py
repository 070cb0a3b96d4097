"""Two evaluations side by side, on the questions that both asked and could judge."""

from collections.abc import Sequence
from dataclasses import dataclass

from pipeline.evaluation.figures import Figures, measured
from pipeline.evaluation.results import Result


@dataclass(frozen=True)
class Comparison:
    """`changed` holds the pairs of results whose verdicts differ."""

    shared: int
    first: Figures
    second: Figures
    changed: list[tuple[Result, Result]]


def compare(first: Sequence[Result], second: Sequence[Result]) -> Comparison:
    ours, theirs = _by_question(first), _by_question(second)
    pairs = [(result, theirs[question]) for question, result in ours.items() if question in theirs]
    return Comparison(
        shared=len(pairs),
        first=measured([one for one, _ in pairs]),
        second=measured([other for _, other in pairs]),
        changed=[(one, other) for one, other in pairs if one.verdict != other.verdict],
    )


def _by_question(results: Sequence[Result]) -> dict[str, Result]:
    usable = (each for each in results if not each.is_erased and not each.outage)
    return {repr((each.case.question, each.case.history, each.case.scope)): each for each in usable}
