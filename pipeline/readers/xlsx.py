"""Excel workbooks, streamed. No library gives number formats, merged cells and missing results in one pass."""

import re
from collections.abc import Iterator
from functools import lru_cache

from lxml import etree

from pipeline.readers import limits, ocr, office
from pipeline.readers.archive import SAFE_XML, Archive, Element, attribute, open_archive, tag
from pipeline.readers.cell_formats import BUILT_IN, shown
from pipeline.readers.merging import fill_merged
from pipeline.readers.outline import Outline
from pipeline.readers.pictures import add_pictures
from pipeline.readers.source import Source
from pipeline.readers.tables import add_table
from pipeline.records import Extraction

_ESCAPE = re.compile(r"_x([0-9A-Fa-f]{4})_")
_RANGE = re.compile(r"([A-Z]+)(\d+):([A-Z]+)(\d+)")
_LAST_ROW = 1_048_576
_CELLS_NAMED = 10


def read(source: Source) -> Extraction:
    outline, scanner = Outline(source), ocr.Scanner("sheet")
    with open_archive(source) as archive:
        name, workbook = office.main_part(archive, "workbook")
        office.add_properties(outline, archive)
        cells, links = _Cells(archive, name, workbook), archive.links(name)
        for number, sheet in enumerate(workbook.iterfind("{*}sheets/{*}sheet"), 1):
            outline.place, before = sheet.get("name"), outline.characters
            outline.start_section()
            _, part = links[attribute(sheet, "id") or ""]
            add_table(outline, _grid(outline, archive, part, cells), sheet=outline.place)
            for comments in archive.linked(part, "comments"):
                for comment in archive.xml(comments).iter("{*}comment"):
                    outline.add_paragraph(f"{comment.get('ref')}: {_string(comment[0])}")
            for drawing in archive.linked(part, "drawing"):
                for paragraph in archive.xml(drawing).iter("{*}p"):
                    outline.add_paragraph(office.drawn_text(outline, paragraph))
                pictures = map(archive.read, archive.linked(drawing, "image"))
                add_pictures(outline, scanner, pictures, outline.characters - before, number)
    outline.warnings += scanner.warnings()
    return outline.finish()


class _Cells:
    """What a workbook's sheets share, and their cells refer to by number."""

    def __init__(self, archive: Archive, part: str, workbook: Element) -> None:
        shared = archive.linked(part, "sharedStrings")
        self._strings = [_string(item) for name in shared for item in _stream(archive, name, "{*}si")]
        self._formats: dict[str | None, str] = {}
        for styles in map(archive.xml, archive.linked(part, "styles")):
            custom = styles.iterfind("{*}numFmts/{*}numFmt")
            codes = BUILT_IN | {int(each.get("numFmtId")): each.get("formatCode") for each in custom}
            for number, style in enumerate(styles.iterfind("{*}cellXfs/{*}xf")):
                self._formats[str(number)] = codes.get(int(style.get("numFmtId", 0)), "")
        self._from_1904 = any(each.get("date1904") in ("1", "true") for each in workbook.iterfind("{*}workbookPr"))
        # XlsxWriter saves 0 for every formula, and asks Excel to work them out on opening.
        self._uncalculated = any(each.get("fullCalcOnLoad") in ("1", "true") for each in workbook.iterfind("{*}calcPr"))

    def text(self, cell: Element) -> str | None:
        """None for a formula whose result was never saved."""
        parts = {tag(child): child for child in cell}
        kind, value = cell.get("t", "n"), parts["v"].text if "v" in parts else None
        if "is" in parts:
            return _string(parts["is"])
        if "f" in parts and kind != "str" and (not value or (value == "0" and self._uncalculated)):
            return None
        if not value:
            return ""
        if kind == "n":
            return shown(float(value), self._formats.get(cell.get("s", "0"), ""), self._from_1904)
        if kind == "s":
            return self._strings[int(value)]
        if kind == "b":
            return "TRUE" if value in ("1", "true") else "FALSE"
        return value.removesuffix("Z").removesuffix("T00:00:00").replace("T", " ") if kind == "d" else value


def _grid(outline: Outline, archive: Archive, part: str, cells: _Cells) -> list[list[str]]:
    grid: list[list[str]] = []
    merged, unsaved = [], []
    filled = 0
    for element in _stream(archive, part, "{*}row", "{*}mergeCell"):
        if tag(element) == "mergeCell":
            if found := _RANGE.fullmatch(element.get("ref")):
                merged.append((int(found[2]) - 1, int(found[4]), _column(found[1]), _column(found[3]) + 1))
            continue
        number = int(element.get("r", len(grid) + 1))
        limits.refuse_over(_LAST_ROW, number, "rows")
        grid += [[] for _ in range(number - len(grid))]
        row, column = grid[number - 1], -1
        for cell in element:
            column = _column(cell.get("r").rstrip("0123456789")) if cell.get("r") else column + 1
            if (text := cells.text(cell)) is None:
                unsaved.append(cell.get("r") or f"row {number}")
            elif text:
                limits.refuse_over(limits.MAX_COLUMNS, column + 1, "columns")
                row += [""] * (column + 1 - len(row))
                row[column] = text
        filled += bool(row)
        limits.refuse_over(limits.MAX_BLOCKS, filled, "paragraphs and rows")
        if number % 5_000 == 0:
            outline.progress()
    if unsaved:
        listed = ", ".join(unsaved[:_CELLS_NAMED]) + f" and {len(unsaved) - _CELLS_NAMED:,} more" * (
            len(unsaved) > _CELLS_NAMED
        )
        outline.warnings.append(
            f"Formulas on sheet {outline.place} ({listed}) have no saved value and were left out. "
            "Open the file in a spreadsheet program, save it and add it again."
        )
    fill_merged(grid, merged)
    return grid


def _stream(archive: Archive, part: str, *tags: str) -> Iterator[Element]:
    with archive.open(part, limits.MAX_UNPACKED_BYTES) as file:
        for _, element in etree.iterparse(file, tag=tags, **SAFE_XML):
            yield element
            element.clear()
            while element.getprevious() is not None:
                del element.getparent()[0]


def _string(item: Element) -> str:
    text = "".join(run.text or "" for run in item.iter("{*}t") if tag(run.getparent()) != "rPh")
    return _ESCAPE.sub(lambda found: chr(int(found[1], 16)), text)


@lru_cache(maxsize=4096)
def _column(letters: str) -> int:
    return sum((ord(letter) - 64) * 26**power for power, letter in enumerate(reversed(letters))) - 1
