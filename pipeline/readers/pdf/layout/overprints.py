"""Words that a file draws twice, or in several passes along one line."""

import re
from itertools import pairwise

from pipeline.readers.pdf.layout.geometry import Box, Word

_RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")
_SPACE = 0.17  # of a line's height


def once_each(words: list[Word], page: Box) -> list[Word]:
    """Without those beyond the page's edge, and those drawn again for a shadow or for weight."""
    kept = []
    places: dict[str, list[Box]] = {}
    for word in words:
        left, top, right, bottom = box = word.box
        if right < page.left or left > page.right or bottom < page.top or top > page.bottom:
            continue
        earlier = places.setdefault(word.text.rstrip(), [])
        for other in earlier[-30:]:
            if abs(other[1] - top) < (bottom - top) / 6 and abs(other[0] - left) < min(2, (right - left) / 3):
                break
        else:
            earlier.append(box)
            kept.append(word)
    return kept


def in_line_order(words: list[Word]) -> list[Word]:
    """Hancom's programs draw a line's Hangul first, and then fill its digits and brackets into the gaps."""
    ordered: list[Word] = []
    start, turned_back = 0, False
    for index, (word, following) in enumerate(pairwise(words), 1):
        left, top, _, bottom = word.box
        if top < (following.box[1] + following.box[3]) / 2 < bottom:
            turned_back = turned_back or following.box[0] < left
        else:
            ordered += _sorted(words[start:index]) if turned_back else words[start:index]
            start, turned_back = index, False
    return ordered + (_sorted(words[start:]) if turned_back else words[start:])


def _sorted(line: list[Word]) -> list[Word]:
    """Unless it runs from right to left, or its words stand on top of each other as a formula's do."""
    ordered = sorted(line, key=lambda word: word.box.left)
    gaps = [(following.box.left - word.box.right) / (word.box.height or 1) for word, following in pairwise(ordered)]
    if min(gaps) < -0.6 or any(_RIGHT_TO_LEFT.search(word.text) for word in line):
        return line
    spaces = [" " * (gap > _SPACE) for gap in gaps] + [" " * line[-1].text.endswith(" ")]
    return [word._replace(text=word.text.rstrip() + space) for word, space in zip(ordered, spaces, strict=True)]
