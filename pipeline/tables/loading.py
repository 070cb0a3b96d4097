"""Loads only the tables that a question may be about, so that other questions cost little however large the library."""

import threading
from collections.abc import Sequence
from functools import lru_cache
from pathlib import PurePath

from cachetools import LRUCache, cached

from pipeline.language.words import content_stems
from pipeline.library.library import Library
from pipeline.library.records import Table
from pipeline.records import Passage, Scope
from pipeline.tables.sheets.sheet import Sheet
from pipeline.tables.sheets.spelling import spaced

_SPREADSHEETS = (".csv", ".tsv", ".xlsx", ".xlsm", ".xls", ".ods", ".json", ".jsonl", ".ndjson")
_HITS, _NEAR_THE_TOP = 20, 5
_MOST_TABLES, _FEWEST_TRIED = 6, 4
_SHORT = 3000  # rows of a table that is loaded whole at once
_FIRST_ROWS = 300
_ROWS_KEPT = 200_000


def is_spreadsheet(document: str) -> bool:
    """Its tables are all that it holds, where those of a report or a manual stand amid prose."""
    return PurePath(document).suffix.lower() in _SPREADSHEETS


def current(library: Library, scope: Scope | None) -> list[Table]:
    """Those that are in the scope and have not expired."""
    tables = [each for each in library.tables(scope) if each.row_count > 1]
    expired = {each.id for each in library.documents(scope) if each.expired} if tables else set()
    return [each for each in tables if each.document_id not in expired]


def keyword_hits(question: str, library: Library, scope: Scope | None) -> list[Passage]:
    return library.passages(number for number, _ in library.keyword_search(question, _HITS, scope))


def likeliest(question: str, hits: Sequence[Passage], tables: Sequence[Table]) -> list[Table]:
    """By their names' words and their rows' places among the hits. A few spreadsheets are tried even without either."""
    asked = content_stems(question)
    korean = [stem for stem in asked if len(stem) > 1 and not stem.isascii()]
    places = {
        (hit["document_id"], row["table"]): place
        for place, hit in reversed(list(enumerate(hits)))
        if (row := hit["row"])
    }

    def score(table: Table) -> float:
        names, stems = _words_of(table.document, table.key, *table.columns)
        shared = len(asked & stems) + sum(each in names for each in korean)
        place = places.get((table.document_id, table.key))
        if not is_spreadsheet(table.document) and shared < 2 and (place is None or place >= _NEAR_THE_TOP):
            return -1
        return shared + (0 if place is None else 0.2 + 2 / (1 + place))

    scores = {table.id: score(table) for table in tables}
    ranked = sorted(tables, key=lambda table: (-scores[table.id], -table.row_count))[:_MOST_TABLES]
    return [
        each
        for place, each in enumerate(ranked)
        if scores[each.id] > 0 or (scores[each.id] == 0 and place < _FEWEST_TRIED)
    ]


def glance(library: Library, table: Table, hits: Sequence[Passage]) -> Sheet:
    """Of a long table that is not loaded yet, only its opening rows and those among `hits`."""
    if table.row_count <= _SHORT or (library, repr(library.table_rows(table, 1))) in _loaded:
        return whole(library, table)
    first = library.table_rows(table, _FIRST_ROWS)
    later = {hit["id"]: hit for hit in hits if first and is_in(hit, table) and hit["id"] > first[-1]["id"]}
    return Sheet(table, [*first, *later.values()])


def whole(library: Library, table: Table) -> Sheet:
    return _whole(library, table, repr(library.table_rows(table, 1)))


_loaded: LRUCache[tuple[Library, str], Sheet] = LRUCache(_ROWS_KEPT, getsizeof=lambda sheet: sheet.table.row_count)


# A passage's id is never reused, and the passage holds its document's name and labels.
@cached(_loaded, key=lambda library, table, first_row: (library, first_row), lock=threading.Lock())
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
