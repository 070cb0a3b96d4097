"""Dates in cells and periods in questions, as (year, month, day) with 0 for a part that is not given."""

import datetime
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache

from pipeline.answers.checks.quantities import MONTHS

Date = tuple[int, int, int]

_MONTH = "|".join(f"{name}|{name[:3]}" for name in MONTHS) + "|Sept"
_YEAR = r"(?P<y>(?:1[5-9]|2[01])\d\d)"
_DAY = r"(?P<d>\d\d?)(?:st|nd|rd|th)?"
_SPELLINGS = [
    re.compile(rf"(?i)(?<![a-z\d$€£₩.,-]){pattern}(?![a-z\d]|[,.]\d{{3}})")
    for pattern in (
        rf"{_YEAR}[-./] ?(?P<m>\d\d?)(?:[-./] ?(?P<d>\d\d?))?",
        rf"(?:{_YEAR}년 ?)?(?P<m>\d\d?)월(?: ?(?P<d>\d\d?)일)?",
        rf"{_DAY}[ -](?:of )?(?P<m>{_MONTH})\.?(?:,?[ -]{_YEAR})?",
        rf"(?P<m>{_MONTH})\.? {_DAY}(?:,? {_YEAR})?",
        rf"(?P<m>{_MONTH})(?:,?[ -](?:of )?{_YEAR})?",
        rf"Q(?P<q>[1-4])(?: (?:of )?{_YEAR})?",
        rf"(?:{_YEAR}(?:년 ?| Q))?(?P<q>[1-4])(?:분기|(?<=Q\d))",
        rf"{_YEAR}(?:년도?)?",
    )
]
_TIME = re.compile(r"(?i)[ T]\d\d?:\d\d(?::\d\d(?:\.\d+)?)?(?: ?[ap]m|Z|[+-]\d\d:?\d\d)?$|\.$")
_IN_DIGITS = re.compile(r"(\d\d?)[-./](\d\d?)[-./](\d{4}|\d\d)")
_WITH_SHORT_YEAR = re.compile(rf"(?i)(\d\d?)-({_MONTH})-(\d\d)")
UNPARTED = re.compile(rf"{_YEAR}(?P<m>0[1-9]|1[0-2])(?P<d>0[1-9]|[12]\d|3[01])")
_YEARS_AHEAD = 10  # a later two-digit year may as well be of the last century


@dataclass(frozen=True)
class Period:
    """From `first` to `last`, both included, at `start:end` in its text."""

    first: Date
    last: Date
    start: int
    end: int

    def compare(self, date: Date) -> int | None:
        """-1 for a date before it, 0 within, 1 after. None where the date lacks a part that the period gives."""
        given = [index for index in range(3) if self.first[index]]
        if not all(date[index] for index in given):
            return None
        first, last, own = ([each[index] for index in given] for each in (self.first, self.last, date))
        return (own > last) - (own < first)


def periods(text: str) -> Iterator[Period]:
    """Every reading, overlapping ones too."""
    for spelling in _SPELLINGS:
        for found in spelling.finditer(text):
            parts = found.groupdict()
            year, day, quarter = (int(parts.get(key) or 0) for key in "ydq")
            month = _month(parts.get("m") or "0")
            if month <= 12 and day <= 31 and found[0] != "may":
                first, last = (3 * quarter - 2, 3 * quarter) if quarter else (month, month)
                yield Period((year, first, day), (year, last, day), *found.span())


def read_date(cell: str, day_first: bool | None) -> Date | None:
    """None also where the order of the parts is not known, as in 01/02/2024, or the century, as in 3/20/68."""
    cell = _TIME.sub("", cell)
    if digits := _IN_DIGITS.fullmatch(cell):
        a, b, year = int(digits[1]), int(digits[2]), _whole_year(digits[3])
        day, month = (a, b) if day_first else (b, a)
        return (year, month, day) if day_first is not None and month <= 12 and year else None
    if named := _WITH_SHORT_YEAR.fullmatch(cell):
        return (year, _month(named[2]), int(named[1])) if (year := _whole_year(named[3])) else None
    if unparted := UNPARTED.fullmatch(cell):
        return int(unparted["y"]), int(unparted["m"]), int(unparted["d"])
    period = read_period(cell)
    return period.first if period and period.first == period.last else None


@lru_cache(maxsize=8192)
def looks_like_a_date(cell: str) -> bool:
    if len(cell) >= 40:
        return False
    day = _TIME.sub("", cell)
    return bool(_IN_DIGITS.fullmatch(day) or _WITH_SHORT_YEAR.fullmatch(day) or read_date(cell, None))


def puts_day_first(cells: Iterable[str]) -> bool | None:
    """As a column's own dates prove it, by a day above 12."""
    found = [digits for cell in cells if (digits := _IN_DIGITS.match(cell))]
    day_first, month_first = (any(int(digits[part]) > 12 for digits in found) for part in (1, 2))
    # 24.03.15 may start with its year, unless some date has a first part of one digit or a whole year at its end.
    ends_in_a_year = month_first or any(len(digits[1]) == 1 or len(digits[3]) == 4 for digits in found)
    return day_first if day_first != month_first and ends_in_a_year else None


def _whole_year(written: str) -> int | None:
    if len(written) == 4:
        return int(written)
    return year if (year := 2000 + int(written)) <= datetime.date.today().year + _YEARS_AHEAD else None


def _month(written: str) -> int:
    return int(written) if written.isdigit() else [name[:3] for name in MONTHS].index(written[:3].title()) + 1


def read_period(text: str) -> Period | None:
    """The period that the whole text names."""
    return next((each for each in periods(text) if (each.start, each.end) == (0, len(text))), None)
