"""The text of a Hangul document's paragraphs, as their formatting shows it."""

import re
from collections import defaultdict

from pipeline.readers import remarks
from pipeline.readers.office.archive import Element, tag
from pipeline.readers.office.numbering import spelt
from pipeline.readers.outline import BLANK, BULLET, STRUCK_OUT, Outline, check_box
from pipeline.readers.runs import Run, Shift, joined

_HEADING_STYLE = re.compile(r"(?i)(?:개요|제목|outline|heading|title) ?(\d?)")
_GAPS = {"lineBreak": "\n", "tab": " ", "nbSpace": " ", "fwSpace": " ", "hyphen": "-"}
_SHIFTS: dict[str, Shift] = {"supscript": "raised", "subscript": "lowered"}
_NO_LINE = ("NONE", "3D")  # older versions write 3D for no line
_NUMBER_STYLES = {
    **{"HANGUL_SYLLABLE": "ganada", "CIRCLED_DIGIT": "decimalEnclosedCircle", "LATIN_SMALL": "lowerLetter"},
    **{"LATIN_CAPITAL": "upperLetter", "ROMAN_SMALL": "lowerRoman", "ROMAN_CAPITAL": "upperRoman"},
}


class Formatting:
    def __init__(self, outline: Outline, header: Element) -> None:
        self._outline = outline
        named = ((style.get("id"), _HEADING_STYLE.search(style.get("name", ""))) for style in header.iter("{*}style"))
        self._levels = {name: int(found[1] or 0) for name, found in named if found}
        letters = [(each.get("id"), child) for each in header.iter("{*}charPr") for child in each]
        self._shifts = {name: _SHIFTS[tag(child)] for name, child in letters if tag(child) in _SHIFTS}
        self._struck = {
            n for n, each in letters if tag(each) == "strikeout" and each.get("shape", "NONE") not in _NO_LINE
        }
        self._lists = {each.get("id"): each.find("{*}heading") for each in header.iter("{*}paraPr")}
        self._numberings = {each.get("id"): each.findall("{*}paraHead") for each in header.iter("{*}numbering")}
        self._counts: dict[str, list[int]] = defaultdict(list)
        self._deleting = False  # a tracked deletion may run over several paragraphs
        self._fields: dict[str, tuple[Element, int]] = {}  # those that are open, and where their text starts

    def heading_level(self, paragraph: Element) -> int | None:
        return self._levels.get(paragraph.get("styleIDRef"))

    def mark(self, paragraph: Element) -> str:
        """Counts the paragraph, so call it once for each, in order."""
        listing = self._lists.get(paragraph.get("paraPrIDRef"))
        if listing is None or listing.get("type") != "NUMBER":
            return BULLET if listing is not None and listing.get("type") == "BULLET" else ""
        levels, depth = self._numberings.get(listing.get("idRef"), []), int(listing.get("level", 0))
        if depth >= len(levels):
            return ""
        counts = self._counts[listing.get("idRef")]
        counts[:] = [*counts, *[0] * (depth + 1)][: depth + 1]
        counts[depth] += 1
        shown = {
            f"^{n + 1}": spelt(
                max(count, 1) + max(int(level.get("start", 1)), 1) - 1, _NUMBER_STYLES.get(level.get("numFormat"), "")
            )
            for n, (count, level) in enumerate(zip(counts, levels, strict=False))
        }
        return re.sub(r"\^\w", lambda slot: shown.get(slot[0], ""), levels[depth].text or "")

    @property
    def in_contents(self) -> bool:
        return any(start.get("type") == "TABLEOFCONTENTS" for start, _ in self._fields.values())

    def text(self, paragraph: Element) -> str:
        """Call it once for each paragraph, in order."""
        runs: list[Run] = []
        self._fields = {key: (start, 0) for key, (start, _) in self._fields.items()}
        for run in paragraph.iterfind("{*}run"):
            letters = run.get("charPrIDRef")
            for part in run:
                if tag(part) == "ctrl":
                    self._follow_fields(part, runs)
                elif (text := self._text(part)).strip() and letters in self._struck:
                    self._outline.leave_out(STRUCK_OUT)
                else:
                    runs.append(Run(text, self._shifts.get(letters, "")))
        return joined(runs)

    def _follow_fields(self, control: Element, runs: list[Run]) -> None:
        for mark in control:
            if tag(mark) == "fieldBegin":
                self._fields[mark.get("id")] = mark, len(runs)
            elif tag(mark) == "hiddenComment":
                runs.append(Run(remarks.comment(_plain(mark))))
            elif tag(mark) == "fieldEnd" and mark.get("beginIDRef") in self._fields:
                start, first = self._fields.pop(mark.get("beginIDRef"))
                runs[first:] = _field(start, runs[first:])

    def _text(self, part: Element) -> str:
        if tag(part) != "t":
            return "" if self._deleting else _object_text(part)
        pieces = ["" if self._deleting else part.text or ""]
        for mark in part:
            self._deleting = tag(mark) == "deleteBegin" or (self._deleting and tag(mark) != "deleteEnd")
            pieces.append("" if self._deleting else _GAPS.get(tag(mark), "") + (mark.tail or ""))
        return "".join(pieces)


def _field(start: Element, runs: list[Run]) -> list[Run]:
    settings = {each.get("name"): each.text or "" for each in start.iterfind("{*}parameters/*")}
    kind, text = start.get("type"), "".join(run.text for run in runs).strip()
    if kind == "CLICK_HERE" and start.get("dirty") != "1" and text in ("", settings.get("Direction", "").strip()):
        return [Run(BLANK)]
    if kind == "MEMO":
        return [*runs, Run(remarks.comment(_plain(start), settings.get("Author")))]
    if kind == "HYPERLINK" and text:
        command = re.sub(r"\\(.)", r"\1", re.split(r"(?<!\\);", settings.get("Command", ""))[0])
        return [*runs, Run(remarks.link(settings.get("Path") or command))]
    return runs


def _object_text(part: Element) -> str:
    name = tag(part)
    if name in ("checkBtn", "radioBtn"):
        return f"{check_box(part.get('value') == 'CHECKED')}{part.get('caption', '')} "
    if name == "edit":
        return f" {part.findtext('{*}text') or BLANK} "
    if name == "comboBox":
        first = next((each.get("value") for each in part.iterfind("{*}listItem")), "")
        return f" {part.get('selectedValue') or first or BLANK} "
    return f" {part.findtext('{*}script') or ''} " if name == "equation" else ""


def _plain(element: Element) -> str:
    return " ".join(
        "".join(text for each in line.iter("{*}t") for text in each.itertext()) for line in element.iter("{*}p")
    )
