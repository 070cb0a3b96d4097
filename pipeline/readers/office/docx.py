"""Word documents. The XML is walked here, as python-docx skips notes and text boxes and refuses Strict files."""

import re
from itertools import groupby

from pipeline.readers import remarks
from pipeline.readers.office import parts
from pipeline.readers.office.archive import Archive, Element, attribute, open_archive, tag, word_value
from pipeline.readers.office.docx_fields import contents_entries, resolved_paragraphs
from pipeline.readers.office.docx_text import Formatting, is_bold, within
from pipeline.readers.office.numbering import Numbering
from pipeline.readers.outline import BOXES, BULLET, Outline
from pipeline.readers.pdf.pictures import add_pictures
from pipeline.readers.source import Source
from pipeline.readers.tables.merging import FromAbove, FromLeft, span
from pipeline.readers.tables.rows import add_form, add_table
from pipeline.readers.text.wrapping import is_caption, is_prose
from pipeline.records import Extraction

_HEADING_STYLE = re.compile(r"(?i)heading (\d)|title")
_CONTENTS_STYLE = re.compile(r"(?i)toc \d|table of figures|(toc heading)")
_LONGEST_BOLD_HEADING = 80
_BODY_LEVEL = 10  # Word's headings go down to 9
_REMOVED_MARKS = ("{*}pPr/{*}rPr/{*}del", "{*}pPr/{*}rPr/{*}moveFrom")  # such a paragraph takes no number


def read(source: Source) -> Extraction:
    outline = Outline(source)
    with open_archive(source) as archive:
        name, document = parts.main_part(archive, "document")
        parts.add_properties(outline, archive)
        writer = _Writer(outline, archive, name)
        writer.add_part(name, document)
        outline.start_section()
        parts.name_what_is_unread(outline, archive, name)
        add_pictures(outline, map(archive.read, archive.linked(name, "image")))
        for kind in ("footnotes", "endnotes", "header", "footer"):
            outline.place = kind
            outline.start_section()
            for part in archive.linked(name, kind):
                writer.add_part(part, archive.xml(part))
    return outline.finish()


class _Writer:
    def __init__(self, outline: Outline, archive: Archive, part: str) -> None:
        self._outline, self._archive = outline, archive
        styles = [style for name in archive.linked(part, "styles") for style in archive.xml(name).iter("{*}style")]
        self._formatting = Formatting(outline, styles)
        self._numbering = Numbering([archive.xml(name) for name in archive.linked(part, "numbering")])
        self._entries: set[Element] = set()
        self._graphics: dict[str, str] = {}
        resolved = resolved_paragraphs(archive, part)
        for name in archive.linked(part, "comments"):
            self._formatting.addresses = archive.addresses(name)
            for comment in archive.xml(name):
                done = any(attribute(each, "paraId") in resolved for each in comment)
                remark = remarks.comment(self._cell_text(comment), attribute(comment, "author"), done)
                self._formatting.comments[attribute(comment, "id")] = remark

    def add_part(self, name: str, root: Element) -> None:
        self._formatting.addresses, self._entries = self._archive.addresses(name), contents_entries(root)
        links = self._archive.links(name).items()
        self._graphics = {key: part for key, (kind, part) in links if kind in parts.GRAPHICS and part in self._archive}
        self.add(root)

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
                self._add_graphics(element)

    def _add_graphics(self, element: Element) -> None:
        for drawn in within(element, "chart", "relIds") if self._graphics else ():
            if name := self._graphics.pop(attribute(drawn, "id") or attribute(drawn, "dm") or "", None):
                parts.add_graphic(self._outline, self._archive, name)

    def _is_code(self, element: Element) -> bool:
        plain = tag(element) == "p" and self._formatting.is_code(element) and element.find("{*}pPr/{*}numPr") is None
        plain = plain and element not in self._entries and not is_bold(element)
        return plain and not is_prose(remarks.bare(self._formatting.text(element)))

    def _add_paragraph(self, paragraph: Element) -> None:
        styles = self._formatting.styles(word_value(paragraph, "pPr/{*}pStyle"))
        text = self._formatting.text(paragraph)
        if not text.strip() and any(map(paragraph.findall, _REMOVED_MARKS)):
            return
        mark = self._numbering.label([paragraph, *styles])
        if paragraph in self._entries or _is_styled_as_an_entry(paragraph, styles, text):
            self._outline.add_entry(text, mark)
            return
        level = _heading_level(paragraph, styles)
        if level is None and _reads_as_a_title(remarks.bare(text), mark) and is_bold(paragraph):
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


def _reads_as_a_title(text: str, mark: str) -> bool:
    listed = mark == BULLET or any(each in mark + text for each in BOXES)
    short = len(text) < _LONGEST_BOLD_HEADING and not listed and not is_caption(text)
    return short and bool(re.search(r"[^\W\d][?)]?\s*$", text))


def _is_styled_as_an_entry(paragraph: Element, styles: list[Element], text: str) -> bool:
    """These styles are borrowed for ordinary text too, which has no page number and leads nowhere."""
    found = _CONTENTS_STYLE.fullmatch("".join(word_value(each, "name") or "" for each in styles[:1]))
    return bool(found and (found[1] or text.rstrip()[-1:].isdigit() or paragraph.find("{*}hyperlink") is not None))


def _heading_level(paragraph: Element, styles: list[Element]) -> int | None:
    """0 for the title."""
    for each in (paragraph, *styles):
        if named := _HEADING_STYLE.fullmatch(word_value(each, "name") or ""):
            return int(named[1] or 0)
        if level := word_value(each, "pPr/{*}outlineLvl"):
            return int(level) + 1 if int(level) + 1 < _BODY_LEVEL else None
    return None
