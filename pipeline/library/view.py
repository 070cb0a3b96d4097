"""The part of the library that only reads the record, and needs no model."""

import json
import os
import sqlite3
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path

from pipeline.library import catalog, originals
from pipeline.library.indexing import keywords, successors
from pipeline.library.indexing.selection import select
from pipeline.library.records import Collection, Document, Failure, StoredFigure, Table, load_message
from pipeline.library.sharing import shares
from pipeline.records import Figure, Passage, Scope
from pipeline.storage.database import Database


class LibraryView:
    def __init__(self, database: Database) -> None:
        self.database = database

    def documents(self, scope: Scope | None = None) -> list[Document]:
        with self.database.reading() as connection:
            return catalog.documents(connection, scope)

    def text(self, name: str) -> str:
        with self.database.reading() as connection:
            select = "SELECT text FROM document_texts WHERE document_id = ?"
            return connection.execute(select, [catalog.document_id(connection, name)]).fetchone()["text"]

    def passages(self, ids: Iterable[int]) -> list[Passage]:
        """In the order asked, without those that are gone.

        An id from before a document was read again gives the passage that holds its text now, if that is unchanged.
        """
        with self.database.reading() as connection:
            return catalog.passages(connection, ids)

    def passages_at(
        self, scope: Scope | None, page: int | None = None, row: int | None = None, limit: int = 50
    ) -> list[Passage]:
        """Those on a page or slide, or in the row that citations give this number, in reading order."""
        if page is None and row is None:
            return []
        values = catalog.scope_values(scope)
        rows = self._rows(
            f"""SELECT id FROM passages WHERE {catalog.in_scope("document_id", values)}
                AND (:page IS NULL OR page = :page OR location || ',' LIKE 'slide ' || :page || ',%')
                AND (:row IS NULL OR (table_id NOT NULL AND ', ' || location LIKE '%, row ' || :row))
                ORDER BY id LIMIT :limit""",
            {**values, "page": page and str(page), "row": row and str(row), "limit": limit},  # as text, of any size
        )
        return self.passages(each["id"] for each in rows)

    def current(self, passages: list[Passage], scope: Scope | None) -> list[Passage]:
        """Those that a search could find: in the scope, and not expired."""
        usable = {each.id for each in self.documents(scope) if not each.expired} if passages else set()
        return [each for each in passages if each["document_id"] in usable]

    def preferred_to(self, passage: Passage, scope: Scope | None) -> list[str]:
        """The documents that are more trusted than this passage, or as trusted and in some part newer."""
        values = catalog.scope_values(scope)
        rows = self._rows(
            f"""SELECT name FROM documents WHERE {catalog.in_scope("id", values)} AND (
                    instr('low normal high', trust) > instr('low normal high', :trust)
                    OR trust = :trust AND date > :date
                    OR trust = :trust AND id IN (SELECT document_id FROM passages WHERE date > :date))""",
            {**values, "trust": passage["trust"], "date": passage["date"]},
        )
        return [name for (name,) in rows]

    def documents_using(self, term: str, among: Iterable[int]) -> set[int]:
        """Those that hold this search term anywhere."""
        with self.database.reading() as connection:
            return {each for each in among if keywords.is_used_in(connection, term, each)}

    def dates(self, scope: Scope | None) -> list[tuple[str, str]]:
        """Each document's name with each date that it or a part of it states."""
        values = catalog.scope_values(scope)
        rows = self._rows(
            f"""SELECT name, dated.date FROM documents JOIN (
                    SELECT id AS document_id, date FROM documents WHERE is_dated
                    UNION SELECT document_id, date FROM passages WHERE date NOT NULL
                ) dated ON id = document_id WHERE {catalog.in_scope("id", values)}""",
            values,
        )
        return list(map(tuple, rows))

    def passages_around(self, passage_id: int, before: int, after: int) -> dict[int, Passage]:
        """Those of the same document, by their distance from it."""
        near = "p.id BETWEEN ?1 - ?2 AND ?1 + ?3 AND +p.document_id = (SELECT document_id FROM passages WHERE id = ?1)"
        with self.database.reading() as connection:
            middle = successors.of(connection, [passage_id], successors.SAME).get(passage_id, passage_id)
            found = catalog.passages_where(connection, near, middle, before, after)
        return {each["id"] - middle: each for each in found}

    def now_holding(self, passage: Passage, quote: str) -> int | None:
        """Where a quotation from it starts, after its document has been read or cut again."""
        with self.database.reading() as connection:
            return successors.holding(connection, passage["id"], quote)

    def first_passage_id(self, document_id: int) -> int | None:
        """A document's passages have consecutive ids."""
        return self._rows("SELECT min(id) FROM passages WHERE document_id = ?", [document_id])[0][0]

    def document_passages(self, name: str) -> list[Passage]:
        with self.database.reading() as connection:
            return catalog.passages_of(connection, catalog.document_id(connection, name))

    def texts_holding(self, needles: Sequence[str], scope: Scope | None) -> Iterator[tuple[int, int, str]]:
        """The id, document's id and text of each passage that holds them all, with ASCII letters in any case."""
        with self.database.reading() as connection:
            tests = [select(connection, scope, None).condition("id"), *["instr(lower(text), ?)"] * len(needles)]
            where = " AND ".join(tests)
            yield from connection.execute(
                f"SELECT id, document_id, text FROM passages WHERE {where} ORDER BY id", needles
            )

    def tables(self, scope: Scope | None = None) -> list[Table]:
        values = catalog.scope_values(scope)
        rows = self._rows(
            f"""SELECT t.*, d.name AS document FROM document_tables t JOIN documents d ON d.id = t.document_id
                WHERE {catalog.in_scope("d.id", values)} ORDER BY d.name, t.id""",
            values,
        )
        return [Table(**{**row, "columns": json.loads(row["columns"])}) for row in rows]

    def table_rows(self, table: Table, limit: int | None = None) -> list[Passage]:
        with self.database.reading() as connection:
            condition = "p.document_id = ? AND p.table_id = ?"
            return catalog.passages_where(connection, condition, table.document_id, table.id, limit=limit)

    def figures(self, scope: Scope | None = None) -> list[StoredFigure]:
        """The figures and tables of PDFs, by document and page. `readers.pdf.view.render_figure` draws one."""
        values = catalog.scope_values(scope)
        rows = self._rows(
            f"""SELECT f.*, d.name FROM document_figures f JOIN documents d ON d.id = f.document_id
                WHERE {catalog.in_scope("d.id", values)} ORDER BY d.name, f.id""",
            values,
        )
        return [StoredFigure(row["document_id"], row["name"], _figure(row)) for row in rows]

    def original_path(self, document_id: int) -> Path | None:
        with self.database.reading() as connection:
            return originals.path_of(connection, self.database.home, document_id)

    def original_of(self, passage: Passage) -> Path | None:
        """The file that a cited passage was read from, unless it has been replaced or removed since."""
        with self.database.reading() as connection:
            ids = [passage["id"]]
            is_held = catalog.passages(connection, ids) or successors.of(connection, ids, successors.CHANGED)
        return self.original_path(passage["document_id"]) if is_held and passage["document_id"] else None

    def collections(self) -> list[Collection]:
        with self.database.reading() as connection:
            return catalog.collections(connection)

    def shares(self) -> dict[str, set[str]]:
        """Each collection that this library shares, with its people's ids or with EVERYONE."""
        with self.database.reading() as connection:
            return shares.listed(connection)

    def web_forbidden(self, scope: Scope | None, document_ids: Iterable[int] = ()) -> str | None:
        """A collection marked "never use the web" that the scope reaches into, or that holds one of the documents."""
        with self.database.reading() as connection:
            return catalog.webless_collection(connection, scope, document_ids)

    def answers_quoting(self, document_ids: Iterable[int]) -> int:
        """How many stored answers quote any of these documents, or did until they were removed."""
        count = """SELECT count(DISTINCT turn_id) FROM turn_documents
                   WHERE quoted AND document_id IN (SELECT value FROM json_each(?))"""
        return self._rows(count, [json.dumps(list(document_ids))])[0][0]

    def failures(self) -> list[Failure]:
        rows = self._rows("SELECT name, message, failed_at FROM failures ORDER BY failed_at DESC, name")
        return [Failure(name, load_message(message), failed_at) for name, message, failed_at in rows]

    def synced_folders(self) -> list[Path]:
        """The one that was followed last comes first."""
        rows = self._rows("SELECT address FROM synced_folders ORDER BY rowid DESC")
        return [Path(os.fsdecode(row["address"])) for row in rows]

    def passage_count(self) -> int:
        return catalog.state_of(self.database)["passages"]

    def _rows(self, query: str, values: Sequence[object] | Mapping[str, object] = ()) -> list[sqlite3.Row]:
        with self.database.reading() as connection:
            return connection.execute(query, values).fetchall()


def _figure(row: sqlite3.Row) -> Figure:
    box = tuple(json.loads(row["box"]))
    return Figure(row["kind"], row["number"], row["caption"], row["page"], box, row["turns"], row["table_key"])
