"""BM25 over SQLite's full-text index."""

import sqlite3
from collections.abc import Iterable

from pipeline.language.terms import query_terms
from pipeline.library.indexing.selection import Selection

# Scoring costs a few microseconds a passage, so this is what keeps a search flat as the library grows.
SCORED_MATCHES = 4000


def search(connection: sqlite3.Connection, query: str, limit: int, selection: Selection) -> list[tuple[int, float]]:
    """Where too many passages match, only those with one of the rarer terms are scored, but on all the terms."""

    def best(match: str) -> list[tuple[int, float]]:
        rows = connection.execute(
            f"""SELECT * FROM (
                    SELECT rowid, -bm25(passage_terms) AS score FROM passage_terms
                    WHERE passage_terms MATCH ? AND {selection.condition("+rowid")} LIMIT {SCORED_MATCHES})
                ORDER BY score DESC LIMIT ?""",
            [match, limit],
        )
        return [tuple(row) for row in rows]

    if not selection.size:
        return []
    counts = {term: count for term, count in _frequencies(connection, query_terms(query)).items() if count}
    rare, common = _split(counts, selection)
    if not common:
        return best(_any(rare)) if rare else []
    hits = best(f"{_any(rare)} AND {_any(common)}") + best(f"{_any(rare)} NOT {_any(common)}") if rare else []
    for match in (f"({' AND '.join(map(_quoted, common))})", _any(common)):
        if len(hits) < limit:
            found = dict(hits)
            hits += [hit for hit in best(f"{match} NOT {_any(rare)}" if rare else match) if hit[0] not in found]
    return sorted(hits, key=lambda hit: -hit[1])[:limit]


def is_used_in(connection: sqlite3.Connection, term: str, document_id: int) -> bool:
    """A document's passages have consecutive ids, so the index need not be read through."""
    select = """SELECT 1 FROM passage_terms WHERE passage_terms MATCH ?1
                AND rowid >= (SELECT min(id) FROM passages WHERE document_id = ?2)
                AND rowid <= (SELECT max(id) FROM passages WHERE document_id = ?2)"""
    return connection.execute(select, [_quoted(term), document_id]).fetchone() is not None


def _frequencies(connection: sqlite3.Connection, terms: Iterable[str]) -> dict[str, int]:
    count = "SELECT count(*) FROM passage_terms WHERE passage_terms MATCH ?"
    return {term: connection.execute(count, [_quoted(term)]).fetchone()[0] for term in dict.fromkeys(terms)}


def _split(counts: dict[str, int], selection: Selection) -> tuple[list[str], list[str]]:
    """The rarest terms, as many as can be afforded, and the rest, which say least about a passage."""
    rare: list[str] = []
    common: list[str] = []
    matches = 0
    for term in sorted(counts, key=counts.__getitem__):
        matches += counts[term]
        (rare if min(matches, selection.size) <= SCORED_MATCHES else common).append(term)
    return rare, common


def _any(terms: Iterable[str]) -> str:
    return f"({' OR '.join(map(_quoted, terms))})"


def _quoted(term: str) -> str:
    return '"' + term.replace('"', '""') + '"'
