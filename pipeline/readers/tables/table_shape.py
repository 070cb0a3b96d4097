"""Finds the titles, column names and rows in a grid of cells."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from pipeline.readers import limits, remarks
from pipeline.readers.outline import BOXES, tidy
from pipeline.readers.tables.merging import FromAbove, FromLeft, retyped

_FIGURE = re.compile(
    r"(?:[A-Z]{3} )?[^\w]{0,3}\d[\d\s.,:/'’%+-]*+(?:[eE][+-]?\d+|[^\W\d]{0,3})[^\w]{0,2}(?:[⁰¹²³⁴-⁹]{1,2})?"
)
_PERIOD = re.compile(r"(?:19|20)\d\d(?:년|[-./]\d\d?(?:[-./]\d\d?)?)?|\d\d?(?:월|분기|[QH])")
_LOOK_AHEAD = 12
_WORDS_REMEMBERED = 2_000
HEADER_ROWS = 3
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


def is_figure(text: str) -> bool:
    return len(text) < 40 and bool(_FIGURE.fullmatch(text))


def without_remarks(grid: Iterable[Sequence[str]], found: dict[int, dict[int, str]]) -> Iterator[Sequence[str]]:
    """Moves the cells' remarks into `found`, by line number and column, so that they are no part of any value."""
    for number, row in enumerate(grid, 1):
        if remarks.holds_any("".join(filter(None, row))):
            own = (each for each in enumerate(row) if not isinstance(each[1], FromLeft))
            found[number] = {column: remarks.alone(tidy(cell)) for column, cell in own if remarks.holds_any(cell)}
            row = [retyped(cell, remarks.bare(cell)) for cell in row]
        yield row


def lines_of(grid: Iterable[Sequence[str]]) -> list[Line]:
    lines: list[Line] = []
    for number, raw in enumerate(grid, 1):
        cells = [retyped(cell, tidy(cell)) if cell else "" for cell in raw]
        own = [column for column, cell in enumerate(cells) if cell and not isinstance(cell, FromLeft)]
        if any(not isinstance(cells[column], FromAbove) for column in own):
            limits.refuse_over(limits.MAX_COLUMNS, len(own), limits.COLUMNS)
            limits.refuse_over(limits.MAX_BLOCKS, len(lines), limits.BLOCKS)
            while not cells[-1]:
                cells.pop()
            lines.append(Line(number, cells, own, bool(lines) and number > lines[-1].number + 1))
    return lines


