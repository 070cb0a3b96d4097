"""Adds a grid of cells to a document, as rows that carry their column names, section and caption."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from pipeline.readers import limits, remarks
from pipeline.readers.outline import Outline
from pipeline.readers.tables.merging import Ambiguous, FromAbove, FromLeft, Number
from pipeline.readers.tables.table_shape import (
    HEADER_ROWS,
    Line,
    column_names,
    end_of_table,
    end_of_titles,
    is_figure,
    lines_of,
    without_remarks,
)
from pipeline.records import Row

_SECTION_COLUMN = "Section"

_LONGEST_LABEL = 120
_MOST_TITLES = 4


@dataclass(frozen=True)
class _Table:
    key: str
    names: list[str]
    body: list[Line]
    caption: str
    period: str
    remarks: dict[int, dict[int, str]]


def add_table(
    outline: Outline,
    grid: Iterable[Sequence[str]],
    *,
    header: bool | None = None,
    header_rows: int = HEADER_ROWS,
    sheet: str | None = None,
    pages: Sequence[int] = (),
    caption: str = "",
) -> None:
    """Adds each row whole, with its column names, and titles and notes as text.

    `header` says whether there are column names, where the format knows, and `header_rows` how many rows they may take.
    A `sheet` (its name may be empty) can hold several tables, and its rows keep their numbers. A printed table gives
    each row's page in `pages`. It is also given as the page has it, as an aside, because its columns were only
    inferred from positions.
    """
    remarked: dict[int, dict[int, str]] = {}
    lines, caption = lines_of(without_remarks(grid, remarked)), remarks.bare(caption) or outline.caption()
    start = tables = depth = 0
    while start < len(lines):
        if start or not header or not lines[0].own[0]:  # a known header may leave its corner empty
            end = end_of_titles(lines, start)
            titles = _titles(lines, start, end)
            if sheet is None:
                caption = caption or " ".join(title.values[0] for title in titles)
            depth = max(depth, len(titles))  # a later table's fewer titles replace the first one's last
            for line in lines[start:end]:
                if sheet is not None and line in titles:
                    outline.add_heading(line.values[0], depth - len(titles) + titles.index(line))
                else:
                    outline.add_paragraph(" ".join(line.values))
            start = end
        if start == len(lines):
            break
        names, period, body = column_names(lines, start, header, header_rows)
        end = end_of_table(lines, start, body, doubt_ends=sheet != "")
        if pages and names:
            outline.add_aside("\n".join(" ".join(line.values) for line in lines[start:end]))
        headers = [line.cells for line in lines[start:body]]  # repeated on each printed page
        rows = [line for line in lines[body:end] if line.cells != names and line.cells not in headers]
        tables += 1
        key = outline.next_table() if not sheet else sheet if tables == 1 else f"{sheet} ({tables})"
        _add_rows(outline, _Table(key, names, rows, caption, period, remarked), numbered=sheet is not None, pages=pages)
        start = end
    cells = {line.number: line for line in lines if line.number in remarked}
    for number, columns in remarked.items():  # those on titles, column names and empty rows
        for column, found in columns.items():
            for each in remarks.on_cell(found, cells[number].cell(column) if number in cells else ""):
                outline.add_paragraph(each)


def add_form(outline: Outline, grid: Iterable[Sequence[str]], labels: Iterable[Sequence[bool]]) -> bool:
    """Adds a table that lays out a form, with several labels and values to a row, as fields, column by column.

    Adds nothing, and returns False, if it is no form. `labels` marks bold and header cells.
    """
    fields: list[tuple[int, str]] = []
    paired = False
    for row, marks in zip(grid, labels, strict=True):
        cells = [
            (column, cell.strip(), is_label)
            for column, (cell, is_label) in enumerate(zip(row, marks, strict=False))
            if cell.strip() and not isinstance(cell, FromLeft)
        ]
        shape = "".join("L" if is_label else "v" for _, _, is_label in cells)
        if "vv" in shape or "LLL" in shape or shape.startswith("v"):  # a field may be left empty
            return False
        paired |= "LvLv" in shape
        for column, cell, is_label in cells:
            if is_label:
                fields.append((column, cell.rstrip(":")))
            else:
                fields[-1] = (fields[-1][0], f"{fields[-1][1]}: {cell}")
    if paired:
        for _, field in sorted(fields, key=lambda field: field[0]):
            outline.add_paragraph(field)
    return paired


def _titles(lines: list[Line], start: int, end: int) -> list[Line]:
    """Between two tables, the notes of the first come before the titles of the second."""
    first = max((n for n in range(start, end) if start and lines[n].after_gap), default=start)
    lone = [line for line in lines[first:end] if len(line.own) == 1 and end < len(lines)]
    return (lone[:1] + [line for line in lone[1:] if _is_label(line.values[0])])[:_MOST_TITLES]


def _is_label(text: str) -> bool:
    return len(text) <= _LONGEST_LABEL and not text.endswith(".") and sum(map(is_figure, text.split())) < 4


def _sections(body: list[Line]) -> dict[int, str]:
    """The labels that stand alone over a run of rows, by line number. Others are rows with one cell filled."""
    left = min((line.own[0] for line in body), default=0)
    lone = [
        (index, line)
        for index, line in enumerate(body[:-1])
        if line.own == [left] and len(body[index + 1].own) > 1 and _is_label(line.values[0])
    ]
    from_the_top = len(lone) > 1 and lone[0][0] == 0
    return {
        line.number: line.values[0].rstrip(":")
        for index, line in lone
        if from_the_top
        or line.merged_across
        or line.values[0].endswith(":")
        or (line.after_gap and len(body[index + 1].own) > 2)
    }


def _is_grand_total(line: Line, rows: list[Line]) -> bool:
    """It stands in the last section but belongs to none. The rows above may include their own subtotals."""
    column = line.own[-1]
    total, *parts = (float(re.sub(r"[^\d]", "", each.cell(column))[:18] or 0) for each in (line, *rows))
    return total > 0 and sum(parts) in (total, 2 * total)


def _add_rows(outline: Outline, table: _Table, numbered: bool, pages: Sequence[int]) -> None:
    names, sections = table.names, _sections(table.body)
    filled = {column for line in table.body for column in line.own}
    if any(name and column not in filled for column, name in enumerate(names)):
        outline.add_paragraph(" | ".join(dict.fromkeys(filter(None, names))))
    shown = sorted(filled | {column for column, name in enumerate(names) if name})
    limits.refuse_over(limits.MAX_COLUMNS, len(shown), limits.COLUMNS)
    labels = [names[column] if column < len(names) else "" for column in shown]
    columns = _distinct(labels + [_SECTION_COLUMN] * bool(sections))
    section = ""
    for count, line in enumerate(table.body, 1):
        if pages:
            outline.turn_to(pages[line.number - 1])
        if line.number in sections:
            section = sections[line.number]
            continue
        if len(line.own) == 1 and line.merged_across:
            outline.add_paragraph(line.values[0])
            continue
        if len(sections) > 1 and line is table.body[-1] and _is_grand_total(line, table.body[:-1]):
            section = ""
        cells = [line.cell(column) for column in shown]
        notes = _notes(line, names, table.remarks.pop(line.number, {}))
        text = " | ".join(filter(None, (table.period, section, _text(labels, cells), *notes)))
        position = f"row {line.number}" if numbered else "" if pages else f"{table.key}, row {count}"
        row = _row(table.key, columns, cells + [section] * bool(sections))
        if notes:
            row["notes"] = notes
        outline.add_row(text, row, position, (table.caption, table.period, section))


def _notes(line: Line, names: list[str], remarked: dict[int, str]) -> list[str]:
    notes = []
    for column, found in remarked.items():
        name = "".join(names[column : column + 1])
        notes += remarks.on_cell(found, _labelled(name, line.cell(column)) or name)
    return notes


def _row(key: str, columns: list[str], cells: list[str]) -> Row:
    row = Row(table=key, columns=columns, cells=list(map(str, cells)))
    if any(type(cell) is not str for cell in cells):
        row["cells"] = [cell.readings if isinstance(cell, Ambiguous) else str(cell) for cell in cells]
        values = list(map(_exact, cells))
        if any(value is not None for value in values):
            row["values"] = values
    return row


def _exact(cell: str) -> str | None:
    if isinstance(cell, FromAbove | FromLeft):
        return "" if is_figure(cell) else None
    return cell.exact if isinstance(cell, Number) else None


def _text(labels: list[str], cells: list[str]) -> str:
    pairs = list(zip(labels, cells, strict=True))
    pairs = [pair for n, pair in enumerate(pairs) if not (n and isinstance(pair[1], FromLeft) and pair == pairs[n - 1])]
    return " | ".join(filter(None, (_labelled(label, cell) for label, cell in pairs)))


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
