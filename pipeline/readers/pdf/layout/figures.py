"""Where a page's figures and tables are, and what their captions say."""

from collections.abc import Iterator
from typing import NamedTuple

from pipeline.readers.pdf.layout.geometry import Box, Style, around
from pipeline.readers.pdf.layout.grid import Grid
from pipeline.readers.pdf.layout.page import Page
from pipeline.readers.pdf.layout.prose import Paragraph
from pipeline.readers.pdf.layout.rules import touching
from pipeline.readers.text.wrapping import CAPTION, is_caption, names_a_table
from pipeline.records import Figure, FigureKind

_REACH = 60  # points from a caption to what it names
_MARGIN = 6


class Region(NamedTuple):
    """`box` takes in the caption."""

    box: Box
    caption: Paragraph | None
    grid: Grid | None


def figure_of(region: Region, page: Page, caption: str, table: str) -> Figure:
    """`table` is the key of its rows, if it has any."""
    turns = page.shown - page.turn
    whole, box = page.box.turned(turns), region.box.within(page.box).turned(turns)
    left, right = (round((x - whole.left) / whole.width, 4) for x in (box.left, box.right))
    top, bottom = (round((y - whole.top) / whole.height, 4) for y in (box.top, box.bottom))
    found = CAPTION.match(caption)
    kind: FigureKind = "table" if region.grid or names_a_table(caption) else "figure"
    return Figure(
        kind, found["number"] if found else "", caption, page.number, (left, top, right, bottom), -turns % 4, table
    )


def regions(page: Page, body: Style) -> Iterator[Region]:
    """Every table, and every figure that has a caption."""
    if not page.box.area:  # a picture file
        return
    grids = {item: item.frame or item.box for item in page.items if isinstance(item, Grid) and not item.aside}
    captions = [each for each in page.paragraphs if _is_a_caption(each)]
    named = [each for each in captions if names_a_table(each.text)]
    pairs = [(_distance(caption.box, box), caption, grid) for caption in named for grid, box in grids.items()]
    placed = set()
    for distance, caption, grid in sorted(pairs, key=lambda pair: pair[0]):
        if distance < _REACH and caption not in placed and grid in grids:
            placed.add(caption)
            yield Region(around((grids.pop(grid), caption.box)).grown(_MARGIN), caption, grid)
    for caption in captions:
        if caption not in placed:
            box = _figure(caption, page, body)
            grids = {grid: frame for grid, frame in grids.items() if not box.holds(*frame.centre)}
            yield Region(box.grown(_MARGIN), caption, None)
    yield from (Region(box.grown(_MARGIN), None, grid) for grid, box in grids.items())


def has_captions(page: Page) -> bool:
    return any(map(_is_a_caption, page.paragraphs))


def _is_a_caption(paragraph: Paragraph) -> bool:
    return not paragraph.aside and is_caption(paragraph.lines[0].strip())


def _distance(caption: Box, box: Box) -> float:
    """A table's caption is more often above it, so one below counts as further."""
    if caption.shared_width(box) < -_REACH:
        return _REACH
    return max(box.top - caption.bottom, (caption.top - box.bottom) * 1.2 + 3 * (caption.top > box.top), 0)


def _figure(caption: Paragraph, page: Page, body: Style) -> Box:
    """What is drawn or written between the caption and the nearest running text, above it or else below."""
    text = [each.box for each in page.paragraphs if each is not caption and _ends_a_figure(each, body)]
    shapes = [box for box in page.shapes if box.area < 0.8 * page.box.area]
    labels = [item.box for item in page.items if item is not caption and item.box not in text]
    labels += [line.box for line in page.labels]
    sides = [_space(caption.box, text, page.box, upwards) for upwards in (True, False)]
    for boxes in (shapes, labels):  # a listing may be a figure, too
        found = []
        for side in sides:
            inside = [
                box for box in boxes if side.grown(_MARGIN).holds(*box[:2]) and side.grown(_MARGIN).holds(*box[2:])
            ]
            found += _nearest(caption.box, inside, [box for box in labels if side.holds(*box.centre)])
        if found:
            _, box = min(found, key=lambda each: each[0] + (0 if each[1].top < caption.box.top else 3 * _MARGIN))
            return around((box, caption.box))
    # Then it looks like running text, as pseudocode does.
    return Box(page.box.left, caption.box.top - page.box.height / 2, page.box.right, caption.box.bottom)


def _nearest(caption: Box, shapes: list[Box], labels: list[Box]) -> list[tuple[float, Box]]:
    """The drawing next to the caption, with its labels, and its distance. A rule alone is no drawing."""
    groups = [around(group) for group in touching(shapes + labels, _REACH / 2) if set(group) & set(shapes)]
    gaps = [(max(caption.top - box.bottom, box.top - caption.bottom), box) for box in groups if box.height > 12]
    near = [(gap, box) for gap, box in gaps if gap < _REACH]
    facing = [(gap, box) for gap, box in near if box.shared_width(caption) > 0] or near
    return [(min(gap for gap, _ in facing), around(box for _, box in facing))] if facing else []


def _ends_a_figure(paragraph: Paragraph, body: Style) -> bool:
    ordinary = paragraph.style.size > body.size * 0.92 and not paragraph.listing
    return _is_a_caption(paragraph) or (ordinary and len(paragraph.text) > (45 if paragraph.unfinished else 25))


def _space(caption: Box, text: list[Box], page: Box, upwards: bool) -> Box:
    """Up or down to the next text, and sideways to the next column."""
    in_line = [box for box in text if box.shared_width(caption) > 0]
    if upwards:
        top, bottom = max((x.bottom for x in in_line if x.bottom < caption.top + 2), default=page.top), caption.top
    else:
        top, bottom = caption.bottom, min((x.top for x in in_line if x.top > caption.bottom - 2), default=page.bottom)
    near = (max(top, bottom - 2 * _REACH), caption.bottom) if upwards else (caption.top, min(bottom, top + 2 * _REACH))
    beside = [box for box in text if box.top < near[1] - 2 and near[0] + 2 < box.bottom]
    left = max((box.right for box in beside if box.right < caption.left), default=page.left)
    right = min((box.left for box in beside if box.left > caption.right), default=page.right)
    return Box(left, top, right, bottom)
