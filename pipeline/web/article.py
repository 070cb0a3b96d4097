"""A page's article as paragraphs, word for word, without the menus, footers and comments around it.

Extractors that score blocks lose short paragraphs, and an answer is often one. This keeps all that is not marked as
something else.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from itertools import takewhile

from lxml import etree
from lxml.html import HtmlElement, HTMLParser

_NEVER_TEXT = """title script style noscript template svg iframe object canvas audio video select textarea button dialog
    nav aside footer annotation rt del s strike"""
_BLOCKS = """address article blockquote body caption center dd details div dl dt fieldset figcaption figure form h1 h2
    h3 h4 h5 h6 header hr li main ol p pre section summary table tr ul"""
_BLOCK_TAGS = frozenset(_BLOCKS.split())
_CONTAINERS = {"div", "section", "ul", "ol", "table", "form", "header", "sup"}
_FURNITURE_ROLES = {"navigation", "banner", "contentinfo", "complementary", "search", "dialog", "alertdialog", "menu"}
_FURNITURE_NAME = re.compile(
    r"(?:(?:site|page|main|top|global|post|vector)[-_])?"
    r"(?:nav|navbar|navbox|navigation|menu|dropdown|footer|sidebar|breadcrumbs?|comments?|cookies?|consent|share|social"
    r"|related|newsletter|ads?|advert|advertisement|toc|gnb|lnb|references?|reflist|noprint|catlinks)"
    r"(?:[-_](?:area|banner|bar|box|buttons|consent|container|links|list|notice|posts|section|wrap|wrapper))?",
    re.IGNORECASE,
)
_HIDDEN = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.IGNORECASE)
_DATES = "//meta[@property='article:published_time' or @itemprop='datePublished' or @name='date']/@content"
_HEADER_TEXT = ".//text()[not(ancestor::sup[contains(@class, 'reference')])]"
_LINKED_DATA_DATE = re.compile(r'"datePublished"\s*:\s*"([^"]{10})')
_CONTENT_SHARE = 0.6  # of a page's text; an `article` with less is a teaser, or one of several
_LONGEST_ROW = 1000  # characters; a longer one lays out the page
_MENU_SHARE = 0.8  # of a paragraph's text in links


@dataclass(frozen=True)
class Article:
    title: str
    text: str
    date: str | None


def read_article(html: str) -> Article:
    parser = HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True)
    # The parser would drop whatever follows an early end tag, which a browser shows.
    root = etree.fromstring(re.sub(r"(?i)</(?:body|html)>", "", html).encode(), parser)
    if root is None:
        return Article("", "", None)
    title, published = tidy(root.findtext(".//title") or ""), _published(root)
    etree.strip_elements(root, *_NEVER_TEXT.split(), with_tail=False)
    marked = root.xpath("(//main | //*[@role='main'] | //article)[position() <= 20]")
    enough = _length(root) * _CONTENT_SHARE
    content = next((part for part in reversed(marked) if _length(part) >= enough), root)
    return Article(title, "\n\n".join(_paragraphs(content, keep_link_lists=content is not root)), published)


def plain_text(fragment: str) -> str:
    """A snippet without its highlighting and entities."""
    return tidy(etree.fromstring(f"<p>{tidy(fragment)}</p>", HTMLParser()).text_content())


def tidy(text: str) -> str:
    """On one line, and without half a surrogate pair, which JSON allows and storage does not."""
    return " ".join(text.split()).encode(errors="replace").decode()


def _length(element: HtmlElement) -> float:
    return element.xpath("string-length(normalize-space())")


def _paragraphs(root: HtmlElement, keep_link_lists: bool) -> Iterator[str]:
    pieces: list[str] = []
    linked = open_links = 0
    wrappers, within_rows, columns = _wrappers(root), _within_rows(root), _column_names(root)
    walk = etree.iterwalk(root, events=("start", "end"))
    for event, element in walk:
        starts = event == "start"
        if element in within_rows:
            pieces.append(" ")
        elif element.tag in _BLOCK_TAGS or element is root or _is_blank_line(element):
            text = tidy("".join(pieces)).strip("| ")
            if text and (keep_link_lists or linked <= len(text) * _MENU_SHARE):
                yield text
            pieces, linked = [], 0
        if element.tag == "a" and element.get("href"):
            open_links += 1 if starts else -1
        if starts and element not in wrappers and _is_furniture(element):
            walk.skip_subtree()
            continue
        piece = _lead_in(element, pieces, columns) + (element.text or "") if starts else element.tail or ""
        if piece:
            pieces.append(piece)
            linked += len(piece.strip()) if open_links else 0


def _wrappers(root: HtmlElement) -> set[HtmlElement]:
    """What holds the headline is never furniture, though it may be named for its layout or hidden until scripts run."""
    wrappers = {root, *root.iter("body")}
    for headline in root.iter("h1", "main"):
        wrappers.update(takewhile(lambda ancestor: ancestor not in wrappers, headline.iterancestors()))
    return wrappers


def _within_rows(root: HtmlElement) -> set[HtmlElement]:
    """Blocks inside a table row's cells, which must not part a value from its label."""
    rows = (row for row in root.iter("tr") if row.find(".//table") is None and _length(row) <= _LONGEST_ROW)
    return {block for row in rows for block in row.iterdescendants(*_BLOCK_TAGS)}


def _column_names(root: HtmlElement) -> dict[HtmlElement, str]:
    """For each cell under a row of headers. A row with merged cells gets none, since it could get the wrong ones."""
    names: dict[HtmlElement, str] = {}
    for table in root.iter("table"):
        header: list[str] = []
        for row in table.xpath("tr | */tr"):
            cells = row.xpath("th | td")
            is_plain = all(cell.get("colspan", "1") == "1" for cell in cells)
            if all(cell.tag == "th" for cell in cells):
                header = [tidy(" ".join(cell.xpath(_HEADER_TEXT)))[:80] for cell in cells] if is_plain else []
            elif is_plain and len(cells) == len(header):
                names |= zip(cells, header, strict=True)
    return names


def _is_blank_line(element: HtmlElement) -> bool:
    if element.tag != "br" or (element.tail or "").strip():
        return False
    following = element.getnext()
    return following is not None and following.tag == "br"


def _lead_in(element: HtmlElement, pieces: list[str], columns: dict[HtmlElement, str]) -> str:
    if element.tag in ("td", "th"):
        return f" | {columns[element]}: " if columns.get(element) else " | "
    if element.tag == "sup" and pieces and pieces[-1][-1].isdigit() and (element.text or "").lstrip("-−").isdigit():
        return "^"  # or ten to the sixth would read as 106
    return " " if element.tag == "br" else ""


def _is_furniture(element: HtmlElement) -> bool:
    if element.get("hidden") not in (None, "until-found") or _HIDDEN.search(element.get("style", "")):
        return True
    names = element.get("class", "").split()
    if element.get("role") in _FURNITURE_ROLES or "mw-editsection" in names:
        return True
    if element.tag == "div":  # elsewhere an id is often made from a heading, such as "Cookies"
        names.append(element.get("id", ""))
    named = element.tag in _CONTAINERS and any(map(_FURNITURE_NAME.fullmatch, names))
    return named or (element.tag == "header" and element.getparent().tag == "body")


def _published(root: HtmlElement) -> str | None:
    linked_data = " ".join(root.xpath("//script[@type='application/ld+json']/text()"))
    for value in [*root.xpath(_DATES), *_LINKED_DATA_DATE.findall(linked_data)]:
        with suppress(ValueError):
            return date.fromisoformat(value[:10]).isoformat()
    return None
