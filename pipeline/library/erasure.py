"""Makes deleted text leave the library's files. docs/architecture.md lists the steps."""

import shutil
import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from pipeline.errors import LibraryError, message_of
from pipeline.library import catalog, originals
from pipeline.notes import note
from pipeline.storage.database import BUSY_SECONDS, INCOMING, Database

READER_PATIENCE_SECONDS = 10
TRIAL = "trial"  # the folder of a throwaway copy of the library, within its workspace


@contextmanager
def workspace(home: Path) -> Iterator[Path]:
    """A private folder for one change to the library. One that outlives its lock marks a change that was cut off."""
    try:
        (home / INCOMING).mkdir(exist_ok=True)
        with FileLock(home / "incoming.lock"):
            folder = Path(tempfile.mkdtemp(dir=home / INCOMING))
            lock = FileLock(folder / "lock", thread_local=False)
            lock.acquire()
    except OSError as error:
        raise LibraryError(
            note("The library in {home} cannot be written to: {cause}.", home=str(home), cause=error.strerror)
        ) from error
    try:
        yield folder
    finally:
        with FileLock(home / "incoming.lock"):
            lock.release()
            shutil.rmtree(folder, ignore_errors=True)


def recover(database: Database) -> None:
    """Finishes what a killed process left undone. Where that is impossible now, the next start tries again."""
    home = database.home
    with suppress(LibraryError, OSError):
        with FileLock(home / "incoming.lock"):
            folders = list((home / INCOMING).glob("*"))
            abandoned = [folder for folder in folders if _is_abandoned(folder)]
            for folder in abandoned:
                originals.undo_placing(database, folder)
                shutil.rmtree(folder, ignore_errors=True)
        if len(abandoned) == len(folders):  # a change that is under way ends with its own purge
            purge(database)


def ask(connection: sqlite3.Connection) -> None:
    """Notes that text has been deleted, so that the next `purge` has work."""
    connection.execute("UPDATE library_state SET erasures_asked = erasures_asked + 1")


def purge(database: Database) -> None:
    """Does nothing unless something has been deleted since the last purge."""
    state = catalog.state_of(database)
    if not is_due(state):
        return
    for copy in database.home.glob(f"{INCOMING}/*/{TRIAL}"):
        shutil.rmtree(copy, ignore_errors=True)
    try:
        originals.delete_released(database)
        with database.connection() as connection:
            rewrite(connection)
            _empty_log(connection)
            connection.execute("UPDATE library_state SET erasures_done = ?", [state["erasures_asked"]])
    except (LibraryError, OSError) as error:
        raise LibraryError(
            note(
                "The old text is no longer searched, but is not yet erased from the disk ({cause}). "
                "Glassrag tries again each time it starts.",
                cause=message_of(error.__cause__ or error),
            )
        ) from error


def is_due(state: sqlite3.Row) -> bool:
    return state["erasures_done"] < state["erasures_asked"]


def rewrite(connection: sqlite3.Connection) -> None:
    connection.execute("INSERT INTO passage_terms (passage_terms) VALUES ('optimize')")
    connection.execute("VACUUM")


def _empty_log(connection: sqlite3.Connection) -> None:
    connection.execute(f"PRAGMA busy_timeout = {READER_PATIENCE_SECONDS * 1000}")
    try:
        blocked = connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]
    finally:
        connection.execute(f"PRAGMA busy_timeout = {BUSY_SECONDS * 1000}")
    if blocked:
        raise LibraryError(note("another program is still reading the library"))


def _is_abandoned(folder: Path) -> bool:
    try:
        with FileLock(folder / "lock", timeout=0):
            return True
    except Timeout:
        return False
