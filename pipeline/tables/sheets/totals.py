"""Finds the rows that sum up others, by their arithmetic and their place. A label only adds to the evidence."""

import math
import operator
import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from decimal import Decimal
from itertools import accumulate
from typing import NamedTuple

from pipeline.tables.doubts import Doubt
from pipeline.tables.sheets.columns import Column

_SURE, _DOUBTFUL = 3, 2  # points of evidence
_MOST_SCANS = 4
_TOTAL = r"(?:(?:grand|sub)[ -]?)?totals?|sum|average|[합소총누] ?계|총합계?|평 ?균|[合小总總][計计]"
_SAYS_TOTAL = re.compile(rf"(?i)(?:{_TOTAL}|계|전체|overall)(?: ?\([^)]*\))?:?")
_HAS_TOTAL = re.compile(rf"(?i)^(?:{_TOTAL})\b|(?<![a-z])(?:{_TOTAL}):?$")
_STATISTIC = re.compile(
    r"(?i)highest|lowest|max(?:imum)?|min(?:imum)?|mean|median|avg|count|world|최[고저대소][값점]?|전국"
)


@dataclass
class Totals:
    """`sure` rows are totals, `doubtful` ones may be, and `by_chance` ones equal a sum but are taken for records."""

    sure: set[int] = field(default_factory=set)
    doubtful: set[int] = field(default_factory=set)
    by_chance: set[int] = field(default_factory=set)


class _Sum(NamedTuple):
    """What a run of rows comes to in each column."""

    rows: int
    figures: tuple[Decimal, ...]

    def plus(self, figures: Iterable[Decimal]) -> "_Sum":
        return _Sum(self.rows + 1, tuple(map(operator.add, self.figures, figures)))


def find_totals(columns: Sequence[Column], rows: list[int]) -> Totals:
    figures = []
    for column in (each for each in columns if each.is_measure and not each.is_yes_or_no):
        with suppress(Doubt):
            numbers = enumerate(column.numbers)
            figures.append([n.value if n and column.exact.get(row) != "" else Decimal(0) for row, n in numbers])
    finder = _Finder([each.cells for each in columns if not each.is_measure], list(zip(*figures, strict=True)))
    if figures and len(rows) > 1:
        finder.scan(rows)
        if not (rows[-1] in finder.found.sure and finder.is_about_the_sum(rows[-1], rows)):
            finder.scan([row for row in reversed(rows) if row not in finder.found.sure], upwards=True)
        finder.find_differences([row for row in rows if row not in finder.found.sure])
    finder.read_labels(rows)
    found = finder.found
    return Totals(found.sure, found.doubtful - found.sure, found.by_chance - found.sure)


