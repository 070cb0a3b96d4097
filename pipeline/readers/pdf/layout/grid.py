"""A table found on a page, and its cells as text."""

import re
import textwrap
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import pairwise

from pipeline.readers.pdf.layout.geometry import Box, Line, Style, around, by_level
from pipeline.readers.tables.merging import FromAbove, FromLeft
from pipeline.readers.tables.table_shape import HEADER_ROWS, is_figure

LONGEST_LABEL = 80  # characters of a column's name, or of a cell that comes again in every row that it spans

_SHORT_NAME = 24
_MOST_TITLES = 3  # more rows with one cell filled are the empty fields of a form
_QUANTITY = re.compile(r"(?<!\w)\d")
_MEASURE = re.compile(r"[<>≤≥~$€£₩ ]*\d[\d.,~–-]* ?(?:[A-Za-zµ°Ω]{1,4}\b(?<!st|nd|rd|th))")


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

    @property
    def is_bold(self) -> bool:
        return all(line.style.bold for line in self.lines)


def texts_of(row: Iterable[Cell]) -> list[str]:
    return [cell.text for cell in row]


@dataclass(eq=False)
class Grid:
    """`pages` has each row's page once the table has been continued on another.

    `frame` bounds its rules, and `ruled` says that they part its columns too. `shaded` is said of its first row.
    """

    rows: list[list[Cell]]
    frame: Box | None = None
    ruled: bool = False
    shaded: bool = False
    pages: list[int] = field(default_factory=list)
    in_cell: bool = False
    aside: bool = False
    caption: str = ""
    continues: "Grid | None" = None

    @property
    def whole(self) -> "Grid":
        """The table on an earlier page that has taken over its rows, or else itself."""
        grid = self
        while grid.continues:
            grid = grid.continues
        return grid

    @property
    def lines(self) -> list[Line]:
        return [line for cell in dict.fromkeys(cell for row in self.rows for cell in row) for line in cell.lines]

    @property
    def box(self) -> Box:
        return around(line.box for line in self.lines)

    @property
    def style(self) -> Style:
        return next(cell.lines[0].style for row in reversed(self.rows) for cell in row if cell.lines)

    def repeats_header(self, row: int) -> bool:
        return texts_of(self.rows[row]) == texts_of(self.rows[0])

    def is_bold(self, row: int) -> bool:
        return all(cell.is_bold for cell in self.rows[row])

    @property
    def has_header(self) -> bool | None:
        """None where only the cells' text can tell. A form has none, nor has a list of terms and their meanings."""
        start = self._end_of_titles
        first, *body = self.rows[start:]
        longest = 2 * LONGEST_LABEL if self.is_bold(start) else LONGEST_LABEL
        if not body or start > _MOST_TITLES or max(len(cell.text) for cell in first) > longest:
            return False
        if any(line.style.role == "Field" for cell in first for line in cell.lines):
            return False
        if self.is_bold(start) or (self.shaded and not start):
            return True
        labels = [line.style.bold for row in self.rows for line in row[0].lines]
        if (labels and all(labels)) or any(map(_is_like_the_rest, first, zip(*body[:6], strict=True))):
            return False
        terms = len(first) == 2 and not any(is_figure(row[1].text) for row in self.rows)
        return False if terms and (not self.ruled or _QUANTITY.search(first[1].text)) else None

    @property
    def header_rows(self) -> int:
        """The most that column names can take. Later rows are as bold as the first, or hold only a few words."""
        start = self._end_of_titles
        for count, row in enumerate(self.rows[start + 1 : start + HEADER_ROWS], 1):
            longest = max((len(cell.text) for cell in row if cell not in self.rows[start + count - 1]), default=0)
            if longest > (_SHORT_NAME if self.is_bold(start) > self.is_bold(start + count) else LONGEST_LABEL):
                return count
        return HEADER_ROWS

    @property
    def _end_of_titles(self) -> int:
        if not self.rows[0][0].lines and self.is_bold(0):  # an empty corner
            return 0
        return next((index for index, row in enumerate(self.rows) if sum(bool(x.lines) for x in set(row)) > 1), 0)

    @property
    def bold_cells(self) -> list[list[bool]]:
        return [[cell.is_bold for cell in row] for row in self.rows]

    def texts(self, join: Callable[[Iterable[str]], str]) -> Iterator[list[str]]:
        above: list[Cell] = []
        for row in self.rows:
            yield [
                _placed(join(x.text for x in cell.lines), cell in row[:column], cell in above)
                for column, cell in enumerate(row)
            ]
            above = row


