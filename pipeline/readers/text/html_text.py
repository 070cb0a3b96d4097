"""The text that a page shows: without what is hidden or struck out, with its forms' values and raised text."""

import re
from collections import defaultdict

from lxml import etree

from pipeline.notes import Note
from pipeline.readers import remarks
from pipeline.readers.office.archive import Element
from pipeline.readers.outline import BLANK, HIDDEN_TEXT, STRUCK_OUT, Outline, check_box, tidy
from pipeline.readers.runs import Run, joined

ENTRY = "data-contents-entry"  # marks a block as a line of a table of contents, where its own format tells
HEADINGS = {"h1", "h2", "h3", "h4", "h5", "h6"}
BLOCKS = HEADINGS | {
    *("address", "article", "aside", "blockquote", "body", "button", "caption", "center", "dd", "details", "div", "dl"),
    *("dt", "fieldset", "figcaption", "figure", "footer", "form", "header", "hr", "legend", "li", "main", "ol"),
    *("option", "p", "pre", "section", "summary", "table", "tr", "ul"),
}
_NEVER_SHOWN = ("script", "style", "template", "title", "nav", "rt", "rp")
_NO_VALUE = ("hidden", "password", "submit", "reset", "button", "image", "file", "search")
_CLASS_RULE = re.compile(r"(?:^|,)\s*[a-z]*\.([\w-]+)\s*(?=,|$)")
_STRUCK = re.compile(r"(?i)text-decoration[-a-z]*\s*:[^;]{0,40}line-through")
_HIDDEN = re.compile(r"(?i)display\s*:\s*none|visibility\s*:\s*hidden")
_SHIFTED = re.compile(r"(?i)vertical-align\s*:\s*(su[pb])")


def keep_what_is_shown(outline: Outline, page: Element) -> None:
    """Empties what is struck out or hidden, and writes raised and lowered text out."""
    rules = _class_rules(page)
    for menu in page.xpath(".//nav[@*='toc' or @role='doc-toc' or not(.//a[not(starts-with(@href, '#'))])]"):
        menu.tag = "div" if len(menu.findall(".//li")) > 1 else "nav"  # a table of contents, and not a site's menu
    etree.strip_elements(page, *_NEVER_SHOWN, with_tail=False)
    kept = _never_hidden(page)
    for element in page.xpath(".//*[@style or @class or @hidden or self::del or self::s or self::strike]"):
        own = element.get("style", "")
        style = ";".join([own, *(rules.get(name, "") for name in element.get("class", "").split())])
        if element.tag in ("del", "s", "strike") or _STRUCK.search(style):
            _empty(outline, element, STRUCK_OUT)
        elif element.get("hidden") not in (None, "until-found") or _HIDDEN.search(own):
            if element not in kept and element.get("role") != "tabpanel":
                _empty(outline, element, HIDDEN_TEXT)
        elif element.tag == "span" and (shifted := _SHIFTED.search(style)):
            element.tag = shifted[1].lower()


def _class_rules(page: Element) -> dict[str, str]:
    """Word processors export their formatting as rules for single classes."""
    rules: dict[str, str] = defaultdict(str)
    for rule in "".join(sheet.text or "" for sheet in page.iter("style")).split("}"):
        selectors, _, declarations = rule.rpartition("{")
        if _STRUCK.search(declarations) or _SHIFTED.search(declarations):
            for name in _CLASS_RULE.findall(selectors[-500:]):
                rules[name] += f";{declarations}"
    return rules


def _never_hidden(page: Element) -> set[Element]:
    """A panel that a button unfolds, and what holds the headline and only waits for scripts to run."""
    unfolded = {name for names in page.xpath(".//@aria-controls") for name in names.split()}
    panels = {each for each in page.xpath(".//*[@id]") if each.get("id") in unfolded} if unfolded else set()
    return panels | set(page.xpath(".//body | (.//h1 | .//main)[position() <= 20]/ancestor::*"))


def _empty(outline: Outline, element: Element, what: Note) -> None:
    if any(text.strip() for text in element.itertext()):
        outline.leave_out(what)
    element.text = None
    del element[:]
    element.attrib.pop("alt", None)
    element.tag = "span" if element.tag in ("input", "select", "textarea") else element.tag


def write_values(page: Element) -> None:
    """A list gives only what is chosen in it, since every other choice would read as a fact."""
    for control in page.xpath(".//input | .//select | .//textarea | .//datalist"):
        value = _control_value(control)
        del control[:]
        control.tag, control.text = "span", f" {value} " if value else None


def _control_value(control: Element) -> str:
    kind = control.get("type", "").lower()
    if control.tag == "select":
        chosen = control.xpath(".//option[@selected][not(@disabled) and not(@value='')]")
        return ", ".join("".join(each.itertext()).strip() for each in chosen) or BLANK
    if control.tag == "datalist" or kind in _NO_VALUE:
        return ""
    if kind in ("checkbox", "radio"):
        return check_box(control.get("checked") is not None)
    return (control.text if control.tag == "textarea" else control.get("value")) or BLANK


class Inline:
    """Gathers the text of elements as they are walked. `prose_only` leaves out pictures and links' addresses."""

    def __init__(self, prose_only: bool) -> None:
        self._prose_only = prose_only
        self._runs: list[Run] = []
        self._raised = self._lowered = self._preformatted = 0

    def add(self, element: Element, starts: bool, with_tail: bool = True) -> None:
        name, step = element.tag, 1 if starts else -1
        self._raised += step * (name == "sup")
        self._lowered += step * (name == "sub")
        self._preformatted += step * (name == "pre")
        text = (element.text if starts else element.tail if with_tail else "") or ""
        text = text if self._preformatted else text.replace("\n", " ").replace("\r", " ")
        if starts and name == "img" and not self._prose_only:
            text = f" {element.get('alt', '')} "
        elif starts and name == "br":
            text = "\n"
        elif starts and name in ("td", "th") and any(run.text.strip() for run in self._runs[-3:]):
            text = f" | {text}"
        elif name in BLOCKS and not self._preformatted:
            text = f" {text}"
        if name == "a" and not starts and not (self._prose_only or self._raised) and length(element):
            self._runs.append(Run(remarks.link(element.get("href"))))
        if text:
            self._runs.append(Run(text, "raised" if self._raised else "lowered" if self._lowered else ""))

    def take(self) -> str:
        runs, self._runs = self._runs, []
        return joined(runs)


def length(element: Element) -> int:
    """Of its text, without white space."""
    return sum(len(word) for text in element.itertext() for word in text.split())


def flat(element: Element, prose_only: bool = False) -> str:
    inline = Inline(prose_only)
    for event, each in etree.iterwalk(element, events=("start", "end")):
        inline.add(each, event == "start", with_tail=each is not element)
    return tidy(inline.take())
