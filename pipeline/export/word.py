"""Answers, grids and comparisons as one Word document, with one numbered list of their sources."""

import datetime
import io
import re
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from pipeline.answers.layout import shown
from pipeline.chats.records import Turn
from pipeline.comparing import wording
from pipeline.comparing.changes import Comparison, Side
from pipeline.export.pictures import Picture
from pipeline.export.text import SOURCES, Located, place_of, quote_of
from pipeline.grids.records import Grid, GridCell
from pipeline.grids.workbook import remark_on, words_of
from pipeline.language.citation_marks import replace_citations
from pipeline.notes import Language, Note, note, say
from pipeline.records import Citation

if TYPE_CHECKING:
    from docx.document import Document
    from docx.table import _Cell
    from docx.text.paragraph import Paragraph


class Answered(NamedTuple):
    turn: Turn
    pictures: Sequence[Picture] = ()


Result = Answered | Grid | Comparison

MEDIA_TYPE = "application/vnd.openxmlformats-officedocument.wordprocessingml.document"

_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_WRITTEN_TABLE = re.compile(r"(?m)^(\| .* \|\n\|(?: --- \|)+(?:\n\| .* \|)*)$")
_BULLET = re.compile(r" *[•-] (.+)")
_QUESTIONS_ACROSS = 3
_PRINTED_SIZE = 0.45  # a crop has about twice the dots that Word takes for an inch
_LARGEST_PICTURE = 170 * 36_000  # millimetres, in Word's units
_REMOVED, _ADDED, _MUTED = "B32828", "0C6B64", "54646B"


def word_document(results: Sequence[Result], language: Language = "en", located: Located = str) -> bytes:
    writer = _Writer(language, located)
    for result in results:
        if isinstance(result, Answered):
            writer.add_answer(result.turn)
            writer.add_pictures(result.pictures)
        elif isinstance(result, Grid):
            writer.add_grid(result)
        else:
            writer.add_comparison(result)
    writer.add_sources()
    file = io.BytesIO()
    writer.document.save(file)
    return file.getvalue()


