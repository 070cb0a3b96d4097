"""Tables whose cells hold whole paragraphs and lists, as an insurance policy's "covered" and "not covered" do.

As one row, such text would be cut into passages that no longer say which column they are from. So each cell is read
as prose, under its row's label and its column's name.
"""

from collections.abc import Iterator

from pipeline.readers.pdf.layout.aligned import blocks_and_tables
from pipeline.readers.pdf.layout.geometry import letters
from pipeline.readers.pdf.layout.grid import LONGEST_LABEL, Cell, Grid
from pipeline.readers.pdf.layout.page import Page
from pipeline.readers.pdf.layout.prose import Paragraph, paragraphs

ROW_LEVEL, COLUMN_LEVEL = 1000, 1001  # below every other heading

_LONG_CELL = 700  # bytes of UTF-8, since Korean says more in a character


def unfold_prose_tables(pages: list[Page]) -> None:
    numbered = {page.number: page for page in pages}
    for page in pages:
        for grid in [item for item in page.items if isinstance(item, Grid) and _is_prose(item)]:
            position = page.items.index(grid)
            parts = list(_unfolded(grid, page.number))
            for number in {number for number, _ in parts} | {page.number}:
                place = slice(position, position + 1) if number == page.number else slice(0, 0)
                numbered[number].items[place] = [item for its_number, item in parts if its_number == number]


def _is_prose(grid: Grid) -> bool:
    if not grid.frame or grid.aside:
        return False
    lengths = [len(cell.text.encode()) for cell in {cell for row in grid.rows for cell in row}]
    widths = [len({cell for cell in row if cell.lines}) for row in grid.rows]
    in_boxes = sum(width > 1 for width in widths) < 2 and (max(widths) < 3 or max(lengths) > 2 * LONGEST_LABEL)
    return in_boxes or sum(length for length in lengths if length > _LONG_CELL) > 0.4 * sum(lengths)


def _unfolded(grid: Grid, page: int) -> Iterator[tuple[int, Paragraph | Grid]]:
    names: list[Cell] = []
    done: set[Cell] = set()
    firsts = [row[0].text for row in grid.rows if len(set(row)) > 1]
    labelled = all(len(text) <= LONGEST_LABEL for text in firsts) and any(map(str.isalpha, "".join(firsts)))
    for index, (number, row) in enumerate(zip(grid.pages or [page] * len(grid.rows), grid.rows, strict=True)):
        if _names_columns(grid, index):
            if not names and labelled:
                cells = list(dict.fromkeys(row))[: 1 if len(set(row)) > 2 else 2]
                yield from ((number, item) for cell in cells for item in _prose(cell))
            names = row
            continue
        for column, cell in enumerate(row):
            if cell.lines and cell not in done:
                done.add(cell)
                is_label = column == 0 and labelled and letters(cell.text)
                if is_label and any(other.lines for other in row if other is not cell):
                    yield number, _heading(cell, ROW_LEVEL)
                    continue
                if names and names[column].lines and (len(set(names)) > 2 or not labelled) and len(set(row)) > 1:
                    yield number, _heading(names[column], COLUMN_LEVEL)
                yield from ((number, item) for item in _prose(cell))


def _names_columns(grid: Grid, index: int) -> bool:
    cells = {cell for cell in grid.rows[index] if cell.lines}
    marked = grid.is_bold(index) or (index == 0 and grid.shaded) or (index > 0 and grid.repeats_header(index))
    return marked and len(cells) > 1 and all(len(cell.text) <= LONGEST_LABEL for cell in cells)


def _heading(cell: Cell, level: int) -> Paragraph:
    lines = [line.text for line in cell.lines]
    return Paragraph(lines, cell.box, cell.lines[0].style, False, start=cell.box, in_cell=True, level=level)


def _prose(cell: Cell) -> list[Paragraph | Grid]:
    items = paragraphs(blocks_and_tables(cell.lines))
    for item in items:
        item.in_cell = True
    return items
