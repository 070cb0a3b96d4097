"""Bullets and tick boxes that are drawn as shapes, and so are missing from the text."""

from bisect import bisect

from pipeline.readers.outline import check_box
from pipeline.readers.pdf.layout.geometry import MARK, Box, Word, insert
from pipeline.readers.pdf.layout.rules import Art, contrast

_TICKED, _UNTICKED = check_box(True).strip(), check_box(False).strip()

_TICKS = set("xXvV✓✔✗✘√×•")
_SMALLEST_BOX, _LARGEST_BOX = 6.5, 19  # points
_MOST_SHAPES = 400  # more are the dots of a chart
_INK = 40  # greys darker than the paper


def add_drawn_marks(words: list[Word], paths: list[Box], art: Art, fields: list[Box]) -> None:
    """A box under one of the form's `fields` has its mark already."""
    shapes = [path for path in paths if 2 < path.width < _LARGEST_BOX and 0.8 < path.height / path.width < 1.25]
    if not 0 < len(shapes) <= _MOST_SHAPES:
        return
    ordered = sorted(words, key=lambda word: word.box.centre[1])
    levels = [word.box.centre[1] for word in ordered]
    icons = [path for path in paths if _SMALLEST_BOX < path.width < 40 and path.height < 40][:_MOST_SHAPES]
    marks: dict[Box, str] = {}
    for shape in sorted(shapes, key=lambda shape: -shape.width):
        line = ordered[bisect(levels, shape.centre[1] - 5) : bisect(levels, shape.centre[1] + 5)]
        if not line or any(other.holds(*shape.centre) for other in (*marks, *fields)):
            continue
        if shape.width >= _SMALLEST_BOX:
            marks[shape] = _box_mark(shape, line, art)
        elif _is_a_bullet(shape, line, art) and not any(icon.grown(-1).holds(*shape.centre) for icon in icons):
            marks[shape] = "•"
    # An icon in a square frame looks like a ticked box, so those count only beside empty ones.
    empty = {round(shape.width) for shape, mark in marks.items() if mark == _UNTICKED}
    for shape, mark in marks.items():
        if mark and (mark != _TICKED or round(shape.width) in empty):
            if mark == _TICKED:  # its tick may be a letter
                words[:] = [word for word in words if not shape.holds(*word.box.centre)]
            insert(words, f"{mark} ", shape)


def _is_a_bullet(shape: Box, line: list[Word], art: Art) -> bool:
    near = [word for word in line if word.box.right > shape.left - word.box.height]
    first = min(near, key=lambda word: word.box.left, default=None)
    if not first or not 0 < first.box.left - shape.right < 1.6 * first.box.height or MARK.fullmatch(first.text.strip()):
        return False
    before = art.within(Box(shape.left - 5, shape.top, shape.left - 1.5, shape.bottom))  # no line leads up to it
    return contrast(before) < _INK < contrast(art.within(shape.grown(1)))


def _box_mark(shape: Box, line: list[Word], art: Art) -> str:
    inside = "".join(word.text.strip() for word in line if shape.shared_width(word.box) > 1.5)
    middle = art.within(shape.grown(-0.27 * shape.width))
    if (inside and inside not in _TICKS) or not middle:
        return ""
    left, top, right, bottom = shape.grown(3)
    outside = art.along(top, bottom, left, True) + art.along(top, bottom, right, True)
    if not outside or contrast(outside) > _INK or max(middle) < (ink := max(outside) - _INK):
        return ""  # a table's cell, or solid
    left, top, right, bottom = shape
    sides = [art.along(top - 1, top + 1.8, x, True) for x in (left + 1.5, shape.centre[0], right - 1.5)]
    sides += [art.along(bottom - 1.8, bottom + 1, x, True) for x in (left + 1.5, shape.centre[0], right - 1.5)]
    sides += [art.along(x - 1.5, x + 1.5, shape.centre[1]) for x in (left, right)]
    if any(min(side, default=255) >= ink for side in sides):
        return ""
    return _TICKED if inside or min(middle) < ink else _UNTICKED