class _Finder:
    def __init__(self, labels: list[list[str]], figures: list[tuple[Decimal, ...]]) -> None:
        self.labels, self.figures, self.found = labels, figures, Totals()
        self.usual = [cells for cells in labels if 2 * cells.count("") < len(cells)]

    def scan(self, rows: list[int], upwards: bool = False) -> None:
        """Subtotals vouch for one another. A row that looks like any other needs that, or to be last or largest."""
        ruled_out: set[int] = set()
        for _ in range(_MOST_SCANS):
            points = self._candidates(rows, ruled_out, upwards)
            likely = [row for row in points if points[row] >= _DOUBTFUL]
            if not likely or likely[-1] == rows[-1] or self._stands_out(likely[-1], set(rows) - set(likely)):
                break
            ruled_out.add(row := likely.pop())
            self.found.doubtful |= {row} if points[row] > _SURE else set()
        lone = {row for row in likely if points[row] >= _SURE and (row == rows[-1] or self._looks(row))}
        sure = set(likely) if len(likely) > 1 else lone
        self.found.sure |= sure
        self.found.doubtful |= set(likely) - sure
        if not upwards:
            self.found.by_chance |= ruled_out | {row for row in points if points[row] > 0}

    def _candidates(self, rows: list[int], ruled_out: set[int], upwards: bool) -> dict[int, int]:
        """A total is the sum of the records since an earlier total, or of them all."""
        columns = zip(*(self.figures[row] for row in rows), strict=True)
        if not any(any(map(operator.eq, each[1:], accumulate(each))) for each in columns):
            return {}  # without a first total there is no other, and this is far quicker to find out
        nothing = _Sum(0, (Decimal(0),) * len(self.figures[0]))
        runs, points = [nothing], {}
        for index, row in enumerate(rows):
            near = [run for run in runs if any(map(operator.eq, self.figures[row], run.figures))]
            if near and row not in ruled_out and (equalled := [run for run in near if self._agreeing(row, run)]):
                run = max(equalled, key=lambda each: each.rows)
                summed = rows[max(0, index - run.rows, index - 20) : index]
                points[row] = self._evidence(row, run, summed) + (row == rows[-1]) - upwards
                points[row] += 2 * any(
                    self._label(row) == self._label(each) for each in list(points)[-4:-1] if points[each] > 0
                )
                if points[row] >= _DOUBTFUL:
                    runs = [runs[0], *runs[1:][-6:], nothing]
                    continue
            runs = [run.plus(self.figures[row]) for run in runs]
        return points

    def _stands_out(self, row: int, records: set[int]) -> bool:
        columns = zip(self.figures[row], zip(*(self.figures[each] for each in records), strict=True), strict=True)
        return self._looks(row) > 1 or all(abs(own) > max(map(abs, others)) for own, others in columns if own)

    def _looks(self, row: int) -> int:
        """ "Total Wine" is a customer, so a word counts for little unless it is the whole label."""
        label = self._label(row)
        words = 3 if _SAYS_TOTAL.fullmatch(label) else bool(_HAS_TOTAL.search(label))
        return words + 3 * (not label and bool(self.usual)) + self._is_sparse(row)

    def _agreeing(self, row: int, run: _Sum) -> int:
        pairs = zip(self.figures[row], run.figures, strict=True)
        return sum(a == b != 0 for a, b in pairs) if run.rows else 0

    def _evidence(self, row: int, run: _Sum, summed: list[int]) -> int:
        looks, agreeing = self._looks(row), self._agreeing(row, run)
        if run.rows == 1:  # neighbours are often equal
            return looks - 1
        if 2 * agreeing <= sum(map(bool, self.figures[row])):  # its other figures may be averages, or it is chance
            return looks + (run.rows > 2) + 2 * self._unlikeliness(row, run, summed) - (looks == 0)
        return looks + 2 * (run.rows > 2) + 2 * (agreeing > 1) + self._unlikeliness(row, run, summed)

    def _unlikeliness(self, row: int, run: _Sum, summed: list[int]) -> int:
        """10 + 20 is often 30 by chance; 10.55 + 20.25 is seldom 30.80."""
        steps = 0
        for index, figure in enumerate(self.figures[row]):
            if figure == run.figures[index] != 0:
                step = math.gcd(*(int(self.figures[each][index] * 10_000) for each in (row, *summed)))
                steps = max(steps, int(abs(figure) * 10_000) // max(1, step))
        return (steps >= 40) + (steps >= 400) - (steps < 10 and run.rows > 2)

    def find_differences(self, rows: list[int]) -> None:
        """A line such as "Gross profit" is the first less those between. It cannot be added to them."""
        rest = _Sum(1, self.figures[rows[0]])
        for index, row in enumerate(rows[1:30], 1):
            is_equal = rest.rows > 1 and self._agreeing(row, rest)
            if is_equal and self._evidence(row, rest, rows[:index]) + (row == rows[-1]) >= _DOUBTFUL:
                self.found.doubtful.add(row)
                return
            rest = rest.plus(-each for each in self.figures[row])

    def read_labels(self, rows: list[int]) -> None:
        """A total that is rounded or out of date does not add up, and neither does an average."""
        repeats = Counter(self.labels[0]) if self.labels else Counter()
        for row in rows:
            is_sparse, is_last = self._is_sparse(row), row == rows[-1]
            if not (is_sparse or is_last or len(self.usual) == 1):
                continue
            label = self._label(row)
            if _SAYS_TOTAL.fullmatch(label) or (
                is_sparse and (_HAS_TOTAL.search(label) or _STATISTIC.fullmatch(label))
            ):
                is_plain = is_sparse or (is_last and repeats[label] < 2) or self.is_about_the_sum(row, rows)
                (self.found.sure if is_plain or "sub" in label.lower() else self.found.doubtful).add(row)
            elif is_last and _HAS_TOTAL.search(label) and self.is_about_the_sum(row, rows):
                self.found.sure.add(row)
            elif is_last and is_sparse and self.is_about_the_sum(row, rows, all):
                (self.found.doubtful if label else self.found.sure).add(row)

    def is_about_the_sum(self, row: int, rows: list[int], in_which: Callable[[list[bool]], bool] = any) -> bool:
        others = [self.figures[each] for each in rows if each != row and each not in self.found.sure and self.figures]
        if len(others) < 2:
            return False
        pairs = zip(self.figures[row], map(sum, zip(*others, strict=True)), strict=True)
        return in_which([abs(own - total) <= abs(own) / 50 for own, total in pairs if own] or [False])

    def _label(self, row: int) -> str:
        return " ".join(cells[row] for cells in self.labels if cells[row])

    def _is_sparse(self, row: int) -> bool:
        """It has one label at most, where other rows have more."""
        filled = sum(bool(cells[row]) for cells in self.labels)
        return filled <= 1 and any(not cells[row] for cells in self.usual)
