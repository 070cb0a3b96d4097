"""A table found on a page, and its cells as text."""

from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import pairwise

from pipeline.readers.pdf.layout.geometry import Box, Line, around, by_level
from pipeline.readers.tables.merging import FromAbove, FromLeft
from pipeline.readers.tables.table_shape import is_figure


@dataclass(eq=False)
class Cell:
    """A merged cell is the same object at every position that it covers."""

    lines: list[Line]

    @property
    def box(self) -> Box:
        return around(line.box for line in self.lines)

    @property
    def text(self) -> str:
        return " ".join(line.text.strip() for line in self.lines)


@dataclass(eq=False)
class Grid:
    """`pages` has each row's page once the table has been continued on another."""

    rows: list[list[Cell]]
    ruled: bool = False
    pages: list[int] = field(default_factory=list)

    @property
    def lines(self) -> list[Line]:
        return [line for cell in dict.fromkeys(cell for row in self.rows for cell in row) for line in cell.lines]

    @property
    def box(self) -> Box:
        return around(line.box for line in self.lines)

    def is_bold(self, row: int) -> bool:
        return all(line.style.bold for cell in self.rows[row] for line in cell.lines)

    @property
    def has_header(self) -> bool | None:
        """None where only the cells' text can tell. A form has none, nor has a list of terms and their meanings."""
        if self.is_bold(0):
            return True
        labels = [line.style.bold for row in self.rows for line in row[0].lines]
        terms = not self.ruled and len(self.rows[0]) == 2 and not any(is_figure(row[1].text) for row in self.rows)
        return False if terms or (labels and all(labels)) else None

    @property
    def bold_cells(self) -> list[list[bool]]:
        return [[all(line.style.bold for line in cell.lines) for cell in row] for row in self.rows]

    def texts(self, join: Callable[[Iterable[str]], str]) -> Iterator[list[str]]:
        above: list[Cell] = []
        for row in self.rows:
            yield [
                _kind(cell, row[column - 1 : column], above[column : column + 1])(join(x.text for x in cell.lines))
                for column, cell in enumerate(row)
            ]
            above = row


def _kind(cell: Cell, left: list[Cell], above: list[Cell]) -> type[str]:
    return FromLeft if cell in left else FromAbove if cell in above else str


def unstacked(row: list[Cell]) -> list[list[Cell]]:
    """Figures stacked in a cell are several rows with no rule between them, since a figure does not wrap."""
    cells = list(dict.fromkeys(row))
    stacks = [cell for cell in cells if len(cell.lines) > 1 and all(is_figure(x.text.strip()) for x in cell.lines)]
    tallest = max((len(by_level(cell.lines)) for cell in stacks), default=0)
    if tallest < 2 or (len(stacks) < 2 and tallest < 3):
        return [row]
    levels = [level[0].box.centre[1] for level in by_level(line for cell in stacks for line in cell.lines)]
    if cells[0] not in stacks:
        levels = sorted([*levels, *_section_levels(cells[0].lines, levels)])
    parts = {cell: _shared_out(cell, levels) for cell in cells}
    return [[parts[cell][number] for cell in row] for number in range(len(levels))]


def _is_level(line: Line, levels: list[float]) -> bool:
    return any(abs(level - line.box.centre[1]) <= line.box.height / 3 for level in levels)


def _section_levels(labels: list[Line], levels: list[float]) -> list[float]:
    """A label with no figures beside it, which stands out from the next."""
    return [
        line.box.centre[1]
        for line, following in pairwise(labels)
        if not _is_level(line, levels) and (line.style.bold > following.style.bold or line.text.rstrip().endswith(":"))
    ]


def _shared_out(cell: Cell, levels: list[float]) -> list[Cell]:
    if len(cell.lines) == 1 and all(abs(level - cell.box.centre[1]) > cell.box.height / 4 for level in levels):
        return [cell] * len(levels)  # it stands between the rows, so it belongs to them all
    parts = [Cell([]) for _ in levels]
    for line, following in zip(cell.lines, [*cell.lines[1:], None], strict=False):
        number = max(0, bisect_left(levels, line.box.bottom) - 1)
        # A wrapped label's figures may stand by its last line, which is then the indented one.
        starts_next = following and following.box.left > line.box.left + 1 and _is_level(following, levels)
        if starts_next and not _is_level(line, levels) and line.box.top > levels[0]:
            number = min(number + 1, len(levels) - 1)
        parts[number].lines.append(line)
    return parts
