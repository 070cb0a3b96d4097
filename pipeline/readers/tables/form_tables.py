"""Tables that lay out a form: labels and values side by side, several pairs to a row."""

from collections.abc import Iterable, Sequence

from pipeline.readers.outline import Outline
from pipeline.readers.tables.merging import FromLeft


def add_form(outline: Outline, grid: Iterable[Sequence[str]], labels: Iterable[Sequence[bool]]) -> bool:
    """Adds the fields, column by column, or nothing if this is no form. `labels` marks bold and header cells."""
    fields: list[tuple[int, str]] = []
    paired = False
    for row, marks in zip(grid, labels, strict=True):
        cells = [
            (column, cell.strip(), is_label)
            for column, (cell, is_label) in enumerate(zip(row, marks, strict=False))
            if cell.strip() and not isinstance(cell, FromLeft)
        ]
        shape = "".join("L" if is_label else "v" for _, _, is_label in cells)
        if "vv" in shape or "LLL" in shape or shape.startswith("v"):  # a field may be left empty
            return False
        paired |= "LvLv" in shape
        for column, cell, is_label in cells:
            if is_label:
                fields.append((column, cell.rstrip(":")))
            else:
                fields[-1] = (fields[-1][0], f"{fields[-1][1]}: {cell}")
    for _, field in sorted(fields, key=lambda field: field[0]) if paired else ():
        outline.add_paragraph(field)
    return paired
