"""One page's paragraphs and tables, in reading order."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from pipeline.readers.pdf.layout.aligned import blocks_and_tables
from pipeline.readers.pdf.layout.anchors import Anchor
from pipeline.readers.pdf.layout.geometry import Box, Line, Style, StyleOf, Word, lines_of
from pipeline.readers.pdf.layout.grid import Cell, Grid
from pipeline.readers.pdf.layout.prose import Paragraph, paragraphs
from pipeline.readers.pdf.layout.ruled import ruled_tables
from pipeline.readers.pdf.layout.rules import Art

_MOST_BLOCKS = 200  # more are the labels of a map or chart


@dataclass
class Page:
    """`notes` stand outside the flow: running heads, and fields with no printed label. `labels` are those of charts.

    `turn` is the quarter turns that bring its text upright, and `shown` those with which a viewer shows it. `shapes`
    bound its paths and pictures. `points_to_pages` is set by dot leaders and by links within the file.
    """

    number: int
    box: Box
    items: list[Paragraph | Grid] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    labels: list[Line] = field(default_factory=list)
    bookmarks: list[tuple[str, int]] = field(default_factory=list)
    anchors: list[Anchor] = field(default_factory=list)
    shapes: list[Box] = field(default_factory=list)
    turn: int = 0
    shown: int = 0
    points_to_pages: bool = False
    misnamed: bool = False  # of its punctuation, by the text layer

    @property
    def paragraphs(self) -> list[Paragraph]:
        return [item for item in self.items if isinstance(item, Paragraph)]


def lay_out(
    words: list[Word], style_of: StyleOf, paths: Sequence[Box] = (), art: Art | None = None, turned: Sequence[Word] = ()
) -> list[Paragraph | Grid]:
    """`turned` are lines that run another way. In a table they are column names; otherwise they come last."""
    grids, rest = ruled_tables([*words, *turned], paths, art, style_of) if art else ([], words)
    numbers = {word.number for word in turned}
    flow = lines_of([word for word in rest if word.number not in numbers], style_of)
    asides = [Paragraph([word.text], word.box, Style(0, False), False) for word in rest if word.number in numbers]
    return [*paragraphs(_in_reading_order([*blocks_and_tables(flow), *grids])), *asides]


def _in_reading_order(items: list[Cell | Grid]) -> list[Cell | Grid]:
    """The order of drawing, which follows columns, but nothing comes before what stands above it or on its left."""
    items = sorted(items, key=lambda item: min(line.words[0].number for line in item.lines))
    if len(items) > _MOST_BLOCKS:
        return items
    boxes = [item.box for item in items]
    waiting = dict(enumerate(boxes))
    ordered: list[Cell | Grid] = []

    def place(index: int) -> None:
        box = waiting.pop(index)
        for precedes in (_is_above, _is_left_of):
            for other in [other for other, its_box in waiting.items() if precedes(its_box, box)]:
                while other in waiting:
                    place(other)
                    if precedes is _is_left_of and _column_goes_on(other + 1, box, boxes):
                        other += 1
        for other in [other for other in waiting if len(items[other].lines) > 2 < len(items[index].lines)]:
            if other in waiting and _is_in_the_column_before(boxes[other], box, boxes):
                place(other)
        ordered.append(items[index])

    while waiting:
        place(next(iter(waiting)))
    return ordered


def _is_above(other: Box, box: Box) -> bool:
    return other.bottom < box.top + 1 and other.top < box.top and box.shared_width(other) > 0


def _is_left_of(other: Box, box: Box) -> bool:
    return other.right <= box.left and other.top < box.bottom and box.top < other.bottom


def _column_goes_on(index: int, beside: Box, boxes: list[Box]) -> bool:
    """Whether the block that was drawn next is further down the column on the left of `beside`."""
    return index < len(boxes) and boxes[index].top > boxes[index - 1].top and _is_down_left(boxes[index], beside, boxes)


def _is_in_the_column_before(other: Box, box: Box, boxes: list[Box]) -> bool:
    """Boxes that start level with one on their right stand in rows, and are read across."""
    if abs(other.width - box.width) > box.width / 4 or not _is_down_left(other, box, boxes):
        return False
    in_a_row = any(abs(each.top - other.top) < 3 and each.left > other.right for each in boxes)
    return not in_a_row and any(_is_left_of(each, box) and _is_above(each, other) for each in boxes)


def _is_down_left(other: Box, box: Box, boxes: list[Box]) -> bool:
    """With nothing across both in between."""
    return other.right <= box.left and not any(_is_above(box, each) and _is_above(each, other) for each in boxes)
