"""Days, months and years, as questions, file names and headings spell them."""

import datetime
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

from dateutil import parser

MONTHS = [names[-1] for names in parser.parserinfo.MONTHS]
MONTH = "|".join(name for names in parser.parserinfo.MONTHS for name in names)  # a pattern, with the short names
_YEAR = r"(?:19|20)\d\d"
_DAY = r"\d\d?(?:st|nd|rd|th)?"
_KOREAN = r"\d\d?월(?:[ ]?\d\d?일)?"
# Only to find where a date stands. dateutil reads it.
_SPELLING = re.compile(
    rf"""(?ix)(?<![a-z\d$€£₩])(?<!\d[.,])(?:
        (?P<year_first>
            (?:{_YEAR}|\d\d)년[ ]?{_KOREAN}
          | {_YEAR}(?:[-._/][ ]?\d\d?[-._/][ ]?\d\d?|[-._/]\d\d|[01]\d[0-3]\d))
      | (?P<month_first>{_KOREAN})
      | \d\d?[-./]\d\d?[-./]{_YEAR}
      | {_DAY}[ _-]?(?:of[ ])?(?:{MONTH})(?:[.,]?[ _-]?{_YEAR})?
      | (?:{MONTH})\.?[ _-]{_DAY}(?:,?[ _-]{_YEAR})?
      | (?:{MONTH})(?:,?[ _-]?{_YEAR})?
    )(?![a-z\d])"""
)
_UNLIKE = datetime.datetime(1904, 1, 1), datetime.datetime(1908, 3, 3)  # a part that was not given differs between them


@dataclass(frozen=True)
class Period:
    """A part that is not given is 0. `words` are as it was written."""

    year: int
    month: int
    day: int
    words: str = ""

    def holds(self, date: str) -> bool:
        """`date` is ISO."""
        parts = map(int, date[:10].split("-"))
        return all(own in (0, other) for own, other in zip((self.year, self.month, self.day), parts, strict=True))

    def may_be(self, other: "Period") -> bool:
        pairs = zip((self.year, self.month, self.day), (other.year, other.month, other.day), strict=True)
        return all(own == theirs or not (own and theirs) for own, theirs in pairs)


def month_number(written: str) -> int:
    """Of its digits, or of its English name, whole or short, in any case."""
    return int(written) if written.isdigit() else [name[:3] for name in MONTHS].index(written[:3].title()) + 1


def periods_in(text: str) -> list[Period]:
    """05/03/2025 gives both of its readings."""
    return [period for found in _SPELLING.finditer(text) for period in dict.fromkeys(_readings(found))]


def date_stated(*texts: str) -> str | None:
    """Of the first text that names just one day or month of a year, as ISO. A month counts as its first day."""
    for text in texts:
        dates = {(each.year, each.month, each.day or 1) for each in periods_in(text) if each.year}
        if len(dates) == 1:
            return datetime.date(*dates.pop()).isoformat()
    return None


def date_of_edition(name: str, given: str | None) -> str | None:
    """`given` comes from a file's metadata, which copying changes. A year in its name is meant, and so counts first."""
    years = set(re.findall(rf"(?<![a-zA-Z\d]){_YEAR}(?!\d)", name))
    if len(years) != 1 or (given or "")[:4] in years:
        return given
    return f"{years.pop()}-01-01"


def _readings(found: re.Match[str]) -> Iterator[Period]:
    written = found[0].replace("_", "-")
    is_bare = written.isalpha() and len(written) == 3  # "may" and "Jan" are more often a verb and a name
    if is_bare and not found.string[: found.start()].endswith(("in ", "of ", "for ")):
        return
    with suppress(ValueError, OverflowError):
        if found["month_first"] or found["year_first"]:
            written = _with_named_month(written, has_year=not found["month_first"])
        for day_first in (False, True):
            one, other = (parser.parse(written, default=each, dayfirst=day_first).timetuple()[:3] for each in _UNLIKE)
            year, month, day = (own * (own == theirs) for own, theirs in zip(one, other, strict=True))
            yield Period(year, month, day, found[0])


def _with_named_month(written: str, *, has_year: bool) -> str:
    """Left to itself, dateutil would guess at the order of the numbers."""
    numbers = [int(each) for each in re.findall(r"^\d{4}|\d\d?", written)]
    year = numbers.pop(0) if has_year else 0
    first = datetime.date(2000 + year if year < 100 else year, numbers[0], 1)
    return " ".join(map(str, [*numbers[1:], MONTHS[first.month - 1], *[first.year] * has_year]))
