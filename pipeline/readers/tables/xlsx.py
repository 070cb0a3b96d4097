"""Excel workbooks, streamed. No library gives number formats, merged cells and missing results in one pass."""

import re
from collections.abc import Iterator
from functools import lru_cache

from lxml import etree

from pipeline.notes import Note, note
from pipeline.readers import limits, remarks
from pipeline.readers.formats import explained
from pipeline.readers.office import parts
from pipeline.readers.office.archive import SAFE_XML, Archive, Element, attribute, open_archive, tag
from pipeline.readers.office.charts import add_chart
from pipeline.readers.outline import FORM_CONTROLS, HIDDEN_SHEETS, STRUCK_OUT, Outline, first_few
from pipeline.readers.pdf import ocr
from pipeline.readers.pdf.pictures import add_pictures_on
from pipeline.readers.runs import SHIFTS, Run, joined
from pipeline.readers.source import Source
from pipeline.readers.tables import xlsx_notes
from pipeline.readers.tables.cell_formats import BUILT_IN
from pipeline.readers.tables.sheets import Sheet, add_sheet, formatted
from pipeline.records import Extraction

_ESCAPE = re.compile(r"_x([0-9A-Fa-f]{4})_")
_RANGE = re.compile(r"([A-Z]+)(\d+):([A-Z]+)(\d+)")
_CELL = re.compile(r"([A-Z]{1,3})([1-9]\d*)")
_HYPERLINK = re.compile(r'HYPERLINK\("([^"]+)" ?[,)]')
_LAST_ROW = 1_048_576


def read(source: Source) -> Extraction:
    outline, scanner = Outline(source), ocr.Scanner("sheet")
    with open_archive(source) as archive:
        name, workbook = parts.main_part(archive, "workbook")
        parts.add_properties(outline, archive)
        cells, links = _Cells(outline, archive, name, workbook), archive.links(name)
        for number, sheet in enumerate(workbook.iterfind("{*}sheets/{*}sheet"), 1):
            if sheet.get("state", "visible") != "visible":
                outline.leave_out(HIDDEN_SHEETS, sheet.get("name"))
                continue
            outline.place, before = sheet.get("name"), outline.characters
            outline.start_section()
            _, part = links[attribute(sheet, "id") or ""]
            found = _sheet(outline, archive, part, cells)
            for row, column, text in xlsx_notes.boxes(archive, part):
                found.attach(row, column, text)
            for cell, text in xlsx_notes.comments(archive, name, part, lambda each: _string(each)[0]):
                _attach(found, cell, text)
            add_sheet(outline, found)
            if archive.linked(part, "control"):
                outline.leave_out(FORM_CONTROLS, note("sheet {name}", name=outline.place))
            for drawing in archive.linked(part, "drawing"):
                _add_drawing(outline, archive, drawing)
                pictures = map(archive.read, archive.linked(drawing, "image"))
                add_pictures_on(outline, scanner, pictures, outline.characters - before, number)
    outline.warnings += scanner.warnings()
    return outline.finish()


def grids(source: Source) -> dict[str, list[list[str]]]:
    """The cells of each visible sheet, as they are shown."""
    outline, found = Outline(source), {}
    try:
        with open_archive(source) as archive:
            name, workbook = parts.main_part(archive, "workbook")
            cells, links = _Cells(outline, archive, name, workbook), archive.links(name)
            for sheet in workbook.iterfind("{*}sheets/{*}sheet"):
                if sheet.get("state", "visible") == "visible":
                    grid = _sheet(outline, archive, links[attribute(sheet, "id") or ""][1], cells).grid
                    found[sheet.get("name")] = [["".join(cell) for cell in row] for row in grid]
    except Exception as error:  # parsers raise anything at all on a damaged file
        raise explained(error, ".xlsx") from error
    return found


def _add_drawing(outline: Outline, archive: Archive, part: str) -> None:
    """A check box is drawn here too, as its label alone."""
    drawing, addresses = archive.xml(part), archive.addresses(part)
    for shape in drawing.iter("{*}sp"):
        if shape.find(".//{*}compatExt") is None:
            for paragraph in shape.iter("{*}p"):
                outline.add_paragraph(parts.drawn_text(outline, paragraph, addresses))
    for chart in archive.linked(part, *parts.CHARTS):
        add_chart(outline, archive.xml(chart), with_figures=False)


def _attach(sheet: Sheet, cell: str, remark: str) -> None:
    if found := _CELL.match(cell):
        sheet.attach(int(found[2]) - 1, _column(found[1]), remark)


