"""Page numbers, and the headers and footers that come again on every page."""

import re
from collections import Counter

from pipeline.readers.pdf.layout.geometry import Style
from pipeline.readers.pdf.layout.grid import Grid
from pipeline.readers.pdf.layout.page import Page
from pipeline.readers.pdf.layout.prose import Paragraph
from pipeline.readers.text.wrapping import is_caption

_PAGE_NUMBER = re.compile(r"(?i)(?:page |p\. ?)?[-–( ]*(\d{1,4})(?: ?(?:/|of) ?\d{1,4})?[-–) 쪽]*")
_NUMBER = re.compile(r"(?<![\w.,])\d{1,4}(?![.,]?\d)")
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
    seen: set[tuple[str, int]] = set()
    for page in pages:
        kept: list[Paragraph | Grid] = []
        for item in page.items:
            if isinstance(item, Grid) or len(page.items) == 1:
                kept.append(item)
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


def _is_page_number(item: Paragraph, page: Page, body: Style) -> bool:
    number = _PAGE_NUMBER.fullmatch(item.lines[0].strip()) if len(item.lines) == 1 else None
    lag = page.number - int(number[1]) if number else -1
    return (is_marginal(item, page, body) and 0 <= lag <= _FRONT_PAGES) or (item is page.items[-1] and lag == 0)


def _forms(item: Paragraph, page: Page) -> set[tuple[str, int]]:
    """The text and its end of the page, also with each number that may be the page's replaced by its lag."""
    text, end = " ".join(" ".join(item.lines).split()), int(item.box.top > page.box.centre[1])
    forms = {text}
    for found in _NUMBER.finditer(text[:200]):
        if 0 <= (lag := page.number - int(found[0])) <= _FRONT_PAGES:
            forms.add(f"{(text[: found.start()] + text[found.end() :]).strip()}<{lag}>")
    return {(form, end) for form in forms}
