"""Words and lines on a page. Coordinates are turned so that the text is upright, and y grows downwards."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

_CELL_GAP = 0.75  # of the line's height; a space is about a quarter
_MARK = re.compile(r"[-*•·▪◦●○■□※–]|\(?\w{1,2}\)|\d{1,2}\.")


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

    def holds(self, x: float, y: float) -> bool:
        return self.left <= x <= self.right and self.top <= y <= self.bottom

    def shared_width(self, other: "Box") -> float:
        return min(self.right, other.right) - max(self.left, other.left)

    def level_with(self, other: "Box") -> bool:
        return min(self.bottom, other.bottom) - max(self.top, other.top) > min(self.height, other.height) / 2

    def turned(self, quarters: int) -> "Box":
        """Anticlockwise about the origin."""
        box = self
        for _ in range(quarters % 4):
            box = Box(box.top, -box.right, box.bottom, -box.left)
        return box


class Word(NamedTuple):
    """`text` includes the space that follows. `number` is its first character's position on the page."""

    text: str
    box: Box
    number: int


class Style(NamedTuple):
    size: float
    bold: bool
    fixed: bool = False  # as code is set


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
    return [Line(run, around([w.box for w in run]), style_of(run), "".join([w.text for w in run])) for run in runs]


def by_level(lines: Iterable[Line]) -> list[list[Line]]:
    """Lines that stand side by side, from the top down and from left to right."""
    levels: list[list[Line]] = []
    for line in sorted(lines, key=lambda line: line.box.centre[1]):
        if levels and levels[-1][0].box.level_with(line.box):
            levels[-1].append(line)
        else:
            levels.append([line])
    return [sorted(level, key=lambda line: line.box.left) for level in levels]


def _is_list_mark(run: list[Word], gap: float) -> bool:
    return len(run) == 1 and gap < 2.5 * run[0].box.height and bool(_MARK.fullmatch(run[0].text.strip()))
