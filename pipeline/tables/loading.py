"""Loads only the tables that a question may be about, so that other questions cost little however large the library."""

import re
import threading
from functools import lru_cache

from cachetools import LRUCache, cached

from pipeline.language.scripts import is_korean
from pipeline.language.words import content_stems
from pipeline.library.library import Library
from pipeline.library.records import Table
from pipeline.notes import Worded, note
from pipeline.records import Passage, Scope
from pipeline.tables import grammar
from pipeline.tables.doubts import Doubt
from pipeline.tables.sheet import Sheet
from pipeline.tables.spelling import spaced

LONGEST_QUESTION = 400  # characters
_HITS = 20
_MOST_TABLES = 6
_MOST_UNNAMED = 2  # tables that are tried though the question has none of their words
_SHORT = 3000  # rows of a table that is loaded whole at once
_FIRST_ROWS = 300
_ROWS_KEPT = 200_000
_HIDDEN_ROWS = re.compile(r"hidden rows of sheet (.+) \(")


def candidates(
    question: str, previous: str, library: Library, scope: Scope | None
) -> tuple[list[Table], list[Passage]]:
    """The tables to try, likeliest first, and the passages that share words with the question."""
    tables = [each for each in library.tables(scope) if each.row_count > 1]
    if not tables or len(question) > LONGEST_QUESTION:
        return [], []
    hits = _keyword_hits(question, library, scope)
    found = _likeliest(question, tables, hits)
    if previous := previous[-LONGEST_QUESTION:]:
        earlier = _keyword_hits(previous, library, scope)
        found += [each for each in _likeliest(previous, tables, earlier)[:2] if each not in found]
        hits += [each for each in earlier if each["row"] and each not in hits]
    return found, hits


def expired(library: Library, scope: Scope | None) -> dict[int, str | None]:
    """The last valid day of each expired document."""
    return {each.id: each.valid_until for each in library.documents(scope) if each.expired}


def hidden_rows(library: Library, table: Table) -> list[Worded]:
    """The warnings that name the rows which its sheet hides, and which a figure therefore lacks."""
    warnings = (warning for each in library.documents({"documents": [table.document]}) for warning in each.warnings)
    return [each for each in warnings if (found := _HIDDEN_ROWS.search(each)) and found[1] in table.key]


def check_is_whole(table: Table, tables: list[Table]) -> None:
    following = next((each for each in tables if each.id > table.id and each.document_id == table.document_id), None)
    if following and following.columns == [f"Column {number}" for number in range(1, len(table.columns) + 1)]:
        raise Doubt(note("The table seems to go on without its header."))


def _keyword_hits(question: str, library: Library, scope: Scope | None) -> list[Passage]:
    return library.passages(number for number, _ in library.keyword_search(question, _HITS, scope))


def _likeliest(question: str, tables: list[Table], hits: list[Passage]) -> list[Table]:
    """Those that share most words with the question, then the longest if it counts or is in another language."""
    asked = content_stems(question)
    korean = [stem for stem in asked if len(stem) > 1 and not stem.isascii()]

    def shared(table: Table) -> float:
        names, stems = _words_of(table.document, table.key, *table.columns)
        found = next((place for place, hit in enumerate(hits) if is_in(hit, table)), None)
        return len(asked & stems) + sum(stem in names for stem in korean) + (0 if found is None else 2 / (1 + found))

    scores = {table.id: shared(table) for table in tables}
    ranked = sorted(tables, key=lambda table: (-scores[table.id], -table.row_count))
    computes = any(term.kind in ("operation", "order") for term, _ in grammar.terms_in(question))
    computes = computes or bool(grammar.OTHER_SUPERLATIVE.search(question) or any(map(str.isdigit, question)))
    unnamed = [
        table
        for table in ranked
        if not scores[table.id] and (computes or is_korean(question) != is_korean(" ".join(table.columns)))
    ]
    return [*(table for table in ranked if scores[table.id]), *unnamed[:_MOST_UNNAMED]][:_MOST_TABLES]


def glance(library: Library, table: Table, hits: list[Passage]) -> Sheet:
    """Of a long table, only its opening rows and those among `hits`: enough to tell whether it is asked about."""
    if table.row_count <= _SHORT:
        return whole(library, table)
    first = library.table_rows(table, _FIRST_ROWS)
    return Sheet(table, first + [hit for hit in hits if first and is_in(hit, table) and hit["id"] > first[-1]["id"]])


def whole(library: Library, table: Table) -> Sheet:
    return _whole(library, table, repr(library.table_rows(table, 1)))


# A passage's id is never reused, and the passage holds its document's name and labels.
@cached(
    LRUCache(_ROWS_KEPT, getsizeof=lambda sheet: sheet.table.row_count),
    key=lambda library, table, first_row: (library, first_row),
    lock=threading.Lock(),
)
def _whole(library: Library, table: Table, first_row: str) -> Sheet:
    return Sheet(table, library.table_rows(table))


def is_in(hit: Passage, table: Table) -> bool:
    row = hit["row"]
    return (
        hit["document_id"] == table.document_id
        and row is not None
        and (row["table"], row["columns"]) == (table.key, table.columns)
    )


@lru_cache(maxsize=10_000)
def _words_of(*names: str) -> tuple[str, set[str]]:
    return "\n".join(names), content_stems(" ".join(map(spaced, names)))
