"""Web pages. Everything that a browser shows is kept, except navigation menus."""

import re

from lxml import etree

from pipeline.readers import limits
from pipeline.readers.archive import Element
from pipeline.readers.dates import first_date
from pipeline.readers.merging import Spanning, span, spread
from pipeline.readers.outline import Outline, tidy
from pipeline.readers.source import Source
from pipeline.readers.tables import add_table
from pipeline.records import Extraction

_NOT_SHOWN = ("script", "style", "template", "title", "nav", "rt", "rp")
_HEADINGS = {"h1", "h2", "h3", "h4", "h5", "h6"}
_BLOCKS = _HEADINGS | {
    *("address", "article", "aside", "blockquote", "body", "button", "caption", "center", "dd", "details", "div", "dl"),
    *("dt", "fieldset", "figcaption", "figure", "footer", "form", "header", "hr", "legend", "li", "main", "ol"),
    *("option", "p", "pre", "section", "summary", "table", "tr", "ul"),
}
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
    outline = Outline(source)
    if (page := _parse(source.text())) is not None:
        metas = page.iter("meta")
        stamps = {name.lower(): meta.get("content") for meta in metas for name in meta.values()}
        outline.date = first_date(*map(stamps.get, _DATE_NAMES))
        title = page.findtext("head/title") or ""
        _add_body(outline, page)
        outline.title = title.strip() or next((_flat(heading) for heading in page.iter("h1")), "")
    return outline.finish()


def add_html(outline: Outline, markup: str) -> None:
    if (page := _parse(markup)) is not None:
        _add_body(outline, page)


def _parse(markup: str) -> Element | None:
    parser = etree.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True)
    # The parser would drop whatever follows an early end tag, which a browser shows.
    markup = re.sub(r"(?i)</(?:body|html)>", "", _SELF_CLOSED.sub("", markup))
    page = etree.fromstring(markup.encode(), parser)
    if any("depth" in error.message for error in parser.error_log):
        raise RecursionError
    return page


def _add_body(outline: Outline, page: Element) -> None:
    etree.strip_elements(page, *_NOT_SHOWN, with_tail=False)
    pieces: list[str] = []
    heading = preformatted = 0

    def flush() -> None:
        (outline.add_heading if heading else outline.add_lines)("".join(pieces))
        pieces.clear()

    walk = etree.iterwalk(page, events=("start", "end"))
    for event, element in walk:
        name, step = element.tag, 1 if event == "start" else -1
        if name in _BLOCKS and not (heading and name not in _HEADINGS):
            flush()
        heading += step * (name in _HEADINGS)
        preformatted += step * (name == "pre")
        if event == "start" and name == "table" and _holds_data(element):
            _add_table(outline, element)
            walk.skip_subtree()
            continue
        text = (element.text if event == "start" else element.tail) or ""
        pieces.append(_mark(element) if event == "start" else "")
        pieces.append(text if preformatted else text.replace("\n", " ").replace("\r", " "))
    flush()


def _mark(element: Element) -> str:
    if element.tag == "img":
        return f" {element.get('alt', '')} "
    return {"br": "\n", "td": " ", "th": " "}.get(element.tag, "")


def _rows(table: Element) -> list[list[Element]]:
    rows = table.xpath("thead/tr | thead[th or td]") + table.xpath("tr | tbody/tr | form/tr") + table.xpath("tfoot/tr")
    return [row.xpath("td | th") for row in rows]


def _holds_data(table: Element) -> bool:
    """Rather than laying out a page, or being too broken to read as rows."""
    if next(table.iterdescendants("table", "h1", "h2"), None) is not None:
        return False
    rows = _rows(table)
    cells = [cell for row in rows for cell in row]
    whole = sum(map(_letters, [*cells, *table.iterfind("caption")])) == _letters(table)
    return whole and 1 < len(rows) < len(cells) and max(map(_letters, cells)) < 2_000


def _letters(element: Element) -> int:
    return sum(len(word) for text in element.itertext() for word in text.split())


def _add_table(outline: Outline, table: Element) -> None:
    rows = [row for row in _rows(table) if row]
    limits.refuse_over(limits.MAX_BLOCKS, len(rows), "paragraphs and rows")
    for caption in table.iterfind("caption"):
        outline.add_paragraph(_flat(caption))
    grid = spread([_with_signs([_cell(cell) for cell in row]) for row in rows])
    header = True if all(cell.tag == "th" for cell in rows[0]) else False if rows[0][0].tag == "th" else None
    add_table(outline, grid, header=header)


def _cell(cell: Element) -> Spanning:
    return Spanning(_flat(cell), span(cell.get("rowspan")), min(span(cell.get("colspan")), 100))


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


def _flat(element: Element) -> str:
    pieces = []
    for event, each in etree.iterwalk(element, events=("start", "end")):
        pieces.append(" " if each.tag in _BLOCKS else _mark(each) if event == "start" else "")
        pieces.append((each.text if event == "start" else each.tail if each is not element else "") or "")
    return tidy("".join(pieces))
