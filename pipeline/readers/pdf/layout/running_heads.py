"""Page numbers, and the headers and footers that come again on every page."""

import re
from collections import Counter

from pipeline.readers.pdf.layout.geometry import Style, letters
from pipeline.readers.pdf.layout.grid import Grid
from pipeline.readers.pdf.layout.page import Page
from pipeline.readers.pdf.layout.prose import Paragraph
from pipeline.readers.text.wrapping import is_caption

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
    forms = {
        item: _forms(item, page)
        for page in pages
        for item in page.items
        if isinstance(item, Paragraph)
        and len(page.items) > 1
        and is_marginal(item, page, body, _WIDE_MARGIN, 3)
        and not is_caption(item.lines[0])
    }
    counts = Counter(form for each in forms.values() for form in each)
    lags = Counter(lag for page in pages for lag in {_lag(item, page) for item in forms.keys() & page.items})
    usual_lags = {lag for lag, count in lags.items() if lag is not None and count >= max(3, len(pages) / 4)}
    names = Counter(letters(item.text) for item in forms)
    seen: set[tuple[str, int]] = set()
    for page in pages:
        kept: list[Paragraph | Grid] = []
        for item in page.items:
            if isinstance(item, Grid) or len(page.items) == 1:
                kept.append(item)
            elif item in forms and _lag(item, page) in usual_lags and _is_a_footer(item, page, names):
                name = (letters(item.text), -1)
                page.notes += [item.text] * bool(name[0] and name not in seen)
                seen.add(name)
            elif not _is_page_number(item, page, body):
                text = " ".join(item.lines).strip()
                usual = is_marginal(item, page, body)
                fewest = (
                    (2 if len(text) > _LONG_LINE or not _NUMBER.search(text) else 3)
                    if usual
                    else max(3, len(pages) * 0.4)
                )
                if not any(counts[form] >= fewest for form in forms.get(item, ())):
                    kept.append(item)
                elif not forms[item] & seen:
                    page.notes.append(text)
                seen |= forms.get(item, set())
        page.items = kept
    _remove_repeated_titles(pages)


def _remove_repeated_titles(pages: list[Page]) -> None:
    """Larger ones, and those with a chapter's name: the same words in the same place, on this page and the last two.

    Only the first is kept. It stays in the flow if it may head a chapter, and is a note if most pages have it.
    """
    places = [{each: _place(each, page) for each in page.paragraphs if _is_outermost(each, page)} for page in pages]
    counts = Counter(place for each in places for place in set(each.values()))
    for index, page in enumerate(pages):
        before = {place for each in places[max(0, index - 2) : index] for place in each.values()}
        after = {place for each in places[index + 1 : index + 3] for place in each.values()}
        for paragraph, place in places[index].items():
            everywhere = counts[place] >= max(3, len(pages) * 0.4)
            if len(page.items) > 1 and (place in before or (place in after and everywhere and index)):
                page.items.remove(paragraph)
                page.notes += [paragraph.text] * (place not in before)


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


def _lag(item: Paragraph | Grid, page: Page) -> int | None:
    """Of a number at either end of the text, if that is the page's."""
    text = item.text if isinstance(item, Paragraph) else ""
    found = _PAGE_NUMBER.fullmatch(text) or _FIRST_NUMBER.match(text) or _LAST_NUMBER.search(text)
    return page.number - int(found[1]) if found else None


def _is_a_footer(item: Paragraph, page: Page, names: Counter[str]) -> bool:
    """At the head of a page, words with a number may be a numbered heading, unless they come again."""
    at_the_foot = item.box.top > page.box.centre[1] and all(other.box.top < item.box.bottom for other in page.items)
    name = letters(item.text)
    return len(item.lines) == 1 and (not name or (item.unfinished and (at_the_foot or names[name] > 2)))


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
        if 0 <= (lag := page.number - int(found[0])) <= _FRONT_PAGES or (end and lag < 0):  # an excerpt
            forms.add(f"{(text[: found.start()] + text[found.end() :]).strip()}<{lag}>")
    return {(form, end) for form in forms}
