"""A PDF's page as a picture, with a quotation highlighted, and its figures cropped from it."""

import io
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager
from difflib import SequenceMatcher
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from pipeline.errors import ReadError
from pipeline.notes import note
from pipeline.readers.isolation import run_isolated
from pipeline.readers.pdf.layout.geometry import Box, Word, around
from pipeline.readers.source import Source
from pipeline.records import Figure

if TYPE_CHECKING:
    from PIL.Image import Image
    from pypdfium2 import PdfDocument

_HIGHLIGHT = (255, 226, 92)
_DPI = 130
_FIGURE_DPI = 200
_LONGEST_SIDE = 2000  # pixels
_SHORTEST_MATCH = 8  # letters; shorter stretches agree by chance


class PagePicture(NamedTuple):
    png: bytes
    highlight_top: float | None  # as a share of the picture's height
    page_count: int


def render_page(path: Path, page: int, quote: str, password: str | None = None) -> PagePicture:
    """The page is counted from 1. It is unmarked if the quote is not there. Raises ReadError."""
    return run_isolated(_render, path, password, page, quote)


def render_figure(path: Path, figure: Figure, password: str | None = None) -> bytes:
    """A PNG of its region with the caption, upright. Raises ReadError."""
    return run_isolated(_crop, path, password, figure)


def _crop(source: Source, figure: Figure) -> bytes:
    left, top, right, bottom = figure.box
    with _opened(source, figure.page) as document:
        page = document[figure.page - 1]
        width, height = page.get_size()
        scale = min(_FIGURE_DPI / 72, _LONGEST_SIDE / max(width * (right - left), height * (bottom - top), 1))
        crop = (left * width, (1 - bottom) * height, (1 - right) * width, top * height)
        picture = page.render(scale=scale, crop=crop).to_pil().convert("RGB")
    return _png(picture.rotate(90 * figure.turns, expand=True))


@contextmanager
def _opened(source: Source, number: int) -> Iterator["PdfDocument"]:
    from pypdfium2 import PdfiumError

    from pipeline.readers.pdf.objects import open_pdf

    try:
        with open_pdf(source) as document:
            yield document
    except (PdfiumError, OSError) as error:
        raise ReadError(note("Page {number} of the original file cannot be opened.", number=number)) from error


def _png(picture: "Image") -> bytes:
    png = io.BytesIO()
    picture.save(png, "PNG", compress_level=2)
    return png.getvalue()


def _render(source: Source, number: int, quote: str) -> PagePicture:
    from pipeline.readers.pdf import ocr
    from pipeline.readers.pdf.characters import Characters
    from pipeline.readers.pdf.objects import Objects, draw, page_box
    from pipeline.readers.pdf.words import PageText

    with _opened(source, number) as document:
        page, page_count = document[number - 1], len(document)
        words = PageText(Characters(page, Objects(page).text_objects), page_box(page)).all_words() if quote else []
        picture, to_pixels = draw(page, _DPI, _LONGEST_SIDE)
        boxes = [to_pixels(box) for box in _locate(quote, words)]
        if quote and not boxes:
            scan, _ = draw(page, ocr.DPI, ocr.LONGEST_SIDE)
            boxes = _locate(quote, ocr.Scanner().words_in(scan, number, Box(0, 0, *picture.size)))
    top = min(box.top for box in boxes) / picture.height if boxes else None
    return PagePicture(_png(_highlighted(picture, boxes)), top, page_count)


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
