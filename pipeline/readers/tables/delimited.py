"""CSV and TSV files, with whichever separator they use."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator

from pipeline.errors import ReadError
from pipeline.notes import note
from pipeline.readers import limits
from pipeline.readers.outline import Outline
from pipeline.readers.places import named
from pipeline.readers.source import Source
from pipeline.readers.tables.merging import Ambiguous
from pipeline.readers.tables.ragged import realign
from pipeline.readers.tables.rows import add_table
from pipeline.records import Extraction

_SEPARATORS = "\t;,|"  # in order of preference: a comma is the likeliest to be part of a value
_DECLARED = re.compile(r'"?sep=(.)"?[\r\n]+', re.IGNORECASE)
_KEPT_AS_TEXT = re.compile(r'="([^"]*)"')  # how exports stop Excel from dropping leading zeros
_COMMA_AND_THREE = re.compile(r"[^\d,.]{0,4}[1-9]\d{0,2},\d{3}[^\d,.]{0,4}")
_TELLING_FIGURE = re.compile(r"[^\d,.]{0,4}(?:[\d,.]*\d[.,](?:\d{1,2}|\d{4,})|0,\d+|\d+(?:,\d{3}){2,})[^\d,.]{0,4}")
_DATE = re.compile(r"\d+\.\d+\.\d+")
_ROWS_NAMED = 20
_SAMPLE = 64_000


def read(source: Source) -> Extraction:
    outline, text = Outline(source), source.text()
    csv.field_size_limit(limits.MAX_CHARACTERS)
    if declared := _DECLARED.match(text):
        text, separator = text[declared.end() :], declared[1]
    else:
        separator = max(_SEPARATORS, key=lambda each: _regular_rows(text[:_SAMPLE], each))
    rows = list(_rows(text, separator))
    if doubtful := realign(rows, separator):
        outline.warnings.append(
            note(
                "The values of {rows} do not line up with the columns, and could be read "
                'in several ways. Put quotation marks around any value that holds a "{separator}".',
                rows=named("row", doubtful[:_ROWS_NAMED]),
                separator=separator,
            )
        )
    if separator == ";" and (example := _mark_ambiguous(rows)):
        outline.warnings.append(
            note(
                "Figures such as {example} could mean {decimal} or {whole}, so they are not calculated with. "
                "Save the file as XLSX and add that.",
                example=str(example),
                decimal=example.replace(",", "."),
                whole=example.replace(",", ""),
            )
        )
    add_table(outline, rows, sheet="")
    return outline.finish()


def _regular_rows(sample: str, separator: str) -> int:
    """How many rows agree on one width. The standard sniffer is misled by titles and decimal commas."""
    rows = [row for row in csv.reader(io.StringIO(sample, newline=""), delimiter=separator) if row]
    widths = Counter(map(len, rows))
    if widths[1] > len(rows) / 2 and len(rows) > 12:
        return 0
    counts = [count for width, count in widths.items() if width > 1]
    return sum(counts) + max(counts, default=0)


def _mark_ambiguous(rows: list[list[str]]) -> Ambiguous | None:
    """Semicolons go with decimal commas, though not always. Any other figure with a mark settles it."""
    if any(_TELLING_FIGURE.fullmatch(cell) and not _DATE.search(cell) for row in rows for cell in row):
        return None
    for row in rows:
        row[:] = [Ambiguous(cell) if _COMMA_AND_THREE.fullmatch(cell) else cell for cell in row]
    return next((cell for row in rows for cell in row if isinstance(cell, Ambiguous)), None)


def _rows(text: str, separator: str) -> Iterator[list[str]]:
    lines = io.StringIO(text, newline="").readlines()
    waiting = iter(lines)
    reader = csv.reader(waiting, delimiter=separator, skipinitialspace=separator != " ")
    above: list[str] = []
    start = count = 0
    while start < len(lines):
        if _has_ditto_marks(lines[start : start + 2], separator, len(above)):
            cells = next(waiting).rstrip("\r\n").split(separator)
            row, used = [upper if cell.strip() == '"' else cell for cell, upper in zip(cells, above, strict=True)], 1
        else:
            before, row = reader.line_num, next(reader)
            if (used := reader.line_num - before) > 1:
                _check_quotes(lines[start : start + used], separator, start + 1)
        start, count, above = start + used, count + any(row), row
        limits.refuse_over(limits.MAX_BLOCKS, count, limits.BLOCKS)
        yield [kept[1] if cell[:1] == "=" and (kept := _KEPT_AS_TEXT.fullmatch(cell)) else cell for cell in row]


def _has_ditto_marks(lines: list[str], separator: str, width: int) -> bool:
    """A quotation mark alone in its cell, on a line that is a whole row and is followed by another."""
    if '"' not in lines[0] or width < 2:
        return False
    whole = all(line.count(separator) == width - 1 for line in lines if line.strip())
    return whole and all(cell.strip() == '"' for cell in lines[0].split(separator) if '"' in cell)


def _check_quotes(lines: list[str], separator: str, number: int) -> None:
    """A row of several lines is either a value with line breaks, or a stray quotation mark that swallowed rows."""
    try:
        list(csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True))
    except csv.Error as error:
        raise ReadError(
            note('A quotation mark (") on line {number} is never closed. Close or remove it.', number=number)
        ) from error
