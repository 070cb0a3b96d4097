"""CSV rows whose cells have slipped out of their columns, because a separator was not quoted or is missing."""

import re
from collections.abc import Iterator
from itertools import combinations, islice
from math import comb

from pipeline.readers.tables.table_shape import is_figure

_ONE_NUMBER = re.compile(r"[^\d,]*(?:\d{1,3}(?:,\d{3})+(?:\.\d+)?|[\d.]+,\d{1,2})[^\d,]*")
_SAMPLE = 200
_MOST_READINGS = 300


def realign(rows: list[list[str]], separator: str) -> list[int]:
    """Mends the rows that can be read in only one way. Returns the numbers of those that can be read in several."""
    doubtful = []
    for width, body in _tables(rows):
        regular = list(islice((rows[n] for n in body if len(rows[n]) == width), _SAMPLE))
        kinds = [_kind([row[column] for row in regular]) for column in range(width)]
        known = {(column, cell) for row in regular for column, cell in enumerate(row) if kinds[column] is False}
        for number in body:
            row = _trimmed(rows[number], width)
            if len(row) == width or sum(map(bool, row)) < 2 or (len(row) < width and not _has_slipped(row, kinds)):
                continue
            readings = _likeliest(_readings(row, kinds, separator), known)
            if len(readings) == 1:
                rows[number] = readings[0]
            elif readings or (len(row) > width and True in kinds):
                rows[number] = _in_doubt(readings or [[row[0], *[f"one of {separator.join(row[1:])}"] * (width - 1)]])
                doubtful.append(number + 1)
    return doubtful


def _tables(rows: list[list[str]]) -> Iterator[tuple[int, range]]:
    """Each header's width, and the rows under it. A header is words only, at the top or after an empty row."""
    headers: list[int] = []
    for number, row in enumerate(rows):
        above = rows[number - 1]
        opens = not headers or not any(above) or (headers[-1] == number - 1 and len(row) > len(above))
        if opens and sum(map(bool, row)) > 1 and not any(is_figure(cell.strip()) for cell in row[1:2] + row[-1:]):
            headers.append(number)
    for start, end in zip(headers, [*headers[1:], len(rows)], strict=False):
        width, body = len(rows[start]), range(start + 1, end)
        if any(len(rows[n]) == width for n in body) or all(_has_thousands(rows[n]) for n in body if any(rows[n])):
            yield width, body


def _has_thousands(row: list[str]) -> bool:
    return bool(re.search(r"(?:^|,)\D?\d{1,3},\d{3}(?:[.,]|$)", ",".join(row)))


def _trimmed(row: list[str], width: int) -> list[str]:
    return row[:width] if not any(map(str.strip, row[width:])) else row


def _kind(cells: list[str]) -> bool | None:
    """Whether a column holds figures. None where it is mixed or empty."""
    marks = [is_figure(cell.strip()) for cell in cells if cell.strip()]
    share = sum(marks) / len(marks) if marks else 0.5
    return True if share >= 0.8 else False if share <= 0.2 else None


def _fits(row: list[str], kinds: list[bool | None]) -> bool:
    return all(kind in (None, is_figure(cell.strip())) for cell, kind in zip(row, kinds, strict=False) if cell.strip())


def _has_slipped(row: list[str], kinds: list[bool | None]) -> bool:
    """A short row has usually just left out its empty last cells."""
    return any(kind is False and is_figure(cell.strip()) for cell, kind in zip(row, kinds, strict=False))


def _readings(row: list[str], kinds: list[bool | None], separator: str) -> list[list[str]]:
    width = len(kinds)
    if max(comb(width, len(row)), comb(len(row) - 1, width - 1)) > _MOST_READINGS:
        return []
    if len(row) < width:
        places = combinations(range(width), len(row))
        found = [[dict(zip(each, row, strict=True)).get(column, "") for column in range(width)] for each in places]
        return [each for each in found if each[0] == row[0] and _fits(each, kinds)]
    found = []
    for cuts in combinations(range(1, len(row)), width - 1):
        groups = [row[start:end] for start, end in zip((0, *cuts), (*cuts, len(row)), strict=True)]
        if all(_is_one_value(group, separator) for group in groups):
            found.append([_as_written(group, separator) for group in groups])
    if not any(is_figure(cell.strip()) for cell in row[width:]) and kinds[-1]:
        found.append(row)  # a remark beyond the last column
    return [each for each in found if _fits(each, kinds)]


def _likeliest(readings: list[list[str]], known: set[tuple[int, str]]) -> list[list[str]]:
    """Those that put the most words in a column that has them in other rows."""
    scores = [len(known.intersection(enumerate(reading))) for reading in readings]
    best = max(scores, default=0)
    return [reading for reading, score in zip(readings, scores, strict=True) if score == best]


def _is_one_value(pieces: list[str], separator: str) -> bool:
    if len(pieces) == 1 or (separator == "," and _ONE_NUMBER.fullmatch(",".join(pieces))):
        return True
    return all(piece.strip() and not is_figure(piece.strip()) for piece in pieces[1:]) and bool(pieces[0].strip())


def _as_written(pieces: list[str], separator: str) -> str:
    return separator.join(pieces) if _ONE_NUMBER.fullmatch(",".join(pieces)) else f"{separator} ".join(pieces)


def _in_doubt(readings: list[list[str]]) -> list[str]:
    columns = (list(dict.fromkeys(column)) for column in zip(*readings, strict=False))
    return [" or ".join(cell or "nothing" for cell in cells[:4]) if len(cells) > 1 else cells[0] for cells in columns]
