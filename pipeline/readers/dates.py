"""A document's date, from the stamps that its metadata holds."""

import datetime
import re

_STAMP = re.compile(r"(?<!\d)(\d{4})(?:(\d\d)(\d\d)|[-./년] ?(\d\d?)[-./월] ?(\d\d?))")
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
