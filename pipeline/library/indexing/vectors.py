"""The record's copy of the vectors, from which Chroma is filled and in which small sets are searched exactly."""

import json
import sqlite3
from collections.abc import Sequence

import numpy as np

from pipeline.library.indexing.selection import Selection
from pipeline.models.protocols import Vectors

Hits = list[tuple[int, float]]

_STORED = np.dtype("<f2")
_ROWS_AT_ONCE = 4096
_CHANGED = "SELECT passage_id, vector FROM changed_vectors CROSS JOIN vectors USING (passage_id)"


def store(connection: sqlite3.Connection, ids: Sequence[int], vectors: Vectors) -> None:
    store_encoded(connection, list(zip(ids, (vector.tobytes() for vector in vectors.astype(_STORED)), strict=True)))


def store_encoded(connection: sqlite3.Connection, rows: Sequence[tuple[int, bytes]]) -> None:
    """Skips the passages that were removed while they were being embedded."""
    connection.executemany(
        """INSERT INTO vectors SELECT id, ?2 FROM passages WHERE id = ?1
           ON CONFLICT (passage_id) DO UPDATE SET vector = excluded.vector""",
        rows,
    )
    connection.executemany(
        """INSERT OR IGNORE INTO changed_vectors
           SELECT passage_id FROM vectors, library_state WHERE passage_id = ? AND passage_id <= indexed_through""",
        (row[:1] for row in rows),
    )


def changed(connection: sqlite3.Connection, limit: int) -> tuple[list[int], Vectors]:
    return _decoded(connection.execute(f"{_CHANGED} LIMIT ?", [limit]).fetchall())


def after(connection: sqlite3.Connection, passage_id: int, limit: int) -> tuple[list[int], Vectors]:
    select = "SELECT * FROM vectors WHERE passage_id > ? ORDER BY passage_id LIMIT ?"
    return _decoded(connection.execute(select, [passage_id, limit]).fetchall())


def nearest(connection: sqlite3.Connection, query: Vectors, limit: int, selection: Selection, above: int) -> Hits:
    """Exact search among the selected passages whose ids are above `above`, or whose vectors have changed."""
    # The plus makes SQLite start from the few ids above the mark, and not from the many that are selected.
    selected = selection.condition("+passage_id" if above else "passage_id")
    also_changed = f"UNION ALL {_CHANGED} WHERE {selected}" if above else ""
    cursor = connection.execute(f"SELECT * FROM vectors WHERE passage_id > ? AND {selected} {also_changed}", [above])
    hits: Hits = []
    while rows := cursor.fetchmany(_ROWS_AT_ONCE):
        ids, vectors = _decoded(rows)
        scores = np.einsum("ij,j->i", vectors, query)
        hits += [(ids[i], float(scores[i])) for i in np.argsort(-scores, kind="stable")[:limit]]
    return best(hits, limit)


def present(connection: sqlite3.Connection, hits: Hits, selection: Selection) -> Hits:
    """The hits whose passages still exist and are selected."""
    rows = connection.execute(
        "SELECT id, document_id FROM passages WHERE id IN (SELECT value FROM json_each(?))",
        [json.dumps([hit[0] for hit in hits])],
    )
    kept = {row["id"] for row in rows if selection.holds(row["document_id"])}
    return [hit for hit in hits if hit[0] in kept]


def best(hits: Hits, limit: int) -> Hits:
    """Rounding can carry a cosine just past 1."""
    ordered = sorted(dict(hits).items(), key=lambda hit: -hit[1])
    return [(passage_id, max(-1.0, min(1.0, score))) for passage_id, score in ordered[:limit]]


def _decoded(rows: Sequence[sqlite3.Row]) -> tuple[list[int], Vectors]:
    flat = np.frombuffer(b"".join(row["vector"] for row in rows), _STORED).astype(np.float32)
    return [row["passage_id"] for row in rows], flat.reshape(len(rows), -1) if rows else flat
