"""Cells that are more than their text. Each position that a merged one covers gets its value, marked as a copy."""

from collections.abc import Iterable
from typing import NamedTuple

from pipeline.readers import limits


class FromLeft(str):
    """The value of a merged cell, repeated in the columns after its first."""


class FromAbove(str):
    """The value of a merged cell, repeated in the rows after its first."""


class Number(str):
    """A spreadsheet's number as it is shown, where that is rounded or could be misread. `exact` is a plain decimal."""

    exact: str

    def __new__(cls, shown: str, exact: str) -> "Number":
        number = super().__new__(cls, shown)
        number.exact = exact
        return number


class Ambiguous(str):
    """A figure such as 1,250, where nothing tells a decimal mark from a thousands mark."""

    @property
    def readings(self) -> str:
        return f"{self.replace(',', '.')} or {self.replace(',', '')}"


def retyped(cell: str, text: str) -> str:
    """Other text for the same kind of cell."""
    return Number(text, cell.exact) if isinstance(cell, Number) else type(cell)(text)


class Spanning(NamedTuple):
    text: str
    rows: int = 1
    columns: int = 1


def span(attribute: str | None) -> int:
    return max(1, min(int(attribute), 65_534)) if attribute and attribute.strip().isdecimal() else 1


def spread(rows: list[list[Spanning]]) -> list[list[str]]:
    """Lays out rows that, as in HTML, leave out the positions which an earlier cell covers."""
    grid: list[dict[int, str]] = [{} for _ in rows]
    for top, row in enumerate(rows):
        left = 0
        for cell in row:
            while left in grid[top]:
                left += 1
            limits.refuse_over(limits.MAX_COLUMNS, left + cell.columns, limits.COLUMNS)
            for number, covered in enumerate(grid[top : top + cell.rows]):
                covered[left] = FromAbove(cell.text) if number else cell.text
                covered.update(dict.fromkeys(range(left + 1, left + cell.columns), FromLeft(cell.text)))
    return [[row.get(column, "") for column in range(max(row, default=-1) + 1)] for row in grid]


def fill_merged(grid: list[list[str]], ranges: Iterable[tuple[int, int, int, int]]) -> None:
    """A range is top, bottom, left and right, from 0 and with the ends left out. It never grows the used area."""
    width = max(map(len, grid), default=0)
    for top, bottom, left, right in ranges:
        if top < len(grid) and left < len(grid[top]) and (text := grid[top][left]):
            right = min(right, width)
            for number, row in enumerate(grid[top:bottom]):
                if row:
                    row += [""] * (right - len(row))
                    row[left:right] = [FromAbove(text) if number else text, *[FromLeft(text)] * (right - left - 1)]