class _Writer:
    def __init__(self, language: Language, located: Located) -> None:
        self.document = _blank_document()
        self._language, self._located = language, located
        self._sources: dict[tuple[str, str], int] = {}  # a place and its words, with their number

    def add_answer(self, turn: Turn) -> None:
        marks = {number: self._cite(each, turn.response) for number, each in enumerate(turn.citations, 1)}
        is_rewritten = turn.state.get("request", {}).get("kind") == "rewrite"
        self._add(turn.state["question"] if is_rewritten else turn.query, "Heading 1")
        if turn.route == "web":
            _write(self._add(""), self._say(note("From the web")), _MUTED)
        response = replace_citations(turn.response, lambda number: marks.get(number, f"({number})"))
        response += "".join(f" {mark}" for mark in dict.fromkeys(marks.values()) if mark not in response)
        for at, part in enumerate(_WRITTEN_TABLE.split(response)):
            if at % 2:
                header, _rule, *rows = (row[2:-2].split(" | ") for row in part.split("\n"))
                for cells, row in zip(self._add_table(header, len(rows)), rows, strict=True):
                    for cell, said in zip(cells, row, strict=False):
                        _write(cell.paragraphs[0], said)
                continue
            for line in filter(str.strip, part.split("\n")):
                item = _BULLET.fullmatch(line)
                self._add(item[1] if item else line, "List Bullet" if item else None)

    def add_pictures(self, pictures: Sequence[Picture]) -> None:
        from docx.shared import Emu

        for picture in pictures:
            shape = self.document.add_picture(io.BytesIO(picture.png))
            scale = min(_PRINTED_SIZE, _LARGEST_PICTURE / max(shape.width, shape.height))
            shape.width, shape.height = Emu(shape.width * scale), Emu(shape.height * scale)

    def add_grid(self, grid: Grid) -> None:
        """A page has room for only a few questions, so further ones get a table of their own."""
        self._add(grid.title, "Heading 1")
        questions = list(grid.questions.values())
        for first in range(0, len(questions), _QUESTIONS_ACROSS):
            columns = slice(first, first + _QUESTIONS_ACROSS)
            header = [self._say(note("Document")), *questions[columns]]
            for (name, *cells), row in zip(self._add_table(header, len(grid.rows)), grid.rows, strict=True):
                document = note("{name} (expired)", name=row.document) if row.expired else row.document
                _write(name.paragraphs[0], self._say(document))
                for cell, held in zip(cells, row.cells[columns], strict=True):
                    self._write_cell(cell, held)
            self._add("")

    def add_comparison(self, comparison: Comparison) -> None:
        changes = comparison.changes
        self._add(self._say(wording.heading(comparison)), "Heading 1")
        for message in (wording.summary(comparison), *comparison.warnings):
            self._add(self._say(message))
        if not changes:
            return
        header = [self._say(each) for each in (note("Change"), note("Old version"), note("New version"))]
        for cells, change in zip(self._add_table(header, len(changes), (1, 3, 3)), changes, strict=True):
            _write(cells[0].paragraphs[0], self._say(wording.title(change)).replace(" · ", "\n"))
            self._write_side(cells[1], change.old, _REMOVED)
            self._write_side(cells[2], change.new, _ADDED)

    def add_sources(self) -> None:
        if self._sources:
            self._add(self._say(SOURCES), "Heading 1")
        for (place, quote), number in self._sources.items():
            paragraph = self._add(f"[{number}] {place}")
            if quote:
                _write(paragraph, f"\n“{quote}”", _MUTED)

    def _write_cell(self, cell: "_Cell", held: GridCell) -> None:
        marks = dict.fromkeys(self._cite(each, held.answer or "") for each in held.citations)
        _write(cell.paragraphs[0], " ".join([shown(self._say(words_of(held))), *marks]), "" if held.answer else _MUTED)
        if remark := remark_on(held):
            _write(cell.paragraphs[0], f"\n{self._say(remark)}", _MUTED)

    def _write_side(self, cell: "_Cell", side: Side, colour: str) -> None:
        """Struck out or underlined, so that it shows in black and white too."""
        if not side.text:
            return
        paragraph = cell.paragraphs[0]
        for piece, is_marked in side.pieces():
            _write(paragraph, piece.replace("\n\n", "\n"), colour if is_marked else "")
        place = ", ".join(filter(None, (side.source["source"], wording.place(side, self._located))))
        _write(paragraph, f" {self._number(place, '')}")

    def _cite(self, citation: Citation, response: str) -> str:
        return self._number(place_of(citation, self._located), quote_of(citation, response))

    def _number(self, place: str, quote: str) -> str:
        return f"[{self._sources.setdefault((place, quote), len(self._sources) + 1)}]"

    def _say(self, message: Note | str) -> str:
        return say(message, self._language)

    def _add(self, text: str, style: str | None = None) -> "Paragraph":
        return self.document.add_paragraph(_NOT_IN_XML.sub("", text), style)

    def _add_table(self, header: Sequence[str], length: int, shares: Sequence[int] = ()) -> list[Sequence["_Cell"]]:
        """Gives the cells below the header, which every page repeats. `shares` are the columns' widths."""
        from docx.oxml import OxmlElement
        from docx.shared import Emu

        table = self.document.add_table(length + 1, len(header), "Table Grid")
        table.autofit = False
        shares, whole = shares or [1] * len(header), sum(each.width or 0 for each in table.columns)
        widths = [Emu(whole * each // sum(shares)) for each in shares]
        rows = [row.cells for row in table.rows]
        for column, width, cells in zip(table.columns, widths, zip(*rows, strict=True), strict=True):
            column.width = width
            for cell in cells:
                cell.width = width
        for cell, name in zip(rows[0], header, strict=True):
            cell.paragraphs[0].add_run(_NOT_IN_XML.sub("", name)).bold = True
        table.rows[0]._tr.get_or_add_trPr().append(OxmlElement("w:tblHeader"))
        return list(rows[1:])


def _write(paragraph: "Paragraph", text: str, colour: str = "") -> None:
    from docx.shared import RGBColor

    font = paragraph.add_run(_NOT_IN_XML.sub("", text)).font
    if colour:
        font.color.rgb = RGBColor.from_string(colour)
        font.strike, font.underline = colour == _REMOVED, colour == _ADDED


def _blank_document() -> "Document":
    """A4, in fonts that Word has for English and for Korean, and without the template's author and date."""
    import docx
    from docx.oxml.ns import qn
    from docx.shared import Mm, Pt

    document = docx.Document()
    page, normal, about = document.sections[0], document.styles["Normal"], document.core_properties
    page.page_width, page.page_height = Mm(210), Mm(297)
    page.left_margin = page.right_margin = Mm(20)
    normal.font.name, normal.font.size = "Calibri", Pt(10.5)
    normal.paragraph_format.space_before = normal.paragraph_format.space_after = Pt(3)
    for style in (normal, document.styles["Heading 1"]):
        fonts = style.element.rPr.rFonts
        fonts.attrib.pop(qn("w:eastAsiaTheme"), None)
        fonts.set(qn("w:eastAsia"), "Malgun Gothic")
    about.author = about.comments = ""
    about.created = about.modified = datetime.datetime.now(datetime.UTC)
    return document
