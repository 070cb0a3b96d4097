"""Word documents. The XML is walked here, as python-docx skips notes and text boxes and refuses Strict files."""

import re
from collections.abc import Iterator

from pipeline.readers import ocr, office
from pipeline.readers.archive import Archive, Element, attribute, open_archive, tag, word_value
from pipeline.readers.merging import FromAbove, FromLeft, span
from pipeline.readers.numbering import Numbering
from pipeline.readers.outline import Outline
from pipeline.readers.pictures import add_pictures
from pipeline.readers.source import Source
from pipeline.readers.tables import add_table
from pipeline.records import Extraction

_NOT_SHOWN = {"Fallback", "del", "moveFrom", "pPr", "rPr", "rt"}
_CHARACTERS = {"tab": " ", "ptab": " ", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_HEADING_STYLE = re.compile(r"(?i)heading \d|title")
_LONGEST_BOLD_HEADING = 80


def read(source: Source) -> Extraction:
    outline, scanner = Outline(source), ocr.Scanner("picture")
    with open_archive(source) as archive:
        name, document = office.main_part(archive, "document")
        office.add_properties(outline, archive)
        writer = _Writer(outline, archive, name)
        writer.add(document)
        outline.heading = ""
        office.add_graphics(outline, archive, name)
        add_pictures(outline, scanner, map(archive.read, archive.linked(name, "image")), outline.characters)
        for kind in ("footnotes", "endnotes", "comments", "header", "footer"):
            outline.place = kind
            for part in archive.linked(name, kind):
                writer.add(archive.xml(part))
    outline.warnings += scanner.warnings()
    return outline.finish()


class _Writer:
    def __init__(self, outline: Outline, archive: Archive, part: str) -> None:
        self._outline = outline
        styles = [style for name in archive.linked(part, "styles") for style in archive.xml(name).iter("{*}style")]
        self._styles = {attribute(style, "styleId"): style for style in styles}
        self._numbering = Numbering([archive.xml(name) for name in archive.linked(part, "numbering")])

    def add(self, container: Element) -> None:
        for element in _within(container, "p", "tbl"):
            if tag(element) == "tbl":
                self._add_table(element)
            else:
                self._add_paragraph(element)
                for box in _within(element, "txbxContent"):
                    self.add(box)

    def _add_paragraph(self, paragraph: Element) -> None:
        styles = self._styles_of(paragraph)
        text = self._numbering.label([paragraph, *styles]) + _text(paragraph)
        names = [word_value(style, "name") or "" for style in styles]
        level = next(filter(None, (word_value(each, "pPr/{*}outlineLvl") for each in (paragraph, *styles))), "9")
        styled = level != "9" or any(map(_HEADING_STYLE.fullmatch, names))
        if styled or (len(text) < _LONGEST_BOLD_HEADING and text.rstrip()[-1:].isalpha() and _is_bold(paragraph)):
            self._outline.add_heading(text)
        else:
            self._outline.add_lines(text)
        if "Title" in names and not self._outline.title:
            self._outline.title = text

    def _styles_of(self, paragraph: Element) -> list[Element]:
        """The paragraph's style, then those on which it is based."""
        styles: list[Element] = []
        name = word_value(paragraph, "pPr/{*}pStyle")
        while name and (style := self._styles.get(name)) is not None and style not in styles:
            styles.append(style)
            name = word_value(style, "basedOn")
        return styles

    def _add_table(self, table: Element) -> None:
        rows = [(row, list(_within(row, "tc"))) for row in _within(table, "tr")]
        cells = [cell for _, row in rows for cell in row]
        if len(rows) < 2 or len(cells) == len(rows) or any(cell.find("{*}tbl") is not None for cell in cells):
            for cell in cells:  # a frame or a page layout, not data
                self.add(cell)
            return
        grid: list[list[str]] = []
        for row, its_cells in rows:
            texts = [""] * int(word_value(row, "trPr/{*}gridBefore") or 0)
            for cell in its_cells:
                text, merge = _cell_text(cell), cell.find("{*}tcPr/{*}vMerge")
                if merge is not None and attribute(merge, "val") != "restart" and grid and not text.strip():
                    text = FromAbove("".join(grid[-1][len(texts) : len(texts) + 1]))
                texts += [text, *[FromLeft(text)] * (span(word_value(cell, "tcPr/{*}gridSpan")) - 1)]
            grid.append(texts)
        header = None
        if rows[0][0].find("{*}trPr/{*}tblHeader") is not None or _is_bold(rows[0][0]):
            header = True
        elif all(_is_bold(row[0]) for _, row in rows if row):
            header = False
        add_table(self._outline, grid, header=header)


def _within(element: Element, *tags: str) -> Iterator[Element]:
    """The outermost such elements, through content controls, tracked insertions and other wrappers."""
    for child in element:
        if (name := tag(child)) in tags:
            yield child
        elif name not in _NOT_SHOWN and len(child):
            yield from _within(child, *tags)


def _text(paragraph: Element) -> str:
    parts = _within(paragraph, "t", "txbxContent", *_CHARACTERS)
    return "".join(part.text or "" if tag(part) == "t" else _CHARACTERS.get(tag(part), "") for part in parts)


def _cell_text(cell: Element) -> str:
    paragraphs = list(_within(cell, "p"))
    boxes = [_cell_text(box) for paragraph in paragraphs for box in _within(paragraph, "txbxContent")]
    return " ".join([*map(_text, paragraphs), *boxes])


def _is_bold(element: Element) -> bool:
    marks = [run.find("{*}rPr/{*}b") for run in element.iter("{*}r") if (run.findtext("{*}t") or "").strip()]
    return bool(marks) and all(mark is not None and attribute(mark, "val") not in ("0", "false") for mark in marks)