class _Cells:
    """What a workbook's sheets share, and their cells refer to by number."""

    def __init__(self, outline: Outline, archive: Archive, part: str, workbook: Element) -> None:
        self._outline = outline
        shared = archive.linked(part, "sharedStrings")
        self._strings = [_string(item) for name in shared for item in _stream(archive, name, "{*}si")]
        self._formats: dict[str | None, str] = {}
        self._struck: set[str] = set()
        for styles in map(archive.xml, archive.linked(part, "styles")):
            custom = styles.iterfind("{*}numFmts/{*}numFmt")
            codes = BUILT_IN | {int(each.get("numFmtId")): each.get("formatCode") for each in custom}
            fonts = {str(n) for n, font in enumerate(styles.iterfind("{*}fonts/{*}font")) if _is_struck(font)}
            for number, style in enumerate(styles.iterfind("{*}cellXfs/{*}xf")):
                self._formats[str(number)] = codes.get(int(style.get("numFmtId", 0)), "")
                if style.get("fontId") in fonts:
                    self._struck.add(str(number))
        self._from_1904 = any(each.get("date1904") in ("1", "true") for each in workbook.iterfind("{*}workbookPr"))
        # XlsxWriter saves 0 for every formula, and asks Excel to work them out on opening.
        self._uncalculated = any(each.get("fullCalcOnLoad") in ("1", "true") for each in workbook.iterfind("{*}calcPr"))

    def text(self, cell: Element) -> str | None:
        """None for a formula whose result was never saved."""
        inner = {tag(child): child for child in cell}
        kind, value = cell.get("t", "n"), inner["v"].text if "v" in inner else None
        struck = cell.get("s", "0") in self._struck
        if "is" in inner or (kind == "s" and value):
            text, struck_runs = _string(inner["is"]) if "is" in inner else self._strings[int(value or 0)]
            return self._current(text, struck_runs, struck)
        if struck and value:
            return self._current("", value, False)
        if "f" in inner and kind != "str" and (not value or (value == "0" and self._uncalculated)):
            return None
        if not value:
            return ""
        if kind == "n":
            return formatted(float(value), self._formats.get(cell.get("s", "0"), ""), self._from_1904)
        if kind == "str" and "f" in inner and (formula := _HYPERLINK.match(inner["f"].text or "")):
            return value + remarks.link(formula[1])
        if kind == "b":
            return "TRUE" if value in ("1", "true") else "FALSE"
        return value.removesuffix("Z").removesuffix("T00:00:00").replace("T", " ") if kind == "d" else value

    def _current(self, text: str, struck_runs: str, struck: bool) -> str:
        """Runs that have their own formatting go by that, and not by the cell's."""
        if struck_runs or (struck and text):
            self._outline.leave_out(STRUCK_OUT, note("sheet {name}", name=self._outline.place))
        return "" if struck and not struck_runs else text


def _sheet(outline: Outline, archive: Archive, part: str, cells: _Cells) -> Sheet:
    sheet = Sheet(outline.place)
    grid, unsaved = sheet.grid, []
    filled, addresses = 0, archive.addresses(part)
    for element in _stream(archive, part, "{*}row", "{*}mergeCell", "{*}col", "{*}hyperlink"):
        if tag(element) == "hyperlink":
            _attach(sheet, element.get("ref", ""), parts.link(addresses, element, element.get("location")))
            continue
        hidden = element.get("hidden") in ("1", "true")
        if tag(element) == "col":
            last = min(int(element.get("max")), limits.MAX_COLUMNS) if hidden else 0
            sheet.hidden_columns.update(range(int(element.get("min")) - 1, last))
            continue
        if tag(element) == "mergeCell":
            if found := _RANGE.fullmatch(element.get("ref")):
                sheet.merged.append((int(found[2]) - 1, int(found[4]), _column(found[1]), _column(found[3]) + 1))
            continue
        number = int(element.get("r", len(grid) + 1))
        limits.refuse_over(_LAST_ROW, number, note("rows"))
        grid += [[] for _ in range(number - len(grid))]
        if hidden:
            sheet.hidden_rows.add(number - 1)
        row, column = grid[number - 1], -1
        for cell in element:
            column = _column(cell.get("r").rstrip("0123456789")) if cell.get("r") else column + 1
            if (text := cells.text(cell)) is None:
                unsaved.append(cell.get("r") or f"row {number}")
            elif text:
                limits.refuse_over(limits.MAX_COLUMNS, column + 1, limits.COLUMNS)
                row += [""] * (column + 1 - len(row))
                row[column] = text
        filled += bool(row)
        limits.refuse_over(limits.MAX_BLOCKS, filled, limits.BLOCKS)
        if number % 5_000 == 0:
            outline.progress()
    for pivot in map(archive.xml, archive.linked(part, "pivotTable")):
        places = (_RANGE.fullmatch(each.get("ref", "")) for each in pivot.iterfind("{*}location"))
        sheet.pivot_rows += [range(int(each[2]) - 1, int(each[4])) for each in places if each]
    if unsaved:
        outline.warnings.append(_unsaved_formulas(sheet.name, unsaved))
    return sheet


def _unsaved_formulas(sheet: str, cells: list[str]) -> Note:
    return note(
        "Formulas on sheet {sheet} ({cells}) have no saved value and were left out. "
        "Open the file in a spreadsheet program, save it and add it again.",
        sheet=sheet,
        cells=first_few(cells),
    )


def _stream(archive: Archive, part: str, *tags: str) -> Iterator[Element]:
    with archive.open(part, limits.MAX_UNPACKED_BYTES) as file:
        for _, element in etree.iterparse(file, tag=tags, **SAFE_XML):
            yield element
            element.clear()
            while element.getprevious() is not None:
                del element.getparent()[0]


def _string(item: Element) -> tuple[str, str]:
    """The text that stands, and the text that is struck out."""
    runs, struck = [], ""
    for part in item.iter("{*}t"):
        run, text = part.getparent(), _ESCAPE.sub(lambda found: chr(int(found[1], 16)), part.text or "")
        font = None if run is item else run.find("{*}rPr")
        if font is not None and _is_struck(font):
            struck += text
        elif tag(run) != "rPh":
            shift = None if font is None else font.find("{*}vertAlign")
            runs.append(Run(text, "" if shift is None else SHIFTS.get(shift.get("val"), "")))
    return joined(runs), struck


def _is_struck(font: Element) -> bool:
    return any(mark.get("val") not in ("0", "false") for mark in font.iterfind("{*}strike"))


@lru_cache(maxsize=4096)
def _column(letters: str) -> int:
    return sum((ord(letter) - 64) * 26**power for power, letter in enumerate(reversed(letters))) - 1
