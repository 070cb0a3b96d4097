"""What Word keeps beside the text of its runs: form fields, links, comments and tables of contents."""

import re

from pipeline.readers import remarks
from pipeline.readers.office.archive import Archive, Element, attribute, tag, word_value
from pipeline.readers.outline import BLANK, check_box

_HYPERLINK = re.compile(r'(?i)\s*HYPERLINK\s+"?([^"\s\\][^"\s]*)"?(?:.*\\l\s+"([^"]+)")?')
_LISTING = re.compile(r"(?i)\s*(?:TOC|INDEX)\b")


def is_on(mark: Element | None) -> bool:
    return mark is not None and attribute(mark, "val") not in ("0", "false", "off")


class Fields:
    """Follows the fields of one paragraph, part by part."""

    def __init__(self) -> None:
        self._open: list[tuple[Element, list[str], list[str]]] = []  # each one's start, instruction and result

    def add_text(self, text: str) -> None:
        """To the result of the innermost open field, if there is one."""
        if self._open:
            self._open[-1][2].append(text)

    def step(self, part: Element) -> str:
        """What a field's mark or instruction adds to the text."""
        kind = attribute(part, "fldCharType")
        if kind == "begin":
            self._open.append((part, [], []))
            return _form_value(part)
        if self._open and tag(part) == "instrText":
            self._open[-1][1].append(part.text or "")
        elif self._open and kind == "end":
            start, instruction, result = self._open.pop()
            if not "".join(result).strip():
                return f" {BLANK} " if start.find("{*}ffData/{*}textInput") is not None else ""
            return field_link("".join(instruction))
        return ""


def field_link(instruction: str) -> str:
    found = _HYPERLINK.match(instruction)
    return remarks.link("#".join(filter(None, found.groups()))) if found else ""


def _form_value(start: Element) -> str:
    """Boxes and lists of the older kind have no text of their own."""
    if (tick := start.find("{*}ffData/{*}checkBox")) is not None:
        marks = [*tick.iterfind("{*}checked"), *tick.iterfind("{*}default"), None]
        return check_box(is_on(marks[0]))
    if (choices := start.find("{*}ffData/{*}ddList")) is not None:
        entries = [attribute(each, "val") or "" for each in choices.iterfind("{*}listEntry")]
        chosen = int(word_value(choices, "result") or word_value(choices, "default") or 0)
        return f" {''.join(entries[chosen : chosen + 1]).strip() or BLANK} "
    return ""


def control_value(control: Element, is_prompt: bool) -> str | None:
    """What stands for a content control's text: its box in any font, or no value at all. None keeps the text.

    Templates set their labels as placeholders too, so a prompt is told by its style or by its kind of control.
    """
    settings = {tag(each): each for each in control.iterfind("{*}sdtPr/*")}
    if "checkbox" in settings:
        return check_box(is_on(settings["checkbox"].find("{*}checked")))
    asks = is_prompt or not settings.keys().isdisjoint({"dropDownList", "comboBox", "date"})
    return BLANK if asks and is_on(settings.get("showingPlcHdr")) else None


def contents_entries(document: Element) -> set[Element]:
    """The paragraphs with text inside a table of contents, a list of figures or an index."""
    entries: set[Element] = set()
    if not any(_LISTING.match(each.text or "") for each in document.iter("{*}instrText")):
        return entries
    listings: list[set[Element] | None] = []
    for part in document.iter("{*}fldChar", "{*}instrText", "{*}t"):
        kind = attribute(part, "fldCharType")
        if kind == "begin":
            listings.append(None)
        elif kind == "end" and listings:
            entries |= listings.pop() or set()
        elif listings and tag(part) == "instrText" and _LISTING.match(part.text or ""):
            listings[-1] = set()
        elif tag(part) == "t":
            for listing in (each for each in listings if each is not None):
                listing.add(next(part.iterancestors("{*}p"), None))
    return entries


def resolved_paragraphs(archive: Archive, part: str) -> set[str | None]:
    """A comment that is marked as done is named by the id of its last paragraph."""
    states = (each for name in archive.linked(part, "commentsExtended") for each in archive.xml(name))
    return {attribute(each, "paraId") for each in states if attribute(each, "done") in ("1", "true")}
