"""Page numbers, and the headers and footers that come again on every page."""

import re
from collections import Counter

from pipeline.readers.pdf.layout.geometry import Style, letters
from pipeline.readers.pdf.layout.grid import Grid
from pipeline.readers.pdf.layout.page import Page
from pipeline.readers.pdf.layout.prose import Paragraph
from pipeline.readers.text.wrapping import is_caption

Heads = dict[Paragraph, set[tuple[str, int]]]  # each with the forms by which it is known again

_PAGE_NUMBER = re.compile(r"(?i)(?:page |p\. ?)?[-–( ]*(\d{1,4})(?: ?(?:/|of) ?\d{1,4})?[-–) 쪽]*")
_NUMBER = re.compile(r"(?<![\w.,])\d{1,4}(?![.,]?\d)")
_FIRST_NUMBER = re.compile(r"(\d{1,4})[ _|]+")
_LAST_NUMBER = re.compile(r"[ _|]+(\d{1,4})$")
_FRONT_PAGES = 30  # how far a printed page number may lag
_MARGIN = 0.09  # of the page's height
_WIDE_MARGIN = 0.15
_LONG_LINE = 20  # characters; "Invoice 2" on a second page is no running head


def is_marginal(item: Paragraph | Grid, page: Page, body: Style, margin: float = _MARGIN, lines: int = 1) -> bool:
    if isinstance(item, Grid) or len(item.lines) > lines or item.style.size > body.size * 1.1:
        return False
    edge = page.box.height * margin
    return item.box.bottom < page.box.top + edge or item.box.top > page.box.bottom - edge


def remove_running_heads(pages: list[Page], body: Style) -> None:
    """Page numbers go. A running head is kept once, as a note of its first page, out of the way of sentences."""
    marginal = {
        item: page
        for page in pages
        for item in page.paragraphs
        if len(page.items) > 1 and is_marginal(item, page, body, _WIDE_MARGIN, 3) and not is_caption(item.lines[0])
    }
    heads = _recurring(marginal, body, len(pages)) | _numbered(marginal, len(pages))
    seen: set[object] = set()
    for page in (page for page in pages if len(page.items) > 1):
        numbers = [item for item in page.paragraphs if _is_page_number(item, page, body)]
        for item in (item for item in page.paragraphs if item in heads and item not in numbers):
            if heads[item] and not heads[item] & seen:
                page.notes.append(item.text)
            seen |= heads[item]
        page.items = [item for item in page.items if item not in heads and item not in numbers]
    _remove_repeated_titles(pages)


def _recurring(marginal: dict[Paragraph, Page], body: Style, page_count: int) -> Heads:
    forms = {item: _forms(item, page) for item, page in marginal.items()}
    counts = Counter(form for each in forms.values() for form in each)

    def fewest(item: Paragraph) -> float:
        if not is_marginal(item, marginal[item], body):
            return max(3, page_count * 0.4)
        return 2 if len(item.text) > _LONG_LINE or not _NUMBER.search(item.text) else 3

    return {item: each for item, each in forms.items() if max(map(counts.__getitem__, each)) >= fewest(item)}


def _numbered(marginal: dict[Paragraph, Page], page_count: int) -> Heads:
    """Lines with the page's number at one end, and perhaps a chapter's name. An excerpt's numbers may be any."""
    lags = {item: lag for item, page in marginal.items() if (lag := _lag(item, page)) is not None}
    counts = Counter(lag for lag, _ in {(lag, marginal[item].number) for item, lag in lags.items()})
    names = Counter(letters(item.text) for item in lags)
    heads: Heads = {}
    for item in (item for item, lag in lags.items() if counts[lag] >= max(3, page_count / 4)):
        page, name = marginal[item], letters(item.text)
        at_the_foot = item.box.top > page.box.centre[1] and all(other.box.top < item.box.bottom for other in page.items)
        if not name:
            heads[item] = set()
        # At the head of a page, words with a number may be a numbered heading, unless they come again.
        elif 0 <= lags[item] <= _FRONT_PAGES and item.unfinished and (at_the_foot or names[name] > 2):
            heads[item] = {(name, -1)}
    return heads


def _remove_repeated_titles(pages: list[Page]) -> None:
    """Larger ones, and those with a chapter's name: the same words in the same place, on one page after another.

    Only the first is kept. It stays in the flow if it may head a chapter, and is a note if most pages have it.
    """
    places = [{each: _place(each, page) for each in page.paragraphs if _is_outermost(each, page)} for page in pages]
    counts = Counter(place for each in places for place in set(each.values()))
    for index, page in enumerate(pages):
        near = {step: set(places[index + step].values()) for step in range(-4, 3) if 0 <= index + step < len(pages)}
        alternating = near.get(-2, set()) & (near.get(-4, set()) | near.get(2, set()))  # on left or right pages
        before, after = near.get(-1, set()) | alternating, near.get(1, set()) | near.get(2, set())
        for paragraph, place in places[index].items():
            everywhere = counts[place] >= max(3, len(pages) * 0.4)
            if len(page.items) > 1 and (place in before or (place in after and everywhere and index)):
                page.items.remove(paragraph)
                if place not in before:
                    page.notes.append(paragraph.text)


def _is_outermost(paragraph: Paragraph, page: Page) -> bool:
    """In a margin, or at the head of the page with no text above it."""
    box, edge = paragraph.box, page.box.height * _WIDE_MARGIN
    if len(paragraph.lines) > 2 or not paragraph.unfinished or is_caption(paragraph.lines[0]):
        return False
    if box.bottom < page.box.top + edge:
        return not any(item.box.bottom < box.top for item in page.items)
    if box.top > page.box.bottom - edge / 2:
        return not any(item.box.top > box.bottom for item in page.items)
    return paragraph.style.size == 0  # a tab on the page's side, which runs another way


def _place(paragraph: Paragraph, page: Page) -> tuple[str, int]:
    height = round((paragraph.box.top - page.box.top) / 12) if paragraph.style.size else 0
    return " ".join(paragraph.text.split()), height


def _lag(item: Paragraph, page: Page) -> int | None:
    """Of a number at either end of a line, if that is the page's."""
    found = _PAGE_NUMBER.fullmatch(item.text) or _FIRST_NUMBER.match(item.text) or _LAST_NUMBER.search(item.text)
    return page.number - int(found[1]) if found and len(item.lines) == 1 else None


def _is_page_number(item: Paragraph, page: Page, body: Style) -> bool:
    number = _PAGE_NUMBER.fullmatch(item.lines[0].strip()) if len(item.lines) == 1 else None
    if not number:
        return False
    lag = page.number - int(number[1])
    lowest = all(other.box.top < item.box.bottom for other in page.items)
    in_place = is_marginal(item, page, body._replace(size=2 * body.size), _WIDE_MARGIN if lowest else _MARGIN)
    return (in_place and 0 <= lag <= _FRONT_PAGES) or (item is page.items[-1] and lag == 0)


def _forms(item: Paragraph, page: Page) -> set[tuple[str, int]]:
    """The text and its end of the page, also with each number that may be the page's replaced by its lag."""
    text, end = " ".join(" ".join(item.lines).split()), int(item.box.top > page.box.centre[1])
    forms = {text}
    for found in _NUMBER.finditer(text[:200]):
        if 0 <= (lag := page.number - int(found[0])) <= _FRONT_PAGES:
            forms.add(f"{(text[: found.start()] + text[found.end() :]).strip()}<{lag}>")
    return {(form, end) for form in forms}
