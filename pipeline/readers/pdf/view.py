"""A PDF's page as a picture, with a quotation highlighted."""

import io
import unicodedata
from difflib import SequenceMatcher
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from pipeline.errors import ReadError
from pipeline.notes import note
from pipeline.readers.isolation import run_isolated
from pipeline.readers.pdf.layout.geometry import Box, Word, around
from pipeline.readers.source import Source

if TYPE_CHECKING:
    from PIL.Image import Image

_HIGHLIGHT = (255, 226, 92)
_DPI = 130
_LONGEST_SIDE = 2000  # pixels
_SHORTEST_MATCH = 8  # letters; shorter stretches agree by chance


class PagePicture(NamedTuple):
    png: bytes
    highlight_top: float | None  # as a share of the picture's height
    page_count: int


def render_page(path: Path, page: int, quote: str, password: str | None = None) -> PagePicture:
    """The page is counted from 1. It is unmarked if the quote is not there. Raises ReadError."""
    return run_isolated(_render, path, password, page, quote)


def _render(source: Source, number: int, quote: str) -> PagePicture:
    from pypdfium2 import PdfiumError

    from pipeline.readers.pdf import ocr
    from pipeline.readers.pdf.characters import Characters
    from pipeline.readers.pdf.objects import draw, open_pdf, page_box
    from pipeline.readers.pdf.words import PageText

    try:
        with open_pdf(source) as document:
            page, page_count = document[number - 1], len(document)
            picture, to_pixels = draw(page, _DPI, _LONGEST_SIDE)
            words = PageText(Characters(page), page_box(page)).all_words() if quote else []
            boxes = [to_pixels(box) for box in _locate(quote, words)]
            if quote and not boxes:
                scan, _ = draw(page, ocr.DPI, ocr.LONGEST_SIDE)
                found = _locate(quote, ocr.Scanner().words(scan, number))
                boxes = [Box(*(side * picture.width / scan.width for side in box)) for box in found]
    except (PdfiumError, OSError) as error:
        raise ReadError(note("Page {number} of the original file cannot be opened.", number=number)) from error
    png = io.BytesIO()
    _highlighted(picture, boxes).save(png, "PNG", compress_level=2)
    top = min(box.top for box in boxes) / picture.height if boxes else None
    return PagePicture(png.getvalue(), top, page_count)


def _locate(quote: str, words: list[Word]) -> list[Box]:
    """Compares letters and digits only, since reading mends hyphens and spaces."""
    spelt = [_letters(word.text) for word in words]
    owners = [index for index, letters in enumerate(spelt) for _ in letters]
    text = "".join(spelt)
    # The page has a table row's values without their column names and section.
    cells = [cell.partition(": ")[2] or cell for cell in quote.split(" | ")]
    for wanted in map(_letters, (quote, "".join(cells), "".join(cells[1:]), quote.partition("\n")[0])):
        if wanted and (start := text.find(wanted)) >= 0:
            return _stretches(words, set(owners[start : start + len(wanted)]))
    # The quote may run on to the next page, or around a footnote.
    wanted = _letters(quote.partition("\n")[0])
    matches = SequenceMatcher(None, text, wanted, autojunk=False).get_matching_blocks()
    kept = [match for match in matches if match.size >= max(_SHORTEST_MATCH, len(wanted) / 8)]
    return _stretches(words, {owners[at] for match in kept for at in range(match.a, match.a + match.size)})


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", text).casefold()))


def _stretches(words: list[Word], chosen: set[int]) -> list[Box]:
    """The chosen words, and the spaces between those on one line."""
    boxes = []
    for index in chosen:
        box = words[index].box
        following = next((words[n].box for n in (index + 1, index + 2) if n in chosen), box)
        both = around((box, following))
        in_line = min(both.width, both.height) < 1.3 * min(box.width, box.height) or both.height < 1.3 * box.height
        boxes.append(both if in_line else box)
    return boxes


def _highlighted(picture: "Image", boxes: list[Box]) -> "Image":
    from PIL import Image, ImageChops

    marker = Image.new("RGB", picture.size, "white")
    for box in boxes:
        marker.paste(_HIGHLIGHT, (int(box.left) - 2, int(box.top) - 1, int(box.right) + 2, int(box.bottom) + 1))
    return ImageChops.multiply(picture, marker)
