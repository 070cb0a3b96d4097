"""CSV and TSV files, with whichever separator they use."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator

from pipeline.errors import ReadError
from pipeline.readers import limits
from pipeline.readers.outline import Outline
from pipeline.readers.source import Source
from pipeline.readers.tables import add_table
from pipeline.records import Extraction

_SEPARATORS = "\t;,|"  # in order of preference: a comma is the likeliest to be part of a value
_DECLARED = re.compile(r'"?sep=(.)"?[\r\n]+', re.IGNORECASE)
_KEPT_AS_TEXT = re.compile(r'="([^"]*)"')  # how exports stop Excel from dropping leading zeros
_SAMPLE = 64_000


def read(source: Source) -> Extraction:
    outline, text = Outline(source), source.text()
    csv.field_size_limit(limits.MAX_CHARACTERS)
    if declared := _DECLARED.match(text):
        text, separator = text[declared.end() :], declared[1]
    else:
        separator = max(_SEPARATORS, key=lambda each: _regular_rows(text[:_SAMPLE], each))
    add_table(outline, _rows(text, separator), sheet="")
    return outline.finish()


def _regular_rows(sample: str, separator: str) -> int:
    """How many rows agree on one width. The standard sniffer is misled by titles and decimal commas."""
    rows = [row for row in csv.reader(io.StringIO(sample, newline=""), delimiter=separator) if row]
    widths = Counter(map(len, rows))
    if widths[1] > len(rows) / 2 and len(rows) > 12:
        return 0
    return sum(count for width, count in widths.items() if width > 1) + max(
        (count for width, count in widths.items() if width > 1), default=0
    )


def _rows(text: str, separator: str) -> Iterator[list[str]]:
    lines = io.StringIO(text, newline="").readlines()
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=separator != " ")
    start = 0
    for row in reader:
        if reader.line_num > start + 1:
            _check_quotes(lines[start : reader.line_num], separator, start + 1)
        start = reader.line_num
        yield [kept[1] if cell[:1] == "=" and (kept := _KEPT_AS_TEXT.fullmatch(cell)) else cell for cell in row]


def _check_quotes(lines: list[str], separator: str, number: int) -> None:
    """A row of several lines is either a value with line breaks, or a stray quotation mark that swallowed rows."""
    try:
        list(csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True))
    except csv.Error as error:
        raise ReadError(f'A quotation mark (") on line {number} is never closed. Close or remove it.') from error
