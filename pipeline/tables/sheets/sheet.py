"""A table with its rows sorted out: records, totals, notes, and rows whose cells have slipped."""

import re
from functools import cached_property

from pipeline.library.records import Table
from pipeline.records import Passage
from pipeline.tables.sheets.amounts import decimal_marks_proved
from pipeline.tables.sheets.columns import Column, is_number
from pipeline.tables.sheets.spelling import spaced
from pipeline.tables.sheets.totals import Totals, find_totals

_UNNAMED = re.compile(r"Column \d+")


class Sheet:
    """A row is an index into `passages` and into each column's cells."""

    def __init__(self, table: Table, passages: list[Passage]) -> None:
        self.table, self.passages, self.title = table, passages, title_of(table)
        rows = [passage["row"] for passage in passages if passage["row"]]
        cells = [[row["cells"][index] for row in rows] for index in range(len(table.columns))]
        stored = [(number, row["values"]) for number, row in enumerate(rows) if "values" in row]
        marks = frozenset(decimal_marks_proved(cell for column in cells for cell in column[:200]))
        self.columns: list[Column] = []
        for index, name in reversed(list(enumerate(table.columns))):
            exact = {number: value for number, each in stored if (value := each[index]) is not None}
            self.columns.insert(0, Column(name, cells[index], exact, marks, next(iter(self.columns), None)))
        self.hidden_rows = rows[0].get("hidden", 0) if rows else 0
        self.is_pivot = bool(rows and rows[0].get("pivot"))
        self.measures = [each for each in self.columns if each.is_measure]

    @property
    def subject(self) -> str:
        """The words of its file's and its sheet's names."""
        return spaced(re.sub(r"\.\w+(?= \(|$)|[-()]", " ", self.title))

    def column(self, name: str) -> Column:
        return self.columns[self.table.columns.index(name)]

    @cached_property
    def _notes(self) -> set[int]:
        """A remark or a section's label, alone in its row."""
        if len(self.columns) < 3:
            return set()
        rows = zip(*(each.cells for each in self.columns), strict=True)
        lone = {row for row, cells in enumerate(rows) if cells.count("") == len(cells) - 1}
        return {row for row in lone if re.match(r"[*※]|\S+:|(?:\S+ ){4}", self.columns[0].cells[row])}

    @cached_property
    def totals(self) -> Totals:
        return find_totals(self.columns, [row for row in range(len(self.passages)) if row not in self._notes])

    @cached_property
    def records(self) -> list[int]:
        others = self.totals.sure | self._notes
        return [row for row in range(len(self.passages)) if row not in others]

    @cached_property
    def labels(self) -> list[Column]:
        """The columns that tell people which row is meant: its name and its code, or else its first few words."""
        naming = [each for each in self.columns if each.names_rows and not _UNNAMED.fullmatch(each.name)]
        name = min(
            (each for each in naming if not each.holds_codes), key=lambda each: each.variety < 0.85, default=None
        )
        if name and name.variety >= 0.85 and name in self.columns[:4]:
            return [name, *(each for each in naming[:1] if each.holds_codes and each in self.columns[:2])]
        first = [each for each in self.columns if each.holds_names or each.is_date][:3]
        if not name and first and first[0].variety > 0.9:
            return first[:1]
        return list(dict.fromkeys([*filter(None, [name]), *first]))[:3] or self.columns[:1]

    def label(self, row: int) -> str:
        name, *others = [each.cells[row] for each in self.labels if each.cells[row]] or [self.passages[row]["location"]]
        return f"{name} ({', '.join(others)})" if others else name

    @cached_property
    def slipped(self) -> int | None:
        """A row with a cell too many or too few, as an unquoted comma or a forgotten one leaves it."""
        named = [each for each in self.columns if not _UNNAMED.fullmatch(each.name)]
        if not named:
            return None
        last, beyond = named[-1], self.columns[self.columns.index(named[-1]) + 1 :]
        spill = beyond[0] if beyond and 2 * beyond[0].cells.count("") >= len(last.cells) else None
        for row in self.records:
            if spill and spill.cells[row]:
                if is_number(spill.cells[row]) or any(_is_misplaced(each, row) for each in named):
                    return row
            elif not last.cells[row] and last.is_measure and any(map(is_number, self._words_in(row))):
                return row
        return None

    def _words_in(self, row: int) -> list[str]:
        return [
            each.cells[row]
            for each in self.columns
            if each.holds_names and not each.is_numeric and not each.holds_codes
        ]

    def names_groups_once(self, column: Column) -> bool:
        """People often write a group's name in its first row only, but a blank may also be just that."""
        if column not in self.columns[:2] or column is self.columns[-1] or column.is_numeric:
            return False
        cells = [column.cells[row] for row in self.records]
        filled = [cell for cell in cells if cell]
        is_gappy = 5 * cells.count("") > len(cells) > 2
        return is_gappy and bool(cells[0]) and len(set(filled)) == len(filled)


def title_of(table: Table) -> str:
    return table.document if table.key.lower() in ("", "table 1", "sheet1") else f"{table.document} ({table.key})"


def _is_misplaced(column: Column, row: int) -> bool:
    return bool(column.cells[row]) and column.is_numeric != is_number(column.cells[row])
