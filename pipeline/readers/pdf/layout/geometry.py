"""Words and lines on a page. Coordinates are turned so that the text is upright, and y grows downwards."""

import math
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from pipeline.readers.text.wrapping import BULLETS

_CELL_GAP = 0.75  # of the line's height; a space is about a quarter
_NO_LETTERS = re.compile(r"[\W\d_]+")
MARK = re.compile(rf"[{BULLETS}①-⑳]|\(?(?:\w{{1,2}}|[ivx]{{3,4}})\)|(?:\d{{1,2}}|[a-z가-하]|[ivx]{{2,4}})\.")


class Box(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.bottom - self.top

    @property
    def centre(self) -> tuple[float, float]:
        return (self.left + self.right) / 2, (self.top + self.bottom) / 2

    @property
    def area(self) -> float:
        return self.width * self.height

    def within(self, other: "Box") -> "Box":
        """The part of it that lies in the other, which may have no area."""
        left, top = max(self.left, other.left), max(self.top, other.top)
        return Box(left, top, max(left, min(self.right, other.right)), max(top, min(self.bottom, other.bottom)))

    def holds(self, x: float, y: float) -> bool:
        return self.left <= x <= self.right and self.top <= y <= self.bottom

    def shared_width(self, other: "Box") -> float:
        return min(self.right, other.right) - max(self.left, other.left)

    def level_with(self, other: "Box") -> bool:
        return min(self.bottom, other.bottom) - max(self.top, other.top) > min(self.height, other.height) / 2

    def grown(self, by: float) -> "Box":
        return Box(self.left - by, self.top - by, self.right + by, self.bottom + by)

    def turned(self, quarters: int) -> "Box":
        """Anticlockwise about the origin."""
        box = self
        for _ in range(quarters % 4):
            box = Box(box.top, -box.right, box.bottom, -box.left)
        return box


NOWHERE = Box(0, 0, 0, 0)


class Word(NamedTuple):
    """`text` includes the space that follows. `number` is its first character's position on the page.

    A `filled` word holds the value of a form's field.
    """

    text: str
    box: Box
    number: int
    filled: bool = False


class Style(NamedTuple):
    size: float
    bold: bool
    fixed: bool = False  # as code is set
    role: str = ""  # as the file's tags give it


@dataclass(slots=True)
class Line:
    """Words that follow each other without a wide gap: a line of prose, or of one table cell."""

    words: list[Word]
    box: Box
    style: Style
    text: str


StyleOf = Callable[[Sequence[Word]], Style]


def around(boxes: Iterable[Box]) -> Box:
    lefts, tops, rights, bottoms = zip(*boxes, strict=True)
    return Box(min(lefts), min(tops), max(rights), max(bottoms))


def around_points(points: Iterable[tuple[float, float]]) -> Box:
    return around(Box(x, y, x, y) for x, y in points)


def letters(text: str) -> str:
    """For comparing texts however they are spaced, numbered and punctuated."""
    return _NO_LETTERS.sub("", text).casefold()


def lines_of(words: Sequence[Word], style_of: StyleOf) -> list[Line]:
    runs: list[list[Word]] = []
    last_left = last_top = last_right = last_bottom = 0.0
    for word in words:
        left, top, right, bottom = word.box
        # Unpacked by hand, since this runs for every word of the document.
        level = top < (last_top + last_bottom) / 2 < bottom or last_top < (top + bottom) / 2 < last_bottom
        gap = left - last_right if left >= last_left else last_left - right  # Arabic and Hebrew run leftwards
        if level and runs and (gap < _CELL_GAP * (bottom - top) or _is_list_mark(runs[-1], gap)):
            runs[-1].append(word)
        else:
            runs.append([word])
        last_left, last_top, last_right, last_bottom = left, top, right, bottom
    return [_line(run, style_of(run)) for run in runs]


def _line(words: list[Word], style: Style) -> Line:
    if len(words) == 1:  # as most cells are
        return Line(words, words[0].box, style, words[0].text)
    return Line(words, around([word.box for word in words]), style, "".join([word.text for word in words]))


def by_level(lines: Iterable[Line]) -> list[list[Line]]:
    """Lines that stand side by side, from the top down and from left to right."""
    if len(lines := list(lines)) == 1:
        return [lines]
    levels: list[list[Line]] = []
    for line in sorted(lines, key=lambda line: line.box.centre[1]):
        if levels and levels[-1][0].box.level_with(line.box):
            levels[-1].append(line)
        else:
            levels.append([line])
    return [sorted(level, key=lambda line: line.box.left) for level in levels]


def insert(words: list[Word], text: str, box: Box, filled: bool = False) -> None:
    """Puts what the text layer lacks among the words, next to its nearest neighbour on the same line."""

    def distance(index: int) -> tuple[bool, float]:
        other = words[index].box
        return (False, -box.shared_width(other)) if box.level_with(other) else (True, math.dist(box[:2], other[:2]))

    nearest = min(range(len(words)), key=distance, default=None)
    if nearest is None:
        words.append(Word(text, box, 0, filled))
        return
    word = words[nearest]
    after = word.box.left < box.left if box.level_with(word.box) else word.box.top < box.top
    if box.level_with(word.box) and box.height < 2 * word.box.height:
        box = box._replace(top=word.box.top, bottom=word.box.bottom)
    if after:
        words[nearest] = word._replace(text=word.text.rstrip() + " ")
    words.insert(nearest + after, Word(text, box, word.number, filled))


def _is_list_mark(run: list[Word], gap: float) -> bool:
    return len(run) == 1 and gap < 2.5 * run[0].box.height and bool(MARK.fullmatch(run[0].text.strip()))
