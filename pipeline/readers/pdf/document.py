"""PDF files, with OCR for the pages that are pictures."""

from contextlib import closing

import pypdfium2 as pdfium

from pipeline.notes import note
from pipeline.readers import limits
from pipeline.readers.dates import first_date
from pipeline.readers.outline import HIDDEN_TEXT, STRUCK_OUT, Outline
from pipeline.readers.pdf import ocr
from pipeline.readers.pdf.characters import Characters
from pipeline.readers.pdf.layout.assembly import add_pages
from pipeline.readers.pdf.layout.charts import without_charts
from pipeline.readers.pdf.layout.geometry import Box, Word, lines_of
from pipeline.readers.pdf.layout.marks import add_drawn_marks
from pipeline.readers.pdf.layout.page import Page, lay_out
from pipeline.readers.pdf.objects import Objects, annotations, count_inner_links, draw, open_pdf, page_box, strike_outs
from pipeline.readers.pdf.structure import Tags, bookmarks
from pipeline.readers.pdf.words import PageText
from pipeline.readers.places import named
from pipeline.readers.source import Source
from pipeline.records import Extraction

_LARGE_PICTURE = 0.12  # of the page's area
_PAGE_PICTURE = 0.6
_LITTLE_TEXT = 300  # characters: a stamp, a running head or a caption
_OUTLINED_LETTERS = 300  # paths; with little text beside them, they may be letters drawn as shapes


def read(source: Source) -> Extraction:
    outline, scanner = Outline(source), ocr.Scanner()
    pages: list[Page] = []
    broken: list[int] = []
    with open_pdf(source) as document:
        limits.refuse_over(limits.MAX_PAGES, len(document), limits.PAGES)
        tags, marked, title = Tags(document), bookmarks(document), document.get_metadata_value("Title")
        outline.date = first_date(*map(document.get_metadata_value, ("ModDate", "CreationDate")))
        for number in range(1, len(document) + 1):
            try:
                with closing(document[number - 1]) as page:
                    pages.append(_read_page(outline, page, number, scanner, tags.roles(page)))
                    pages[-1].bookmarks = marked.get(number, [])
            except pdfium.PdfiumError:
                broken.append(number)
            source.progress()
        if attached := document.count_attachments():
            outline.warnings.append(
                note("Files attached to the PDF ({count}) were not read. Add them separately.", count=attached)
            )
        if document.get_formtype() == pdfium.raw.FORMTYPE_XFA_FULL:
            outline.warnings.append(note("The PDF is an XFA form, whose content was not read. Print it to a new PDF."))
    add_pages(outline, pages, title)
    outline.warnings += scanner.warnings()
    if broken:
        outline.warnings.append(note("The file is damaged at {pages}, which went unread.", pages=named("page", broken)))
    return outline.finish()


def _read_page(
    outline: Outline, page: pdfium.PdfPage, number: int, scanner: ocr.Scanner, roles: dict[int, str]
) -> Page:
    objects = Objects(page)
    text = PageText(Characters(page, objects.lettering), page_box(page), roles)
    paths, pictures = objects.paths, objects.pictures
    turn = max(text.words, key=lambda turn: len(text.words[turn]), default=0)
    found = Page(number, page_box(page).turned(turn), notes=list(annotations(page)))
    turned = [
        Word(line.text, line.box.turned(turn - other), line.words[0].number)
        for other, words in text.words.items()
        if other != turn
        for line in lines_of(words, text.style_of)
    ]
    upright = [path.turned(turn) for path in paths]
    if text.remove_struck(turn, [*upright, *(line.turned(turn) for line in strike_outs(page))]):
        outline.leave_out(STRUCK_OUT, named("page", [number]))
    if text.watermarked:
        outline.leave_out(note("watermarks and slanted text"))
    if text.hidden:
        outline.leave_out(HIDDEN_TEXT, named("page", [number]))
    found.points_to_pages = text.has_leaders or count_inner_links(page) > 2
    art = objects.art(turn)
    words, rules, found.labels = without_charts(
        text.words.get(turn, []), upright, [picture.turned(turn) for picture in pictures], text.style_of
    )
    if found.labels:
        outline.leave_out(note("the labels of charts"), named("page", [number]))
    add_drawn_marks(words, rules, art)
    found.items = lay_out(words, text.style_of, rules, art, turned)
    share = _share_of_bare_pictures(page_box(page), pictures, text)
    mostly_drawn = text.length < _LITTLE_TEXT and (share >= _LARGE_PICTURE or len(paths) > _OUTLINED_LETTERS)
    if text.garbled or mostly_drawn or share >= _PAGE_PICTURE or (not text.words and (paths or pictures)):
        picture, to_pixels = draw(page, ocr.DPI, ocr.LONGEST_SIDE)
        for word in text.all_words():  # or they would be read twice
            left, top, right, bottom = map(int, to_pixels(word.box))
            picture.paste("white", (left, top, right, bottom))
        found.items += scanner.read(picture, number)
    elif share >= _LARGE_PICTURE:
        scanner.skip(number)
    return found


def _share_of_bare_pictures(page: Box, pictures: list[Box], text: PageText) -> float:
    """A picture with much text on top is a background, or a scan that has been through OCR already."""
    area = page.width * page.height
    if sum(picture.width * picture.height for picture in pictures) < area * _LARGE_PICTURE or not area:
        return 0
    words = text.all_words()
    large = [picture for picture in pictures if picture.width * picture.height > area / 100] or pictures[:200]
    covered = [word for word in words if any(picture.holds(*word.box.centre) for picture in large)]
    if sum(len(word.text) for word in covered) >= _LITTLE_TEXT:
        return 0
    return sum(picture.width * picture.height for picture in pictures) / area
