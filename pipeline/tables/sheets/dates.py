"""Dates in cells and periods in questions, as (year, month, day) with 0 for a part that is not given."""

import datetime
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import lru_cache

from pipeline.language.dates import MONTH, MONTHS, month_number

Date = tuple[int, int, int]

_YEAR = r"(?P<y>(?:1[5-9]|2[01])\d\d)"
_DAY = r"(?P<d>\d\d?)(?:st|nd|rd|th)?"
_QUARTERS = ("first", "second", "third", "fourth")
_SPELLINGS = [
    re.compile(rf"(?i)(?<![a-z\d$€£₩.,-]){pattern}(?![a-z\d]|[,.]\d{{3}})")
    for pattern in (
        rf"{_YEAR}[-./] ?(?P<m>\d\d?)(?:[-./] ?(?P<d>\d\d?))?",
        rf"(?:{_YEAR}년 ?)?(?P<m>\d\d?)월(?: ?(?P<d>\d\d?)일)?",
        rf"{_DAY}[ -](?:of )?(?P<m>{MONTH})\.?(?:,?[ -]{_YEAR})?",
        rf"(?P<m>{MONTH})\.? {_DAY}(?:,? {_YEAR})?",
        rf"(?P<m>{MONTH})(?:,?[ -](?:of )?{_YEAR})?",
        rf"Q?(?P<q>(?<=Q)[1-4]|(?:{'|'.join(_QUARTERS)})(?= quarter))(?: quarter)?(?: (?:of )?{_YEAR})?",
        rf"(?:{_YEAR}(?:년 ?| Q))?(?P<q>[1-4])(?:분기|(?<=Q\d))",
        rf"(?:{_YEAR}년 ?)?(?P<h>[상하])반기",
        rf"(?P<h>H[12]|(?:first|second) half)(?: (?:of )?{_YEAR})?",
        r"(?P<decade>(?:1[5-9]|20)\d0)(?:'?s|년대)",
        rf"(?:FY ?)?{_YEAR}(?:년도?)?",
    )
]
_TIME = re.compile(r"(?i)[ T]\d\d?:\d\d(?::\d\d(?:\.\d+)?)?(?: ?[ap]m|Z|[+-]\d\d:?\d\d)?$|\.$")
_IN_DIGITS = re.compile(r"(\d\d?)[-./](\d\d?)[-./](\d{4}|\d\d)")
_WITH_SHORT_YEAR = re.compile(rf"(?i)(\d\d?)-({MONTH})-(\d\d)")
UNPARTED = re.compile(rf"{_YEAR}(?P<m>0[1-9]|1[0-2])(?P<d>0[1-9]|[12]\d|3[01])")
_LAST_DAY = re.compile(rf"(?i) ?(?:부터|에서|[-–~]|to|and|through) ?({_DAY}일?)(?![\d월/.-]| (?:of )?(?:{MONTH}))")
_MONTHS_IN = {"month": 1, "달": 1, "개월": 1, "quarter": 3, "분기": 3, "year": 12, "해": 12, "년": 12}
_DAYS_IN = {"day": 1, "일": 1, "week": 7, "주": 7}
_SHIFTS = {"last": -1, "previous": -1, "past": -1, "지난": -1, "저번": -1, "최근": -1, "작": -1}
_SHIFTS |= {"this": 0, "이번": 0, "올": 0, "next": 1, "다음": 1, "내": 1}
_DAYS_AWAY = {"yesterday": -1, "어제": -1, "today": 0, "오늘": 0, "tomorrow": 1, "내일": 1}
_FROM_TODAY = re.compile(
    rf"(?i)\b(?:(?P<day>{'|'.join(_DAYS_AWAY)})|(?P<shift>{'|'.join(_SHIFTS)}) ?(?P<count>\d{{1,3}})? ?"
    rf"(?P<unit>{'|'.join(_MONTHS_IN | _DAYS_IN)})s?(?![a-z]))"
)
_YEARS_AHEAD = 10  # a later two-digit year may as well be of the last century


