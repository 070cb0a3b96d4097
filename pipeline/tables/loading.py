"""Loads only the tables that a question is about, so that other questions cost little however large the library."""

import re
import threading
from collections.abc import Callable
from functools import lru_cache

from cachetools import LRUCache, cached

from pipeline.language.words import content_stems
from pipeline.library.library import Library
from pipeline.library.records import Table
from pipeline.records import Passage
from pipeline.tables import vocabulary
from pipeline.tables.mentions import Reading, read_question
from pipeline.tables.sheet import Sheet

_MOST_TABLES = 12
_FIRST_ROWS = 50
_LONG = 1000  # rows
_ROWS_KEPT = 200_000


def readings_of(
    question: str, tables: list[Table], hits: list[Passage], library: Library, fits: Callable[[Reading], bool]
) -> list[Reading]:
    """A long table is first tried on its opening rows and those among `hits`, the question's keyword hits."""
    readings = []
    for table in _likeliest(question, tables, hits):
        first = library.table_rows(table, _FIRST_ROWS)
        if len(first) < 2:
            continue
        found = [hit for hit in hits if _is_in(hit, table) and hit["id"] > first[-1]["id"]]
        reading = read_question(question, Sheet(table, first + found))
        if table.row_count > len(first) and fits(reading) and not _names_a_single_row(reading):
            reading = read_question(question, _whole(library, table, first[0]))
        if len(reading.sheet.passages) + reading.sheet.left_out == table.row_count and fits(reading):
            readings.append(reading)
    return readings


def _names_a_single_row(reading: Reading) -> bool:
    """A search finds that row sooner. Had the value been in other rows too, they would be among the hits."""
    values = reading.of_kind("value")
    is_unique = len(values) == 1 and len(set(cells := values[0].columns[0].cells)) == len(cells)
    return is_unique and reading.sheet.table.row_count > _LONG and not reading.marked("not")


# A passage's id is never reused, and the passage holds its document's name and labels.
@cached(
    LRUCache(_ROWS_KEPT, getsizeof=lambda sheet: sheet.table.row_count),
    key=lambda library, table, first_row: (library, repr(first_row)),
    lock=threading.Lock(),
)
def _whole(library: Library, table: Table, first_row: Passage) -> Sheet:
    return Sheet(table, library.table_rows(table))


def _is_in(hit: Passage, table: Table) -> bool:
    return hit["document_id"] == table.document_id and hit["row"] is not None and hit["row"]["table"] == table.key


def _likeliest(question: str, tables: list[Table], hits: list[Passage]) -> list[Table]:
    """Those that share most words with the question."""
    asked = content_stems(question)
    korean = [stem for stem in asked if not stem.isascii()]
    hinted = "|".join(names for hint, each in vocabulary.HINTS.items() if hint.search(question) for names in each)
    of_any_rows = bool(vocabulary.ROWS.search(question))
    matched = {(hit["document_id"], hit["row"]["table"]) for hit in hits if hit["row"]}

    def likelihood(table: Table) -> int:
        names, stems = _words_of(table.document, table.key, *table.columns)
        return (
            len(asked & stems)
            + sum(stem in names for stem in korean)
            + bool(hinted and re.search(f"(?im){hinted}", names))
            + bool(of_any_rows or (asked & vocabulary.PEOPLE and vocabulary.ABOUT_PEOPLE.search(names)))
            + ((table.document_id, table.key) in matched)
        )

    scored = sorted(((likelihood(table), table) for table in tables), key=lambda pair: -pair[0])
    return [table for score, table in scored[:_MOST_TABLES] if score]


@lru_cache(maxsize=10_000)
def _words_of(*names: str) -> tuple[str, set[str]]:
    return "\n".join(names), content_stems(" ".join(names))
