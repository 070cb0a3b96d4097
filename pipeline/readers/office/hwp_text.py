"""The text of a Hangul document's paragraphs, as their formatting shows it."""

import re
from collections import defaultdict

from pipeline.readers.office.archive import Element, tag
from pipeline.readers.office.numbering import spelt
from pipeline.readers.outline import BULLET, STRUCK_OUT, Outline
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

    def text(self, paragraph: Element) -> str:
        runs = []
        for run in paragraph.iterfind("{*}run"):
            text, letters = "".join(map(_text, run)), run.get("charPrIDRef")
            if letters not in self._struck:
                runs.append(Run(text, self._shifts.get(letters, "")))
            elif text.strip():
                self._outline.leave_out(STRUCK_OUT)
        return joined(runs)


def _text(part: Element) -> str:
    if tag(part) != "t":
        return f" {part.findtext('{*}script') or ''} " if tag(part) == "equation" else ""
    pieces, deleted = [part.text or ""], False
    for mark in part:
        deleted = tag(mark) == "deleteBegin" or (deleted and tag(mark) != "deleteEnd")
        pieces.append("" if deleted else _GAPS.get(tag(mark), "") + (mark.tail or ""))
    return "".join(pieces)
