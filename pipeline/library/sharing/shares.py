"""Which collections the owner shares with whom, and what a person may not do to them."""

import sqlite3

from pipeline.errors import LibraryError
from pipeline.library import catalog, labels
from pipeline.library.errors import ReadOnly
from pipeline.notes import note

EVERYONE = "*"


def listed(connection: sqlite3.Connection) -> dict[str, set[str]]:
    """Each shared collection with its people's ids, or with EVERYONE."""
    readers: dict[str, set[str]] = {}
    for collection, person in connection.execute("SELECT * FROM shares ORDER BY collection"):
        readers.setdefault(collection, set()).add(person)
    return readers


def change(connection: sqlite3.Connection, collection: str, add: set[str], remove: set[str] | None) -> str:
    name = labels.known_collection(connection, labels.collection_name(collection))
    if all(each.name != name for each in catalog.collections(connection)):
        raise LibraryError(note('There is no collection named "{name}".', name=name))
    readers = set() if remove is None else listed(connection).get(name, set()) - remove
    if remove and EVERYONE in readers:  # it would seem done, and they would go on reading
        raise LibraryError(
            note("{name} is shared with everyone. End that, then share it with those who stay.", name=name)
        )
    connection.execute("DELETE FROM shares WHERE collection = ?", [name])
    connection.executemany("INSERT INTO shares VALUES (?, ?)", [(name, each) for each in readers | add])
    return name


def read_only(name: str) -> ReadOnly:
    return ReadOnly(note("{name} is shared with you. Only its owner can change it.", name=name))


def own_document_id(connection: sqlite3.Connection, name: str) -> int:
    """Of a document that is about to be changed or removed."""
    document_id = catalog.document_id(connection, name)
    if connection.execute("SELECT 1 FROM copies WHERE document_id = ?", [document_id]).fetchone():
        raise read_only(name)
    return document_id


def check_collection(connection: sqlite3.Connection, collection: str | None) -> None:
    """A person who filed a document there would think that the others can read it. Their own of that name goes on."""
    if not collection or not connection.execute("SELECT 1 FROM copies").fetchone():
        return
    name = labels.known_collection(connection, collection)
    select = "SELECT min(id IN (SELECT document_id FROM copies)) FROM documents WHERE collection = ?"
    if connection.execute(select, [name]).fetchone()[0]:
        raise read_only(name)
