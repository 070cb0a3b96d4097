"""Ties a comment or a link's address to the words that it is about, until their paragraph is written."""

import math
from typing import NamedTuple

from pipeline.readers import remarks
from pipeline.readers.outline import tidy
from pipeline.readers.pdf.layout.geometry import Box, Line

_CONTEXT = 5  # words


class Anchor(NamedTuple):
    """The remark follows `words`."""

    words: str
    remark: str


def anchors(found: list[tuple[Box, str]], lines: list[Line]) -> list[Anchor]:
    anchored = []
    for box, remark in sorted(found, key=lambda each: each[0].top):
        level = [(line, n) for line in lines if line.box.level_with(box) for n in range(len(line.words))]
        under = [(line, n) for line, n in level if line.words[n].box.shared_width(box) > 1]
        if not under and _is_comment(remark):  # in the margin
            under = sorted(level, key=lambda each: -math.dist(each[0].words[each[1]].box.centre, box.centre))
        line, last = under[-1] if under else (None, 0)
        if line and not _is_comment(remark) and not any(map(str.isalnum, line.text)):  # an icon
            continue
        words = line.words[max(0, last + 1 - _CONTEXT) : last + 1] if line else []
        anchored.append(Anchor(tidy("".join(word.text for word in words)).rstrip("-"), remark))
    return anchored


def with_remarks(text: str, waiting: list[Anchor]) -> str:
    """Takes those that it places out of `waiting`."""
    if not waiting:
        return text
    plain, places = tidy(text), []
    for anchor in waiting.copy():
        if anchor.words and (start := plain.find(anchor.words)) >= 0:
            end = plain.find(" ", start + len(anchor.words))
            places.append((len(plain) if end < 0 else end, anchor.remark))
            waiting.remove(anchor)
    for end, remark in sorted(places, reverse=True):
        plain = plain[:end] + remark + plain[end:]
    return type(text)(plain) if places else text


def loose_comments(waiting: list[Anchor]) -> list[str]:
    """An address with no words to it is of no use."""
    return [anchor.remark for anchor in waiting if _is_comment(anchor.remark)]


def _is_comment(remark: str) -> bool:
    return any(remarks.on_sentences(remark))
