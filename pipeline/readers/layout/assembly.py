"""Settles what needs every page: headings, running heads, and sentences and tables that cross a page's end."""

import re
from collections import Counter
from itertools import pairwise

from pipeline.language.sentences import sentence_spans
from pipeline.readers.layout.geometry import Style
from pipeline.readers.layout.grid import Grid
from pipeline.readers.layout.page import Page
from pipeline.readers.layout.prose import Mender, Paragraph
from pipeline.readers.outline import Outline
from pipeline.readers.tables import add_table, is_figure

_PAGE_NUMBER = re.compile(r"(?i)(?:page |p\. ?)?[-–( ]*(\d{1,4})(?: ?(?:/|of) ?\d{1,4})?[-–) 쪽]*")
_NUMBER_AT_AN_END = re.compile(r"^\d{1,4}(?= .{20})|(?<=.{20} )\d{1,4}$")  # of a long line, unlike "Invoice 2"
_FRONT_PAGES = 30  # how far a printed page number may lag
_MARGIN = 0.09  # of the page's height
_LOWER_PART = 0.25


def add_pages(outline: Outline, pages: list[Page]) -> None:
    prose = [item for page in pages for item in page.items if isinstance(item, Paragraph)]
    mender = Mender([line for paragraph in prose for line in paragraph.lines])
    body = _commonest_style(pages)
    _drop_running_heads(pages, body)
    for page, following in reversed(list(pairwise(pages))):
        _join_across(page, following, body, mender)
    for page in pages:
        for item in page.items:
            outline.turn_to(page.number)
            if isinstance(item, Grid):
                rows = item.pages or [page.number] * len(item.rows)
                add_table(outline, item.texts(mender.join), header=item.has_header, pages=rows)
            elif _is_heading(item, text := mender.join(item.lines), body):
                outline.add_heading(text)
            else:
                outline.add_paragraph(text)
        outline.turn_to(page.number)
        for note in page.notes:
            outline.add_paragraph(note)
    opening = [item for page in pages[:1] for item in page.items[:6] if isinstance(item, Paragraph)]
    largest = max(opening, key=lambda item: item.style.size, default=None)
    if largest and not outline.title and largest.style.size > body.size * 1.25 and len(largest.lines) <= 3:
        outline.title = mender.join(largest.lines)


def _commonest_style(pages: list[Page]) -> Style:
    lengths = Counter({Style(0, False): 0})
    for item in (item for page in pages for item in page.items):
        if isinstance(item, Paragraph):
            lengths[item.style] += sum(map(len, item.lines))
        else:  # tables are often set small, so they count only where there is little else
            lengths[item.lines[-1].style] += len(item.rows) * 10
    return lengths.most_common(1)[0][0]


def _is_heading(paragraph: Paragraph, text: str, body: Style) -> bool:
    size, bold = paragraph.style
    stands_out = size >= body.size * 1.15 or (bold and not body.bold and size >= body.size * 0.95)
    worded = sum(map(str.isalpha, text[:150])) >= max(2, len(text) / 2) if stands_out else False
    return worded and len(paragraph.lines) <= 3 and text[-1] not in ".,。" and not text[0].islower()


def _is_marginal(item: Paragraph | Grid, page: Page, body: Style) -> bool:
    edge = page.box.height * _MARGIN
    if isinstance(item, Grid) or len(item.lines) > 1 or item.style.size > body.size * 1.1:
        return False
    return item.box.bottom < page.box.top + edge or item.box.top > page.box.bottom - edge


def _drop_running_heads(pages: list[Page], body: Style) -> None:
    """Page numbers go, and so does a line in the margin that an earlier page had, but for its page number."""
    seen: set[str] = set()
    for page in pages:
        kept = []
        for item in page.items:
            if isinstance(item, Paragraph) and len(item.lines) == 1 and len(page.items) > 1:
                text, marginal = item.lines[0].strip(), _is_marginal(item, page, body)
                number = _PAGE_NUMBER.fullmatch(text)
                lag = page.number - int(number[1]) if number else -1
                forms = {text, _without_page_number(text, page.number)} if marginal else set()
                if forms & seen or (marginal and 0 <= lag <= _FRONT_PAGES) or (item is page.items[-1] and lag == 0):
                    continue
                seen |= forms
            kept.append(item)
        page.items = kept or page.items


def _without_page_number(text: str, page: int) -> str:
    """A number at either end that lags a little behind the page's own is replaced by that lag."""
    lags = range(_FRONT_PAGES + 1)
    return _NUMBER_AT_AN_END.sub(lambda found: f"<{lag}>" if (lag := page - int(found[0])) in lags else found[0], text)


def _join_across(page: Page, following: Page, body: Style, mender: Mender) -> None:
    last = next((item for item in reversed(page.items) if _is_body(item, page, body)), None)
    first = next((item for item in following.items if _is_body(item, following, body)), None)
    if isinstance(last, Paragraph) and isinstance(first, Paragraph) and last.runs_into(first):
        if not first.lines[0][0].islower() and not _reaches_the_foot(last, page):
            return
        # The sentence is cited by the page on which it starts.
        text = mender.join(first.lines)
        end = sentence_spans(text)[0][1]
        last.lines.append(text[:end])
        first.lines = [text[end:].strip()]
        first.style = body
        if not first.lines[0]:
            following.items.remove(first)
    elif isinstance(last, Grid) and isinstance(first, Grid) and _goes_on(last, first, page):
        last.pages = [page.number] * len(last.rows) + (first.pages or [following.number] * len(first.rows))
        last.rows += first.rows
        following.items.remove(first)


def _is_body(item: Paragraph | Grid, page: Page, body: Style) -> bool:
    footnote = isinstance(item, Paragraph) and item.style.size < body.size * 0.95
    return not footnote and not _is_marginal(item, page, body)


def _reaches_the_foot(item: Paragraph | Grid, page: Page) -> bool:
    return item.box.bottom > page.box.bottom - page.box.height * _LOWER_PART


def _goes_on(table: Grid, other: Grid, page: Page) -> bool:
    if len(table.rows[0]) != len(other.rows[0]):
        return False
    header, last, first = ([cell.text for cell in row] for row in (table.rows[0], table.rows[-1], other.rows[0]))
    same_kinds = all(is_figure(a) == is_figure(b) for a, b in zip(last, first, strict=True) if a and b)
    return header == first or (same_kinds and not other.is_bold(0) and _reaches_the_foot(table, page))