@dataclass(frozen=True)
class Period:
    """From `first` to `last`, both included, at `start:end` in its text."""

    first: Date
    last: Date
    start: int
    end: int

    def __str__(self) -> str:
        """As a plan spells it."""
        return "..".join(dict.fromkeys(map(_spelled, (self.first, self.last))))

    def in_year(self, year: int) -> "Period":
        return self if self.first[0] else replace(self, first=(year, *self.first[1:]), last=(year, *self.last[1:]))


def _spelled(date: Date) -> str:
    year, month, day = date
    return "-".join(f"{part:02}" for part in date if part) if year else f"{MONTHS[month - 1]} {day or ''}".strip()


def periods(text: str) -> Iterator[Period]:
    """Every reading, overlapping ones too."""
    for found in (found for spelling in _SPELLINGS for found in spelling.finditer(text)):
        parts = {name: part.lower() for name, part in found.groupdict().items() if part}
        year, day = (int(parts.get(key, 0)) for key in "yd")
        first, last = _months(parts)
        if decade := int(parts.get("decade", 0)):
            yield Period((decade, 0, 0), (decade + 9, 0, 0), *found.span())
        elif last <= 12 and day <= 31 and (year or last) and (last or not day):
            yield Period((year, first, day), (year, last, day), *found.span())
            if day and (until := _LAST_DAY.match(text, found.end())) and day < int(until["d"]) <= 31:  # "May 1 to 15"
                yield Period(end := (year, last, int(until["d"])), end, *until.span(1))


def _months(parts: dict[str, str]) -> tuple[int, int]:
    if quarter := parts.get("q"):
        last = 3 * (int(quarter) if quarter.isdigit() else _QUARTERS.index(quarter) + 1)
        return last - 2, last
    if half := parts.get("h"):
        return (1, 6) if half in ("상", "h1", "first half") else (7, 12)
    return (month := month_number(parts.get("m", "0"))), month


def periods_from(today: datetime.date, text: str) -> Iterator[Period]:
    """Such as "last month", which is a calendar month, and "the last 30 days", which end today."""
    for found in _FROM_TODAY.finditer(text):
        shift = _DAYS_AWAY[found["day"].lower()] if found["day"] else _SHIFTS[found["shift"].lower()]
        unit = (found["unit"] or "day").lower()
        if found["count"]:
            days = int(found["count"]) * (_DAYS_IN.get(unit) or _MONTHS_IN[unit] * 365 / 12)
            ends = sorted(_day(today, each) for each in (0, shift * (round(days) - 1)))
        elif length := _DAYS_IN.get(unit):
            start = shift * length - today.weekday() % length
            ends = [_day(today, start), _day(today, start + length - 1)]
        else:
            length = _MONTHS_IN[unit]
            start = ((12 * today.year + today.month - 1) // length + shift) * length
            ends = [(each // 12, (each % 12 + 1) * (length < 12), 0) for each in (start, start + length - 1)]
        yield Period(ends[0], ends[1], *found.span())


def _day(today: datetime.date, days: int) -> Date:
    return (today + datetime.timedelta(days)).timetuple()[:3]


def read_date(cell: str, day_first: bool | None) -> Date | None:
    """None also where the order of the parts is not known, as in 01/02/2024, or the century, as in 3/20/68."""
    cell = _TIME.sub("", cell)
    if digits := _IN_DIGITS.fullmatch(cell):
        a, b, year = int(digits[1]), int(digits[2]), _whole_year(digits[3])
        day, month = (a, b) if day_first else (b, a)
        return (year, month, day) if day_first is not None and month <= 12 and year else None
    if named := _WITH_SHORT_YEAR.fullmatch(cell):
        return (year, month_number(named[2]), int(named[1])) if (year := _whole_year(named[3])) else None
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


@lru_cache(maxsize=8192)
def read_period(text: str) -> Period | None:
    """The period that the whole text names. Two dots join its first and last part."""
    ends = [next((p for p in periods(each) if (p.start, p.end) == (0, len(each))), None) for each in text.split("..")]
    first, last = ends[0], ends[-1]
    if first and last and len(ends) < 3 and list(map(bool, first.first)) == list(map(bool, last.last)):
        return Period(first.first, last.last, 0, len(text))
    return None
