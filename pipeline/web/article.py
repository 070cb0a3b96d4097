"""A page's article as paragraphs, word for word, without the menus, footers and comments around it.

Extractors that score blocks lose short paragraphs, and an answer is often one. This keeps all that is not marked as
something else.
"""

import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from itertools import takewhile

from lxml import etree
from lxml.html import HTMLParser

from pipeline.errors import ReadError
from pipeline.readers.office.archive import Element
from pipeline.readers.outline import Outline
from pipeline.readers.text.html import add_element, parse
from pipeline.readers.text.html_text import BLOCKS

_NEVER_TEXT = """title script noscript template svg iframe object canvas audio video select textarea button dialog
    nav aside footer annotation"""
_CONTAINERS = {"div", "section", "ul", "ol", "table", "form", "header", "sup"}
_BOILERPLATE_ROLES = {"navigation", "banner", "contentinfo", "complementary", "search", "dialog", "alertdialog", "menu"}
_BOILERPLATE_NAME = re.compile(
    r"(?:(?:site|page|main|top|global|post|vector)[-_])?"
    r"(?:nav|navbar|navbox|navigation|menu|dropdown|footer|sidebar|breadcrumbs?|comments?|cookies?|consent|share|social"
    r"|related|newsletter|ads?|advert|advertisement|toc|gnb|lnb|references?|reflist|noprint|catlinks)"
    r"(?:[-_](?:area|banner|bar|box|buttons|consent|container|links|list|notice|posts|section|wrap|wrapper))?",
    re.IGNORECASE,
)
_DATES = "//meta[@property='article:published_time' or @itemprop='datePublished' or @name='date']/@content"
_LINKED_DATA_DATE = re.compile(r'"datePublished"\s*:\s*"([^"]{10})')
_CONTENT_SHARE = 0.6  # of a page's text; an `article` with less is a teaser, or one of several
_MENU_SHARE = 0.8  # of a paragraph's text in links


@dataclass(frozen=True)
class Article:
    title: str
    text: str
    date: str | None


def read_article(html: str) -> Article:
    """Raises ValueError for a page that is past the readers' limits."""
    try:
        root = parse(html)
        if root is None:
            return Article("", "", None)
        title, published, outline = one_line(root.findtext(".//title") or ""), _published(root), Outline()
        add_element(outline, _content(root), prose_only=True)
    except (ReadError, RecursionError) as error:
        raise ValueError("the page is past a limit") from error
    return Article(title, "\n\n".join(block.text for block in outline.blocks), published)


def plain_text(fragment: str) -> str:
    """A snippet without its highlighting and entities."""
    return one_line(etree.fromstring(f"<p>{one_line(fragment)}</p>", HTMLParser()).text_content())


def one_line(text: str) -> str:
    """On one line, and without half a surrogate pair, which JSON allows and storage does not."""
    return " ".join(text.split()).encode(errors="replace").decode()


def _content(root: Element) -> Element:
    """The part that holds the article, with the page's style sheets and without its boilerplate."""
    sheets = list(root.iter("style"))
    etree.strip_elements(root, "style", *_NEVER_TEXT.split(), with_tail=False)
    marked = root.xpath("(//main | //*[@role='main'] | //article)[position() <= 20]")
    enough = _length(root) * _CONTENT_SHARE
    content = next((part for part in reversed(marked) if _length(part) >= enough), root)
    wrappers = _wrappers(content)
    for element in list(content.iter()):
        if element not in wrappers and (_is_boilerplate(element) or (content is root and _is_menu_entry(element))):
            element.clear(keep_tail=True)
    for sheet in sheets:
        etree.SubElement(content, "style").text = sheet.text
    return content


def _length(element: Element) -> float:
    return element.xpath("string-length(normalize-space())")


def _is_menu_entry(element: Element) -> bool:
    """A paragraph that is little but links. In a table they are values."""
    if element.tag not in BLOCKS or next(element.iterdescendants(*BLOCKS), None) is not None:
        return False
    linked = sum(map(_length, element.iterfind(".//a[@href]")))
    return linked > 0 and linked > _length(element) * _MENU_SHARE and not element.xpath("ancestor-or-self::tr")


def _wrappers(root: Element) -> set[Element]:
    """What holds the headline is never boilerplate, though it may be named for its layout."""
    wrappers = {root, *root.iter("body")}
    for headline in root.iter("h1", "main"):
        wrappers.update(takewhile(lambda ancestor: ancestor not in wrappers, headline.iterancestors()))
    return wrappers


def _is_boilerplate(element: Element) -> bool:
    names = element.get("class", "").split()
    if element.get("role") in _BOILERPLATE_ROLES or "mw-editsection" in names:
        return True
    if element.tag == "div":  # elsewhere an id is often made from a heading, such as "Cookies"
        names.append(element.get("id", ""))
    named = element.tag in _CONTAINERS and any(map(_BOILERPLATE_NAME.fullmatch, names))
    return named or (element.tag == "header" and element.getparent().tag == "body")


def _published(root: Element) -> str | None:
    linked_data = " ".join(root.xpath("//script[@type='application/ld+json']/text()"))
    for value in [*root.xpath(_DATES), *_LINKED_DATA_DATE.findall(linked_data)]:
        with suppress(ValueError):
            return date.fromisoformat(value[:10]).isoformat()
    return None
