"""Tables of contents and indexes. They name every subject and say nothing of it, so they are never an answer."""

import re
from collections import Counter
from functools import cached_property
from itertools import pairwise

from pipeline.readers.pdf.layout.geometry import letters
from pipeline.readers.pdf.layout.grid import Grid
from pipeline.readers.pdf.layout.page import Page
from pipeline.readers.pdf.layout.prose import Paragraph

Entry = tuple[str, int]  # a title's letters, and the page that it points to

_PAGES = re.compile(r"(?<=[\s.·…,_])(?:\d{1,2}-(?=\d{1,2}$))?(\d{1,4})(?:(?:[-–]|, ?)\d{1,4}){0,12}(?: ?쪽)?$")
_FRONT_PAGE = re.compile(r"([^\W\d_].{2,100}) (?:x{0,2}(?:ix|iv|vi{0,3}|i{2,3})|x{1,2}i?)")
_FEWEST_ENTRIES = 3
_LONG = 25  # entries; so many with leaders are a table of contents even in an excerpt
_SAMPLE = 10
_LONGEST_ENTRY = 150  # characters


def set_contents_aside(pages: list[Page]) -> None:
    book = _Book(pages)
    for page in pages:
        found = {item: _entries(item) for item in page.items}
        listing = [item for item, entries in found.items() if entries]
        entries = [entry for item in listing for entry in found[item]]
        if len(entries) < _FEWEST_ENTRIES or not book.is_listed_by(entries, page):
            continue
        first, last = page.items.index(listing[0]), page.items.index(listing[-1])
        for item in page.items[first : last + 1]:
            item.aside = bool(found[item]) or len(" ".join(_lines(item))) < _LONGEST_ENTRY
        for above in page.items[max(0, first - 2) : first][::-1]:  # its title, and a chapter's name with no page
            if not isinstance(above, Paragraph) or len(above.text.split()) > 4 or not above.unfinished:
                break
            above.aside = True


def _lines(item: Paragraph | Grid) -> list[str]:
    if isinstance(item, Paragraph):
        return item.lines
    rows = ([cell.text for cell in dict.fromkeys(row)] for row in item.rows)
    return [" ".join(sorted(row, key=str.isdecimal)) for row in rows]  # the page may stand before the title


def _entries(item: Paragraph | Grid) -> list[Entry]:
    if isinstance(item, Grid) and item.ruled and len(item.rows[0]) > 3:
        return []
    lines = [" ".join(line.split()) for line in _lines(item)]
    ends = [(line, _PAGES.search(line[-70:])) for line in lines if line[-1:].isdigit() or line[-1:] == "쪽"]
    titles = [(letters(line.removesuffix(found[0])), int(found[1])) for line, found in ends if found]
    entries = [(title, number) for title, number in titles if 1 < len(title) < _LONGEST_ENTRY]
    front = [(letters(found[1]), 0) for line in lines if (found := _FRONT_PAGE.fullmatch(line))]
    return front + entries if len(front + entries) >= len(lines) / 3 else []


class _Book:
    """A price list has names and numbers too. What tells them apart is that the titles are found on the pages."""

    def __init__(self, pages: list[Page]) -> None:
        self._pages = pages

    @cached_property
    def _texts(self) -> dict[int, str]:
        return {
            page.number: letters(" ".join(x for each in page.paragraphs for x in each.lines)) for page in self._pages
        }

    def is_listed_by(self, entries: list[Entry], page: Page) -> bool:
        tagged = any(item.style.role == "TOC" for item in page.items)
        numbers = [number for _, number in entries]
        ascending = sum(a <= b for a, b in pairwise(numbers)) >= 0.8 * (len(numbers) - 1) and len(set(numbers)) > 1
        alphabetical = sum(a[0][0] <= b[0][0] for a, b in pairwise(entries)) >= 0.7 * len(entries)
        distinct = len({title for title, _ in entries}) > len(entries) / 2
        if tagged or not (distinct and (ascending or alphabetical)):
            return tagged
        sample = entries[:: len(entries) // _SAMPLE + 1]
        places = [[n for n, text in self._texts.items() if n != page.number and title in text] for title, _ in sample]
        if page.points_to_pages and ascending and (sum(map(bool, places)) >= len(sample) / 2 or len(entries) > _LONG):
            return True
        # Printed page numbers lag behind the file's, all by the same amount.
        lags = Counter(
            lag
            for (_, number), found in zip(sample, places, strict=True)
            if len(found) <= max(3, len(self._pages) / 3)
            for lag in (each - number for each in found)
        )
        needed = max(_FEWEST_ENTRIES, len(sample) * (0.3 if page.points_to_pages else 0.5))
        return len(set(numbers)) > 2 and max(lags.values(), default=0) >= needed
