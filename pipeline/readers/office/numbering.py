"""The numbers that Word shows before clauses and list items, which the text itself does not hold."""

import re
from collections import defaultdict

from pipeline.readers.office.archive import Element, attribute, word_value
from pipeline.readers.outline import BOXES, BULLET

STYLE_BY_FIRST = {"a": "lowerLetter", "A": "upperLetter", "i": "lowerRoman", "I": "upperRoman"}  # as HTML names them

_ROMAN_TENS = ("", "x", "xx", "xxx", "xl", "l", "lx", "lxx", "lxxx", "xc")
_ROMAN_ONES = ("", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix")
_ALPHABETS = {
    "decimalZero": "01 02 03 04 05 06 07 08 09",
    "lowerLetter": "a b c d e f g h i j k l m n o p q r s t u v w x y z",
    "lowerRoman": " ".join(tens + ones for tens in _ROMAN_TENS for ones in _ROMAN_ONES),
    "decimalEnclosedCircle": "① ② ③ ④ ⑤ ⑥ ⑦ ⑧ ⑨ ⑩ ⑪ ⑫ ⑬ ⑭ ⑮ ⑯ ⑰ ⑱ ⑲ ⑳",
    "ganada": "가 나 다 라 마 바 사 아 자 차 카 타 파 하",
}


class Numbering:
    def __init__(self, parts: list[Element]) -> None:
        self._schemes = {attribute(x, "abstractNumId"): x for part in parts for x in part.iterfind("{*}abstractNum")}
        self._lists = {attribute(each, "numId"): each for part in parts for each in part.iterfind("{*}num")}
        self._counts: dict[str | None, list[int]] = defaultdict(list)
        self._begun: set[str | None] = set()

    def label(self, paragraph_and_styles: list[Element]) -> str:
        """Counts the paragraph, so call it once for each, in order."""
        marks = [mark for each in paragraph_and_styles if (mark := each.find("{*}pPr/{*}numPr")) is not None]
        name = next(filter(None, (word_value(mark, "numId") for mark in marks)), None)
        if name not in self._lists or (scheme := word_value(self._lists[name], "abstractNumId")) not in self._schemes:
            return ""
        levels = self._schemes[scheme].findall("{*}lvl")
        depth = int(word_value(marks[0], "ilvl") or 0)
        if depth >= len(levels) or word_value(levels[depth], "numFmt") == "none":
            return ""
        if word_value(levels[depth], "numFmt") == "bullet":
            return sign if (sign := word_value(levels[depth], "lvlText") or BULLET) in BOXES else BULLET
        counts = self._counts[scheme]
        counts[:] = counts[: depth + 1]
        fresh = len(counts) <= depth
        counts += [int(word_value(level, "start") or 1) for level in levels[len(counts) : depth + 1]]
        counts[depth] += not fresh
        if name not in self._begun and (restart := word_value(self._lists[name], "lvlOverride/{*}startOverride")):
            counts[depth] = int(restart)
        self._begun.add(name)
        styles = [word_value(level, "numFmt") or "" for level in levels]
        if levels[depth].find("{*}isLgl") is not None:  # Section 2.01 of Article II
            styles = [style if style == "decimalZero" else "" for style in styles]
        shown = {f"%{n + 1}": spelt(count, styles[n]) for n, count in enumerate(counts)}
        return re.sub(r"%\d", lambda slot: shown.get(slot[0], ""), word_value(levels[depth], "lvlText") or "")


def spelt(count: int, style: str) -> str:
    alphabet = _ALPHABETS.get(style.replace("upper", "lower"), "").split()
    shown = alphabet[count - 1] if 0 < count <= len(alphabet) else str(count)
    return shown.upper() if style.startswith("upper") else shown
