"""Writes and clears what a document holds: its text, passages, tables and search terms."""

import datetime
import json
import sqlite3
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from pipeline.library import queues
from pipeline.readers import formats
from pipeline.records import Chunk, Extraction, Row


@dataclass(frozen=True)
class Contents:
    """A file that has been read. `copy` waits in the incoming folder to become the stored original."""

    extraction: Extraction
    chunks: list[Chunk]
    copy: Path
    file_date: str | None


def write(connection: sqlite3.Connection, document_id: int, sha256: str, contents: Contents) -> None:
    extraction, chunks = contents.extraction, contents.chunks
    connection.execute(
        """UPDATE documents SET title = ?, sha256 = ?, suffix = ?, size = ?, warnings = ?, passages = ?, stored_at = ?
           WHERE id = ?""",
        [
            extraction.title,
            sha256,
            contents.copy.suffix,
            contents.copy.stat().st_size,
            "\n".join(extraction.warnings),
            len(chunks),
            now(),
            document_id,
        ],
    )
    date = extraction.date or contents.file_date
    connection.execute(
        "UPDATE documents SET date = ?, date_from = ? WHERE id = ? AND date_from IS NOT 'user'",
        [date and date[:10], date and ("document" if extraction.date else "file"), document_id],
    )
    connection.execute("INSERT INTO document_texts VALUES (?, ?)", [document_id, extraction.text])
    connection.execute(
        "UPDATE documents SET read_by = ?1, tried_by = ?1, reading_problem = '' WHERE id = ?2",
        [formats.VERSION, document_id],
    )
    _write_passages(connection, document_id, chunks)
    queues.index_afresh(connection, document_id)


def clear(connection: sqlite3.Connection, document_id: int) -> None:
    """Also notes that an erasure is due, since deleted rows linger in SQLite's files."""
    connection.execute(
        "DELETE FROM passage_terms WHERE rowid IN (SELECT id FROM passages WHERE document_id = ?)", [document_id]
    )
    for table in ("passages", "document_tables", "document_texts"):
        connection.execute(f"DELETE FROM {table} WHERE document_id = ?", [document_id])
    connection.execute("UPDATE documents SET passages = 0 WHERE id = ?", [document_id])
    connection.execute("UPDATE library_state SET erasures_asked = erasures_asked + 1")


def now() -> str:
    return datetime.datetime.now(datetime.UTC).isoformat(timespec="seconds")


def _write_passages(connection: sqlite3.Connection, document_id: int, chunks: list[Chunk]) -> None:
    table_ids = {
        (key, columns): connection.execute(
            "INSERT INTO document_tables (document_id, key, columns, row_count) VALUES (?, ?, ?, ?)",
            [document_id, key, json.dumps(columns, ensure_ascii=False), row_count],
        ).lastrowid
        for (key, columns), row_count in Counter(_table(chunk.row) for chunk in chunks if chunk.row).items()
    }
    connection.executemany(
        "INSERT INTO passages VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)",
        (
            [
                document_id,
                chunk.heading,
                chunk.location,
                chunk.page,
                chunk.text,
                table_ids[_table(chunk.row)] if chunk.row else None,
                _cells_json(chunk.row) if chunk.row else None,
            ]
            for chunk in chunks
        ),
    )


def _cells_json(row: Row) -> str:
    """A bare list, unless the row has exact values."""
    stored = {"cells": row["cells"], "values": row["values"]} if "values" in row else row["cells"]
    return json.dumps(stored, ensure_ascii=False)


def _table(row: Row) -> tuple[str, tuple[str, ...]]:
    return row["table"], tuple(row["columns"])