def _is_like_the_rest(cell: Cell, below: tuple[Cell, ...]) -> bool:
    """A value, then, and no column's name."""
    texts = [other.text for other in below if other is not cell and other.lines]
    measured = _MEASURE.match(cell.text) and sum(bool(_QUANTITY.search(text)) for text in texts) > len(texts) / 2
    counted = cell.text.isdecimal() and len(cell.text) < 4 and texts[:1] == [f"{int(cell.text) + 1}"]
    asked = cell.text.endswith("?") and sum(text.endswith("?") for text in texts) > len(texts) / 2
    return bool(measured) or counted or asked or texts.count(cell.text) > len(below) / 2


def _placed(text: str, from_left: bool, from_above: bool) -> str:
    """A merged cell is given again at each position, unless it is long. Then later rows get only its first words."""
    if len(text) > LONGEST_LABEL and (from_left or from_above):
        text = "" if from_left else textwrap.shorten(text, LONGEST_LABEL, placeholder=" …")
    return FromLeft(text) if from_left else FromAbove(text) if from_above else text


def unstacked(row: list[Cell]) -> list[list[Cell]]:
    """Figures stacked in a cell are several rows with no rule between them, since a figure does not wrap."""
    cells = list(dict.fromkeys(row))
    stacks = [cell for cell in cells if len(cell.lines) > 1 and all(is_figure(x.text.strip()) for x in cell.lines)]
    tallest = max((len(by_level(cell.lines)) for cell in stacks), default=0)
    labels, measures = _labelled_measures(cells)
    if tallest < 2 or (len(stacks) < 2 and tallest < 3):
        if not measures:
            return [row]
        stacks = [measures]
    levels = [level[0].box.centre[1] for level in by_level(line for cell in stacks for line in cell.lines)]
    labels = labels if labels and labels not in stacks and cells[0] not in stacks else cells[0]
    if labels not in stacks:
        levels = sorted([*levels, *_section_levels(labels.lines, levels)])
    parts = {cell: _shared_out(cell, levels) for cell in cells}
    parts |= {cell: [cell] * len(levels) for cell in cells[: cells.index(labels)] if len(cell.lines) != len(levels)}
    return [[parts[cell][number] for cell in row] for number in range(len(levels))]


def _labelled_measures(cells: list[Cell]) -> tuple[Cell, Cell] | tuple[None, None]:
    """Lines such as "82 cm (32 in)", each level with a label that does not continue the one above."""
    for labels, cell in pairwise(cell for cell in cells if cell.lines):
        if len(cell.lines) > 1 and all(line.text[0].isdigit() and len(line.text) < 40 for line in cell.lines):
            starts = [line.box.centre[1] for line in labels.lines if line.text[0].isupper()]
            if len(by_level(cell.lines)) == len(cell.lines) and all(_is_level(line, starts) for line in cell.lines):
                return labels, cell
    return None, None


def parted(row: list[Cell]) -> list[list[Cell]]:
    """Several rows where an empty line runs through all the cells, and the first and another go on level below it."""
    cells = list(dict.fromkeys(row))
    if len(cells[0].lines) < 2:
        return [row]
    titled = cells[0].lines[0].style.size > 1.15 * cells[0].lines[1].style.size
    if not titled and sum(len(cell.lines) > 1 for cell in cells) < 2:
        return [row]
    cuts, reach = [], float("inf")
    for level in by_level(line for cell in cells for line in cell.lines):
        box = around(line.box for line in level)
        in_first = [line for line in level if line.box.left <= cells[0].box.right]
        if box.top - reach > 0.6 * level[0].box.height and 0 < len(in_first) < len(level):
            cuts.append(box.top)
        reach = box.bottom
    if not cuts:
        return [row]
    parts = {cell: [Cell([]) for _ in range(len(cuts) + 1)] for cell in cells}
    for cell in cells:
        for line in cell.lines:
            parts[cell][bisect_left(cuts, line.box.centre[1])].lines.append(line)
    return [[parts[cell][number] for cell in row] for number in range(len(cuts) + 1)]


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
