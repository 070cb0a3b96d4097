"""A PDF page's words, as the page shows them."""

import ctypes
import math
import re
from bisect import bisect
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from pipeline.readers.pdf.layout.geometry import Box, Style, Word, around
from pipeline.readers.runs import Run, Shift, joined

# PDFium gives a line-end hyphen as U+0002 or U+FFFE, with no line break after it.
_LINE = re.compile(r"[^\r\n\x02\ufffe]+[\x02\ufffe]?")
_WORD = re.compile(r"(\S+)\s*")
_CHARACTER = re.compile(r"(\S)\s*")
_LEADER = re.compile(r"(?:[.·․‥…] ?){5,}|…{2,}")
_SHORT_LEADER = re.compile(r"(?:[.·․‥…] ?){2,}|…|(?<= )\.(?= )")  # on a page of long ones, after a long label
_INNER_DIGIT = re.compile(r"\d[^\s\d]*[^\s\d]$|[^\W\d]\d")
# What a font that does not name its letters gives. Single ones are bullets and mathematical signs.
_UNREADABLE = re.compile("[\x00\x01\x03-\x08\x0e-\x1f\ufffd\ue000-\uefff]+")
_MISDECODED = re.compile("[\x80-\x9f\xa1-\xff]{4,}")  # Hangul or Cyrillic bytes, taken for Western letters
_GARBLED_WORDS = 5
_BOLD = re.compile(rb"(?i)bold|black|heavy|demi|-medi\b|cmbx|sfbx")
_FIXED_WIDTH = re.compile(rb"(?i)courier|consolas|mono(?!type)|menlo|monaco|console|cmtt|sftt")
_SPELT_OUT = str.maketrans({"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl", "\x02": "-", "\ufffe": "-"})
_SYMBOL_BULLET = re.compile(r"^[\x7f\uf000-\uf8ff](?=\s|$)")
_FIXED_PITCH = 1  # among a font's flags
_SLANT = 0.2  # of a quarter turn; a skewed scan's text has less
_WATERMARK_SIZE = 36  # points
_PALE = 0.33  # of black's contrast with the paper


