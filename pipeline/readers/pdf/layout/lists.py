"""How deep in lists each paragraph stands."""

import re
from typing import NamedTuple

from pipeline.readers.pdf.layout.prose import Paragraph
from pipeline.readers.text.wrapping import LIST_MARK

_KINDS = ((r"\d+", "1"), (r"[ivx]{2,}", "I"), (r"[a-z]", "a"), (r"[가-힣]", "가"), (r"[①-⑳]", "①"), (r"[☐☑☒✓✔✗✘]", "✓"))
_INDENT = 4  # points
_OTHER_COLUMN = 90


class _List(NamedTuple):
    kind: str
    left: float
    flush: bool  # its items' later lines are not indented, as a contract's clauses often are not
    mark: str


class Lists:
    """Is given the paragraphs in reading order."""

    def __init__(self) -> None:
        self._open: list[_List] = []

    def close(self) -> None:
        self._open = []

    def depth_of(self, paragraph: Paragraph, text: str) -> int:
        left = paragraph.start.left
        found = LIST_MARK.match(text)
        if not found:
            while self._open and not _holds(self._open[-1], left):
                self._open.pop()
            return len(self._open)
        mark = found[0].strip()
        flush = len(paragraph.lines) > 1 and paragraph.hang < _INDENT and mark[0].isdigit()
        item = _List(self._kind(mark), left, flush, mark)
        self._open = [*self._around(item), item]
        return len(self._open)

    def _kind(self, mark: str) -> str:
        for pattern, kind in _KINDS:
            if re.search(pattern, mark):
                shape = re.sub(pattern, kind, mark)
                letter = mark.strip("().")
                if kind == "a" and letter in "ivx" and not any(chr(ord(letter) - 1) in x.mark for x in self._open):
                    return shape.replace("a", "I")  # a Roman numeral, unless it follows the letter before
                return shape
        return mark

    def _around(self, item: _List) -> list[_List]:
        """A new kind of mark starts an inner list, unless it stands further left."""
        for depth, each in reversed(list(enumerate(self._open))):
            shift = abs(item.left - each.left)
            counts_on = item.mark != each.mark and item.mark.strip("().") not in "1a"  # numbers may be right-aligned
            if each.kind == item.kind and (shift < 2 * _INDENT or shift > _OTHER_COLUMN or counts_on):
                return self._open[:depth]
        return [each for each in self._open if not -_OTHER_COLUMN < item.left - each.left < -_INDENT][:5]


def _holds(item: _List, left: float) -> bool:
    return -_INDENT < left - item.left < _OTHER_COLUMN and (item.flush or left > item.left + _INDENT)
