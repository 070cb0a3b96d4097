"""Writes pages whose structure is settled into the document's outline."""

from pipeline.readers.outline import Outline, tidy
from pipeline.readers.pdf.layout.anchors import Anchor, loose_comments, with_remarks
from pipeline.readers.pdf.layout.geometry import Style
from pipeline.readers.pdf.layout.grid import Grid
from pipeline.readers.pdf.layout.lists import Lists
from pipeline.readers.pdf.layout.page import Page
from pipeline.readers.pdf.layout.prose import LineJoiner, Paragraph
from pipeline.readers.pdf.layout.prose_tables import ROW_LEVEL
from pipeline.readers.tables.rows import add_form, add_table

_LONGEST_CAPTION = 200  # characters, in the path of each row


def write_pages(outline: Outline, pages: list[Page], body: Style, joiner: LineJoiner) -> dict[Grid, str]:
    """Returns the key that each table's rows got."""
    keys, lists = {}, Lists()
    anchors = {page.number: page.anchors for page in pages}
    for page in pages:
        for item in page.items:
            outline.turn_to(page.number)
            if not item.in_cell:
                outline.close_headings(ROW_LEVEL)
            if isinstance(item, Grid):
                keys[item] = _add_grid(outline, item, item.pages or [page.number] * len(item.rows), joiner, anchors)
            else:
                _add_paragraph(outline, item, body, joiner, lists, page.anchors)
        outline.turn_to(page.number)
        outline.add_aside(" ".join(line.text for line in page.labels))
        for note in page.notes + loose_comments(page.anchors):
            outline.add_paragraph(note)
    return keys


def _add_grid(
    outline: Outline, grid: Grid, pages: list[int], joiner: LineJoiner, anchors: dict[int, list[Anchor]]
) -> str:
    cells, start = list(grid.texts(joiner.join)), len(outline.blocks)
    if grid.aside:
        outline.add_aside("\n".join(" ".join(dict.fromkeys(row)) for row in cells))
        return ""
    cells = [[with_remarks(cell, anchors[page]) for cell in row] for row, page in zip(cells, pages, strict=True)]
    if grid.pages or not add_form(outline, cells, grid.bold_cells):
        caption = grid.caption[:_LONGEST_CAPTION]
        add_table(outline, cells, header=grid.has_header, header_rows=grid.header_rows, pages=pages, caption=caption)
    return next((block.row["table"] for block in outline.blocks[start:] if block.row), "")


def _add_paragraph(
    outline: Outline, paragraph: Paragraph, body: Style, joiner: LineJoiner, lists: Lists, anchors: list[Anchor]
) -> None:
    if paragraph.aside:
        outline.add_aside("\n".join(paragraph.lines))
    elif paragraph.listing and not body.fixed:
        outline.add_code(paragraph.listing)
    elif paragraph.level is not None:
        outline.add_heading(with_remarks(joiner.join(paragraph.lines), anchors), paragraph.level)
        lists.close()
    else:
        text = tidy(joiner.join(paragraph.lines))
        outline.depth = lists.depth_of(paragraph, text)
        outline.add_paragraph(with_remarks(text, anchors))
        outline.depth = 0
