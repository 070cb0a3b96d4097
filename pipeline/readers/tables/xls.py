"""Excel workbooks in the format of before 2007."""

import io
import re
from itertools import pairwise

import olefile
import xlrd

from pipeline.notes import note
from pipeline.readers import remarks
from pipeline.readers.dates import first_date
from pipeline.readers.office.archive import OLE_SIGNATURE, decrypted
from pipeline.readers.outline import FORM_CONTROLS, HIDDEN_SHEETS, STRUCK_OUT, Outline
from pipeline.readers.runs import Run, Shift, joined
from pipeline.readers.source import Source
from pipeline.readers.tables import delimited, xlsx
from pipeline.readers.tables.cell_formats import BUILT_IN
from pipeline.readers.tables.sheets import Sheet, add_sheet, formatted
from pipeline.readers.text import html
from pipeline.readers.text.decoding import decode
from pipeline.records import Extraction

_SHIFTS: tuple[Shift, ...] = ("", "raised", "lowered")
_BOX = re.compile(rb"(?s)\x5d\0..\x15\0\x12\0[\x0b\x0c]\0")  # the record of a check box or a radio button


def read(source: Source) -> Extraction:
    # Many systems' "Export to Excel" gives this ending to a newer workbook, a web page or tab-separated text.
    if source.starts_with(b"PK"):
        return xlsx.read(source)
    if not source.starts_with(OLE_SIGNATURE):
        is_markup = decode(source.data(), errors="replace")[0].lstrip().startswith("<")
        return html.read(source) if is_markup else delimited.read(source)
    outline = Outline(source)
    with olefile.OleFileIO(source.path) as container:
        properties = container.get_metadata()
        outline.date = first_date(properties.last_saved_time, properties.create_time)
        has_controls = container.exists("Ctls")
    try:
        book = _open(data := source.path.read_bytes())
    except xlrd.XLRDError as error:
        if "encrypted" not in str(error):
            raise
        book = _open(data := decrypted(source).getvalue())
    codes = {key: each.format_str or "" for key, each in book.format_map.items()} | BUILT_IN
    formats = [codes.get(style.format_key, "") for style in book.xf_list]
    for sheet in book.sheets():
        if sheet.visibility:
            outline.leave_out(HIDDEN_SHEETS, sheet.name)
            continue
        outline.place = sheet.name
        outline.start_section()
        grid = [[_cell(outline, sheet, y, x, formats) for x in range(sheet.row_len(y))] for y in range(sheet.nrows)]
        rows, columns = (
            {n for n, info in each.items() if info.hidden} for each in (sheet.rowinfo_map, sheet.colinfo_map)
        )
        found = Sheet(sheet.name, grid, sheet.merged_cells, rows, columns)
        for link in sheet.hyperlink_list:
            found.attach(link.frowx, link.fcolx, remarks.link(link.url_or_path if link.type == "url" else ""))
        for (row, column), comment in sheet.cell_note_map.items():
            found.attach(row, column, remarks.comment(comment.text, comment.author))
        add_sheet(outline, found)
    if has_controls or _BOX.search(data):
        outline.leave_out(FORM_CONTROLS)
    return outline.finish()


def _open(data: bytes) -> xlrd.Book:
    return xlrd.open_workbook(file_contents=data, formatting_info=True, ragged_rows=True, logfile=io.StringIO())


def _cell(outline: Outline, sheet: xlrd.sheet.Sheet, row: int, column: int, formats: list[str]) -> str:
    book, cell = sheet.book, sheet.cell(row, column)
    text = _text(cell, formats, bool(book.datemode))
    changes = [(0, book.xf_list[cell.xf_index or 0].font_index), *sheet.rich_text_runlist_map.get((row, column), ())]
    runs = []
    for (start, number), (end, _) in pairwise([*changes, (len(text), 0)]):
        font = book.font_list[number]
        if not font.struck_out:
            runs.append(Run(text[start:end], _SHIFTS[font.escapement % 3]))
        elif text[start:end]:
            outline.leave_out(STRUCK_OUT, note("sheet {name}", name=sheet.name))
    return text if runs == [Run(text)] else joined(runs)


def _text(cell: xlrd.sheet.Cell, formats: list[str], from_1904: bool) -> str:
    if cell.ctype in (xlrd.XL_CELL_NUMBER, xlrd.XL_CELL_DATE):
        return formatted(cell.value, formats[cell.xf_index or 0], from_1904)
    if cell.ctype == xlrd.XL_CELL_BOOLEAN:
        return "TRUE" if cell.value else "FALSE"
    return xlrd.error_text_from_code[int(cell.value)] if cell.ctype == xlrd.XL_CELL_ERROR else str(cell.value)
