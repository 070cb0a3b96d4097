"""The files that a sync leaves out, because the user removed their documents or replaced them by an upload."""

import hashlib
import os
import sqlite3
from collections.abc import Iterable
from pathlib import PurePath

from pipeline.library.records import Incoming
from pipeline.notes import Note, listed, note

_REMOVED = note("Left out, because you removed it. Add it to bring it back.")


def note_removal(connection: sqlite3.Connection, document_id: int) -> None:
    """Both by content and by path, so that neither a rename nor an edit brings it back."""
    held = connection.execute(
        """SELECT address, s.name, sha256 FROM documents d LEFT JOIN sources s ON document_id = d.id AND kind = 'file'
           WHERE d.id = ?1 UNION SELECT address, '', sha256 FROM replaced_files WHERE document_id = ?1""",
        [document_id],
    )
    for address, name, sha256 in held.fetchall():
        _note_removed(connection, address, name, sha256)


def note_replacement(connection: sqlite3.Connection, address: bytes, document_id: int, sha256: str) -> None:
    connection.execute("REPLACE INTO replaced_files VALUES (?, ?, ?)", [address, document_id, sha256])


def reason(connection: sqlite3.Connection, offer: Incoming, sha256: str) -> Note | None:
    """Why a sync leaves out a file that no document is following."""
    if not offer.by_sync or connection.execute("SELECT 1 FROM documents WHERE sha256 = ?", [sha256]).fetchone():
        return None
    if replaced := _replaced(connection, offer, sha256):
        left_out = note("Left out, because your upload {name} replaced it.", name=replaced["name"])
        changed = note("The file has changed since: upload it to use it instead.")
        return left_out if replaced["sha256"] == sha256 else listed([left_out, changed])
    removed = connection.execute(
        "SELECT 1 FROM removed_contents WHERE sha256 = ? UNION ALL SELECT 1 FROM removed_files WHERE path = ?",
        [sha256, _hashed(offer.address or b"")],
    )
    return _REMOVED if removed.fetchone() else None


def follow(connection: sqlite3.Connection, offer: Incoming, sha256: str) -> None:
    """A file that was left out stays so under its present name and content."""
    if replaced := _replaced(connection, offer, sha256):
        note_replacement(connection, offer.address or b"", replaced["document_id"], replaced["sha256"])
    else:
        _note_removed(connection, offer.address, offer.name, sha256)


def lift(connection: sqlite3.Connection, offer: Incoming, sha256: str) -> None:
    connection.execute("DELETE FROM removed_contents WHERE sha256 = ?", [sha256])
    connection.execute("DELETE FROM removed_files WHERE path = ?", [_hashed(offer.address or b"")])
    connection.execute("DELETE FROM replaced_files WHERE address = ?", [offer.address])


def forget_deleted(connection: sqlite3.Connection, folder: PurePath, offers: Iterable[Incoming]) -> None:
    """A later file under the name of a deleted one is another file."""
    present = {_hashed(offer.address) for offer in offers if offer.address}
    rows = connection.execute("SELECT path FROM removed_files WHERE folder = ?", [_hashed(os.fsencode(folder))])
    gone = [[path] for (path,) in rows if path not in present]
    connection.executemany("DELETE FROM removed_files WHERE path = ?", gone)


def _replaced(connection: sqlite3.Connection, offer: Incoming, sha256: str) -> sqlite3.Row | None:
    return connection.execute(
        """SELECT r.*, d.name FROM replaced_files r JOIN documents d ON d.id = r.document_id
           WHERE r.address = ? OR r.sha256 = ?""",
        [offer.address, sha256],
    ).fetchone()


def _note_removed(connection: sqlite3.Connection, address: bytes | None, name: str, sha256: str) -> None:
    connection.execute("INSERT OR IGNORE INTO removed_contents VALUES (?)", [sha256])
    if address:
        synced = PurePath(os.fsdecode(address)).parents[name.count("/")]  # a name is the path below that folder
        connection.execute("REPLACE INTO removed_files VALUES (?, ?)", [_hashed(address), _hashed(os.fsencode(synced))])


def _hashed(address: bytes) -> str:
    return hashlib.sha256(address).hexdigest()
