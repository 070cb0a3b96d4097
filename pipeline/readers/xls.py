"""Excel workbooks in the format of before 2007."""

import io

import olefile
import xlrd

from pipeline.readers import delimited, html, xlsx
from pipeline.readers.archive import OLE_SIGNATURE, decrypted
from pipeline.readers.cell_formats import BUILT_IN, shown
from pipeline.readers.dates import first_date
from pipeline.readers.merging import fill_merged
from pipeline.readers.outline import Outline
from pipeline.readers.source import Source
from pipeline.readers.tables import add_table
from pipeline.records import Extraction


def read(source: Source) -> Extraction:
    # Many systems' "Export to Excel" gives this ending to a newer workbook, a web page or tab-separated text.
    if source.starts_with(b"PK"):
        return xlsx.read(source)
    if not source.starts_with(OLE_SIGNATURE):
        return html.read(source) if source.text().lstrip().startswith("<") else delimited.read(source)
    outline = Outline(source)
    with olefile.OleFileIO(source.path) as container:
        properties = container.get_metadata()
        outline.date = first_date(properties.last_saved_time, properties.create_time)
    try:
        book = _open(source.path.read_bytes())
    except xlrd.XLRDError as error:
        if "encrypted" not in str(error):
            raise
        book = _open(decrypted(source).getvalue())
    codes = {key: each.format_str or "" for key, each in book.format_map.items()} | BUILT_IN
    formats = [codes.get(style.format_key, "") for style in book.xf_list]
    for sheet in book.sheets():
        outline.place = sheet.name
        outline.start_section()
        grid = [[_text(cell, formats, bool(book.datemode)) for cell in row] for row in sheet.get_rows()]
        fill_merged(grid, sheet.merged_cells)
        add_table(outline, grid, sheet=sheet.name)
        for (row, column), note in sheet.cell_note_map.items():
            outline.add_paragraph(f"{xlrd.cellname(row, column)}: {note.text}")
    return outline.finish()


def _open(data: bytes) -> xlrd.Book:
    return xlrd.open_workbook(file_contents=data, formatting_info=True, ragged_rows=True, logfile=io.StringIO())


def _text(cell: xlrd.sheet.Cell, formats: list[str], from_1904: bool) -> str:
    if cell.ctype in (xlrd.XL_CELL_NUMBER, xlrd.XL_CELL_DATE):
        return shown(cell.value, formats[cell.xf_index or 0], from_1904)
    if cell.ctype == xlrd.XL_CELL_BOOLEAN:
        return "TRUE" if cell.value else "FALSE"
    return xlrd.error_text_from_code[int(cell.value)] if cell.ctype == xlrd.XL_CELL_ERROR else str(cell.value)
