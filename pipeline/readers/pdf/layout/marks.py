"""Bullets and tick boxes that are drawn as shapes, and so are missing from the text."""

from bisect import bisect

from pipeline.readers.outline import box
from pipeline.readers.pdf.layout.geometry import MARK, Box, Word, insert
from pipeline.readers.pdf.layout.rules import Art

TICKED, UNTICKED = box(True).strip(), box(False).strip()

_TICKS = set("xXvV✓✔✗✘√×•")
_SMALLEST_BOX, _LARGEST_BOX = 6.5, 19  # points
_MOST_SHAPES = 400  # more are the dots of a chart
_INK = 40  # greys darker than the paper


def add_drawn_marks(words: list[Word], paths: list[Box], art: Art) -> None:
    shapes = [path for path in paths if 2 < path.width < _LARGEST_BOX and 0.8 < path.height / path.width < 1.25]
    if not 0 < len(shapes) <= _MOST_SHAPES:
        return
    ordered = sorted(words, key=lambda word: word.box.centre[1])
    levels = [word.box.centre[1] for word in ordered]
    icons = [path for path in paths if _SMALLEST_BOX < path.width < 40 and path.height < 40][:_MOST_SHAPES]
    marks: dict[Box, str] = {}
    for shape in sorted(shapes, key=lambda shape: -shape.width):
        line = ordered[bisect(levels, shape.centre[1] - 5) : bisect(levels, shape.centre[1] + 5)]
        if not line or any(other.holds(*shape.centre) for other in marks):
            continue
        if shape.width >= _SMALLEST_BOX:
            marks[shape] = _box_mark(shape, line, art)
        elif _is_a_bullet(shape, line, art) and not any(icon.grown(-1).holds(*shape.centre) for icon in icons):
            marks[shape] = "•"
    # An icon in a square frame looks like a ticked box, so those count only beside empty ones.
    empty = {round(shape.width) for shape, mark in marks.items() if mark == UNTICKED}
    for shape, mark in marks.items():
        if mark and (mark != TICKED or round(shape.width) in empty):
            words[:] = [word for word in words if not shape.holds(*word.box.centre)] if mark == TICKED else words
            insert(words, f"{mark} ", shape)


def _is_a_bullet(shape: Box, line: list[Word], art: Art) -> bool:
    near = [word for word in line if word.box.right > shape.left - word.box.height]
    first = min(near, key=lambda word: word.box.left, default=None)
    if not first or not 0 < first.box.left - shape.right < 1.6 * first.box.height or MARK.fullmatch(first.text.strip()):
        return False
    before = art.crop(Box(shape.left - 5, shape.top, shape.left - 1.5, shape.bottom))  # no line leads up to it
    crop = art.crop(shape.grown(1))
    return bool(before.size and crop.size and before.max() - before.min() < _INK < crop.max() - crop.min())


def _box_mark(shape: Box, line: list[Word], art: Art) -> str:
    inside = "".join(word.text.strip() for word in line if shape.shared_width(word.box) > 1.5)
    crop, around, middle = (art.crop(shape.grown(by)) for by in (0.6, 3, -0.27 * shape.width))
    if (inside and inside not in _TICKS) or min(crop.shape) < 10 or not middle.size:
        return ""
    ink = int(around.max()) - _INK
    sides = (crop[:4].min(axis=0), crop[-4:].min(axis=0), crop[:, :4].min(axis=1), crop[:, -4:].min(axis=1))
    framed = all((side[3:-3] < ink).all() for side in sides)
    alone = all((side < ink).mean() < 0.2 for side in (around[:, 0], around[:, -1]))  # unlike a table's cell
    if not (framed and alone) or middle.max() < ink:
        return ""
    return TICKED if inside or middle.min() < ink else UNTICKED
