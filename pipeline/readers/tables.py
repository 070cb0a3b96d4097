"""Finds the titles, column names and rows in a grid of cells."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from pipeline.readers import limits
from pipeline.readers.merging import FromAbove, FromLeft
from pipeline.readers.outline import Outline, tidy
from pipeline.records import Row

_FIGURE = re.compile(r"(?:[A-Z]{3} )?[^\w]{0,3}\d[\d\s.,:/'’%+-]*+(?:[eE][+-]?\d+|[^\W\d]{0,3})[^\w]{0,2}")
_PERIOD = re.compile(r"(?:19|20)\d\d(?:년|[-./]\d\d?(?:[-./]\d\d?)?)?|\d\d?(?:월|분기|[QH])")
_LOOK_AHEAD = 12
_HEADER_ROWS = 3
_LONGEST_UNIT = 10


@dataclass(frozen=True)
class Line:
    """A row of the grid that is not empty. `own` are the columns in which a value starts."""

    number: int
    cells: list[str]
    own: list[int]
    after_gap: bool

    @property
    def values(self) -> list[str]:
        return [self.cells[column] for column in self.own]

    @property
    def merged_across(self) -> bool:
        return any(isinstance(cell, FromLeft) for cell in self.cells)

    def cell(self, column: int) -> str:
        return self.cells[column] if column < len(self.cells) else ""


def add_table(
    outline: Outline,
    grid: Iterable[Sequence[str]],
    *,
    header: bool | None = None,
    sheet: str | None = None,
    pages: Sequence[int] = (),
) -> None:
    """Adds each row whole, with its column names, and titles and notes as text.

    `header` says whether there are column names, where the format knows. A `sheet` (its name may be empty) can hold
    several tables, and its rows keep their numbers. A printed table gives each row's page in `pages`. Its header and
    each row's bare values are also given as the page has them, because the columns were only inferred from positions.
    """
    lines = _lines(grid)
    start = tables = 0
    while start < len(lines):
        if start or not header or not lines[0].own[0]:  # a known header may leave its corner empty
            start = _add_titles(outline, lines, start, sheet is not None)
        if start == len(lines):
            return
        names, body = _column_names(lines, start, header)
        start = _end_of_table(lines, body, names)
        tables += 1
        key = outline.next_table() if not sheet else sheet if tables == 1 else f"{sheet} ({tables})"
        _add_rows(outline, key, names, lines[body:start], numbered=sheet is not None, pages=pages)


def is_figure(text: str) -> bool:
    return len(text) < 40 and bool(_FIGURE.fullmatch(text))


def _lines(grid: Iterable[Sequence[str]]) -> list[Line]:
    lines: list[Line] = []
    for number, raw in enumerate(grid, 1):
        cells = [type(cell)(tidy(cell)) if cell else "" for cell in raw]
        own = [column for column, cell in enumerate(cells) if cell and not isinstance(cell, FromLeft)]
        if any(not isinstance(cells[column], FromAbove) for column in own):
            limits.refuse_over(limits.MAX_COLUMNS, len(own), "columns")
            limits.refuse_over(limits.MAX_BLOCKS, len(lines), "paragraphs and rows")
            while not cells[-1]:
                cells.pop()
            lines.append(Line(number, cells, own, bool(lines) and number > lines[-1].number + 1))
    return lines


def _add_titles(outline: Outline, lines: list[Line], start: int, on_a_sheet: bool) -> int:
    end = start
    while end < len(lines) and _is_title(lines[end], lines[end + 1 : end + _LOOK_AHEAD], end > 0):
        end += 1
    # Between two tables, the notes of the first come before the title of the second.
    title = max((n for n in range(start, end) if start and lines[n].after_gap), default=start)
    for index in range(start, end):
        is_heading = on_a_sheet and index == title and end < len(lines) and len(lines[index].own) == 1
        (outline.add_heading if is_heading else outline.add_paragraph)(" ".join(lines[index].values))
    return end


def _is_title(line: Line, below: list[Line], follows_text: bool) -> bool:
    width = max((len(each.own) for each in below), default=0)
    if len(line.own) == 1:
        return width != 1 or follows_text or line.merged_across or below[0].after_gap or line.values[0][0] == "#"
    if line.merged_across or not below:
        return False
    # A note such as "Exported | 2024-03-01" above the real header.
    fullest = next(each for each in below if len(each.own) == width)
    apart = any(each.after_gap for each in below if each.number <= fullest.number)
    narrow = len(line.own) < width and (apart or not _reads_as_names(line) or line.values[0].endswith(":"))
    return narrow and len(line.own) <= max(2, width // 2) and _reads_as_names(fullest)


def _reads_as_names(line: Line) -> bool:
    figures = [value for value in line.values if is_figure(value)]
    if len(figures) > 1 and len(set(figures)) > 1 and all(map(_PERIOD.fullmatch, figures)):
        return True
    return len(figures) * 4 <= len(line.own) - 1 or (
        len(line.own) > 2 and all(map(_PERIOD.fullmatch, figures)) and (all(len(figure) == 4 for figure in figures))
    )


def _column_names(lines: list[Line], start: int, header: bool | None) -> tuple[list[str], int]:
    """The names, which are none for a table without a header, and where its body starts."""
    first = lines[start]
    labels_on_the_left = all(line.values[0].endswith(":") for line in lines[start : start + 2])
    if header is False or (header is None and (labels_on_the_left or not _reads_as_names(first))):
        return [], start
    end = start + 1
    while end < min(start + _HEADER_ROWS, len(lines) - 1) and _continues_header(*lines[end - 1 : end + 2]):
        end += 1
    width = max(len(line.cells) for line in lines[start:end])
    *upper, lowest = ([line.cell(column) for column in range(width)] for line in lines[start:end])
    levels = [*(_over_groups(level, lowest) for level in upper), lowest]
    parts = ([part for part in column if part.strip("-–")] for column in zip(*levels, strict=True))  # "-": no unit
    return [" ".join(dict.fromkeys(each)) for each in parts], end


def _over_groups(level: list[str], names: list[str]) -> list[str]:
    """Where names repeat, as in Q1 Q2 Q1 Q2, a lone label above a run of them stands for it all, merged or not."""
    counts, groups, level = Counter(names), [dict[str, int]()], level.copy()
    for column, name in enumerate(names):
        if name in groups[-1]:
            groups.append({})
        if name and counts[name] > 1:
            groups[-1][name] = column
    for group in groups:
        if len(labels := {level[column] for column in group.values()} - {""}) == 1:
            for column in group.values():
                level[column] = min(labels)
    return level


def _continues_header(above: Line, line: Line, below: Line) -> bool:
    if {value for value in below.values if not isinstance(value, FromAbove)} & set(line.values):
        return False
    divided = any(
        isinstance(cell, FromLeft) and line.cell(column) and not isinstance(line.cell(column), FromLeft)
        for column, cell in enumerate(above.cells)
    )
    fills_gaps = sum(not above.cell(column) for column in line.own) > max(1, len(line.own) // 3)
    units = all(_is_unit(line.cells[column]) and is_figure(below.cell(column)) for column in line.own)
    return (divided or fills_gaps or units) and not line.after_gap and _reads_as_names(line)


def _is_unit(text: str) -> bool:
    return len(text) <= _LONGEST_UNIT and not is_figure(text)


def _end_of_table(lines: list[Line], body: int, names: list[str]) -> int:
    """Empty rows alone do not end a table. What follows them must be a title, a note or another header."""
    for index in range(body + 1, len(lines)):
        if lines[index].after_gap:
            last = lines[index - 1]
            wide = next((line for line in lines[index : index + _LOOK_AHEAD] if len(line.own) > 1), None)
            if wide is None and len(lines[body].own) > 1:
                return index
            if wide and wide.cells != names and _starts_another(wide, last, names, titled=wide is not lines[index]):
                return index
    return len(lines)


def _starts_another(line: Line, last: Line, names: list[str], titled: bool) -> bool:
    if not _reads_as_names(line):
        return False
    words_under_figures = any(
        is_figure(last.cell(column)) and len(line.cells[column]) > 3 and not is_figure(line.cells[column])
        for column in line.own
    )
    return titled or words_under_figures or len(line.cells) > len(names or last.cells)


def _add_rows(
    outline: Outline, key: str, names: list[str], body: list[Line], numbered: bool, pages: Sequence[int]
) -> None:
    body = [line for line in body if line.cells != names]  # a header repeated on each printed page
    filled = {column for line in body for column in line.own}
    if pages or any(name and column not in filled for column, name in enumerate(names)):
        outline.add_paragraph(" | ".join(dict.fromkeys(filter(None, names))))
    shown = sorted(filled | {column for column, name in enumerate(names) if name})
    limits.refuse_over(limits.MAX_COLUMNS, len(shown), "columns")
    labels = [names[column] if column < len(names) else "" for column in shown]
    columns = _distinct(labels)
    for count, line in enumerate(body, 1):
        if pages:
            outline.turn_to(pages[line.number - 1])
        if len(line.own) == 1 and line.merged_across:
            outline.add_paragraph(line.values[0])
            continue
        cells = [str(line.cell(column)) for column in shown]
        pairs = [(label, line.cell(column)) for label, column in zip(labels, shown, strict=True)]
        pairs = [
            pair for n, pair in enumerate(pairs) if not (n and isinstance(pair[1], FromLeft) and pair == pairs[n - 1])
        ]
        text = " | ".join(filter(None, (_labelled(label, cell) for label, cell in pairs)))
        if pages and names:
            text = f"{' '.join(line.values)}\n{text}"
        position = f"row {line.number}" if numbered else "" if pages else f"{key}, row {count}"
        outline.add_row(text, Row(table=key, columns=columns, cells=cells), position)


def _labelled(label: str, cell: str) -> str:
    if not label or not cell:
        return "" if isinstance(cell, FromLeft) else cell
    return f"{label.rstrip(':')}: {cell}"


def _distinct(labels: list[str]) -> list[str]:
    seen: dict[str, int] = {}
    columns = []
    for position, label in enumerate(labels, 1):
        name = label or f"Column {position}"
        seen[name] = seen.get(name, 0) + 1
        columns.append(name if seen[name] == 1 else f"{name} ({seen[name]})")
    return columns
