"""Mends a text layer that names some glyphs wrongly, as PDFs printed on a Mac often do.

Such a file gives "01'05%)Mon*" for "01.05 (Mon)". Its letters and digits are exact, which OCR would not be, and the few
signs concerned are told apart by where their ink lies. A misnamed ligature, as in "Func3on", is read by OCR, once.
"""

import re
from collections import Counter
from collections.abc import Callable

from pipeline.readers.pdf.characters import Characters
from pipeline.readers.pdf.layout.geometry import Box, Word

_FIRST_CODES = re.compile("[!-+]")  # which a font's unnamed glyphs get, in the order of their first use
_SUSPECT = re.compile("[!-@]")
_UNNAMED = re.compile("(?<=[A-Za-z])\ufffd|\ufffd(?=[a-z])")
_MISNAMED = re.compile(rf"{_UNNAMED.pattern}|(?<=[A-Za-z])[!-@A-Z](?=[a-z])|(?<!\w)[!-@](?=[a-z]{{2}})")
_LIGATURE = "([ft][ftijl]{1,2})"
_MOST_READINGS = 30  # in one document
_SAMPLES = 3  # of each code
# By shape: the characters that have it. Any other is taken for the first.
_ALIKE = (" ", ".", ",", "·-", "-=", "~-=", "'\"*", ":;!", "/", "([<1!", ")]>1!")


def has_wrong_signs(characters: Characters) -> bool:
    """It shows in a visible character that has no ink, beside one that has."""
    text, tried = characters.text, Counter[str]()
    for found in _FIRST_CODES.finditer(text):
        tried[found[0]] += 1
        if tried[found[0]] <= _SAMPLES and not _has_ink(characters, number := found.start()):
            beside = (n for n in (number - 1, number + 1) if text[n : n + 1].isalnum())
            if any(_has_ink(characters, n) for n in beside):
                return True
    return False


def with_signs_mended(characters: Characters) -> str:
    """Only in the fonts that have such a fault."""
    suspects = [found.start() for found in _SUSPECT.finditer(characters.text)]
    fonts = {_family(characters, number) for number in suspects if not _has_ink(characters, number)}
    text = list(characters.text)
    for number in suspects:
        shape = _shape(characters, number) if _family(characters, number) in fonts else None
        alike = next((each for each in _ALIKE if each[0] == shape), text[number])
        text[number] = text[number] if text[number] in alike else alike[0]
    return "".join(text)


class Ligatures:
    """Remembers, for one document, what each doubtful glyph was found to be."""

    def __init__(self) -> None:
        self._found: dict[tuple[str, str], str] = {}

    def mended(self, word: Word, characters: Characters, misnamed: bool, read: Callable[[Box], str]) -> Word:
        """`read` gives what OCR sees in a part of the page."""
        text = word.text
        for found in reversed(list((_MISNAMED if misnamed else _UNNAMED).finditer(text))):
            at, number = found.start(), word.number + found.start()
            if characters.text[number : number + 1] != found[0] or _shape(characters, number):
                continue
            # Every unnamed glyph comes as the same character, so those are told apart by their words.
            glyph = characters.font(number), text.strip(" .,").lower() if found[0] == "\ufffd" else found[0]
            if glyph not in self._found and len(self._found) < _MOST_READINGS:
                before, after = (re.escape(part.strip()) for part in (text[:at][-2:], text[at + 1 :][:2]))
                seen = re.search(f"{before}{_LIGATURE}{after}", read(word.box))
                self._found[glyph] = seen[1] if seen else found[0]
            text = text[:at] + self._found.get(glyph, found[0]) + text[at + 1 :]
        return word._replace(text=text)


def _family(characters: Characters, number: int) -> str:
    return re.split("[-,_]", characters.font(number))[0]


def _has_ink(characters: Characters, number: int) -> bool:
    ink = characters.ink(number)
    return min(ink.width, ink.height) > 0.1


def _shape(characters: Characters, number: int) -> str | None:
    """None for what is as large as a digit. Lengths are in ems, and heights are above the baseline."""
    if not _has_ink(characters, number):
        return " "
    ink, size, baseline = characters.ink(number), characters.size(number), characters.baseline(number, 0)
    if not size or abs(characters.quarter_turns(number)) > 0.1:
        return None
    width, top, bottom = ink.width / size, (baseline - ink.top) / size, (baseline - ink.bottom) / size
    if top - bottom < 0.35:
        return _small_shape(width, top, bottom)
    if width < 0.2 and (top < 0.65 or bottom > 0.04):
        return ":"
    if top - bottom < 0.88 or width > 0.45:
        return None
    if width > 0.3:
        return "/"
    return "(" if ink.centre[0] > characters.box(number).centre[0] else ")"


def _small_shape(width: float, top: float, bottom: float) -> str:
    if bottom > 0.42:
        return "'"
    if top < 0.25:
        return "," if bottom < -0.08 else "."
    if width < 0.22:
        return "·"
    return "~" if top - bottom > 0.12 else "-"
