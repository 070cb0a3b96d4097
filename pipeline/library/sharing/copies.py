"""Keeps each person's copies of the shared documents in step with the owner's library.

A person's record holds only what they may read, so no search, grid or trace has anything to filter out. What the owner
removes or stops sharing is erased from it at once. What is new comes with the person's next request.
"""

import json
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, suppress
from typing import Any

from pipeline.errors import LibraryError
from pipeline.library import catalog, contents, erasure, references, removal
from pipeline.library.indexing import successors, vectors
from pipeline.library.names import free_name
from pipeline.library.records import OnRemoval
from pipeline.library.sharing.shares import EVERYONE
from pipeline.permissions import owner_of, personal_homes
from pipeline.storage.database import Database

BATCH_SECONDS = 2  # of one transaction, for which the owner's erasure and the person's chats may have to wait
_NEVER_DUE = 1 << 30  # as `tried_by`: only the owner's library reads a file again

Source = dict[str, Any]  # the owner's document: its row, and the rest of what its copy depends on

_SHARED = """SELECT d.*, collection IN (SELECT name FROM kept_off_the_web) AS never_web,
        (SELECT min(id) FROM passages WHERE document_id = d.id) AS first_passage,
        d.id IN (SELECT document_id FROM embedding_queue) AS is_queued, (SELECT embedder FROM library_state) AS embedder
    FROM documents d WHERE collection IN (SELECT collection FROM shares WHERE person IN (?, ?))
        AND NOT EXISTS (SELECT 1 FROM suspended WHERE document_id = d.id AND expired_on = d.valid_until)  -- deleted
    ORDER BY d.id"""
_NOT_COPIED = frozenset({"id", "name", "never_web", "first_passage", "is_queued", "embedder"})


class Copies:
    """`erase` takes a document's text out of chats and traces."""

    def __init__(self, database: Database, erase: OnRemoval) -> None:
        self._database, self._erase = database, erase
        owners_home = owner_of(database.home)
        self._owner = Database(owners_home) if owners_home else None
        if not self._owner:
            _drop_all(database, erase)

    def follow(self) -> bool:
        """Returns whether a person's copies had to be looked at. Costs two small reads if nothing has changed."""
        own = catalog.state_of(self._database)
        if self._owner:
            if is_behind := own["followed"] != catalog.state_of(self._owner)["revision"]:
                _update(self._database, self._owner, self._erase, adding=True)
            return is_behind
        if own["followed"] != own["revision"]:
            self._pass_on(own["revision"])
        return False

    def close(self) -> None:
        if self._owner:
            self._owner.close()

    def _pass_on(self, revision: int) -> None:
        """A record that cannot be written is tried again next time. Until it can, its person's requests fail."""
        homes, done = personal_homes(self._database.home), 0
        for home in homes:
            with suppress(LibraryError, OSError), closing(Database(home)) as database:
                _update(database, self._database, self._erase, adding=False)
                done += 1
        if homes and done == len(homes):
            with suppress(LibraryError), self._database.writing() as connection:
                connection.execute("UPDATE library_state SET followed = ?", [revision])


def _drop_all(database: Database, erase: OnRemoval) -> None:
    """From a person's library that has been moved or restored to where no owner shares anything with it."""
    with database.reading() as connection:
        held = [row[0] for row in connection.execute("SELECT document_id FROM copies")]
    if held:
        with database.writing() as connection:
            for document_id in held:
                removal.remove(connection, document_id, erase)
        erasure.purge(database)


def _update(database: Database, owner: Database, erase: OnRemoval, *, adding: bool) -> None:
    while not _update_some(database, owner, erase, adding):
        pass
    with suppress(LibraryError):  # the text has left the tables, and the next start clears the file
        erasure.purge(database)


def _update_some(database: Database, owner: Database, erase: OnRemoval, adding: bool) -> bool:
    """Returns whether nothing is left."""
    # The person's lock comes first, so that what the owner withdraws meanwhile is withdrawn after this has been stored.
    with database.writing() as own, owner.reading() as theirs:
        shared = {row["id"]: dict(row) for row in theirs.execute(_SHARED, [database.home.name, EVERYONE])}
        held = dict(_kept(own, shared, erase))
        deadline = time.monotonic() + BATCH_SECONDS
        for source in shared.values():
            document_id, before = held.get(source["id"], (0, {}))
            if source != before and (before or adding):
                _copy(own, theirs, document_id, before, source)
                if time.monotonic() > deadline:
                    return False
        if adding:
            own.execute("UPDATE library_state SET followed = ?", [catalog.state(theirs)["revision"]])
        return True