def end_of_titles(lines: list[Line], start: int) -> int:
    end = start
    while end < len(lines) and _is_title(lines[end], lines[end + 1 : end + _LOOK_AHEAD], end > 0):
        end += 1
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
    narrow = len(line.own) < width and (apart or not reads_as_names(line) or line.values[0].endswith(":"))
    return narrow and len(line.own) <= max(2, width // 2) and reads_as_names(fullest)


def reads_as_names(line: Line) -> bool:
    if any(each in value for value in line.values for each in BOXES):
        return False
    figures = [value for value in line.values if is_figure(value)]
    if len(figures) * 4 < len(line.own):
        return True
    are_years = len(line.own) > 2 and all(len(figure) == 4 for figure in figures)
    return all(map(_PERIOD.fullmatch, figures)) and (len(set(figures)) > 1 or are_years)


def column_names(
    lines: list[Line], start: int, header: bool | None, most_rows: int = HEADER_ROWS
) -> tuple[list[str], str, int]:
    """The names, which are none for a table without a header, the whole table's period, and where its body starts."""
    first = lines[start]
    labels_on_the_left = all(line.values[0].endswith(":") for line in lines[start : start + 2])
    if header is False or (header is None and (labels_on_the_left or not reads_as_names(first))):
        return [], "", start
    end = start + 1
    while end < min(start + most_rows, len(lines) - 1):
        spanned = header and isinstance(lines[end].cell(0), FromAbove)  # the first name reaches down into this row
        if not (spanned or _continues_header(*lines[end - 1 : end + 2])):
            break
        end += 1
    width = max(len(line.cells) for line in lines[start:end])
    *upper, lowest = ([line.cell(column) for column in range(width)] for line in lines[start:end])
    levels = [*(_over_groups(level, lowest) for level in upper), lowest]
    period = _period(levels[0], lowest) if upper else ""
    if period:
        levels[0][-1] = ""
    parts = ([part for part in column if part.strip("-–")] for column in zip(*levels, strict=True))  # "-": no unit
    return [" ".join(dict.fromkeys(each)) for each in parts], period, end


def _period(level: list[str], names: list[str]) -> str:
    """A date that stands alone in the header's corner is not the last column's."""
    alone = len(names) > 3 and names[-1] not in ("", level[-1]) and not any(level[1:-1])
    return level[-1] if alone and re.search(r"\b(?:19|20)\d\d(?!\d)", level[-1]) else ""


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
    return (divided or fills_gaps or units) and not line.after_gap and reads_as_names(line)


def _is_unit(text: str) -> bool:
    return len(text) <= _LONGEST_UNIT and not is_figure(text)


def end_of_table(lines: list[Line], start: int, body: int, doubt_ends: bool) -> int:
    """Empty rows alone do not end a table. What follows them must be a note or another header."""
    header, seen = lines[start : max(body, start + 1)], set[tuple[int, str]]()
    for index in range(body + 1, len(lines)):
        if len(seen) < _WORDS_REMEMBERED and index - body < _WORDS_REMEMBERED:
            seen |= _words(lines[index - 1])
        if lines[index].after_gap:
            ahead = [line for line in lines[index : index + _LOOK_AHEAD] if len(line.own) > 1]
            last = next((line for line in reversed(lines[max(body, index - 3) : index]) if len(line.own) > 1), None)
            if last and (not ahead or _starts_another(ahead, lines[index], last, header, seen, doubt_ends)):
                return index
    return len(lines)


def _starts_another(
    ahead: list[Line], first: Line, last: Line, headers: list[Line], seen: set[tuple[int, str]], doubt_ends: bool
) -> bool:
    line, titled, header = ahead[0], ahead[0] is not first, headers[-1]
    if line.cells == headers[0].cells:
        return titled
    if any(each.cells == header.cells for each in ahead[: len(headers)]):  # the same names under another period
        return True
    if not reads_as_names(line) or any(_words(line) & words for words in (seen, *map(_words, ahead[1:2]))):
        return False
    if len(line.cells) > max(len(header.cells), len(last.cells)) or _words(line) & _words(header):
        return True
    over_figures = [column for column in line.own if is_figure(last.cell(column)) and not is_figure(line.cells[column])]
    if not over_figures:
        return titled and (len(line.own) != len(header.own) or _other_kinds(ahead[1:2], last))
    if _other_kinds(ahead[1:2], last) or len({line.cells[column] for column in over_figures}) > 1:
        return True
    # One word where a figure should be may be a column's name, or a remark such as "pending".
    word, name = line.cells[over_figures[0]], header.cell(over_figures[0])
    like_a_name = (word[0].isupper(), word.isupper()) == (name[:1].isupper(), name.isupper()) and word[0].isalpha()
    return (
        (doubt_ends or titled)
        and like_a_name
        and len(over_figures) == 1
        and not any(_words(each) & seen for each in ahead[1:])
    )


def _words(line: Line) -> set[tuple[int, str]]:
    return {
        (column, line.cells[column])
        for column in line.own
        if type(line.cells[column]) is str and not is_figure(line.cells[column])
    }


def _other_kinds(rows: list[Line], last: Line) -> bool:
    pairs = [(row.cells[column], last.cell(column)) for row in rows for column in row.own]
    narrower = any(len(row.cells) < len(last.cells) - 1 for row in rows)
    return narrower or any(is_figure(cell) and above and not is_figure(above) for cell, above in pairs)
