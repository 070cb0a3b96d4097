"""Splits a page's lines into blocks of prose and tables that only alignment holds together.

Programs draw a column of prose to its end, but a table cell by cell. The order of drawing tells them apart.
"""

import re
from collections.abc import Iterator
from statistics import median

from pipeline.readers.pdf.layout.geometry import MARK, Box, Line, around, by_level
from pipeline.readers.pdf.layout.grid import Cell, Grid, unstacked
from pipeline.readers.tables.table_shape import is_figure

Band = list[Cell]  # cells side by side

_CAPTION = re.compile(r"(?:Table|Figure|Fig\.|Example|표|그림) \d[\d.:-]*\s*")
_ITEM = re.compile(rf"{MARK.pattern}|[A-Z]?\d{{1,2}}(?:\.\d{{1,2}})*\.?")
_LEADING = 0.9  # the widest gap between lines of a block, in line heights
_ROW_GAP = 3.0
_TALLEST_CELL = 6  # lines of a first row
_MOST_LINES = 500
_PROSE_LINE = 24  # characters


def blocks_and_tables(lines: list[Line]) -> Iterator[Cell | Grid]:
    prose: list[Line] = []
    for run in _runs(list(_bands(_stacks(lines)))):
        grid = _grid(run) if len(run[0]) > 1 else None
        if grid is None:
            prose += [line for band in run for cell in band for line in cell.lines]
            continue
        yield from _stacks(_rejoined(prose))
        prose = []
        if _is_prose(grid):
            done: set[Cell] = set()
            for column in zip(*grid.rows, strict=True):
                if its_lines := [line for cell in dict.fromkeys(column) if cell not in done for line in cell.lines]:
                    yield Cell(its_lines)
                done.update(column)
        else:
            yield grid
    yield from _stacks(_rejoined(prose))


def _stacks(lines: list[Line]) -> list[Cell]:
    stacks: list[Cell] = []
    for index, line in enumerate(lines):
        starts_a_row = index + 1 < len(lines) and _is_beside(line.box, lines[index + 1].box)
        below = bool(stacks) and _is_below(stacks[-1].lines[-1].box, line.box)
        if below and (not starts_a_row or _ends_a_cell(stacks[-1], line, lines[index + 1])):
            stacks[-1].lines.append(line)
        else:
            stacks.append(Cell([line]))
    return stacks


def _is_below(above: Box, box: Box) -> bool:
    close = above.centre[1] < box.top + box.height / 4 and box.top - above.bottom < _LEADING * box.height
    return close and above.shared_width(box) > 0


def _is_beside(box: Box, following: Box) -> bool:
    return following.left >= box.right - 1 and box.level_with(following)


def _ends_a_cell(stack: Cell, line: Line, following: Line) -> bool:
    """The last line of a wrapped cell is level with its neighbour where cells are aligned at the bottom."""
    above = stack.lines[-1]
    if len(stack.lines) > 3 or above.style != line.style:
        return False
    tight = line.box.top - above.box.bottom < line.box.height / 3
    return tight and stack.box.right < following.box.left and not line.text[0].isupper()


def _bands(stacks: list[Cell]) -> Iterator[Band]:
    band: Band = []
    for stack in stacks:
        if band and not _continues(band, stack.box):
            yield band
            band = []
        band.append(stack)
    if band:
        yield band


def _continues(band: Band, box: Box) -> bool:
    if len(band) == 1 and _CAPTION.fullmatch(band[0].lines[-1].text):
        return False
    last, reach = band[-1].box, around(cell.box for cell in (band[0], *band[-3:]))
    return box.left >= last.right - 1 and reach.top - 2 * box.height < box.bottom and box.top < reach.bottom


def _runs(bands: list[Band]) -> Iterator[list[Band]]:
    """Neighbouring bands of several cells. A short lone cell between two of them does not end the run."""
    run: list[Band] = []
    for index, band in enumerate(bands):
        following = bands[index + 1] if index + 1 < len(bands) else []
        if run and not (len(run[0]) > 1 and _is_next_row(run[-1], band) and _belongs(run, band, following)):
            yield run
            run = []
        run.append(band)
    if run:
        yield run


def _is_next_row(above: Band, band: Band) -> bool:
    upper, lower = around(cell.box for cell in above), around(cell.box for cell in band)
    return upper.top < lower.top and lower.top - upper.bottom < _ROW_GAP * band[0].lines[0].box.height


def _belongs(run: list[Band], band: Band, following: Band) -> bool:
    widest = max(run[-5:], key=len)
    if len(band) > 1:
        return not (len(run) > 1 and _is_bold(band) and not _is_bold(run[-1]) and len(band) != len(widest))
    cell = band[0]
    in_one_column = sum(cell.box.shared_width(other.box) > 0 for other in widest) == 1 and len(cell.lines) < 4
    same_style = cell.lines[0].style == run[-1][-1].lines[0].style
    tight = _is_below(around(each.box for each in run[-1]), cell.box) and not cell.text[0].isupper()
    between_rows = len(following) > 1 and not _is_bold(following) and not cell.text.isupper()
    return in_one_column and same_style and (tight or between_rows)


def _is_bold(band: Band) -> bool:
    return all(cell.is_bold for cell in band)