def _kept(
    own: sqlite3.Connection, shared: dict[int, Source], erase: OnRemoval
) -> Iterator[tuple[int, tuple[int, Source]]]:
    """Removes the copies that are no longer shared, and yields the others by the owner's id."""
    for document_id, stored in own.execute("SELECT document_id, source FROM copies").fetchall():
        before = json.loads(stored)
        now = shared.get(before["id"])
        # After a restore, the same id can be another document's.
        if now and (now["name"] == before["name"] or now["sha256"] == before["sha256"]):
            yield before["id"], (document_id, before)
        else:
            removal.remove(own, document_id, erase)


def _copy(
    own: sqlite3.Connection, theirs: sqlite3.Connection, document_id: int, before: Source, source: Source
) -> None:
    def differs(*keys: str) -> bool:
        return any(before.get(key) != source[key] for key in keys)

    if differs("name"):
        document_id = _named(own, document_id, free_name(own, source["name"], None, document_id))
    if differs("sha256", "first_passage"):
        old = [] if differs("sha256") else catalog.passages_where(own, "p.document_id = ?", document_id)
        earlier = successors.formers(own, document_id)
        numbers = contents.table_numbers(own, document_id) if old else {}
        if before:
            contents.clear(own, document_id)
        _copy_text(own, theirs, document_id, source, numbers)
        if old:  # the same file was read or cut again, and the person's chats still lead to its passages
            successors.link(own, old, catalog.passages_where(own, "p.document_id = ?", document_id), earlier)
    if differs("sha256", "first_passage", "name", "is_queued", "embedder"):
        _copy_index(own, theirs, document_id, source)
    values = {key: value for key, value in source.items() if key not in _NOT_COPIED} | {"tried_by": _NEVER_DUE}
    values["reading_problem"] = ""  # its advice is for the owner
    assignments = ", ".join(f"{key} = :{key}" for key in values)
    own.execute(f"UPDATE documents SET {assignments} WHERE id = :id", values | {"id": document_id})
    own.execute("REPLACE INTO copies VALUES (?, ?, ?)", [document_id, source["never_web"], json.dumps(source)])


def _named(own: sqlite3.Connection, document_id: int, name: str) -> int:
    """A copy has no row in `sources`, since the owner's paths are not the person's to see."""
    if not document_id:
        return _insert(own, "documents", {"name": name, "sha256": ""})
    (old,) = own.execute("SELECT name FROM documents WHERE id = ?", [document_id]).fetchone()
    references.follow_rename(own, old, name)
    own.execute("UPDATE documents SET name = ? WHERE id = ?", [name, document_id])
    return document_id


def _copy_text(
    own: sqlite3.Connection,
    theirs: sqlite3.Connection,
    document_id: int,
    source: Source,
    numbers: dict[contents.TableKey, int],
) -> None:
    def rows(table: str) -> Iterator[Source]:
        for row in theirs.execute(f"SELECT * FROM {table} WHERE document_id = ? ORDER BY rowid", [source["id"]]):
            yield {**row, "document_id": document_id}

    for text in rows("document_texts"):
        _insert(own, "document_texts", text)
    for figure in rows("document_figures"):
        _insert(own, "document_figures", figure | {"id": None})
    tables = {}
    for table in rows("document_tables"):
        number = numbers.get((table["key"], tuple(json.loads(table["columns"]))))
        tables[table["id"]] = _insert(own, "document_tables", table | {"id": number})
    for passage in rows("passages"):
        _insert(own, "passages", passage | {"id": None, "table_id": tables.get(passage["table_id"])})


def _copy_index(own: sqlite3.Connection, theirs: sqlite3.Connection, document_id: int, source: Source) -> None:
    """The search terms, and the vectors that the owner has so far, so that nothing is embedded twice."""
    (first,) = own.execute("SELECT min(id) FROM passages WHERE document_id = ?", [document_id]).fetchone()
    span = [first - source["first_passage"], source["first_passage"], source["first_passage"] + source["passages"] - 1]
    terms = theirs.execute("SELECT rowid + ?, terms FROM passage_terms WHERE rowid BETWEEN ? AND ?", span)
    own.executemany("REPLACE INTO passage_terms (rowid, terms) VALUES (?, ?)", terms)
    own.execute("UPDATE library_state SET embedder = ? WHERE vectors = 0", [source["embedder"]])
    if catalog.state(own)["embedder"] == source["embedder"]:  # or else the person's indexer is about to embed them all
        stored = "SELECT passage_id + ?, vector FROM vectors WHERE passage_id BETWEEN ? AND ?"
        vectors.store_encoded(own, list(map(tuple, theirs.execute(stored, span))))


def _insert(connection: sqlite3.Connection, table: str, row: Source) -> int:
    insert = f"INSERT INTO {table} ({', '.join(row)}) VALUES ({', '.join('?' * len(row))})"
    return connection.execute(insert, list(row.values())).lastrowid or 0
