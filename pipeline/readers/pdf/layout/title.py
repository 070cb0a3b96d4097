"""What a document's first page calls it."""

import re

from pipeline.readers.pdf.layout.geometry import Style
from pipeline.readers.pdf.layout.grid import Grid
from pipeline.readers.pdf.layout.headings import COVER, LARGER, NUMBER, SERIES, WORD, is_a_name, is_cover
from pipeline.readers.pdf.layout.page import Page
from pipeline.readers.pdf.layout.prose import Paragraph
from pipeline.readers.text.wrapping import LIST_MARK

_MACHINE_TITLE = re.compile(
    r"(?i)untitled|anonymous|unspecified|^microsoft |powerpoint|^(?:slide|document|슬라이드) ?\d*$|\.\w{3,4}$|_|\d{5}"
)


def title_of(pages: list[Page], body: Style, stated: str) -> list[str]:
    """Its lines. The title in the file's properties is often a file's or a program's name, so the page comes first."""
    page = next((page for page in pages[:2] if page.paragraphs), None)
    cover = bool(page and is_cover(page, pages, body))
    named = _title_on(page, body, cover) if page and (cover or page is pages[0]) else []
    lines = [line for each in named for line in each.lines]
    if _MACHINE_TITLE.search(stated := stated.strip()) or not WORD.search(stated):
        return lines
    wanted, shown = _words(stated), _words(*lines)
    if not (page and lines):
        opening = _words(*(line for each in pages[:3] for item in each.items for line in _texts(item)))
        return [stated] if len(wanted & opening) >= len(wanted) / 2 else []
    printed = _words(*page.notes, *(each.text for each in page.paragraphs))
    says_more = len(wanted & printed) >= 0.7 * len(wanted) and len(wanted & shown) > len(shown) / 2
    large = _words(*(each.text for each in page.paragraphs if each.style.size > body.size * LARGER))
    under_a_masthead = len(wanted) > 3 and wanted <= large
    return [stated] if wanted - shown and (says_more or under_a_masthead) else lines


def _texts(item: Paragraph | Grid) -> list[str]:
    return item.lines if isinstance(item, Paragraph) else [line.text for line in item.lines]


def _words(*texts: str) -> set[str]:
    return set(re.findall(r"\w+", " ".join(texts).casefold()))


def _title_on(page: Page, body: Style, cover: bool) -> list[Paragraph]:
    names = [each for each in page.paragraphs if is_a_name(each, each.text) and len(each.text) < 200]
    names = [each for each in names if not (LIST_MARK.match(each.text) or SERIES.match(each.text))]
    if not cover:  # then it stands above the text
        names = [each for each in names if _text_above(each, page) < COVER and not NUMBER.match(each.text)]
        names = [each for each in names if each.text[-1] not in ":," and each.box.top < page.box.centre[1]]
    largest = max(names, key=lambda each: (round(each.style.size), each.style.bold), default=None)
    if not largest or not (largest.style.size >= body.size * LARGER or _is_centred_atop(largest, page, body)):
        return []
    title, size = [largest], largest.style.size
    for each in sorted((each for each in names if each is not largest), key=lambda each: -each.style.size):
        length = len(" ".join(part.text for part in title).encode())
        gap = min(max(each.box.top - part.box.bottom, part.box.top - each.box.bottom) for part in title)
        goes_on = each.style.size > 0.9 * size and gap < size * (2 if cover else 0.5) and length + len(each.text) < 100
        # "User manual" alone would not say of what.
        completes = cover and length < 20 and len(each.text) < 40 and (gap < 2 * size or each.style.size > 0.6 * size)
        if goes_on or (completes and each.unfinished):
            title.append(each)
    return sorted(title, key=lambda each: each.box.top)


def _text_above(paragraph: Paragraph, page: Page) -> int:
    return sum(len(each.text) for each in page.paragraphs if each.box.bottom < paragraph.box.top)


def _is_centred_atop(paragraph: Paragraph, page: Page, body: Style) -> bool:
    centred = abs(paragraph.box.centre[0] - page.box.centre[0]) < page.box.width / 30
    marked = paragraph.style.bold > body.bold or paragraph.style.size > body.size * 1.03
    narrow = paragraph.box.width < page.box.width * 0.7 and len(paragraph.lines) < 3
    return marked and centred and narrow and _text_above(paragraph, page) < 100
