"""The numbered places that a warning names."""

from typing import Literal

from pipeline.notes import Note, counted

Unit = Literal["page", "slide", "sheet", "picture", "row"]


def named(unit: Unit, numbers: list[int]) -> Note:
    """Such as "pages 2-4, 9"."""
    runs: list[list[int]] = []
    for number in sorted(set(numbers)):
        if runs and runs[-1][-1] == number - 1:
            runs[-1].append(number)
        else:
            runs.append([number])
    which = ", ".join(f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs)
    count = len(set(numbers))
    return {
        "page": counted("page {which}", "pages {which}", count, which=which),
        "slide": counted("slide {which}", "slides {which}", count, which=which),
        "sheet": counted("sheet {which}", "sheets {which}", count, which=which),
        "picture": counted("picture {which}", "pictures {which}", count, which=which),
        "row": counted("row {which}", "rows {which}", count, which=which),
    }[unit]
