"""BM25 over texts that are not in the library."""

import sqlite3
from collections.abc import Sequence
from contextlib import closing

from pipeline.language.terms import query_terms, terms


def keyword_scores(queries: Sequence[str], texts: Sequence[str], limit: int) -> list[dict[int, float]]:
    """For each query, the positions of the best texts with their scores, best first."""
    with closing(sqlite3.connect(":memory:")) as index:
        index.execute("CREATE VIRTUAL TABLE texts USING fts5(terms, tokenize = porter)")
        index.executemany(
            "INSERT INTO texts (rowid, terms) VALUES (?, ?)", enumerate(" ".join(terms(t)) for t in texts)
        )
        best = "SELECT rowid, -rank FROM texts WHERE texts MATCH ? ORDER BY rank LIMIT ?"
        matches = (" OR ".join(f'"{term}"' for term in query_terms(query)) for query in queries)
        return [dict(index.execute(best, [match, limit])) if match else {} for match in matches]
