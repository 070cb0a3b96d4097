"""Decides which parts of a PDF's page need OCR, and adds what it reads there."""

from collections.abc import Iterator

from pipeline.readers.pdf import ocr
from pipeline.readers.pdf.layout.geometry import Box, Word, around
from pipeline.readers.pdf.layout.page import Page
from pipeline.readers.pdf.layout.rules import touching
from pipeline.readers.pdf.objects import Objects
from pipeline.readers.pdf.words import PageText

_LARGE_PICTURE = 0.04  # of the page's area
_LITTLE_TEXT = 300  # characters: a stamp, a running head or a caption
_OUTLINED_LETTERS = 300  # paths; with little text beside them, they may be letters drawn as shapes
_GLANCE_DPI = 100


def read_scanned_parts(page: Page, objects: Objects, text: PageText, scanner: ocr.Scanner) -> None:
    outlined = text.length < _LITTLE_TEXT and len(objects.paths) > _OUTLINED_LETTERS
    areas = [page.box] if outlined else list(_large_pictures(page, objects))
    unread = text.garbled or bool((objects.paths or objects.pictures) and not any(text.words.values()))
    words = [word._replace(box=word.box.turned(page.turn)) for word in text.all_words()] if areas or unread else []
    if unread:
        _read_whole(page, objects, words, scanner)
        return
    for area in areas:
        # With much text on top, it is a background, or a scan that has been through OCR already.
        on_top = 0 if outlined else sum(len(word.text) for word in words if area.holds(*word.box.centre))
        if on_top >= _LITTLE_TEXT:
            continue
        if scanner.wants(objects.draw(area, page.turn, _GLANCE_DPI, text=False), page.number, on_top):
            found = scanner.words_in(objects.draw(area, page.turn, ocr.DPI, text=False), page.number, area, sure=True)
            items = ocr.laid_out(_new(found, words))[0]
            above = [
                n for n, item in enumerate(page.items) if item.box.top < area.top and item.box.shared_width(area) > 0
            ]
            position = max(above, default=-1) + 1
            page.items[position:position] = items


def _read_whole(page: Page, objects: Objects, words: list[Word], scanner: ocr.Scanner) -> None:
    found = scanner.words_in(objects.draw(page.box, page.turn, ocr.DPI), page.number, page.box)
    items, turn = ocr.laid_out(_new(found, words))
    page.items += items
    if not words:
        page.box, page.turn = page.box.turned(turn), page.turn + turn


def _new(found: list[Word], known: list[Word]) -> list[Word]:
    """Without those that the text layer has."""
    return [word for word in found if not any(each.box.holds(*word.box.centre) for each in known)]


def _large_pictures(page: Page, objects: Objects) -> Iterator[Box]:
    for group in touching([picture.turned(page.turn) for picture in objects.pictures], 1):  # a scan may be in strips
        area = around(group).within(page.box)
        covered = min(area.area, sum(box.area for box in group))
        if covered > _LARGE_PICTURE * page.box.area and min(area.width, area.height) > 20:
            yield area
