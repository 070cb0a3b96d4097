"""Reads documents, passages and collections from the record, inside the caller's transaction."""

import json
import os
import sqlite3
from collections.abc import Iterable
from functools import lru_cache
from typing import cast

from pipeline.library.errors import NoSuchDocument
from pipeline.library.indexing import successors
from pipeline.library.names import clean_name
from pipeline.library.records import Collection, Document, load_message
from pipeline.notes import note
from pipeline.records import Passage, Row, Scope
from pipeline.storage.database import Database

_IN_SCOPE = """
    SELECT id FROM documents
    WHERE collection COLLATE NOCASE IN (SELECT value FROM json_each(:collections))
       OR name IN (SELECT value FROM json_each(:names))"""


def scope_values(scope: Scope | None) -> dict[str, str]:
    """Empty for the whole library."""
    collections, names = (scope or {}).get("collections", []), (scope or {}).get("documents", [])
    return {"collections": json.dumps(collections), "names": json.dumps(names)} if collections or names else {}


def in_scope(column: str, values: dict[str, str]) -> str:
    """SQL that holds where `column` is the id of a document within these `scope_values`."""
    return f"{column} IN ({_IN_SCOPE})" if values else "TRUE"


def state(connection: sqlite3.Connection) -> sqlite3.Row:
    return connection.execute("SELECT * FROM library_state").fetchone()


def state_of(database: Database) -> sqlite3.Row:
    with database.reading() as connection:
        return state(connection)


def document_id(connection: sqlite3.Connection, name: str) -> int:
    found = connection.execute("SELECT id FROM documents WHERE name = ?", [clean_name(name)]).fetchone()
    if found is None:
        raise NoSuchDocument(note('There is no document named "{name}".', name=clean_name(name)))
    return found["id"]


def documents(connection: sqlite3.Connection, scope: Scope | None) -> list[Document]:
    values = scope_values(scope)
    rows = connection.execute(
        f"""SELECT id, name, title, trust, date, date_from, valid_until, collection, size, passages, warnings,
                   (SELECT address FROM sources WHERE document_id = documents.id ORDER BY id) AS source, stored_at,
                   reading_problem AS outdated, encoding, id IN (SELECT document_id FROM copies) AS is_shared
            FROM documents WHERE {in_scope("id", values)} ORDER BY name COLLATE NOCASE""",
        values,
    )
    return [_document(row) for row in rows]


def passages(connection: sqlite3.Connection, ids: Iterable[int]) -> list[Passage]:
    wanted = [int(each) for each in ids]
    present = {each: each for each in wanted} | successors.of(connection, wanted, successors.RECUT)
    found = passages_where(connection, "p.id IN (SELECT value FROM json_each(?))", json.dumps(list(present.values())))
    by_id = {passage["id"]: passage for passage in found}
    return [{**by_id[present[each]], "id": each} for each in wanted if present[each] in by_id]


def passages_of(connection: sqlite3.Connection, document_id: int) -> list[Passage]:
    return passages_where(connection, "p.document_id = ?", document_id)


def passages_where(
    connection: sqlite3.Connection, condition: str, *values: object, limit: int | None = None
) -> list[Passage]:
    rows = connection.execute(
        f"""SELECT p.id, p.document_id, p.heading, p.location, p.page, p.text, p.cells, p.lead_in, p.gap,
                   d.name, d.title, d.subject, d.trust, coalesce(p.date, d.date), d.is_dated OR p.date NOT NULL,
                   d.valid_until, d.url, t.key, t.columns
            FROM passages p JOIN documents d ON d.id = p.document_id LEFT JOIN document_tables t ON t.id = p.table_id
            WHERE {condition} ORDER BY p.id LIMIT ?""",
        [*values, -1 if limit is None else limit],
    )
    return [_passage(row) for row in rows]


def collections(connection: sqlite3.Connection) -> list[Collection]:
    """A collection exists while it holds a document, is marked or is shared."""
    sizes = dict(connection.execute("SELECT collection, count(*) FROM documents WHERE collection NOT NULL GROUP BY 1"))
    webless = dict(connection.execute("SELECT name, max(is_binding) FROM kept_off_the_web GROUP BY name"))
    names = {*sizes, *webless, *(row[0] for row in connection.execute("SELECT collection FROM shares"))}
    return [Collection(name, sizes.get(name, 0), name in webless, bool(webless.get(name))) for name in sorted(names)]


def webless_collection(connection: sqlite3.Connection, scope: Scope | None, document_ids: Iterable[int]) -> str | None:
    found = connection.execute(
        f"""SELECT name FROM kept_off_the_web
            WHERE name IN (SELECT value FROM json_each(:collections)) OR name IN (
                SELECT collection FROM documents
                WHERE id IN ({_IN_SCOPE}) OR id IN (SELECT value FROM json_each(:ids)))
            ORDER BY name""",
        {"collections": "[]", "names": "[]", **scope_values(scope), "ids": json.dumps(list(document_ids))},
    ).fetchone()
    return found["name"] if found else None


def _document(row: sqlite3.Row) -> Document:
    decoded = {
        "warnings": [load_message(line) for line in row["warnings"].splitlines()],
        "outdated": load_message(row["outdated"]),
        "is_shared": bool(row["is_shared"]),
        "source": clean_name(os.fsdecode(row["source"] or "")),
    }
    return Document(**{**row, **decoded})


_columns = lru_cache(maxsize=1)(json.loads)  # a table's rows come one after another


def _table_row(table: str, columns: str, cells: str) -> Row:
    stored = json.loads(cells)
    if isinstance(stored, list):
        return Row(table=table, columns=list(_columns(columns)), cells=stored)
    return cast(Row, {"table": table, "columns": list(_columns(columns)), **stored})


def _passage(row: sqlite3.Row) -> Passage:
    """Unpacked by position, since looking up names is slow for a long table."""
    number, document, heading, location, page, text, cells, lead_in, gap, *of_document, table, columns = row
    name, title, subject, trust, date, is_dated, until, url = of_document
    passage: Passage = {
        "id": number,
        "origin": "local",
        "document_id": document,
        "source": name,
        "title": title,
        "heading": heading,
        "location": location,
        "page": page,
        "text": text,
        "row": None if table is None else _table_row(table, columns, cells),
        "trust": trust,
        "date": date,
        "valid_until": until,
        "fetched_at": None,
        "subject": subject,
        "lead_in": lead_in,
        "gap": gap,
        "is_dated": bool(is_dated),
    }
    if url:
        passage["url"] = url
    return passage
