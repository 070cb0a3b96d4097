"""Ranks each held-out question over all the tables of its library, without the search or the judge."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path

from pipeline.tables.computing import Result, compute
from pipeline.tables.doubts import Stop
from pipeline.tables.ranker.parts import Earlier
from pipeline.tables.ranker.ranking import Ranker, Reading, covers
from pipeline.tables.sheets.amounts import read_number
from pipeline.tables.wording import value_of
from training.tables import sheets, wikipedia
from training.tables.labels import Case, cases_in, plan_of, today_of


@dataclass(frozen=True)
class Trial:
    case: Case
    readings: list[Reading]
    are_right: list[bool]

    def is_answered(self, sure: float) -> bool:
        best = (each for each in self.readings[:1] if isinstance(each.outcome, Result) and not each.passed_over)
        return any(each.chance >= sure for each in best)


def trials(folder: Path, work: Path, ranker: Ranker) -> Iterator[Trial]:
    """A follow-up leans on the best reading of the question before it, right or wrong."""
    library, read = cache(partial(sheets.library, work=work)), dict[Case | None, Earlier]()
    for case in cases_in(folder):
        sheet = sheets.named(case.table, library(case.library))
        readings = ranker.readings(case.question, library(case.library), read.get(case.follows), today_of(sheet))
        if readings and isinstance(readings[0].outcome, Result):
            read[case] = Earlier.of(readings[0].outcome)
        try:
            wanted = compute(plan_of(case.label, sheet), sheet) if case.is_answerable else None
        except Stop:
            wanted = None
        yield Trial(case, readings, [bool(wanted and covers(each.outcome, wanted)) for each in readings])


def wikipedia_trials(work: Path, ranker: Ranker) -> Iterator[Trial]:
    """A reading is right where it has no more entries than there are answers, and its value holds them all."""
    for _, question, path, answer in wikipedia.questions(work, held_out=True):
        readings = ranker.readings(question, wikipedia.sheets_at(work, path))
        results = [each.outcome if isinstance(each.outcome, Result) else None for each in readings]
        yield Trial(
            Case("", path, answer, question, None), readings, [bool(each and _holds(each, answer)) for each in results]
        )


def _holds(result: Result, answer: str) -> bool:
    wanted, value = answer.casefold().split("|"), value_of(result, "en").casefold()
    if result.compared or (result.plan.operation != "show" and not result.plan.group):
        return [read_number(each) for each in wanted] == [(result.compared or result.entries[0]).value]
    is_short = len(result.entries) <= len(wanted) + bool(result.plan.sides)
    return is_short and all(re.search(rf"(?<!\w){re.escape(each)}(?!\w)", value) for each in wanted)


def report(name: str, tried: list[Trial]) -> None:
    """`right` and `shown` are of the answerable questions, and `wrong` is of all."""
    answerable = [each for each in tried if each.case.is_answerable]
    print(f"{name}: {len(tried)} questions, {len(answerable)} answerable")
    for sure in (0, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9):
        right = sum(each.is_answered(sure) and each.are_right[0] for each in answerable)
        offered = sum(not each.is_answered(sure) and any(each.are_right[:3]) for each in answerable)
        wrong = sum(each.is_answered(sure) and not each.are_right[0] for each in tried)
        shares = (right / len(answerable), (right + offered) / len(answerable), wrong / len(tried))
        print("  from a chance of {}: right {:.1%}, shown {:.1%}, wrong {:.1%}".format(sure, *shares))
