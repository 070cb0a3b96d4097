"""Writes and clears what a document holds: its text, passages, tables, figures and search terms."""

import datetime
import json
import sqlite3
from collections import Counter
from dataclasses import dataclass
from operator import itemgetter
from pathlib import Path, PurePosixPath

from pipeline.language.dates import date_of_edition, date_stated
from pipeline.language.structure import subject_of
from pipeline.library import catalog, erasure, originals
from pipeline.library.indexing import queues, successors
from pipeline.library.records import dump_message
from pipeline.readers import formats
from pipeline.records import Chunk, Extraction, Figure, Row

_READ = "title", "subject", "heading", "location", "page", "text", "row", "lead_in", "gap"
TableKey = tuple[str, tuple[str, ...]]
TO_BE_CUT = -1  # as `tried_by`, which makes a document due to be read again


@dataclass(frozen=True)
class Contents:
    """A file that has been read. `copy` waits in the incoming folder to become the stored original."""

    extraction: Extraction
    chunks: list[Chunk]
    copy: Path
    file_date: str | None
    passage_size: int


def write(connection: sqlite3.Connection, document_id: int, sha256: str, contents: Contents) -> None:
    """Fills an empty document."""
    connection.execute(
        "UPDATE documents SET sha256 = ?, suffix = ?, size = ?, stored_at = ? WHERE id = ?",
        [sha256, contents.copy.suffix, contents.copy.stat().st_size, now(), document_id],
    )
    set_date(connection, document_id, contents.file_date, "file")
    _describe(connection, document_id, contents.extraction, contents.chunks)
    _note_size(connection, document_id, contents.passage_size)
    _write_passages(connection, document_id, contents.chunks, {})


def renew(
    connection: sqlite3.Connection, document_id: int, extraction: Extraction, chunks: list[Chunk], passage_size: int
) -> None:
    """Stores a new reading of the same file. Nothing needs erasing, since the file stays."""
    old = catalog.passages_of(connection, document_id)
    _describe(connection, document_id, extraction, chunks)
    _note_size(connection, document_id, passage_size)
    new = [
        (extraction.title, subject_of(extraction), c.heading, c.location, c.page, c.text, c.row, c.lead_in, c.gap)
        for c in chunks
    ]
    if list(map(itemgetter(*_READ), old)) == new and not _has_dated_parts(chunks):
        return
    earlier = successors.formers(connection, document_id)
    known_tables = table_numbers(connection, document_id)
    _delete_passages(connection, document_id)
    _write_passages(connection, document_id, chunks, known_tables)
    successors.link(connection, old, catalog.passages_of(connection, document_id), earlier)


def table_numbers(connection: sqlite3.Connection, document_id: int) -> dict[TableKey, int]:
    """Stored plans name a table by its number, so one that comes out of a new reading as it was keeps it."""
    tables = connection.execute("SELECT key, columns, id FROM document_tables WHERE document_id = ?", [document_id])
    return {(key, tuple(json.loads(columns))): number for key, columns, number in tables}


def would_lose_text(connection: sqlite3.Connection, document_id: int, extraction: Extraction) -> bool:
    """Whether a file within it that was once opened by a password has now stayed locked."""
    select = "SELECT 1 FROM passages WHERE document_id = ? AND instr(location || ', ', ? || ', ') = 1"
    return any(connection.execute(select, [document_id, place]).fetchone() for place in extraction.locked)


def clear(connection: sqlite3.Connection, document_id: int) -> None:
    _delete_passages(connection, document_id)
    originals.release(connection, document_id)
    for table in ("document_texts", "document_figures"):
        connection.execute(f"DELETE FROM {table} WHERE document_id = ?", [document_id])
    erasure.ask(connection)


def move(connection: sqlite3.Connection, source_id: int, target_id: int) -> None:
    """Into an empty document."""
    for table in ("passages", "document_tables", "document_texts", "document_figures"):
        connection.execute(f"UPDATE {table} SET document_id = ? WHERE document_id = ?", [target_id, source_id])
    columns = """title, subject, sha256, suffix, size, warnings, passages, stored_at, read_by, tried_by,
        reading_problem, encoding, passage_size"""
    connection.execute(
        f"UPDATE documents SET ({columns}) = (SELECT {columns} FROM documents WHERE id = ?) WHERE id = ?",
        [source_id, target_id],
    )
    misread = "encoding NOT IN ('', chosen_encoding) AND chosen_encoding != ''"  # as a new file, it was guessed
    connection.execute(f"UPDATE documents SET tried_by = 0 WHERE id = ? AND {misread}", [target_id])
    emptied = "UPDATE documents SET passages = 0 WHERE id = ? RETURNING date, date_from, is_dated"
    set_date(connection, target_id, *connection.execute(emptied, [source_id]).fetchall()[0])


