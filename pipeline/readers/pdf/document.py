"""PDF files, with OCR for the pages that are pictures."""

from contextlib import closing
from dataclasses import replace

import pypdfium2 as pdfium

from pipeline.notes import note
from pipeline.readers import limits
from pipeline.readers.dates import first_date
from pipeline.readers.outline import HIDDEN_TEXT, STRUCK_OUT, Outline
from pipeline.readers.pdf import ocr
from pipeline.readers.pdf.annotations import annotations
from pipeline.readers.pdf.characters import Characters
from pipeline.readers.pdf.glyphs import Ligatures
from pipeline.readers.pdf.layout.anchors import anchors
from pipeline.readers.pdf.layout.assembly import add_pages
from pipeline.readers.pdf.layout.charts import without_charts
from pipeline.readers.pdf.layout.fields import fill_in
from pipeline.readers.pdf.layout.figures import has_captions
from pipeline.readers.pdf.layout.geometry import Box, Word, lines_of
from pipeline.readers.pdf.layout.marks import add_drawn_marks
from pipeline.readers.pdf.layout.page import Page, lay_out
from pipeline.readers.pdf.objects import Objects, open_pdf, page_box
from pipeline.readers.pdf.scans import read_scanned_parts
from pipeline.readers.pdf.structure import Tags, bookmarks
from pipeline.readers.pdf.words import PageText
from pipeline.readers.places import named
from pipeline.readers.source import Source
from pipeline.records import Extraction

_CHART_LABELS = note("the labels of charts")


def read(source: Source) -> Extraction:
    outline, scanner = Outline(source), ocr.Scanner()
    pages: list[Page] = []
    broken: list[int] = []
    with open_pdf(source) as document:
        limits.refuse_over(limits.MAX_PAGES, len(document), limits.PAGES)
        reader, title = _PageReader(document, outline, scanner), document.get_metadata_value("Title")
        outline.date = first_date(*map(document.get_metadata_value, ("ModDate", "CreationDate")))
        for number in range(1, len(document) + 1):
            try:
                with closing(document[number - 1]) as page:
                    pages.append(reader.read(page, number))
            except pdfium.PdfiumError:
                broken.append(number)
            source.progress()
        if attached := document.count_attachments():
            outline.warnings.append(
                note("Files attached to the PDF ({count}) were not read. Add them separately.", count=attached)
            )
        if document.get_formtype() == pdfium.raw.FORMTYPE_XFA_FULL:
            outline.warnings.append(note("The PDF is an XFA form, whose content was not read. Print it to a new PDF."))
    figures = add_pages(outline, pages, title)
    outline.warnings += scanner.warnings()
    if misnamed := [page.number for page in pages if page.misnamed]:
        outline.warnings.append(
            note(
                "The file garbles the punctuation on {pages}. It was read from its shapes, so a sign may be wrong.",
                pages=named("page", misnamed),
            )
        )
    if broken:
        outline.warnings.append(note("The file is damaged at {pages}, which went unread.", pages=named("page", broken)))
    return replace(outline.finish(), figures=figures)


class _PageReader:
    def __init__(self, document: pdfium.PdfDocument, outline: Outline, scanner: ocr.Scanner) -> None:
        self._outline, self._scanner = outline, scanner
        self._tags, self._bookmarks, self._ligatures = Tags(document), bookmarks(document), Ligatures()

    def read(self, page: pdfium.PdfPage, number: int) -> Page:
        shown, objects = -page.get_rotation() // 90, Objects(page)
        text = PageText(Characters(page, objects.text_objects), page_box(page), self._tags.roles(page))
        turn = max(text.words, key=lambda turn: len(text.words[turn]), default=shown % 4)
        paths, pictures = ([box.turned(turn) for box in boxes] for boxes in (objects.paths, objects.pictures))
        on_top, art = annotations(page, turn), objects.art(turn)
        found = Page(number, art.page, bookmarks=self._bookmarks.get(number, []), turn=turn, shown=shown)
        found.points_to_pages = text.has_leaders or on_top.inner_links > 2
        found.misnamed = text.misnamed and not text.garbled

        struck = text.remove_struck(turn, paths + on_top.strokes)
        words, rules, found.labels = without_charts(text.words.get(turn, []), paths, pictures, text.style_of)
        words = self._with_ligatures(words, text, objects, turn)
        if on_top.remarks:
            found.anchors = anchors(on_top.remarks, lines_of(words, text.style_of))
        found.notes = fill_in(words, on_top.fields, text.style_of)
        add_drawn_marks(words, rules, art, [field.box for field in on_top.fields])
        found.items = lay_out(words, text.style_of, rules, art, _sideways(text, turn))
        read_scanned_parts(found, objects, text, self._scanner)
        if has_captions(found):  # only then, since every page is kept until the last is read
            found.shapes = paths + pictures

        for what, happened in ((STRUCK_OUT, struck), (HIDDEN_TEXT, text.hidden), (_CHART_LABELS, found.labels)):
            if happened:
                self._outline.leave_out(what, named("page", [number]))
        if text.watermarked:
            self._outline.leave_out(note("watermarks and slanted text"))
        return found

    def _with_ligatures(self, words: list[Word], text: PageText, objects: Objects, turn: int) -> list[Word]:
        def look(box: Box) -> str:
            area = box.grown(1).within(objects.art(turn).page)
            return self._scanner.word(objects.draw(area, turn, ocr.DPI)) if min(area.width, area.height) > 2 else ""

        if text.garbled or not (text.misnamed or "\ufffd" in text.characters.text):
            return words.copy()
        return [self._ligatures.mended(word, text.characters, text.misnamed, look) for word in words]


def _sideways(text: PageText, turn: int) -> list[Word]:
    """Each line that runs another way than the page's text, as one word."""
    return [
        Word(line.text, line.box.turned(turn - other), line.words[0].number)
        for other, words in text.words.items()
        if other != turn
        for line in lines_of(words, text.style_of)
    ]
