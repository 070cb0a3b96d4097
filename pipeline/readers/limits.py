"""What one file may cost. docs/reference/formats.md states these."""

from pipeline.errors import ReadError
from pipeline.notes import Note, note

MEGABYTE = 1024 * 1024

MAX_FILE_BYTES = 200 * MEGABYTE
MAX_TEXT_FILE_BYTES = 100 * MEGABYTE  # checked before decoding, which would take seconds
MAX_PAGES = 5_000
MAX_CHARACTERS = 50_000_000
MAX_BLOCKS = 500_000  # paragraphs and table rows
MAX_COLUMNS = 2_000
MAX_UNPACKED_BYTES = 1024 * MEGABYTE
MAX_PART_BYTES = 100 * MEGABYTE  # one part of an archive, except a sheet, which is streamed
MAX_PARTS = 50_000
MAX_NESTING = 200  # elements within elements
MAX_PIXELS = 100_000_000
MAX_MEMORY_BYTES = 1400 * MEGABYTE
MAX_SILENT_SECONDS = 120  # without finishing a page, a slide or a run of rows


# What a limit counts.
CHARACTERS = note("characters of text")
BLOCKS = note("paragraphs and rows")
COLUMNS = note("columns")
PAGES = note("pages")
SLIDES = note("slides")
ONE_PART = note("MB for one unpacked part")


def refuse_over(limit: int, amount: int, unit: Note) -> None:
    if amount > limit:
        raise ReadError(
            note("The file is over the limit of {limit:,} {unit}. Split it into smaller files.", limit=limit, unit=unit)
        )


def refuse_over_size(limit: int, size: int, unit: Note) -> None:
    refuse_over(limit // MEGABYTE, -(-size // MEGABYTE), unit)
