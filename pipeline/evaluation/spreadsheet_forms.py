"""A spreadsheet rewrites a typed date or time as it saves. These are the ways in which it may have been typed."""

from contextlib import suppress
from datetime import datetime

_LEAP_YEAR = 2000
_DATES = ("%d-%b-%y", "%d-%b-%Y", "%Y-%m-%d", "%Y-%m-%d %H:%M:%S", "%Y/%m/%d", "%m/%d/%Y", "%d/%m/%Y", "%d.%m.%Y")
_TIMES = ("%H:%M:%S", "%H:%M", "%I:%M:%S %p", "%I:%M %p")


def typed_forms(cell: str) -> list[str]:
    """None for a cell that is no date or time, or that can be read as two, as 3/4/2024 can."""
    if day := _read(f"{cell} {_LEAP_YEAR}", "%d-%b %Y"):
        return [form for forms in _days(day) for form in forms]
    if day := _read(cell, *_DATES):
        english, korean = _days(day)
        return [f"{day:%Y-%m-%d}", *(f"{form} {day.year}" for form in english), f"{day.year}년 {korean[0]}"]
    if month := _read(cell, "%b-%y"):
        return [f"{month:%B %Y}", f"{month.year}년 {month.month}월"]
    if (time := _read(cell, *_TIMES)) and not time.second:
        hour, half = time.hour % 12 or 12, "am" if time.hour < 12 else "pm"
        on_the_hour = [] if time.minute else [f"{hour} {half}"]
        return [f"{time:%H:%M}", f"{time.hour}:{time:%M}", f"{hour}:{time:%M} {half}", *on_the_hour]
    return []


def _days(day: datetime) -> tuple[list[str], list[str]]:
    return [f"{day.day} {day:%B}", f"{day.day} of {day:%B}", f"{day:%B} {day.day}"], [f"{day.month}월 {day.day}일"]


def _read(cell: str, *forms: str) -> datetime | None:
    readings = set()
    for form in forms:
        with suppress(ValueError):
            readings.add(datetime.strptime(cell, form))
    return readings.pop() if len(readings) == 1 else None