def _grid(run: list[Band]) -> Grid | None:
    columns = _columns(run)
    if len(columns) < 2 or _is_justified(run) or (len(columns) == 2 and _is_a_list(run)):
        return None
    rows: list[list[Cell]] = []
    for band in run:
        row = _row(band, columns)
        if rows and _wraps(rows[-1], row):
            for above, cell in zip(rows[-1], row, strict=True):
                above.lines += cell.lines
        else:
            rows += _drawn_by_column(band, columns) or (unstacked(row) if len(run) > 1 else [row])
    full_rows = sum(len({cell for cell in row if any(map(str.isalnum, cell.text))}) > 1 for row in rows)
    straddling = sum(len(set(row)) < len(row) for row in rows[1:])
    return Grid(rows) if full_rows > 1 and full_rows >= len(rows) / 2 and straddling < len(rows) / 3 else None


def _is_justified(run: list[Band]) -> bool:
    """A line of a narrow column, with wide spaces between its words."""
    words = [cell.lines[0].text.strip() for cell in max(run, key=len)]
    return len(run) < 3 < len(words) and sum(word.isalpha() and word.islower() for word in words) > len(words) / 2


def _is_a_list(run: list[Band]) -> bool:
    """Items or clauses whose marks stand far out."""
    marked = [band for band in run if len(band) > 1]
    return all(
        all(_ITEM.fullmatch(line.text.strip()) for line in band[0].lines) and not is_figure(band[-1].text)
        for band in marked
    )


def _drawn_by_column(band: Band, columns: list[Box]) -> list[list[Cell]]:
    """The rows of a band whose cells are whole columns: as many short lines each, level with one another."""
    if len(band) < 2 or len({len(cell.lines) for cell in band}) > 1 or len(band[0].lines) < 3:
        return []
    levels = by_level(line for cell in band for line in cell.lines)
    wrapped = any(line.text[0].islower() for line in band[0].lines) or all(map(_has_long_lines, band))
    if wrapped or len(levels) != len(band[0].lines):
        return []
    return [_row([Cell([line]) for line in level], columns) for level in levels]


def _has_long_lines(cell: Cell) -> bool:
    return median(len(line.text) for line in cell.lines) >= _PROSE_LINE


def _columns(run: list[Band]) -> list[Box]:
    """Fuller rows come first, so that a cell across two columns does not fuse them."""
    columns: list[Box] = []
    for band in sorted(run, key=len, reverse=True):
        boxes = [cell.box for cell in band]
        for box in boxes:
            met = [number for number, column in enumerate(columns) if column.shared_width(box) > 0]
            if not met:
                columns.append(box)
            elif len(met) == 1 and sum(columns[met[0]].shared_width(other) > 0 for other in boxes) == 1:
                columns[met[0]] = around((columns[met[0]], box))
    return sorted(columns)


def _row(band: Band, columns: list[Box]) -> list[Cell]:
    row = [Cell([]) for _ in columns]
    for cell in band:
        box = cell.box
        met = [number for number, column in enumerate(columns) if column.shared_width(box) > 0]
        row[met[0]].lines += cell.lines
        for number in met[1:]:
            row[number] = row[met[0]]
    return row


def _wraps(above: list[Cell], row: list[Cell]) -> bool:
    """Whether a row only holds the second lines of some cells above it."""
    filled = [(upper, cell) for upper, cell in zip(above, row, strict=True) if cell.lines]
    if len(filled) >= sum(bool(cell.lines) for cell in above) or len(set(row)) < len(row):
        return False
    return all(
        upper.lines
        and _is_below(upper.lines[-1].box, cell.box)
        and not is_figure(cell.text)
        and not is_figure(upper.text)
        and (cell.text[0].islower() or cell.text[0] == "(" or cell.box.top - upper.box.bottom < cell.box.height / 5)
        for upper, cell in filled
    )


def _is_prose(grid: Grid) -> bool:
    """Columns of running text that were drawn line by line across the page."""
    columns = [Cell([line for cell in column for line in cell.lines]) for column in zip(*grid.rows, strict=True)]
    tagged_as_prose = all(line.style.role == "P" for line in grid.lines)
    if tagged_as_prose and all(_has_long_lines(column) for column in columns if column.lines):
        return True
    if all(len(cell.lines) > _TALLEST_CELL for cell in grid.rows[0] if cell.lines):
        return True  # whole columns, with their footnotes for a second row
    if not all(len(column.lines) > 2 and _has_long_lines(column) for column in columns) or grid.is_bold(0):
        return False
    return median(len(cell.lines) for row in grid.rows for cell in row) <= 1


def _rejoined(lines: list[Line]) -> list[Line]:
    """Pieces side by side that are no table were one line with wide spaces."""
    joined: list[Line] = []
    for line in lines:
        if joined and _is_beside((last := joined[-1]).box, line.box) and not _heads_a_column(last, line, lines):
            style = max(last, line, key=lambda each: len(each.text)).style
            joined[-1] = Line(last.words[:1], around((last.box, line.box)), style, f"{last.text} {line.text}")
        else:
            joined.append(line)
    return joined


def _heads_a_column(left: Line, line: Line, lines: list[Line]) -> bool:
    """As two headings side by side do, each with its own text below."""
    box = line.box
    if box.left - left.box.right < 2.5 * box.height or left.style != line.style or left.text.rstrip()[-1] == ":":
        return False
    below = (other for other in lines[:_MOST_LINES] if 0 < other.box.centre[1] - box.bottom < 2.5 * box.height)
    return any(other.style != line.style and abs(other.box.left - box.left) < 2 * box.height for other in below)
