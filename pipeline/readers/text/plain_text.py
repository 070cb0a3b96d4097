"""Plain text. No character is changed but white space."""

import re
import unicodedata
from collections.abc import Iterator
from itertools import groupby, pairwise

from pipeline.readers.outline import Outline
from pipeline.readers.source import Source
from pipeline.readers.text.wrapping import FIELD, LIST_MARK, is_prose, join_lines
from pipeline.records import Extraction

_UNDERLINE = re.compile(r"={3,}|-{3,}")
_LONGEST_TITLE = 120
_WRAP_WIDTHS = range(40, 161)


def read(source: Source) -> Extraction:
    outline, text = Outline(source), source.text()
    first = [line.strip() for line in text.lstrip()[:1000].splitlines()[:3]]
    if len(first) > 2 and not first[1] and _is_title(first[0]):
        outline.title = first[0]
    add_text(outline, text)
    return outline.finish()


def add_text(outline: Outline, text: str) -> None:
    lines = text.splitlines()
    margin = min((_indent(line) for line in lines if line.strip()), default=0)
    groups = (list(group) for filled, group in groupby(lines, key=lambda line: bool(line.strip())) if filled)
    parts = (part for group in groups for part in _lead_in_apart(group))
    for is_code, run in groupby(parts, key=lambda part: _is_code(part, margin)):
        if is_code:
            outline.add_code("\n\n".join(map("\n".join, run)))
        else:
            for part in run:
                _add(outline, [line.strip() for line in part])


def _indent(line: str) -> int:
    return len(line[: len(line) - len(line.lstrip())].expandtabs(4))


def _lead_in_apart(lines: list[str]) -> list[list[str]]:
    """A command may follow its colon with no empty line between."""
    for number, line in enumerate(lines[:-1][:10], 1):
        if line.rstrip().endswith(":") and line[0] not in " \t" and _is_code(lines[number:], 0):
            return [lines[:number], lines[number:]]
    return [lines]


def _is_code(lines: list[str], margin: int) -> bool:
    if lines[0].startswith("$ ") and not lines[0][2:3].isdigit():
        return True
    indented = all(_indent(line) >= margin + 2 for line in lines)
    return indented and not LIST_MARK.match(lines[0].lstrip()) and not is_prose(" ".join(lines))


def _is_title(line: str) -> bool:
    return len(line) <= _LONGEST_TITLE and line[-1] not in ".。,:;!" and not LIST_MARK.match(line)


def _add(outline: Outline, lines: list[str]) -> None:
    if len(lines) > 1 and _UNDERLINE.fullmatch(lines[1]):
        outline.title = outline.title if outline.blocks else lines[0]
        outline.add_heading(lines[0], 1 if lines[1][0] == "=" else 2)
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
    if LIST_MARK.match(following) or _opens_a_clause(line, following) or (FIELD.match(following) and FIELD.match(line)):
        return False
    if following[0].islower() and line[-1] not in ".!?" and " " in line:
        return True
    return width in _WRAP_WIDTHS and _width(line) + _width(following.split()[0]) >= width * 0.85


def _opens_a_clause(line: str, following: str) -> bool:
    return line[-1] in ".:?" and bool(re.match(r"\d+(?:\.\d+)+\.? [A-Z]|제\d+조|A[.:] ", following))


def _width(line: str) -> int:
    if line.isascii() or len(line) > _WRAP_WIDTHS.stop:
        return len(line)
    return len(line) + sum(unicodedata.east_asian_width(character) == "W" for character in line)