def set_date(
    connection: sqlite3.Connection, document_id: int, date: str | None, origin: str, is_dated: bool = False
) -> None:
    """Unless the user has set one."""
    connection.execute(
        "UPDATE documents SET date = ?, date_from = ?, is_dated = ? WHERE id = ? AND date_from IS NOT 'user'",
        [date, date and origin, is_dated, document_id],
    )


def now() -> str:
    return datetime.datetime.now(datetime.UTC).isoformat(timespec="seconds")


def _describe(connection: sqlite3.Connection, document_id: int, extraction: Extraction, chunks: list[Chunk]) -> None:
    name, is_a_version = connection.execute(
        """UPDATE documents SET title = ?1, warnings = ?2, read_by = ?3, tried_by = ?3, reading_problem = '',
           encoding = ?5, subject = ?6 WHERE id = ?4 RETURNING name, date_from = 'file' AND is_dated""",
        [
            extraction.title,
            "\n".join(map(dump_message, extraction.warnings)),
            formats.VERSION,
            document_id,
            extraction.encoding,
            subject_of(extraction),
        ],
    ).fetchone()
    throughout = None if _has_dated_parts(chunks) else chunks[0].date
    stated = throughout or date_stated(PurePosixPath(name).name, extraction.title, name)
    date = stated or date_of_edition(PurePosixPath(name).name, extraction.date)
    if date and not is_a_version:  # its place among its versions outlasts a new reading
        set_date(connection, document_id, date[:10], "document", bool(stated))
    connection.execute("REPLACE INTO document_texts VALUES (?, ?)", [document_id, extraction.text])
    _write_figures(connection, document_id, extraction.figures)


def _note_size(connection: sqlite3.Connection, document_id: int, passage_size: int) -> None:
    """Another size may have been chosen while the file was being read."""
    connection.execute(
        """UPDATE documents SET passage_size = ?1,
           tried_by = iif(?1 = (SELECT passage_size FROM library_state), tried_by, ?2) WHERE id = ?3""",
        [passage_size, TO_BE_CUT, document_id],
    )


def _has_dated_parts(chunks: list[Chunk]) -> bool:
    """One date throughout is the document's, which the user can change."""
    return len({chunk.date for chunk in chunks}) > 1


def _delete_passages(connection: sqlite3.Connection, document_id: int) -> None:
    connection.execute(
        "DELETE FROM passage_terms WHERE rowid IN (SELECT id FROM passages WHERE document_id = ?)", [document_id]
    )
    for table in ("passages", "document_tables"):
        connection.execute(f"DELETE FROM {table} WHERE document_id = ?", [document_id])
    connection.execute("UPDATE documents SET passages = 0 WHERE id = ?", [document_id])


def _write_passages(
    connection: sqlite3.Connection, document_id: int, chunks: list[Chunk], known_tables: dict[TableKey, int]
) -> None:
    has_dated_parts, sizes = _has_dated_parts(chunks), Counter(_table(chunk.row) for chunk in chunks if chunk.row)
    table_ids = {
        (key, columns): connection.execute(
            "INSERT INTO document_tables (id, document_id, key, columns, row_count) VALUES (?, ?, ?, ?, ?)",
            [
                known_tables.get((key, columns)),
                document_id,
                key,
                json.dumps(columns, ensure_ascii=False),
                sizes[key, columns],
            ],
        ).lastrowid
        for key, columns in sizes
    }
    connection.executemany(
        "INSERT INTO passages VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        (
            [
                document_id,
                chunk.heading,
                chunk.location,
                chunk.page,
                chunk.text,
                table_ids[_table(chunk.row)] if chunk.row else None,
                _cells_json(chunk.row) if chunk.row else None,
                chunk.lead_in,
                chunk.date if has_dated_parts else None,
                chunk.gap,
            ]
            for chunk in chunks
        ),
    )
    connection.execute("UPDATE documents SET passages = ? WHERE id = ?", [len(chunks), document_id])
    queues.index_afresh(connection, document_id)


def _cells_json(row: Row) -> str:
    """A bare list, unless the row has more than its cells."""
    own = {key: value for key, value in row.items() if key not in ("table", "columns")}
    return json.dumps(own if len(own) > 1 else row["cells"], ensure_ascii=False)


def _table(row: Row) -> TableKey:
    return row["table"], tuple(row["columns"])


def _write_figures(connection: sqlite3.Connection, document_id: int, figures: list[Figure]) -> None:
    """In place of the document's earlier ones."""
    connection.execute("DELETE FROM document_figures WHERE document_id = ?", [document_id])
    connection.executemany(
        "INSERT INTO document_figures VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?)",
        ([document_id, x.kind, x.number, x.caption, x.page, json.dumps(x.box), x.turns, x.table] for x in figures),
    )
