"""What the readers of workbooks share."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from decimal import Decimal

from pipeline.notes import note
from pipeline.readers import limits
from pipeline.readers.outline import Outline
from pipeline.readers.tables import cell_formats
from pipeline.readers.tables.merging import Number, fill_merged, retyped
from pipeline.readers.tables.rows import add_table

_UNMISTAKABLE = re.compile(r"[^\d.,]*(\d+(?:\.\d{1,2})?|\d{1,3}(?:,\d{3})+\.\d{1,2})[^\d.,]*")


@dataclass
class Sheet:
    """Rows and columns count from 0. `merged` is as `fill_merged` takes it."""

    name: str
    grid: list[list[str]] = field(default_factory=list)
    merged: list[tuple[int, int, int, int]] = field(default_factory=list)
    hidden_rows: set[int] = field(default_factory=set)
    hidden_columns: set[int] = field(default_factory=set)
    pivot_rows: list[range] = field(default_factory=list)

    def attach(self, row: int, column: int, text: str) -> None:
        """Adds a remark, or a check box that lies over the cell, to the cell's own text."""
        if text and row < limits.MAX_BLOCKS and column < limits.MAX_COLUMNS:
            self.grid += [[] for _ in range(row + 1 - len(self.grid))]
            cells = self.grid[row]
            cells += [""] * (column + 1 - len(cells))
            cells[column] = retyped(cells[column], cells[column] + text)


def add_sheet(outline: Outline, sheet: Sheet) -> None:
    fill_merged(sheet.grid, sheet.merged)
    hidden = sum(any(row) for number, row in enumerate(sheet.grid) if number in sheet.hidden_rows)
    start = len(outline.blocks)
    for number, row in enumerate(sheet.grid):
        if number in sheet.hidden_rows and any(row):
            outline.leave_out(note("hidden rows of sheet {name}", name=sheet.name), str(number + 1))
            row.clear()
        for column in _filled(row, sheet.hidden_columns):
            outline.leave_out(note("hidden columns of sheet {name}", name=sheet.name), _letters(column))
            row[column] = ""
    add_table(outline, sheet.grid, sheet=sheet.name)
    first_rows = {block.row["table"]: block.row for block in reversed(outline.blocks[start:]) if block.row}
    is_pivot = _is_mostly_pivots(sheet)
    for first in first_rows.values():
        if hidden:
            first["hidden"] = hidden
        if is_pivot:
            first["pivot"] = True


def _is_mostly_pivots(sheet: Sheet) -> bool:
    """A small pivot table may also stand beside its source."""
    filled = [number for number, row in enumerate(sheet.grid) if any(row)] if sheet.pivot_rows else []
    return 2 * sum(any(number in rows for rows in sheet.pivot_rows) for number in filled) > len(filled)


def formatted(value: float, code: str, from_1904: bool) -> str:
    text = cell_formats.shown(value, code, from_1904)
    return text if cell_formats.is_time(code) else with_exact(text, value)


def with_exact(shown: str, value: float) -> str:
    """The cell as it is shown, with its exact value where a total could not get that from the text."""
    exact = Decimal(f"{value:.15g}")
    plain = _UNMISTAKABLE.fullmatch(shown)
    scale = 100 if "%" in shown else 1
    if plain and Decimal(plain[1].replace(",", "")) == abs(exact) * scale and (value < 0) == ("-" in shown):
        return shown
    return Number(shown, format(exact, "f"))


def _filled(row: list[str], columns: set[int]) -> Iterable[int]:
    return [column for column, cell in enumerate(row) if cell and column in columns] if columns else ()


def _letters(column: int) -> str:
    return (_letters(column // 26 - 1) if column >= 26 else "") + chr(65 + column % 26)
