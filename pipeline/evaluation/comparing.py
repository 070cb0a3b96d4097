"""Two evaluations side by side, on the questions that both asked and could judge."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from pipeline.evaluation.results import Result
from pipeline.evaluation.store import Evaluation


@dataclass(frozen=True)
class Comparison:
    """`first` and `second` line up. `left_out` counts the questions that either did not ask or judge."""

    first: list[Result]
    second: list[Result]
    left_out: int

    @property
    def changed(self) -> list[tuple[Result, Result]]:
        return [
            (one, other) for one, other in zip(self.first, self.second, strict=True) if one.verdict != other.verdict
        ]


def compare(first: Sequence[Result], second: Sequence[Result]) -> Comparison:
    ours, theirs = _by_question(first), _by_question(second)
    shared = [key for key in ours if key in theirs and _is_judged(ours[key]) and _is_judged(theirs[key])]
    return Comparison([ours[key] for key in shared], [theirs[key] for key in shared], len(ours | theirs) - len(shared))


def differing_settings(first: Evaluation, second: Evaluation) -> list[str]:
    """Of those that both recorded."""
    return [name for name, value in first.settings.items() if second.settings.get(name, value) != value]


def _is_judged(result: Result) -> bool:
    return not result.outage and result.judgement != "unjudged"


def _by_question(results: Sequence[Result]) -> dict[tuple[str, int], Result]:
    """A question that a set has twice counts twice, as it does in the set's own figures."""
    times: Counter[str] = Counter()
    found = {}
    for result in (each for each in results if not each.is_erased):
        times[question := repr((result.case.question, result.case.history, result.case.scope))] += 1
        found[question, times[question]] = result
    return found