class PageText:
    """`words` are by the quarter turns that bring them upright, each in the order in which the file draws them."""

    def __init__(self, page: pdfium.PdfPage) -> None:
        self._page = page.get_textpage()
        if page.get_rotation() == 180 and raw.FPDFText_GetCharAngle(self._page.raw, 0) == 0:
            page.set_rotation(0)  # shown upside down, a table's cells would come from right to left
            self._page = page.get_textpage()
        self._handle = self._page.raw
        text = self._page.get_text_range()
        if len(text) != (count := self._page.count_chars()):
            text = "".join(chr(min(raw.FPDFText_GetUnicode(self._handle, n), 0x10FFFF)) for n in range(count))
        self._text = text = _without_leaders(text)
        self.words: dict[int, list[Word]] = defaultdict(list)
        self.length = len(text)
        wholly = _is_garbled(text) or self._is_unmapped()
        self.garbled = wholly or sum(len(run) > 2 for run in _UNREADABLE.findall(text)) >= _GARBLED_WORDS
        lines = [] if wholly else [x for x in _LINE.finditer(text) if not (self.garbled and _is_garbled(x[0]))]
        plain = [line for line in lines if not self._is_watermark(line)]
        self.watermarked = 0 < len(plain) < len(lines)
        for line in plain or lines:
            self._add_words(*line.span())

    def all_words(self) -> list[Word]:
        """Every word, in the page's own coordinates."""
        return [word._replace(box=word.box.turned(-turn)) for turn, words in self.words.items() for word in words]

    def style_of(self, words: Sequence[Word]) -> Style:
        middle = words[len(words) // 2].number
        fonts = [self._font(number) for number in {middle, words[0].number, words[-1].number}]
        return Style(self._size(middle), all(map(_BOLD.search, fonts)), all(map(_FIXED_WIDTH.search, fonts)))

    def remove_struck(self, turn: int, paths: Sequence[Box]) -> bool:
        """Whether any line ran through words and no further, unlike a table's rule."""
        words = self.words.get(turn, [])
        order = sorted(range(len(words)), key=lambda index: words[index].box.centre[1])
        levels = [words[index].box.centre[1] for index in order]
        strokes: dict[int, list[Box]] = defaultdict(list)
        for path in (path for path in paths if path.height < 3 < path.width):
            near = order[bisect(levels, path.top - 6) : bisect(levels, path.bottom + 3)]
            if hit := [index for index in near if _runs_through(path, words[index].box)]:
                reach = around(words[index].box for index in hit)
                if reach.left - reach.height < path.left and path.right < reach.right + reach.height:
                    for index in hit:
                        strokes[index].append(path)
        for index, its_strokes in strokes.items():
            words[index] = self._unstruck(words[index], turn, its_strokes)
        words[:] = [word for word in words if word.text.strip()]
        return bool(strokes)

    def _unstruck(self, word: Word, turn: int, strokes: list[Box]) -> Word:
        numbers = range(word.number, self._end_of(word))
        middles = (self._box(number, turn).centre[0] for number in numbers)
        kept = [n for n, x in zip(numbers, middles, strict=True) if not any(s.left <= x <= s.right for s in strokes)]
        return word._replace(text=_spelt("".join(self._text[number] for number in kept)) + " ")

    def _end_of(self, word: Word) -> int:
        found = _WORD.match(self._text, word.number, word.number + len(word.text.strip()))
        return found.end(1) if found else word.number + 1

    def _box(self, number: int, turn: int) -> Box:
        rectangle = raw.FS_RECTF()
        raw.FPDFText_GetLooseCharBox(self._handle, number, rectangle)
        return _box(rectangle).turned(turn)

    def _size(self, number: int) -> float:
        matrix = raw.FS_MATRIX()
        raw.FPDFText_GetMatrix(self._handle, number, matrix)
        return round(raw.FPDFText_GetFontSize(self._handle, number) * math.hypot(matrix.c, matrix.d), 1)

    def _baseline(self, number: int, turn: int) -> float:
        x, y = ctypes.c_double(), ctypes.c_double()
        raw.FPDFText_GetCharOrigin(self._handle, number, x, y)
        return Box(x.value, -y.value, x.value, -y.value).turned(turn).top

    def _font(self, number: int) -> bytes:
        name, flags = ctypes.create_string_buffer(128), ctypes.c_int()
        raw.FPDFText_GetFontInfo(self._handle, number, name, len(name), flags)
        return name.value + b" mono" * (flags.value & _FIXED_PITCH and self._text[number].isascii())

    def _is_unmapped(self) -> bool:
        """A font that does not name its letters may still give printable ones, which then spell no words."""
        sample = [n for n in range(0, self.length, self.length // 40 + 1) if not self._text[n].isspace()]
        unmapped = sum(raw.FPDFText_HasUnicodeMapError(self._handle, number) == 1 for number in sample)
        usual = sum(letter in "aeiou0123456789" for letter in self._text)
        return unmapped > len(sample) * 0.8 and usual < self.length * 0.12

    def _is_watermark(self, line: re.Match[str]) -> bool:
        """Slanted, or large and pale."""
        number = line.end() - len(line[0].lstrip())
        if number == line.end():
            return False
        matrix = raw.FS_MATRIX()
        raw.FPDFText_GetMatrix(self._handle, number, matrix)
        if _SLANT < math.atan2(matrix.b, matrix.a) / (math.pi / 2) % 1 < 1 - _SLANT:
            return True
        if self._size(number) < _WATERMARK_SIZE:
            return False
        *colour, opacity = (ctypes.c_uint(255) for _ in range(4))
        raw.FPDFText_GetFillColor(self._handle, number, *colour, opacity)
        contrast = (1 - min(each.value for each in colour) / 255) * opacity.value / 255
        return 0.02 < contrast < _PALE  # white is a title on a dark ground

    def _add_words(self, start: int, end: int, pattern: re.Pattern[str] = _WORD) -> None:
        first, last = raw.FS_RECTF(), raw.FS_RECTF()
        handle, char_box, turn = self._handle, raw.FPDFText_GetLooseCharBox, None
        for found in pattern.finditer(self._text, start, end):
            start, end = found.span(1)
            if turn is None:
                turn = round(raw.FPDFText_GetCharAngle(handle, start) / (math.pi / 2)) % 4
            char_box(handle, start, first)
            char_box(handle, end - 1, last)
            left, top, right, bottom = first.left, -first.top, last.right, -first.bottom
            uneven = abs(first.bottom - last.bottom if turn % 2 == 0 else first.left - last.left) > 0.5
            if turn or right < left:
                left, top, right, bottom = around((_box(first), _box(last))).turned(turn)
            if end - start > 1 and right - left > (bottom - top) * (end - start + 0.5) * (1 + uneven):
                self._add_words(*found.span(), _CHARACTER)  # marks in neighbouring cells, with no space between
                continue
            text = found[0] + " " * self._text.startswith("\r\n ", end)  # PDFium ends a line after a raised mark
            word = Word(
                text if text.isascii() and text.isprintable() else _spelt(text), Box(left, top, right, bottom), start
            )
            self._add(word, end, turn, uneven or bool(_INNER_DIGIT.search(found[1])))

    def _add(self, word: Word, end: int, turn: int, uneven: bool) -> None:
        words = self.words[turn]
        before = words[-1] if words and _adjoins(words[-1].box, word.box) else None
        if (
            before
            and word.box.left - before.box.right < before.box.height / 20
            and self._ends_in_a_ligature(before, turn)
        ):
            words[-1] = before._replace(text=before.text.rstrip())  # the space takes no room on the page
        if uneven or (before and word.box.height < before.box.height * 0.9):
            word = self._with_shifts(word, end, turn, before)
        words.append(word)

    def _ends_in_a_ligature(self, word: Word, turn: int) -> bool:
        last = self._end_of(word) - 1
        shared = (
            last > word.number and self._text[last - 1] == "f" and self._box(last - 1, turn) == self._box(last, turn)
        )
        return shared or "ﬀ" <= self._text[last] <= "ﬄ"

    def _with_shifts(self, word: Word, end: int, turn: int, before: Word | None) -> Word:
        numbers = range(word.number, end)
        sizes = {number: self._size(number) for number in ([before.number] if before else []) + list(numbers)}
        base = max(sizes, key=sizes.__getitem__)
        line = self._baseline(base, turn)
        runs = [Run(self._text[n], _shift(line - self._baseline(n, turn), sizes[n], sizes[base])) for n in numbers]
        if not any(run.shift for run in runs) or "⁄" in word.text:  # a fraction reads well as it is
            return word
        lead = before.text if before and runs[0].shift else ""
        if before and lead and word.box.left - before.box.right < before.box.height / 8:
            lead = lead.rstrip()
            self.words[turn][-1] = before._replace(text=lead)
        spaced = word.text[-1].isspace() or bool(
            runs[-1].shift and self._text.startswith("\r\n", end) and self._text[end + 2 : end + 3].isalnum()
        )
        text = _spelt(joined([Run(lead), *runs])[len(lead) :]) + " " * spaced
        _, top, _, bottom = self._box(base, turn)
        return Word(text if lead else text.lstrip(), Box(word.box.left, top, word.box.right, bottom), base)


def _shift(rise: float, size: float, base_size: float) -> Shift:
    if size < base_size * 0.95 and 0.15 * base_size < rise < 0.7 * base_size:
        return "raised"
    return "lowered" if size < base_size * 0.9 and 0.08 * base_size < -rise < 0.55 * base_size else ""


def _adjoins(box: Box, following: Box) -> bool:
    return (
        -1 < following.left - box.right < box.height / 3 and following.top < box.bottom and box.top < following.bottom
    )


def _runs_through(path: Box, word: Box) -> bool:
    in_the_middle = 0.38 * word.height < path.centre[1] - word.top < 0.7 * word.height
    return in_the_middle and path.shared_width(word) > min(word.width, word.height / 2) * 0.6


def _without_leaders(text: str) -> str:
    """The dots that lead from a label to its figure become spaces, so that every character keeps its number."""
    pattern = _SHORT_LEADER if len(_LEADER.findall(text)) > 2 else _LEADER
    return pattern.sub(lambda found: " " * len(found[0]), text)


def _is_garbled(text: str) -> bool:
    return sum(map(len, _UNREADABLE.findall(text) + _MISDECODED.findall(text))) > len(text) / 5


def _box(rectangle: Any) -> Box:
    return Box(rectangle.left, -rectangle.top, rectangle.right, -rectangle.bottom)


def _spelt(text: str) -> str:
    text = _SYMBOL_BULLET.sub("•", text)
    return text.translate(_SPELT_OUT).encode("utf-16", "surrogatepass").decode("utf-16", "replace")
