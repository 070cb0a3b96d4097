"""A whole library, chats included, as one zip file: the record and the originals. People's are in folders of it."""

import re
import shutil
import sqlite3
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from filelock import FileLock

from pipeline.errors import GlassragError, LibraryError, message_of
from pipeline.library import catalog, erasure, originals, recovery
from pipeline.library.errors import NotEmpty
from pipeline.library.indexing.indexer import LOCK_NAME
from pipeline.library.indexing.priority import RESTORE_LOCK
from pipeline.notes import note
from pipeline.permissions import PEOPLE, PEOPLE_LIST, PERSON_ID, check_may_name_paths, personal_homes
from pipeline.storage.database import FILE_NAME, ORIGINALS, Database, RecordUnusable

_MEMBER = re.compile(
    f"({PEOPLE}/{PERSON_ID}/)?({re.escape(FILE_NAME)}|{ORIGINALS}/{originals.NAME})|{re.escape(PEOPLE_LIST)}"
)
_IS_IN_USE = "SELECT 1 FROM documents UNION ALL SELECT 1 FROM turns"


class _NoBackup(GlassragError):
    """Says what is wrong with the archive."""


def back_up(database: Database, archive: Path, everyone: bool = False) -> list[str]:
    """Safe while the app is open, and writes nothing to the library's own disk. Never overwrites a file.

    Returns the names of the documents whose original is missing or altered. Their text is saved all the same.
    """
    check_may_name_paths(database.home)
    with _scratch_beside(archive) as scratch:
        return _write_archive(database, database.home, scratch, archive, everyone)


def back_up_folder(home: Path, archive: Path, everyone: bool = False) -> list[str]:
    """For a process that has not opened the library. Works also where a full or read-only disk keeps it shut."""
    check_may_name_paths(home)
    try:
        database = Database(home)
    except LibraryError as error:
        if isinstance(error, RecordUnusable) or not (home / FILE_NAME).is_file():
            raise
        with _scratch_beside(archive) as scratch:
            (scratch / "copy").mkdir()
            for path in (*home.glob(FILE_NAME), *home.glob(f"{FILE_NAME}-wal")):
                shutil.copyfile(path, scratch / "copy" / path.name)
            with closing(Database(scratch / "copy")) as copy:
                return _write_archive(copy, home, scratch, archive, everyone)
    else:
        with closing(database):
            return back_up(database, archive, everyone)


def restore(home: Path, archive: Path, replace: bool = False) -> list[str]:
    """All or nothing for each library, and safe while the app is open. Only `replace` lets it erase anything.

    Without it, a damaged record is set aside, and originals that the backup lacks stay as `recovery.strays`.
    Returns names as `back_up` does.
    """
    check_may_name_paths(home)
    if not replace:
        _refuse_if_in_use(home)
    try:
        home.mkdir(parents=True, exist_ok=True, mode=0o700)
        with erasure.workspace(home) as workspace:
            _unpack(archive, unpacked := workspace / "archive")
            places = {each: home / each.relative_to(unpacked) for each in [unpacked, *personal_homes(unpacked)]}
            for source, place in places.items():
                _check_record(source, workspace / "blank")
                if not replace and place.exists():
                    _refuse_if_in_use(place)
            for source, place in places.items():
                _restore_into(place, source, replace)
            # A list that is here is newer, and may lack someone for a reason.
            if (unpacked / PEOPLE_LIST).exists() and not (home / PEOPLE_LIST).exists():
                (home / PEOPLE).mkdir(exist_ok=True, mode=0o700)
                shutil.copyfile(unpacked / PEOPLE_LIST, home / PEOPLE_LIST)
    except (_NoBackup, zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, sqlite3.Error) as error:
        cause = message_of(error)
        raise LibraryError(
            note("{archive} is damaged or is not a Glassrag backup ({error}).", archive=str(archive), error=cause)
        ) from error
    except OSError as error:
        raise LibraryError(
            note("{archive} cannot be restored: {cause}.", archive=str(archive), cause=error.strerror)
        ) from error
    return [name for place in places.values() for name in _tidied(place, replace)]


def _restore_into(home: Path, unpacked: Path, replace: bool) -> None:
    for folder in (home.parent, home):
        folder.mkdir(exist_ok=True, mode=0o700)
    with erasure.workspace(home) as workspace, FileLock(home / RESTORE_LOCK), FileLock(home / LOCK_NAME):
        recovery.make_usable(home)
        with closing(Database(home)) as database:
            _swap_in(database, unpacked, workspace, replace)


def _tidied(home: Path, replace: bool) -> list[str]:
    for path in recovery.damaged_records(home) if replace else []:
        path.unlink()
    with closing(Database(home)) as database:
        erasure.purge(database)
        with database.reading() as connection:
            return originals.unsound(connection, originals.folder(database))


@contextmanager
def _scratch_beside(archive: Path) -> Iterator[Path]:
    if archive.exists():
        raise LibraryError(note("{archive} already exists. Choose another name.", archive=str(archive)))
    try:
        with tempfile.TemporaryDirectory(".partial", ".", archive.parent) as scratch:
            yield Path(scratch)
    except (OSError, sqlite3.Error) as error:
        cause = getattr(error, "strerror", None) or error
        raise LibraryError(
            note("The backup cannot be written to {archive}: {cause}.", archive=str(archive), cause=str(cause))
        ) from error


