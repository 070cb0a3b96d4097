"""What outlasts a document whose file was deleted, since the file may come back from a bin or another branch.

It then takes its old id, so that removing it later still finds the chats that quoted it before.
"""

import datetime
import json
import os
import sqlite3
from pathlib import Path

from pipeline.library import erasure
from pipeline.library.following import folder_labels
from pipeline.library.names import clean_name
from pipeline.library.records import Labels, OnRemoval
from pipeline.storage.database import Database

# A turn that was erased for another document's sake may have kept its answer.
_IN_CHATS = """SELECT DISTINCT document_id, address FROM deleted_files
    JOIN turn_documents USING (document_id) JOIN turns t ON t.id = turn_id
    WHERE removal IS NOT 'erased' OR (quoted AND EXISTS (SELECT 1 FROM citations WHERE turn_id = t.id))"""


def remember(connection: sqlite3.Connection, document_id: int, address: bytes) -> None:
    row = connection.execute(
        """SELECT sha256, nullif(trust, 'normal') AS trust, iif(date_from = 'user', date, NULL) AS date, valid_until,
                  collection FROM documents WHERE id = ?""",
        [document_id],
    ).fetchone()
    labels = {key: row[key] for key in Labels.__annotations__ if row[key]}
    if labels or connection.execute("SELECT 1 FROM turn_documents WHERE document_id = ?", [document_id]).fetchone():
        values = [document_id, address, row["sha256"], json.dumps(labels)]
        connection.execute("REPLACE INTO deleted_files VALUES (?, ?, ?, ?)", values)


def take_back(connection: sqlite3.Connection, address: bytes | None, sha256: str) -> tuple[int | None, Labels]:
    """The id and labels that these bytes had, or else that the file in this place had."""
    found = connection.execute(
        """DELETE FROM deleted_files WHERE document_id = (SELECT document_id FROM deleted_files
               WHERE sha256 = ?1 OR address = ?2 ORDER BY sha256 = ?1 DESC, document_id DESC)
           RETURNING document_id, address, labels""",
        [sha256, address],
    ).fetchall()
    if not found:
        return None, Labels()
    document_id, old, labels = found[0][0], found[0][1], json.loads(found[0][2])
    if address and "collection" in labels:
        labels["collection"] = folder_labels.collection_after(connection, labels["collection"], old, address)
    return document_id, labels


def suspend(connection: sqlite3.Connection, document_id: int) -> None:
    """Lets a document that must stay expire, so that nobody is answered from a file that was withdrawn."""
    values = [document_id, (datetime.date.today() - datetime.timedelta(1)).isoformat()]
    connection.execute("REPLACE INTO suspended SELECT id, ?2, valid_until FROM documents WHERE id = ?1", values)
    connection.execute("UPDATE documents SET valid_until = ?2 WHERE id = ?1", values)


def resume(connection: sqlite3.Connection, address: bytes | None, sha256: str = "") -> None:
    """Undoes `suspend` for the file in this place or with these bytes, unless the user has set another date since."""
    resumed = connection.execute(
        """DELETE FROM suspended WHERE document_id IN (
               SELECT document_id FROM sources WHERE address = ? UNION SELECT id FROM documents WHERE sha256 = ?)
           RETURNING valid_until, document_id, expired_on""",
        [address, sha256],
    ).fetchall()
    connection.executemany("UPDATE documents SET valid_until = ? WHERE id = ? AND valid_until = ?", resumed)


def still_in_chats(database: Database) -> dict[int, str]:
    """The files' names by their documents' ids, where chats or traces still hold their text."""
    with database.reading() as connection:
        return {each: clean_name(Path(os.fsdecode(address)).name) for each, address in connection.execute(_IN_CHATS)}


def take_from_chats(connection: sqlite3.Connection, on_removal: OnRemoval, folder: Path | None = None) -> None:
    """Runs `on_removal` for those, or for those of one folder."""
    for document_id, address in connection.execute(_IN_CHATS).fetchall():
        if folder is None or folder in Path(os.fsdecode(address)).parents:
            on_removal(connection, document_id)
            erasure.ask(connection)
