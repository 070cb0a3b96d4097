"""Raised and lowered text, written so that it cannot be read as more digits of a number."""

import re
from collections.abc import Iterable
from itertools import groupby
from typing import Literal, NamedTuple

Shift = Literal["", "raised", "lowered"]

SHIFTS: dict[str | None, Shift] = {"superscript": "raised", "subscript": "lowered", "sup": "raised", "sub": "lowered"}

_RAISED = str.maketrans("0123456789+-−", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻")
_LOWERED = str.maketrans("0123456789+-−", "₀₁₂₃₄₅₆₇₈₉₊₋₋")
_BASE_OF_A_POWER = re.compile(r"(?:(?<![\d.,$€£₩¥])(?:10|2)|(?<![^\W\d])[a-z]\)|(?<!\w)[ex])$")
_EXPONENT = re.compile(r"[-−–+]?(?:\d+(?:\.\d+)?|[a-z])")
_UNIT = re.compile(r"(?<![^\W\d])[A-Za-zµμ]{1,2}$")
_NOTE_NUMBERS = re.compile(r"\d[\d,\s–-]*\)?")
_ORDINAL = re.compile(r"(?i)st|nd|rd|th|er|re|ème|[eoºª°%]")


class Run(NamedTuple):
    text: str
    shift: Shift = ""


def joined(runs: Iterable[Run]) -> str:
    pieces: list[str] = []
    before, marked = "", False
    for shift, group in groupby((run for run in runs if run.text), key=lambda run: run.shift):
        text = "".join(run.text for run in group)
        if shift and (mark := text.strip()):
            written = raised(before, mark) if shift == "raised" else lowered(before, mark)
            text = written + " " * text[-1].isspace()
        elif marked and (text[0].isdigit() or (len(pieces) == 1 and text[0].isalpha())):  # or a footnote's own number
            text = f" {text}"
        pieces.append(text)
        before, marked = (before + text[-12:])[-12:], bool(shift)
    return "".join(pieces)


def raised(before: str, mark: str) -> str:
    """A power as 10^6, a unit as m², and a footnote's mark apart from its word, as in $25 ¹."""
    if _EXPONENT.fullmatch(mark) and mark != "1" and _BASE_OF_A_POWER.search(before) and not _ORDINAL.fullmatch(mark):
        return f"^{mark}"
    if mark[0] in "-−+" and before[-1:].isdigit():
        return f"^{mark}"
    if _UNIT.search(before) and re.fullmatch(r"[-−]\d|[23]|\d?[-−+]", mark):
        return mark.translate(_RAISED)
    if _NOTE_NUMBERS.fullmatch(mark):
        return " " + mark.rstrip(")").translate(_RAISED)
    if mark.isalnum() and not _ORDINAL.fullmatch(mark) and (len(mark) == 1 or before[-1:].isdigit()):
        return f" ({mark})"
    return f" {mark}" if mark[0].isdigit() else mark


def lowered(before: str, mark: str) -> str:
    if mark.isdecimal() and not before[-1:].isdigit():
        return mark.translate(_LOWERED)
    return f"_{mark}" if before[-1:].isalnum() else mark
