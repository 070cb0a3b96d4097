"""A page's article as paragraphs, word for word, without the menus, footers and comments around it.

Extractors that score blocks lose short paragraphs, and an answer is often one. This keeps all that is not marked as
something else.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import date

from lxml import etree
from lxml.html import HtmlElement, HTMLParser

_NEVER_TEXT = """head script style noscript template svg iframe object canvas audio video select textarea button dialog
    nav aside footer annotation rt"""
_BLOCKS = """address article blockquote body caption center dd details div dl dt fieldset figcaption figure form h1 h2
    h3 h4 h5 h6 header hr li main ol p pre section summary table tr ul"""
_NEVER_TEXT_TAGS, _BLOCK_TAGS = frozenset(_NEVER_TEXT.split()), frozenset(_BLOCKS.split())
_FURNITURE_ROLES = {"navigation", "banner", "contentinfo", "complementary", "search", "dialog", "alertdialog", "menu"}
_FURNITURE_NAME = re.compile(
    r"(?:^|\s)(?:(?:site|page|main|top|global|post)[-_])?"
    r"(?:nav|navbar|navbox|navigation|menu|footer|sidebar|breadcrumbs?|comments?|cookies?|consent|share|social|related"
    r"|newsletter|ads?|advert|advertisement|toc|gnb|lnb|reference|references|reflist|noprint|catlinks|mw-editsection)"
    r"(?:[-_](?:area|banner|bar|box|buttons|container|links|list|notice|posts|section|wrap|wrapper))?(?=\s|$)",
    re.IGNORECASE,
)
_HIDDEN = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.IGNORECASE)
_DATES = (
    "//meta[@property='article:published_time' or @itemprop='datePublished' or @name='date']/@content"
    " | //time[@itemprop='datePublished']/@datetime"
)
_LINKED_DATA_DATE = re.compile(r'"datePublished"\s*:\s*"([^"]{10})')
_MOSTLY = 0.8


@dataclass(frozen=True)
class Article:
    title: str
    text: str
    date: str | None


def read_article(html: str) -> Article:
    root = etree.fromstring(html.encode(), HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True))
    if root is None:
        return Article("", "", None)
    return Article(_tidy(root.findtext(".//title") or ""), "\n\n".join(_paragraphs(_content(root))), _published(root))


def plain_text(fragment: str) -> str:
    """A snippet without its highlighting and entities."""
    root = etree.fromstring(f"<p>{fragment}</p>".encode(errors="replace"), HTMLParser(encoding="utf-8"))
    return _tidy(root.text_content())


def _tidy(text: str) -> str:
    return " ".join(text.split())


def _content(root: HtmlElement) -> HtmlElement:
    """The part marked as the content, unless most of the page's text is elsewhere."""
    etree.strip_elements(root, "noscript", "template", with_tail=False)
    marked = root.xpath("(//main | //*[@role='main'] | //article)[position() <= 20]")
    whole = _length(root)
    return next((part for part in reversed(marked) if _length(part) >= whole * 0.6), root)


def _length(element: HtmlElement) -> int:
    return sum(map(len, _paragraphs(element)))


def _paragraphs(root: HtmlElement) -> Iterator[str]:
    pieces: list[str] = []
    linked = open_links = 0
    walk = etree.iterwalk(root, events=("start", "end"))
    for event, element in walk:
        starts, tag = event == "start", element.tag
        if tag in _BLOCK_TAGS or element is root or (tag == "br" and _ends_paragraph(element)):
            text = _tidy("".join(pieces)).strip("| ")
            if text and linked <= len(text) * _MOSTLY:
                yield text
            pieces, linked = [], 0
        if tag == "a" and element.get("href") and element.getparent().tag in ("li", "div", "body", "span"):
            open_links += 1 if starts else -1
        if starts and element is not root and _is_furniture(element):
            walk.skip_subtree()
            continue
        if starts:
            pieces.append(_separator(element))
        piece = (element.text if starts else element.tail) or ""
        pieces.append(piece)
        linked += len(_tidy(piece)) if open_links else 0


def _ends_paragraph(line_break: HtmlElement) -> bool:
    following = line_break.getnext()
    return following is not None and following.tag == "br" and not (line_break.tail or "").strip()


def _separator(element: HtmlElement) -> str:
    if element.tag in ("td", "th"):
        return " | "
    return " " if element.tag == "br" else ""


def _is_furniture(element: HtmlElement) -> bool:
    if element.tag in _NEVER_TEXT_TAGS or element.get("role") in _FURNITURE_ROLES:
        return True
    if element.tag == "body":
        return False
    if element.tag == "header" and element.getparent().tag == "body":
        return True
    hidden = element.get("hidden") not in (None, "until-found") or _HIDDEN.search(element.get("style", ""))
    return bool(hidden or _FURNITURE_NAME.search(f"{element.get('class', '')} {element.get('id', '')}"))


def _published(root: HtmlElement) -> str | None:
    linked_data = " ".join(root.xpath("//script[@type='application/ld+json']/text()"))
    for value in [*root.xpath(_DATES), *_LINKED_DATA_DATE.findall(linked_data)]:
        with suppress(ValueError):
            return date.fromisoformat(value[:10]).isoformat()
    return None
