"""BM25 over SQLite's full-text index."""

import sqlite3
from collections.abc import Iterable

from pipeline.language.terms import query_terms
from pipeline.library.catalog import PASSAGES_IN_SCOPE, scope_values
from pipeline.records import Scope

# Scoring costs about a microsecond a match, so this is what keeps a search flat as the library grows.
SCORED_MATCHES = 6000

_MATCHES = "SELECT rowid, -rank AS score FROM passage_terms WHERE passage_terms MATCH :match"


def search(connection: sqlite3.Connection, query: str, limit: int, scope: Scope | None) -> list[tuple[int, float]]:
    counts = {term: count for term, count in frequencies(connection, query_terms(query)).items() if count}
    if not counts:
        return []
    if values := scope_values(scope):
        # A term that is common in the library may be the telling one in a scope, so none is left out.
        return _best(connection, f"{_MATCHES} AND +rowid IN ({PASSAGES_IN_SCOPE})", _any(counts), limit, **values)
    rare, common = _split(counts)
    hits = _best(connection, _MATCHES, _any(rare), limit) if rare else []
    if common and len(hits) < limit:
        match = f"({' AND '.join(map(_quoted, common))})" + (f" NOT ({_any(rare)})" if rare else "")
        hits += _best(connection, f"{_MATCHES} LIMIT {SCORED_MATCHES}", match, limit - len(hits))
    return sorted(hits, key=lambda hit: -hit[1])


def frequencies(connection: sqlite3.Connection, terms: Iterable[str]) -> dict[str, int]:
    count = "SELECT count(*) FROM passage_terms WHERE passage_terms MATCH ?"
    return {term: connection.execute(count, [_quoted(term)]).fetchone()[0] for term in dict.fromkeys(terms)}


def _split(counts: dict[str, int]) -> tuple[list[str], list[str]]:
    """The rarest terms, as many as can be afforded, and the rest, which say least about a passage."""
    rare: list[str] = []
    common: list[str] = []
    matches = 0
    for term in sorted(counts, key=counts.__getitem__):
        matches += counts[term]
        (rare if matches <= SCORED_MATCHES else common).append(term)
    return rare, common


def _best(
    connection: sqlite3.Connection, matches: str, match: str, limit: int, **scope: str
) -> list[tuple[int, float]]:
    rows = connection.execute(
        f"SELECT * FROM ({matches}) ORDER BY score DESC LIMIT :limit", {"match": match, "limit": limit, **scope}
    )
    return [tuple(row) for row in rows]


def _any(terms: Iterable[str]) -> str:
    return " OR ".join(map(_quoted, terms))


def _quoted(term: str) -> str:
    return '"' + term.replace('"', '""') + '"'
