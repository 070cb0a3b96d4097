"""Dates, from the stamps that metadata holds and as people write them."""

import datetime
import re
from contextlib import suppress

from pipeline.language.dates import MONTHS, month_number

_STAMP = re.compile(r"(?<!\d)(\d{4})(?:(\d\d)(\d\d)|[-./년] ?(\d\d?)[-./월] ?(\d\d?))")
_MONTH = rf"(?P<month>{'|'.join(name[:3] for name in MONTHS)})[a-z]*\.?"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th|\.)?"
_YEAR = r"(?P<year>\d{4}|\d\d(?![\d:]))"
_WRITTEN = [  # the last two are the same figures, either way round
    re.compile(rf"(?i)(?<![\w./-]){each}")
    for each in (
        r"(?P<year>\d{4})[-./년] ?(?P<month>\d\d?)[-./월] ?(?P<day>\d\d?)",
        rf"{_DAY}[ -]{_MONTH},?[ -]{_YEAR}",
        rf"{_MONTH} {_DAY},? {_YEAR}",
        rf"{_DAY}[-./](?P<month>\d\d?)[-./]{_YEAR}",
        rf"(?P<month>\d\d?)[-/]{_DAY}[-/]{_YEAR}",
    )
]
_CLOCK = re.compile(r"(?i)(오전|오후)? ?(\d\d?):(\d\d)(?::\d\d)?\s?([ap](?=\.?m\b))?")
_EARLIEST_YEAR = 1981  # programs write 1601, 1970 or 1980 where they know no date


def first_date(*stamps: object) -> str | None:
    """The first stamp that is a real date, as ISO. Stamps lead with the year, as in ISO 8601 and PDF."""
    for stamp in stamps:
        if found := _STAMP.search(str(stamp)):
            try:
                date = datetime.date(*(int(part) for part in found.groups() if part))
            except ValueError:
                continue
            if date.year >= _EARLIEST_YEAR:
                return date.isoformat()
    return None


def written_dates(text: str) -> list[datetime.datetime]:
    """Each moment that an English or Korean date may mean, earliest first. 03/04/2025 may mean two."""
    time = datetime.timedelta()
    if clock := _CLOCK.search(text):
        half = (clock[1] or clock[4] or "").lower()
        hours = int(clock[2]) % 12 + 12 * (half in ("오후", "p")) if half else int(clock[2])
        time = datetime.timedelta(hours=hours, minutes=int(clock[3]))
    days = set()
    for found in filter(None, (pattern.search(text) for pattern in _WRITTEN)):
        year = int(found["year"]) + 2000 * (len(found["year"]) == 2)
        with suppress(ValueError):
            days.add(datetime.datetime(year, month_number(found["month"]), int(found["day"])))
    return sorted(day + time for day in days if _EARLIEST_YEAR <= day.year < 3000)