def _write_archive(database: Database, home: Path, scratch: Path, archive: Path, everyone: bool) -> list[str]:
    partial = scratch / "backup.zip"
    partial.touch(mode=0o600)
    with zipfile.ZipFile(partial, "w", zipfile.ZIP_DEFLATED, compresslevel=1, strict_timestamps=False) as packed:
        unsound = _pack(packed, "", database, home / ORIGINALS, scratch / FILE_NAME)
        for each in personal_homes(home) if everyone else []:
            with closing(Database(each)) as theirs:
                unsound += _pack(packed, f"{PEOPLE}/{each.name}/", theirs, each / ORIGINALS, scratch / FILE_NAME)
        if everyone and (home / PEOPLE_LIST).exists():
            packed.write(home / PEOPLE_LIST, PEOPLE_LIST)
    partial.rename(archive)
    return unsound


def _pack(packed: zipfile.ZipFile, folder: str, database: Database, stored: Path, snapshot: Path) -> list[str]:
    try:
        with database.connection() as connection:
            connection.execute("VACUUM INTO ?", [str(snapshot)])
    except LibraryError as error:
        if isinstance(error, RecordUnusable) or not error.__cause__:
            raise
        raise error.__cause__ from None  # it is the other disk's
    with closing(sqlite3.connect(snapshot, isolation_level=None)) as connection:
        connection.row_factory = sqlite3.Row
        names = [row[0] for row in connection.execute(originals.IN_USE)]
        unsound = originals.unsound(connection, stored)
        if erasure.is_due(catalog.state(connection)):
            erasure.rewrite(connection)
    packed.write(snapshot, folder + FILE_NAME)
    snapshot.unlink()
    for name in names:
        with suppress(FileNotFoundError):  # removed meanwhile; the record has its text all the same
            packed.write(stored / name, f"{folder}{ORIGINALS}/{name}")
    return unsound


def _refuse_if_in_use(home: Path) -> None:
    with suppress(RecordUnusable), closing(Database(home)) as database, database.reading() as connection:
        if connection.execute(_IS_IN_USE).fetchone():
            recovery.check(database)
            raise NotEmpty(note("The library in {home} is not empty.", home=str(home)))


def _unpack(archive: Path, folder: Path) -> None:
    with zipfile.ZipFile(archive) as packed:
        names = packed.namelist()
        if FILE_NAME not in names or not all(map(_MEMBER.fullmatch, names)):
            raise _NoBackup(note("it holds other files than a backup does"))
        # The record is written twice more: into the log, and from there into the library.
        needed = sum(each.file_size * (3 if each.filename.endswith(FILE_NAME) else 1) for each in packed.infolist())
        if needed > shutil.disk_usage(folder.parent).free:
            raise LibraryError(
                note(
                    "Restoring {archive} needs {size:,} MB, more than the disk has free.",
                    archive=str(archive),
                    size=needed >> 20,
                )
            )
        packed.extractall(folder)


def _check_record(folder: Path, blank: Path) -> None:
    """Also brings it up to this version's format."""
    with closing(sqlite3.connect(folder / FILE_NAME)) as connection:
        version = connection.execute("PRAGMA user_version").fetchone()[0]
        if not version or connection.execute("PRAGMA quick_check").fetchone()[0] != "ok":
            raise _NoBackup(note("its record fails SQLite's check"))
    with closing(Database(blank)) as model, model.reading() as connection:
        schema = _schema(connection)
        if version > connection.execute("PRAGMA user_version").fetchone()[0]:
            raise LibraryError(note("This backup was made by a newer Glassrag. Upgrade to restore it."))
    with closing(Database(folder)) as unpacked, unpacked.reading() as connection:
        if _schema(connection) != schema:
            raise _NoBackup(note("its tables are not Glassrag's"))
        if not all(re.fullmatch(originals.NAME, row[0]) for row in connection.execute(originals.IN_USE)):
            raise _NoBackup(note("it refers to files outside the library"))


def _swap_in(database: Database, folder: Path, workspace: Path, replace: bool) -> None:
    with database.reading() as connection:
        state, shared = catalog.state(connection), set(map(tuple, connection.execute("SELECT * FROM shares")))
        was_used = connection.execute("SELECT 1 FROM sqlite_sequence WHERE name = 'documents'").fetchone()
    with closing(Database(folder)) as unpacked:
        with unpacked.writing() as connection:
            connection.execute(
                """UPDATE library_state SET index_place = ?, index_build = ?, indexed_through = -1, recovered = 1,
                   erasures_asked = erasures_asked + 1, revision = random(), followed = random()""",
                [state["index_place"], state["index_build"]],
            )
            if was_used:  # a share that was ended since the backup stays ended
                ended = set(map(tuple, connection.execute("SELECT * FROM shares"))) - shared
                connection.executemany("DELETE FROM shares WHERE collection = ? AND person = ?", ended)
            connection.execute("DELETE FROM released_originals")
            connection.execute("UPDATE sources SET stamp = NULL")  # or the watcher would remove what was just restored
            connection.execute("INSERT INTO released_originals SELECT '*' WHERE ?", [replace])
        try:
            for path in originals.folder(unpacked).glob("*"):
                originals.place(database, workspace, path, path.name)
            # SQLite's backup is one transaction, so other processes see the old library or the new one.
            with unpacked.connection() as source, database.connection() as target:
                source.backup(target)
        finally:
            originals.undo_placing(database, workspace)


def _schema(connection: sqlite3.Connection) -> set[tuple[str, ...]]:
    """Without the tables that FTS5 and SQLite keep for themselves, whose wording differs between versions."""
    rows = connection.execute(
        """SELECT type, name, replace(sql, char(13), '') FROM sqlite_master
           WHERE type != 'table' OR (name NOT GLOB 'passage_terms_*' AND name NOT GLOB 'sqlite_*')"""
    )
    return {tuple(row) for row in rows}
