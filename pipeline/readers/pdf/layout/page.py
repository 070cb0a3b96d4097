"""One page's paragraphs and tables, in reading order."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from pipeline.readers.pdf.layout.aligned import blocks_and_tables
from pipeline.readers.pdf.layout.geometry import Box, Style, StyleOf, Word, lines_of
from pipeline.readers.pdf.layout.grid import Cell, Grid
from pipeline.readers.pdf.layout.prose import Paragraph, paragraphs
from pipeline.readers.pdf.layout.ruled import ruled_tables

_MOST_BLOCKS = 200  # more are the labels of a map or chart


@dataclass
class Page:
    """`notes` stand outside the flow: form fields, comments and running heads. `labels` are those of charts."""

    number: int
    box: Box
    items: list[Paragraph | Grid] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    labels: list[str] = field(default_factory=list)


def lay_out(
    words: list[Word], style_of: StyleOf, paths: Sequence[Box] = (), turned: Sequence[Word] = ()
) -> list[Paragraph | Grid]:
    """`turned` are lines that run another way. In a table they are column names; otherwise they come last."""
    grids, rest = ruled_tables([*words, *turned], paths, style_of)
    numbers = {word.number for word in turned}
    flow = lines_of([word for word in rest if word.number not in numbers], style_of)
    asides = [Paragraph([word.text], word.box, Style(0, False), False) for word in rest if word.number in numbers]
    return [*paragraphs(_in_reading_order([*blocks_and_tables(flow), *grids])), *asides]


def _in_reading_order(items: list[Cell | Grid]) -> list[Cell | Grid]:
    """The order of drawing, which follows columns, except that nothing comes before what stands right above it."""
    items = sorted(items, key=lambda item: min(line.words[0].number for line in item.lines))
    if len(items) > _MOST_BLOCKS:
        return items
    boxes = [item.box for item in items]
    ordered: dict[int, None] = {}

    def place(index: int) -> None:
        box = boxes[index]
        for other, above in enumerate(boxes):
            if (
                other not in ordered
                and above.bottom < box.top + 1
                and above.top < box.top
                and box.shared_width(above) > 0
            ):
                place(other)
        ordered[index] = None

    for index in range(len(items)):
        if index not in ordered:
            place(index)
    return [items[index] for index in ordered]
