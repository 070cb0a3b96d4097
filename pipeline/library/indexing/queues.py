"""Which documents still need their search terms or vectors, and the text from which both are made."""

import sqlite3
from collections.abc import Sequence

from pipeline.language.passages import context_of
from pipeline.language.terms import terms
from pipeline.readers import formats

_PASSAGES = "passages p JOIN documents d ON d.id = p.document_id"
_INDEXED = "name, title, subject, heading, lead_in, text"


def indexed_text(row: sqlite3.Row) -> str:
    """A passage with the names, headings and lead-in that say whose it is."""
    context = context_of(row["name"], row["title"], row["heading"], row["text"], row["subject"], row["lead_in"])
    return f"{context}: {row['text']}" if context else row["text"]


def index_afresh(connection: sqlite3.Connection, document_id: int) -> None:
    """The terms now, and the vectors in the background. Older vectors serve until then."""
    write_terms(connection, document_id)
    connection.execute("REPLACE INTO embedding_queue (document_id) VALUES (?)", [document_id])


def write_terms(connection: sqlite3.Connection, document_id: int) -> None:
    rows = connection.execute(f"SELECT p.id, {_INDEXED} FROM {_PASSAGES} WHERE d.id = ?", [document_id])
    connection.executemany(
        "REPLACE INTO passage_terms (rowid, terms) VALUES (?, ?)",
        ((row["id"], " ".join(terms(indexed_text(row)))) for row in rows),
    )
    connection.execute("DELETE FROM terms_queue WHERE document_id = ?", [document_id])


def with_old_terms(connection: sqlite3.Connection, limit: int) -> list[int]:
    return [row[0] for row in connection.execute("SELECT document_id FROM terms_queue LIMIT ?", [limit])]


def embed_everything(connection: sqlite3.Connection) -> None:
    connection.execute("REPLACE INTO embedding_queue (document_id) SELECT id FROM documents ORDER BY id")


def to_embed(connection: sqlite3.Connection, after: tuple[int, int], limit: int) -> list[sqlite3.Row]:
    """The passages that follow a ticket and passage id. A document that is about to be read again waits."""
    return connection.execute(
        f"""SELECT ticket, p.id, {_INDEXED}
           FROM embedding_queue q CROSS JOIN documents d ON d.id = q.document_id CROSS JOIN passages p
           WHERE ticket >= ?1 AND tried_by >= ?3
             AND p.document_id = d.id AND p.id > max(done_through, iif(ticket = ?1, ?2, 0))
           ORDER BY ticket, p.id LIMIT ?4""",
        [*after, formats.VERSION, limit],
    ).fetchall()


def mark_embedded(connection: sqlite3.Connection, rows: Sequence[sqlite3.Row]) -> None:
    for ticket, last in dict(sorted((row["ticket"], row["id"]) for row in rows)).items():
        connection.execute("UPDATE embedding_queue SET done_through = ? WHERE ticket = ?", [last, ticket])
        connection.execute(
            """DELETE FROM embedding_queue AS q WHERE ticket = ?
               AND NOT EXISTS (SELECT 1 FROM passages WHERE document_id = q.document_id AND id > done_through)""",
            [ticket],
        )


def passages_left(connection: sqlite3.Connection) -> int:
    """Those that are still to be embedded, or read again."""
    return connection.execute(
        """SELECT (SELECT ifnull(sum(passages), 0) FROM documents
                   WHERE tried_by < ? OR id IN (SELECT document_id FROM embedding_queue))
                - (SELECT count(*) FROM embedding_queue q CROSS JOIN passages p
                   WHERE p.document_id = q.document_id AND p.id <= done_through)""",
        [formats.VERSION],
    ).fetchone()[0]


def has_work(connection: sqlite3.Connection) -> bool:
    due = """SELECT 1 FROM terms_queue UNION ALL SELECT 1 FROM embedding_queue
             UNION ALL SELECT 1 FROM documents WHERE tried_by < ?"""
    return connection.execute(due, [formats.VERSION]).fetchone() is not None
