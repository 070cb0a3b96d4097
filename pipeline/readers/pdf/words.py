"""A PDF page's words, as the page shows them."""

import math
import re
from bisect import bisect
from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import pairwise

import pypdfium2.raw as raw

from pipeline.readers.pdf.characters import Characters, box_of
from pipeline.readers.pdf.glyphs import has_wrong_signs, with_signs_mended
from pipeline.readers.pdf.layout.geometry import Box, Style, Word, around
from pipeline.readers.pdf.layout.overprints import in_line_order, once_each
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
_SPELT_OUT = str.maketrans({"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl", "\x02": "-", "\ufffe": "-"})
_SYMBOL_BULLET = re.compile(r"^[\x7f\uf000-\uf8ff](?=\s|$)")
_SYLLABLE = re.compile("[가-힣]")
_NARROW_SPACE = 0.14  # of a line's height
_SLANT = 0.2  # of a quarter turn; a skewed scan's text has less
_WATERMARK_SIZE = 36  # points
_PALE = 0.33  # of black's contrast with the paper


class PageText:
    """`words` are by the quarter turns that bring them upright, each in the order in which the file draws them."""

    def __init__(self, characters: Characters, page: Box, roles: Mapping[int, str] | None = None) -> None:
        self.characters, self._roles = characters, roles
        self.misnamed = has_wrong_signs(characters)
        named = with_signs_mended(characters) if self.misnamed else characters.text
        self._text = text = _without_leaders(named)
        self._styles: dict[tuple[int, int], Style] = {}
        self._widths: dict[float, dict[str, float]] = defaultdict(dict)  # of letters, by their height
        self.words: dict[int, list[Word]] = defaultdict(list)
        self.length = len(text)
        self.has_leaders = text != named
        wholly = _is_garbled(text) or self._is_unmapped() or (self.misnamed and _spells_nothing(text))
        self.garbled = wholly or sum(len(run) > 2 for run in _UNREADABLE.findall(text)) >= _GARBLED_WORDS
        lines = [] if wholly else [x for x in _LINE.finditer(text) if not (self.garbled and _is_garbled(x[0]))]
        lines = [line for line in lines if not line[0].isspace()]
        shown = [line for line in lines if characters.shade(_first(line))[1] > 0]
        shown = shown if len(shown) > len(lines) / 2 else lines  # a scan's text layer is transparent too
        self.hidden = len(shown) < len(lines)
        plain = [line for line in shown if not self._is_watermark(_first(line))]
        self.watermarked = 0 < len(plain) < len(shown)
        for line in plain or shown:
            self._add_words(*line.span())
        for turn, words in self.words.items():
            words[:] = in_line_order(once_each(words, page.turned(turn)))
            self._mend_bullets(words)

    def all_words(self) -> list[Word]:
        """Every word, in the page's own coordinates."""
        return [word._replace(box=word.box.turned(-turn)) for turn, words in self.words.items() for word in words]

    def style_of(self, words: Sequence[Word]) -> Style:
        if any(word.filled for word in words):
            return Style(self.characters.size(words[0].number), False, role="Field")
        first = words[len(words) > 1 and not words[0].text[0].isalnum()].number  # a bullet has a font of its own
        ends = first, words[-1].number
        if ends not in self._styles:
            characters, middle = self.characters, words[len(words) // 2].number
            bold, fixed = characters.face(middle)
            for other_bold, other_fixed in map(characters.face, {*ends} - {middle} if bold or fixed else ()):
                bold, fixed = bold and other_bold, fixed and other_fixed
            bold = bold or all(map(characters.is_thickened, ends))
            role = self._roles.get(characters.content_id(middle), "P") if self._roles else ""
            self._styles[ends] = Style(characters.size(middle), bold, fixed, role)
        return self._styles[ends]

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
        middles = (self.characters.box(number, turn).centre[0] for number in numbers)
        kept = [n for n, x in zip(numbers, middles, strict=True) if not any(s.left <= x <= s.right for s in strokes)]
        return word._replace(text=_spelt("".join(self._text[number] for number in kept)) + " ")

    def _end_of(self, word: Word) -> int:
        found = _WORD.match(self._text, word.number, word.number + len(word.text.strip()))
        return found.end(1) if found else word.number + 1

    def _mend_bullets(self, words: list[Word]) -> None:
        """Word's second bullet is the letter o in Courier."""
        face = self.characters.face
        for index in [index for index, word in enumerate(words[:-1]) if word.text in ("o", "o ")]:
            if face(words[index].number)[1] and not face(words[index + 1].number)[1]:
                words[index] = words[index]._replace(text="◦ ")

    def _is_unmapped(self) -> bool:
        """A font that does not name its letters may still give printable ones, which then spell no words."""
        sample = [n for n in range(0, self.length, self.length // 40 + 1) if not self._text[n].isspace()]
        unmapped = sum(map(self.characters.is_unmapped, sample))
        return unmapped > len(sample) * 0.8 and sum(map(self._text.count, "aeiou0123456789")) < self.length * 0.12

    def _is_watermark(self, number: int) -> bool:
        """Slanted, or large and pale."""
        if _SLANT < self.characters.quarter_turns(number) % 1 < 1 - _SLANT:
            return True
        if self.characters.size(number) < _WATERMARK_SIZE:
            return False
        return 0.02 < math.prod(self.characters.shade(number)) < _PALE  # white is a title on a dark ground

    def _add_words(self, start: int, end: int, pattern: re.Pattern[str] = _WORD) -> None:
        first, last = raw.FS_RECTF(), raw.FS_RECTF()
        handle, char_box, turn = self.characters.handle, raw.FPDFText_GetLooseCharBox, None
        pieced = self.characters.are_drawn_apart(start, end - 1)
        for found in pattern.finditer(self._text, start, end):
            start, end = found.span(1)
            if turn is None:
                turn = round(raw.FPDFText_GetCharAngle(handle, start) / (math.pi / 2)) % 4
            char_box(handle, start, first)
            char_box(handle, end - 1, last)
            left, top, right, bottom = first.left, -first.top, last.right, -first.bottom
            uneven = abs(first.bottom - last.bottom if turn % 2 == 0 else first.left - last.left) > 0.5
            if turn or right < left:
                left, top, right, bottom = around((box_of(first), box_of(last))).turned(turn)
            if end - start > 1 and right - left > (bottom - top) * (end - start + 0.5) * (1 + uneven):
                self._add_words(*found.span(), _CHARACTER)  # marks in neighbouring cells, with no space between
                continue
            may_be_two = pieced and end - start > 3 and not turn
            if may_be_two and (cut := self._hidden_space(found, right - left, bottom - top)):
                self._add_words(start, cut)
                self.words[0][-1:] = [word._replace(text=f"{word.text} ") for word in self.words[0][-1:]]
                self._add_words(cut, found.end())
                continue
            text = found[0] + " " * self._text.startswith("\r\n ", end)  # PDFium ends a line after a raised mark
            text = text if text.isascii() and text.isprintable() else _spelt(text)
            word = Word(text, Box(left, top, right, bottom), start)
            self._add(word, end, turn, uneven or bool(_INNER_DIGIT.search(found[1])))

    def _hidden_space(self, found: re.Match[str], width: float, height: float) -> int | None:
        """Where a narrow gap stands for a space that the file lacks. Only a word wider than its letters is measured."""
        word, start = found[1], found.start()
        if not self.characters.are_drawn_apart(start, found.end(1) - 1):
            return None
        widths, keys = self._widths[round(height, 1)], _SYLLABLE.sub("가", word)  # syllables are of one width
        if width - sum([widths.get(key, 0) for key in keys]) < _NARROW_SPACE * height:
            return None
        boxes = [self.characters.box(number) for number in range(*found.span(1))]
        for key, box in zip(keys, boxes, strict=True):
            widths[key] = min(box.width, widths.get(key, box.width))
        gaps = [following.left - box.right for box, following in pairwise(boxes)]
        least = max(0, min(gaps)) + _NARROW_SPACE * height  # letters may be spaced out
        cuts = (n for n, gap in enumerate(gaps, 1) if gap > least and word[n - 1 : n + 1].isalpha())
        return next((start + n for n in cuts if 1 < n < len(gaps) or keys[n] == "가"), None)

    def _add(self, word: Word, end: int, turn: int, uneven: bool) -> None:
        words = self.words[turn]
        before = words[-1] if words and _adjoins(words[-1].box, word.box) else None
        touches = before and word.box.left - before.box.right < before.box.height / 20
        if before and touches and self._ends_in_a_ligature(before, turn):
            words[-1] = before._replace(text=before.text.rstrip())  # the space takes no room on the page
        if uneven or (before and word.box.height < before.box.height * 0.9):
            word = self._with_shifts(word, end, turn, before)
        words.append(word)

    def _ends_in_a_ligature(self, word: Word, turn: int) -> bool:
        last = self._end_of(word) - 1
        box = self.characters.box
        shared = last > word.number and self._text[last - 1] == "f" and box(last - 1, turn) == box(last, turn)
        return shared or "ﬀ" <= self._text[last] <= "ﬄ"

    def _with_shifts(self, word: Word, end: int, turn: int, before: Word | None) -> Word:
        numbers = range(word.number, end)
        size, baseline = self.characters.size, self.characters.baseline
        sizes = {number: size(number) for number in ([before.number] if before else []) + list(numbers)}
        base = max(sizes, key=sizes.__getitem__)
        line = baseline(base, turn)
        runs = [Run(self._text[n], _shift(line - baseline(n, turn), sizes[n], sizes[base])) for n in numbers]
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
        _, top, _, bottom = self.characters.box(base, turn)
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


def _spells_nothing(text: str) -> bool:
    """Where the letters are misnamed too, few of them are vowels."""
    usual = sum(not each.isascii() or each in "aeiouAEIOU0123456789" for each in text)
    return usual < 0.22 * len("".join(text.split()))


def _first(line: re.Match[str]) -> int:
    return line.end() - len(line[0].lstrip())


def _spelt(text: str) -> str:
    text = _SYMBOL_BULLET.sub("•", text)
    return text.translate(_SPELT_OUT).encode("utf-16", "surrogatepass").decode("utf-16", "replace")
