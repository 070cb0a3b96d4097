"""A whole library, chats included, as one zip file: the record and the originals."""

import re
import shutil
import sqlite3
import uuid
import zipfile
import zlib
from contextlib import closing, suppress
from pathlib import Path

from filelock import FileLock

from pipeline.errors import LibraryError
from pipeline.library import erasure, originals
from pipeline.library.indexer import LOCK_NAME
from pipeline.storage.database import FILE_NAME, ORIGINALS, Database

_ORIGINAL = re.compile(rf"{ORIGINALS}/[0-9a-f]{{64}}\.[a-z0-9]{{1,16}}")
_IS_IN_USE = "SELECT 1 FROM documents UNION ALL SELECT 1 FROM turns"


def back_up(database: Database, archive: Path) -> None:
    """Safe while the app is open. Never overwrites a file."""
    if archive.exists():
        raise LibraryError(f"{archive} already exists. Choose another name.")
    partial = archive.with_name(f".{uuid.uuid4().hex}.partial")
    erasure.purge(database)
    try:
        with erasure.workspace(database.path.parent) as workspace:
            partial.touch(mode=0o600)
            _write_archive(database, partial, workspace / FILE_NAME)
        partial.rename(archive)
    except OSError as error:
        raise LibraryError(f"The backup cannot be written to {archive}: {error.strerror}.") from error
    finally:
        with suppress(OSError):
            partial.unlink()


def restore(database: Database, archive: Path, replace: bool = False) -> None:
    """All or nothing, and safe while the app is open. Only `replace` lets it erase documents or chats."""
    home = database.path.parent
    with database.reading() as connection:
        if not replace and connection.execute(_IS_IN_USE).fetchone():
            raise LibraryError(
                f"The library in {home} is not empty. Restore into another GLASSRAG_HOME, or use --replace to erase it."
            )
    try:
        with erasure.workspace(home) as workspace:
            _unpack(archive, workspace / "archive")
            _prepare_record(database, workspace / "archive")
            with FileLock(home / LOCK_NAME):
                _swap_in(database, workspace / "archive")
    except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, RuntimeError, sqlite3.Error) as error:
        raise LibraryError(f"{archive} is damaged or is not a Glassrag backup ({error}).") from error
    except OSError as error:
        raise LibraryError(f"{archive} cannot be restored: {error.strerror}.") from error
    erasure.purge(database)


def _write_archive(database: Database, archive: Path, snapshot: Path) -> None:
    with database.connection() as connection:
        connection.execute("VACUUM INTO ?", [str(snapshot)])
    with closing(sqlite3.connect(snapshot)) as connection:
        names = [f"{ORIGINALS}/{row[0]}" for row in connection.execute(originals.IN_USE)]
    with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED, compresslevel=1, strict_timestamps=False) as packed:
        packed.write(snapshot, FILE_NAME)
        for name in names:
            with suppress(FileNotFoundError):  # removed meanwhile; the record has its text all the same
                packed.write(database.path.parent / name, name)


def _unpack(archive: Path, folder: Path) -> None:
    with zipfile.ZipFile(archive) as packed:
        names = packed.namelist()
        if FILE_NAME not in names or not all(name == FILE_NAME or _ORIGINAL.fullmatch(name) for name in names):
            raise zipfile.BadZipFile("it holds other files than a backup does")
        # The record is written twice more: into the log, and from there into the library.
        needed = sum(each.file_size for each in packed.infolist()) + 2 * packed.getinfo(FILE_NAME).file_size
        if needed > shutil.disk_usage(folder.parent).free:
            raise LibraryError(f"Restoring {archive} needs {needed >> 20:,} MB, more than the disk has free.")
        packed.extractall(folder)


def _prepare_record(database: Database, folder: Path) -> None:
    """Checks the unpacked record, brings it up to this version's format, and makes it this library's."""
    with closing(sqlite3.connect(folder / FILE_NAME)) as connection:
        version = connection.execute("PRAGMA user_version").fetchone()[0]
        if not version or connection.execute("PRAGMA quick_check").fetchone()[0] != "ok":
            raise sqlite3.DatabaseError("its record fails SQLite's check")
    with database.reading() as connection:
        schema = _schema(connection)
        place, build = connection.execute("SELECT index_place, index_build FROM library_state").fetchone()
        if version > connection.execute("PRAGMA user_version").fetchone()[0]:
            raise LibraryError("This backup was made by a newer Glassrag. Upgrade to restore it.")
    with closing(Database(folder)) as unpacked, unpacked.writing() as connection:
        if _schema(connection) != schema:
            raise sqlite3.DatabaseError("its tables are not Glassrag's")
        if not all(_ORIGINAL.fullmatch(f"{ORIGINALS}/{row[0]}") for row in connection.execute(originals.IN_USE)):
            raise sqlite3.DatabaseError("it refers to files outside the library")
        connection.execute(
            """UPDATE library_state
               SET index_place = ?, index_build = ?, indexed_through = -1, erasures_asked = erasures_asked + 1""",
            [place, build],
        )
        connection.execute("INSERT OR IGNORE INTO released_originals VALUES ('*')")


def _swap_in(database: Database, folder: Path) -> None:
    for path in (folder / ORIGINALS).glob("*"):
        originals.place(database, folder.parent, path, path.name)
    try:
        # SQLite's backup is one transaction, so other processes see the old library or the new one.
        with closing(sqlite3.connect(folder / FILE_NAME)) as source, database.connection() as target:
            source.backup(target)
    finally:
        originals.undo_placing(database, folder.parent)


def _schema(connection: sqlite3.Connection) -> set[tuple[str, ...]]:
    """Without the tables that FTS5 and SQLite keep for themselves, whose wording differs between versions."""
    rows = connection.execute(
        """SELECT type, name, replace(sql, char(13), '') FROM sqlite_master
           WHERE type != 'table' OR (name NOT GLOB 'passage_terms_*' AND name NOT GLOB 'sqlite_*')"""
    )
    return {tuple(row) for row in rows}
