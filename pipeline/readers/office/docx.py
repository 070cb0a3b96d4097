"""Word documents. The XML is walked here, as python-docx skips notes and text boxes and refuses Strict files."""

import re
from itertools import groupby

from pipeline.readers.office import parts
from pipeline.readers.office.archive import Archive, Element, attribute, open_archive, tag, word_value
from pipeline.readers.office.docx_text import Formatting, is_bold, within
from pipeline.readers.office.numbering import Numbering
from pipeline.readers.outline import BULLET, Outline
from pipeline.readers.pdf import ocr
from pipeline.readers.pdf.pictures import add_pictures
from pipeline.readers.source import Source
from pipeline.readers.tables.form_tables import add_form
from pipeline.readers.tables.merging import FromAbove, FromLeft, span
from pipeline.readers.tables.rows import add_table
from pipeline.readers.text.wrapping import is_caption, is_prose
from pipeline.records import Extraction

_HEADING_STYLE = re.compile(r"(?i)heading (\d)|title")
_LONGEST_BOLD_HEADING = 80
_BODY_LEVEL = 10  # Word's headings go down to 9
_REMOVED_MARKS = ("{*}pPr/{*}rPr/{*}del", "{*}pPr/{*}rPr/{*}moveFrom")  # such a paragraph takes no number


def read(source: Source) -> Extraction:
    outline, scanner = Outline(source), ocr.Scanner("picture")
    with open_archive(source) as archive:
        name, document = parts.main_part(archive, "document")
        parts.add_properties(outline, archive)
        writer = _Writer(outline, archive, name)
        writer.add(document)
        outline.start_section()
        parts.add_graphics(outline, archive, name)
        add_pictures(outline, scanner, map(archive.read, archive.linked(name, "image")), outline.characters)
        for kind in ("footnotes", "endnotes", "comments", "header", "footer"):
            outline.place = kind
            outline.start_section()
            for part in archive.linked(name, kind):
                writer.add(archive.xml(part))
    outline.warnings += scanner.warnings()
    return outline.finish()


class _Writer:
    def __init__(self, outline: Outline, archive: Archive, part: str) -> None:
        self._outline = outline
        styles = [style for name in archive.linked(part, "styles") for style in archive.xml(name).iter("{*}style")]
        self._formatting = Formatting(outline, styles)
        self._numbering = Numbering([archive.xml(name) for name in archive.linked(part, "numbering")])

    def add(self, container: Element) -> None:
        for is_code, elements in groupby(within(container, "p", "tbl"), key=self._is_code):
            if is_code:  # a paragraph for each line
                self._outline.add_code("\n".join(map(self._formatting.text, elements)))
                continue
            for element in elements:
                if tag(element) == "tbl":
                    self._add_table(element)
                else:
                    self._add_paragraph(element)
                    for box in within(element, "txbxContent"):
                        self.add(box)

    def _is_code(self, element: Element) -> bool:
        plain = tag(element) == "p" and self._formatting.is_code(element) and element.find("{*}pPr/{*}numPr") is None
        return plain and not is_bold(element) and not is_prose(self._formatting.text(element))

    def _add_paragraph(self, paragraph: Element) -> None:
        styles = self._formatting.styles(word_value(paragraph, "pPr/{*}pStyle"))
        text = self._formatting.text(paragraph)
        if not text.strip() and any(map(paragraph.findall, _REMOVED_MARKS)):
            return
        mark = self._numbering.label([paragraph, *styles])
        level = _heading_level(paragraph, styles)
        titled = len(text) < _LONGEST_BOLD_HEADING and mark != BULLET and not is_caption(text)
        if level is None and titled and re.search(r"[^\W\d][?)]?\s*$", text) and is_bold(paragraph):
            level = _BODY_LEVEL
        if level is not None and text.strip():
            self._outline.add_heading(text if mark == BULLET else f"{mark} {text}", level)
        else:
            self._outline.add_lines(text, mark)
        if level == 0 and not self._outline.title:
            self._outline.title = text

    def _cell_text(self, cell: Element) -> str:
        paragraphs = list(within(cell, "p"))
        boxes = [self._cell_text(box) for paragraph in paragraphs for box in within(paragraph, "txbxContent")]
        return " ".join([*map(self._formatting.text, paragraphs), *boxes])

    def _add_table(self, table: Element) -> None:
        kept = (row for row in within(table, "tr") if row.find("{*}trPr/{*}del") is None)
        rows = [(row, list(within(row, "tc"))) for row in kept]
        cells = [cell for _, row in rows for cell in row]
        if len(rows) < 2 or len(cells) == len(rows) or any(cell.find("{*}tbl") is not None for cell in cells):
            for cell in cells:  # a frame or a page layout, not data
                self.add(cell)
            return
        grid: list[list[str]] = []
        for row, its_cells in rows:
            texts = [""] * int(word_value(row, "trPr/{*}gridBefore") or 0)
            for cell in its_cells:
                text, merge = self._cell_text(cell), cell.find("{*}tcPr/{*}vMerge")
                if merge is not None and attribute(merge, "val") != "restart" and grid and not text.strip():
                    text = FromAbove("".join(grid[-1][len(texts) : len(texts) + 1]))
                texts += [text, *[FromLeft(text)] * (_width(cell) - 1)]
            grid.append(texts)
        bold = ([is_bold(cell) for cell in row for _ in range(_width(cell))] for _, row in rows)
        if table.find(".//{*}gridBefore") is None and add_form(self._outline, grid, bold):
            return
        header = None
        if rows[0][0].find("{*}trPr/{*}tblHeader") is not None or is_bold(rows[0][0]):
            header = True
        elif all(is_bold(row[0]) for _, row in rows if row):
            header = False
        add_table(self._outline, grid, header=header)


def _width(cell: Element) -> int:
    return span(word_value(cell, "tcPr/{*}gridSpan"))


def _heading_level(paragraph: Element, styles: list[Element]) -> int | None:
    """0 for the title."""
    for each in (paragraph, *styles):
        if named := _HEADING_STYLE.fullmatch(word_value(each, "name") or ""):
            return int(named[1] or 0)
        if level := word_value(each, "pPr/{*}outlineLvl"):
            return int(level) + 1 if int(level) + 1 < _BODY_LEVEL else None
    return None
