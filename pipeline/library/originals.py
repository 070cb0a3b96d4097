"""The stored copies of the files. One is deleted only on record, never because nothing seems to need it."""

import hashlib
import shutil
import sqlite3
from collections.abc import Iterable
from pathlib import Path

from pipeline.permissions import owner_of
from pipeline.storage.database import ORIGINALS, Database

IN_USE = "SELECT DISTINCT sha256 || suffix FROM own_documents"
NAME = r"[0-9a-f]{64}(?:\.[a-z0-9_+-]{1,16})?"
_PLACED = "placed"


def folder(database: Database) -> Path:
    return database.home / ORIGINALS


def path_of(connection: sqlite3.Connection, home: Path, document_id: int) -> Path | None:
    """A shared document's stays with its owner, or rebuilding a person's library would make it theirs."""
    select = "SELECT sha256 || suffix, id IN (SELECT document_id FROM copies) FROM documents WHERE id = ?"
    name, is_shared = connection.execute(select, [document_id]).fetchone() or ("", False)
    path = ((is_shared and owner_of(home)) or home) / ORIGINALS / name
    return path if path.is_file() else None


def digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def unsound(connection: sqlite3.Connection, stored: Path) -> list[str]:
    """The names of the documents whose original is missing from this folder, or has been altered."""
    rows = connection.execute("SELECT name, sha256, sha256 || suffix FROM own_documents ORDER BY name").fetchall()
    return [name for name, sha256, file in rows if not (stored / file).is_file() or digest(stored / file) != sha256]


def place(database: Database, workspace: Path, copy: Path, name: str) -> None:
    """The workspace notes a new name, so that the change can be undone. `copy` stays, for a second attempt."""
    original, link = folder(database) / name, workspace / "original"
    for each in (original.parent, workspace / _PLACED):
        each.mkdir(exist_ok=True)
    if not original.exists():
        (workspace / _PLACED / name).touch()
    link.unlink(missing_ok=True)
    try:
        link.hardlink_to(copy)
    except OSError:  # FAT and some network drives have no links
        shutil.copyfile(copy, link)
    shutil.move(link, original)


def undo_placing(database: Database, workspace: Path) -> None:
    """Deletes what a failed change put in place."""
    with database.writing() as connection:
        _delete_unused(database, connection, (path.name for path in (workspace / _PLACED).glob("*")))


def release(connection: sqlite3.Connection, document_id: int) -> None:
    connection.execute(
        "INSERT OR IGNORE INTO released_originals SELECT sha256 || suffix FROM documents WHERE id = ?", [document_id]
    )


def delete_released(database: Database) -> None:
    with database.writing() as connection:
        released = {row[0] for row in connection.execute("DELETE FROM released_originals RETURNING name")}
        names = (path.name for path in folder(database).glob("*") if path.name in released or "*" in released)
        _delete_unused(database, connection, names)


def _delete_unused(database: Database, writing: sqlite3.Connection, names: Iterable[str]) -> None:
    # Originals are put in place inside a write transaction, so inside one there is none that is about to be used.
    for name in set(names) - {row[0] for row in writing.execute(IN_USE)}:
        (folder(database) / name).unlink(missing_ok=True)
