"""HTML, from a file, a book, an e-mail or the web. Everything that a browser shows is kept, except navigation menus."""

import re
from collections.abc import Iterator
from itertools import count, repeat

from lxml import etree

from pipeline.readers import limits
from pipeline.readers.dates import first_date
from pipeline.readers.office.archive import Element
from pipeline.readers.office.numbering import STYLE_BY_FIRST, spelt
from pipeline.readers.outline import BOXES, BULLET, Outline, tidy
from pipeline.readers.source import Source
from pipeline.readers.tables.merging import Spanning, span, spread
from pipeline.readers.tables.rows import add_form, add_table
from pipeline.readers.text.html_text import (
    BLOCKS,
    ENTRY,
    HEADINGS,
    Inline,
    flat,
    keep_what_is_shown,
    length,
    write_values,
)
from pipeline.records import Extraction

_LONGEST_CELL = 2_000  # letters; a longer one lays out the page
_LONGEST_ENTRY = 200
_NUMERAL = re.compile(r"\b[IVXLC]+\b|(?i:\b(?:chapter|part|item|section) (?=[\dIVX]))")
_SELF_CLOSED = re.compile(r"(?i)<(title|script|style|textarea|iframe)\b[^<>]*/>")  # XHTML; HTML reads them as open
_DATE_NAMES = (
    "article:modified_time",
    "datemodified",
    "dcterms.modified",
    "last-modified",
    "article:published_time",
    "datepublished",
    "dcterms.date",
    "dc.date",
    "date",
)
_SIGNS = ("$", "€", "£", "%", ")", ")%")


def read(source: Source) -> Extraction:
    return read_markup(source, source.markup())


def read_markup(source: Source, markup: str) -> Extraction:
    outline = Outline(source)
    if (page := parse(markup)) is not None:
        metas = page.iter("meta")
        stamps = {name.lower(): meta.get("content") for meta in metas for name in meta.values()}
        outline.date = first_date(*map(stamps.get, _DATE_NAMES))
        title = page.findtext("head/title") or ""
        add_element(outline, page)
        outline.title = title.strip() or next((flat(heading) for heading in page.iter("h1")), "")
    return outline.finish()


def add_html(outline: Outline, markup: str) -> None:
    if (page := parse(markup)) is not None:
        add_element(outline, page)


def parse(markup: str) -> Element | None:
    parser = etree.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True)
    # The parser would drop whatever follows an early end tag, which a browser shows.
    markup = re.sub(r"(?i)</(?:body|html)>", "", _SELF_CLOSED.sub("", markup))
    page = etree.fromstring(markup.encode(errors="replace"), parser)
    if any("depth" in error.message for error in parser.error_log):
        raise RecursionError
    return page


def add_element(outline: Outline, root: Element, prose_only: bool = False) -> None:
    """`prose_only` leaves out the descriptions of pictures, the addresses of links and the values in forms."""
    keep_what_is_shown(outline, root)
    if not prose_only:
        write_values(root)
    _Writer(outline, prose_only).add(root)


class _Writer:
    def __init__(self, outline: Outline, prose_only: bool) -> None:
        self._outline, self._prose_only, self._inline = outline, prose_only, Inline(prose_only)
        self._pointers: list[str] = []  # the words of the block's links to other parts of the document
        self._whole: Element | None = None  # the open element that is one block, whatever it holds
        self._lists: list[Iterator[str]] = []
        self._mark = ""

    def add(self, root: Element) -> None:
        walk = etree.iterwalk(root, events=("start", "end"))
        for event, element in walk:
            starts = event == "start"
            if element is self._whole or (self._whole is None and (element.tag in BLOCKS or _is_blank_line(element))):
                if not starts and element.get(ENTRY) is not None:
                    self._pointers = ["".join(element.itertext())]
                self._flush()
                self._whole = element if starts and _is_one_block(element) else None
                self._count(element, starts)
                if starts and element.tag == "table" and _holds_data(element):
                    _add_table(self._outline, element, self._prose_only)
                    walk.skip_subtree()
            if not starts and _points_within(element):
                self._pointers.append("".join(element.itertext()))
            self._inline.add(element, starts, with_tail=element is not root)
        self._flush()

    def _flush(self) -> None:
        text, name = self._inline.take(), "" if self._whole is None else self._whole.tag
        pointers, self._pointers = self._pointers, []
        if not text.strip():
            return
        mark, self._mark = self._mark, ""
        if name in HEADINGS:
            self._outline.add_heading(text if mark == BULLET else f"{mark} {text}", int(name[1]))
        elif name == "pre":
            self._outline.add_code(text)
        else:
            text = text.strip().removesuffix(" |")
            add = self._outline.add_entry if _is_an_entry(text, pointers) else self._outline.add_lines
            add(text, "" if mark == BULLET and text[:1] in BOXES else mark)

    def _count(self, element: Element, starts: bool) -> None:
        if element.tag in ("ol", "ul"):
            if starts:
                self._lists.append(_marks(element, element.get("start")))
            else:
                self._lists.pop()
            self._outline.depth += 1 if starts else -1
        elif element.tag == "blockquote":
            self._outline.quote_depth += 1 if starts else -1
        elif element.tag == "li":
            if starts and self._lists and element.get("value"):
                self._lists[-1] = _marks(element.getparent(), element.get("value"))
            self._mark = "" if not starts else next(self._lists[-1]) if self._lists else BULLET


