"""Where a document's bytes came from. Identical files share a document, which is named after the first."""

import os
import sqlite3

from pipeline.library import references
from pipeline.library.following import folder_labels
from pipeline.library.indexing import queues
from pipeline.library.names import free_name
from pipeline.library.records import Incoming


def of_document(connection: sqlite3.Connection, document_id: int) -> list[sqlite3.Row]:
    return connection.execute("SELECT * FROM sources WHERE document_id = ? ORDER BY id", [document_id]).fetchall()


def earlier_version(connection: sqlite3.Connection, offer: Incoming, sha256: str) -> sqlite3.Row | None:
    """The source that this offer is a later version of. For an upload, only its name can tell."""
    select = "SELECT s.*, d.sha256 FROM sources s JOIN documents d ON d.id = s.document_id"
    if offer.address:
        return connection.execute(f"{select} WHERE s.address = ?", [offer.address]).fetchone()
    kept_before = connection.execute(f"{select} WHERE d.sha256 = ? AND s.name = ?", [sha256, offer.name]).fetchone()
    if offer.clash == "keep both" or (kept_before and offer.clash == "ask"):
        return None
    return connection.execute(f"{select} WHERE d.name = ? ORDER BY s.id", [offer.name]).fetchone()


def link(connection: sqlite3.Connection, document_id: int, offer: Incoming, mount: bytes | None) -> None:
    connection.execute(
        "INSERT INTO sources (document_id, kind, address, name, mount) VALUES (?, ?, ?, ?, ?)",
        [document_id, offer.kind, offer.address, offer.name, mount],
    )


def unlink(connection: sqlite3.Connection, source: sqlite3.Row, has_changed: bool = False) -> None:
    """Drops one of several sources. If the document was named after it, it passes to the next."""
    first, second, *_ = of_document(connection, source["document_id"])
    if first["id"] == source["id"] and second["kind"] == "file":
        folder_labels.hand_over(connection, source["document_id"], source["address"], second["address"], has_changed)
    connection.execute("DELETE FROM sources WHERE id = ?", [source["id"]])
    if first["id"] == source["id"]:
        document_id, path = source["document_id"], _path(second["kind"], second["address"])
        rename(connection, document_id, free_name(connection, second["name"], path, document_id))


def document_name(connection: sqlite3.Connection, document_id: int) -> str:
    return connection.execute("SELECT name FROM documents WHERE id = ?", [document_id]).fetchone()["name"]


def name_for(connection: sqlite3.Connection, offer: Incoming) -> str:
    return free_name(connection, offer.name, _path(offer.kind, offer.address))


def rename(connection: sqlite3.Connection, document_id: int, name: str) -> None:
    references.follow_rename(connection, document_name(connection, document_id), name)
    connection.execute("UPDATE documents SET name = ? WHERE id = ?", [name, document_id])
    queues.index_afresh(connection, document_id)


def _path(kind: str, address: bytes | None) -> str | None:
    return os.fsdecode(address) if kind == "file" and address else None
