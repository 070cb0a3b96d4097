"""A grid as a workbook: its answers on one sheet, and their quotations and places on another."""

import io
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from pipeline.grids.records import Grid, GridCell
from pipeline.notes import Language, Note, note, say

if TYPE_CHECKING:
    from xlsxwriter import Workbook
    from xlsxwriter.worksheet import Worksheet

MEDIA_TYPE = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
NOT_FOUND, NOT_ASKED = note("No answer found"), note("Not asked yet")

Value = Note | str | float | None
_Line = Sequence[Note | str]
_SOURCES = (note("Document"), note("Question"), note("Answer"), note("Remark"), note("Quotation"), note("Place"))


def as_workbook(grid: Grid, language: Language = "en") -> bytes:
    from xlsxwriter import Workbook  # every command imports this module

    answers: list[_Line] = [[note("Document"), *grid.questions.values()]]
    answers += [[row.document, *map(_with_doubt, row.cells)] for row in grid.rows]
    file = io.BytesIO()
    with Workbook(file, {"in_memory": True}) as book:
        for name, lines, widths in (
            (note("Answers"), answers, [32, *[48] * len(grid.questions)]),
            (note("Sources"), [_SOURCES, *_sources(grid)], [32, 36, 48, 22, 72, 18]),
        ):
            sheet = write_sheet(book, name, lines, language)
            for column, width in enumerate(widths):
                sheet.set_column(column, column, width)
            sheet.freeze_panes(1, 1)
            sheet.autofilter(0, 0, len(lines) - 1, len(widths) - 1)
    return file.getvalue()


def write_sheet(book: "Workbook", name: Note, lines: Sequence[Sequence[Value]], language: Language) -> "Worksheet":
    """Words stay text, so that "31-Mar" and "=1+1" stay as they are, also once the cell is edited."""
    sheet, style = book.add_worksheet(say(name, language)), {"num_format": "@", "text_wrap": True, "valign": "top"}
    plain, heading = book.add_format(style), book.add_format(style | {"bold": True, "bottom": 1})
    # Excel shows a cell of the text format as #### past 255 characters.
    long = book.add_format(style | {"num_format": "General", "quote_prefix": True})
    for row, line in enumerate(lines):
        for column, cell in enumerate(line):
            if isinstance(cell, int | float):
                sheet.write_number(row, column, cell)
            elif cell is not None:
                words = say(cell, language)
                words = f" {words}" if words.startswith("<r>") else words  # XlsxWriter would take it for its own markup
                sheet.write_string(row, column, words, long if len(words) > 255 else plain if row else heading)
    return sheet


def words_of(cell: GridCell) -> Note | str:
    return cell.answer or (NOT_ASKED if cell.found is None and cell.correction is None else NOT_FOUND)


def remark_on(cell: GridCell) -> Note | str:
    """What a reader must know before relying on it."""
    if cell.correction is not None:
        return note("Corrected before the document changed") if cell.is_correction_old else note("Corrected by hand")
    if cell.found and cell.found.get("is_written"):
        return note("Written by the language model")
    return note("Unsure") if cell.is_unsure else ""


def _with_doubt(cell: GridCell) -> Note | str:
    if cell.is_unsure or cell.is_correction_old:
        return note("{words} ({remark})", words=words_of(cell), remark=remark_on(cell))
    return words_of(cell)


def _sources(grid: Grid) -> Iterator[_Line]:
    for row in grid.rows:
        for cell in row.cells:
            closest = cell.found["closest"] if cell.found and cell.correction is None else []
            remark = note("Closest passage") if closest else remark_on(cell)
            line = [row.document, cell.question, words_of(cell), remark]
            yield from [[*line, each["quote"], each["location"]] for each in cell.citations or closest] or [line]