def _points_within(element: Element) -> bool:
    return element.tag == "a" and element.get("href", "").startswith("#") and len(element.get("href")) > 1


def _is_an_entry(text: str, pointers: list[str]) -> bool:
    """Outside its links, it has nothing but its number and its page's."""
    if not pointers or len(text) > _LONGEST_ENTRY * len(pointers):
        return False
    linked, whole = (sum(map(str.isalpha, _NUMERAL.sub("", each))) for each in (" ".join(pointers), text))
    return 0 < whole <= linked


def _marks(listing: Element, start: str | None) -> Iterator[str]:
    if listing.tag != "ol":
        return repeat(BULLET)
    step = -1 if listing.get("reversed") is not None else 1
    first = int(start) if start and re.fullmatch(r"-?\d{1,9}", start) else 1 if step > 0 else len(listing)
    return (f"{spelt(number, STYLE_BY_FIRST.get(listing.get('type'), ''))}." for number in count(first, step))


def _is_one_block(element: Element) -> bool:
    """The blocks in a short row must not part a value from its label."""
    if element.tag == "tr":
        plain = next(element.iterdescendants("table", "pre", *HEADINGS), None) is None
        return plain and len(element) > 1 and length(element) < _LONGEST_CELL / 2
    return element.tag in HEADINGS or element.tag == "pre"


def _is_blank_line(element: Element) -> bool:
    following = element.getnext() if element.tag == "br" and not (element.tail or "").strip() else None
    return following is not None and following.tag == "br"


def _rows(table: Element) -> list[list[Element]]:
    rows = table.xpath("thead/tr | thead[th or td]") + table.xpath("tr | tbody/tr | form/tr") + table.xpath("tfoot/tr")
    return [row.xpath("td | th") for row in rows]


def _holds_data(table: Element) -> bool:
    """Rather than laying out a page, or being too broken to read as rows."""
    if next(table.iterdescendants("table", "h1", "h2"), None) is not None:
        return False
    rows = _rows(table)
    cells = [cell for row in rows for cell in row]
    if sum(length(each) for each in table.iter("a") if _points_within(each)) > 0.6 * length(table):
        return False  # a table of contents
    whole = sum(map(length, [*cells, *table.iterfind("caption")])) == length(table)
    covered = sum(min(span(cell.get("rowspan")), len(rows)) * min(span(cell.get("colspan")), 100) for cell in cells)
    in_proportion = covered < 100 * len(cells)
    return whole and in_proportion and 1 < len(rows) < len(cells) and max(map(length, cells)) < _LONGEST_CELL


def _add_table(outline: Outline, table: Element, prose_only: bool) -> None:
    rows = [row for row in _rows(table) if row]
    limits.refuse_over(limits.MAX_BLOCKS, len(rows), limits.BLOCKS)
    caption = tidy(" ".join(map(flat, table.iterfind("caption"))))
    outline.add_paragraph(caption)
    grid = spread([_with_signs([_cell(cell, prose_only) for cell in row]) for row in rows])
    unmerged = all(len(row) == len(cells) for row, cells in zip(grid, rows, strict=True))
    if not (unmerged and add_form(outline, grid, ([cell.tag == "th" for cell in row] for row in rows))):
        header = all(cell.tag == "th" for cell in rows[0]) if rows[0][0].tag == "th" else None
        add_table(outline, grid, header=header, caption=caption[:200])


def _cell(cell: Element, prose_only: bool) -> Spanning:
    return Spanning(flat(cell, prose_only), span(cell.get("rowspan")), min(span(cell.get("colspan")), 100))


def _with_signs(cells: list[Spanning]) -> list[Spanning]:
    """Financial reports give a currency or percent sign a cell of its own, to line up the figures."""
    joined: list[Spanning] = []
    for cell in cells:
        last = joined[-1] if joined else Spanning("")
        leads, trails = last.text in _SIGNS[:3] and cell.text[:1] in tuple("(0123456789"), cell.text in _SIGNS[3:]
        if leads or (trails and last.text[-1:].isdigit()):
            joined[-1] = Spanning(last.text + cell.text, last.rows, last.columns + cell.columns)
        else:
            joined.append(cell)
    return joined
