"""Plain text. No character is changed but white space."""

import re
import unicodedata
from collections.abc import Iterator
from itertools import groupby, pairwise

from pipeline.readers.outline import Outline
from pipeline.readers.source import Source
from pipeline.readers.wrapping import FIELD, LIST_MARK, join_lines
from pipeline.records import Extraction

_UNDERLINE = re.compile(r"={3,}|-{3,}")
_LONGEST_TITLE = 120
_WRAP_WIDTHS = range(40, 161)


def read(source: Source) -> Extraction:
    outline = Outline(source)
    lines = [line.strip() for line in source.text().strip().splitlines()]
    if len(lines) > 2 and not lines[1] and _is_title(lines[0]):
        outline.title = lines[0]
    for filled, group in groupby(lines, key=bool):
        if filled:
            _add(outline, list(group))
    return outline.finish()


def _is_title(line: str) -> bool:
    return len(line) <= _LONGEST_TITLE and line[-1] not in ".。,:;!" and not LIST_MARK.match(line)


def _add(outline: Outline, lines: list[str]) -> None:
    if len(lines) > 1 and _UNDERLINE.fullmatch(lines[1]):
        outline.title = outline.title if outline.blocks else lines[0]
        outline.add_heading(lines[0])
        lines = lines[2:]
    for paragraph in _paragraphs(lines):
        outline.add_paragraph(paragraph)


def _paragraphs(lines: list[str]) -> Iterator[str]:
    """A line runs on into the next if it stopped for lack of room. Any other break was meant."""
    width = max(map(_width, lines), default=0) if len(lines) > 1 else 0
    run = lines[:1]
    for line, following in pairwise(lines):
        if not _runs_on(line, following, width):
            yield join_lines(run)
            run = []
        run.append(following)
    yield join_lines(run)


def _runs_on(line: str, following: str, width: int) -> bool:
    if not any(map(str.isalnum, line)) or not any(map(str.isalnum, following)):
        return False
    if LIST_MARK.match(following) or (FIELD.match(following) and FIELD.match(line)):
        return False
    if following[0].islower() and line[-1] not in ".!?" and " " in line:
        return True
    return width in _WRAP_WIDTHS and _width(line) + _width(following.split()[0]) >= width * 0.85


def _width(line: str) -> int:
    if line.isascii() or len(line) > _WRAP_WIDTHS.stop:
        return len(line)
    return len(line) + sum(unicodedata.east_asian_width(character) == "W" for character in line)
