"""Connections, transactions and migrations. The format version is the number of the last migration applied."""

import shutil
import sqlite3
import stat
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock

from pipeline.errors import LibraryError
from pipeline.notes import Note, counted, listed, note

FILE_NAME = "glassrag.sqlite3"
ORIGINALS = "originals"
INCOMING = "incoming"
MIGRATIONS = Path(__file__).parent / "migrations"
BUSY_SECONDS = 120
OLDEST_SQLITE = (3, 35)  # for RETURNING; Chroma needs it too
_WAS_NEVER_USED = "SELECT NOT recovered AND 'documents' NOT IN (SELECT name FROM sqlite_sequence) FROM library_state"


class RecordUnusable(LibraryError):
    """The record is damaged, or is missing or empty beside stored originals. `pipeline.library.recovery` mends it."""

    def __init__(self, home: Path, damage: Note | str | None = None) -> None:
        self.home, self.is_damaged = home, damage is not None
        if self.is_damaged:
            cause = note("its record, {file}, is damaged ({damage})", file=FILE_NAME, damage=damage)
        else:
            cause = note("its record, {file}, is missing or empty", file=FILE_NAME)
        kept = sum(1 for _ in (home / ORIGINALS).glob("*"))
        safe = counted(
            "Glassrag still has its copy of {count:,} file.", "Glassrag still has its copy of {count:,} files.", kept
        )
        super().__init__(listed([_unusable(home, cause), safe if kept else ""]))


class Database:
    """Safe to share between threads, and to open from several processes.

    Only `afresh` starts an empty record beside the originals of an earlier one.
    """

    def __init__(self, home: Path, *, afresh: bool = False) -> None:
        _check_sqlite()
        self.home, self.path = home, home / FILE_NAME
        self._idle: list[sqlite3.Connection] = []
        self._lock = threading.Lock()
        self._file: int | None = None
        with self._translated(OSError):
            home.mkdir(parents=True, exist_ok=True, mode=0o700)
            with FileLock(home / "migrate.lock"):
                self._open(afresh)

    @contextmanager
    def reading(self) -> Iterator[sqlite3.Connection]:
        """One consistent view of the record."""
        with self._transaction("BEGIN") as connection:
            yield connection

    @contextmanager
    def writing(self) -> Iterator[sqlite3.Connection]:
        """All or nothing. Do not nest: the inner one would wait for the outer."""
        with self._transaction("BEGIN IMMEDIATE") as connection:
            yield connection

    @contextmanager
    def connection(self) -> Iterator[sqlite3.Connection]:
        """Outside any transaction, for pragmas and backups."""
        with self._translated():
            file = self._present_file()
            with self._lock:
                connection = self._idle.pop() if self._idle else self._connect()
            try:
                yield connection
            finally:
                connection.rollback()
                with self._lock:
                    self._idle.append(connection)
                if file != self._file:
                    self.close()

    def empty_log(self) -> None:
        """After a deletion, whose text the write-ahead log would keep."""
        with self.connection() as connection:
            connection.execute("PRAGMA wal_checkpoint(TRUNCATE)")

    def close(self) -> None:
        with self._lock:
            while self._idle:
                self._idle.pop().close()

    @contextmanager
    def _transaction(self, begin: str) -> Iterator[sqlite3.Connection]:
        with self.connection() as connection:
            connection.execute(begin)
            yield connection
            connection.commit()

    def _open(self, afresh: bool) -> None:
        if not (self.path.exists() and self.path.stat().st_size):
            if not afresh and _has_originals(self.home):
                raise RecordUnusable(self.home)
            sqlite3.connect(self.path).close()
        self._migrate()
        with self.connection() as connection:
            if afresh:
                connection.execute("UPDATE library_state SET recovered = 1")
            # An earlier version started an empty record without a word. A first file that is under way looks the same.
            is_orphaned = _has_originals(self.home) and not any(self.home.glob(f"{INCOMING}/*"))
            is_lost = is_orphaned and connection.execute(_WAS_NEVER_USED).fetchone()[0]
        if is_lost:
            self.close()
            raise RecordUnusable(self.home)

    def _present_file(self) -> int:
        """Connections to a file that has been deleted or replaced would go on writing to it, unseen."""
        try:
            file = self.path.stat().st_ino
        except FileNotFoundError:
            raise RecordUnusable(self.home) from None
        if file != self._file:
            self._file = file
            self.close()
        return file

    def _connect(self) -> sqlite3.Connection:
        # SQLite gives these the record's permissions when it makes them, so they stay read-only once it has been.
        for helper in self.home.glob(f"{FILE_NAME}-*"):
            with suppress(OSError):
                if (mode := self.path.stat().st_mode) & ~helper.stat().st_mode & stat.S_IWUSR:
                    helper.chmod(stat.S_IMODE(mode))
        connection = sqlite3.connect(self.path, timeout=BUSY_SECONDS, isolation_level=None, check_same_thread=False)
        connection.row_factory = sqlite3.Row
        connection.executescript("PRAGMA journal_mode = WAL; PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON;")
        return connection

    def _migrate(self) -> None:
        scripts = {int(path.name[:3]): path for path in sorted(MIGRATIONS.glob("*.sql"))}
        with self.connection() as connection:
            version = connection.execute("PRAGMA user_version").fetchone()[0]
            if version > max(scripts, default=0):
                raise LibraryError(
                    note(
                        "The library in {home} was saved by a newer Glassrag. Upgrade to open it.", home=str(self.home)
                    )
                )
            for number, path in scripts.items():
                if number > version:
                    script = path.read_text(encoding="utf-8")
                    connection.executescript(f"BEGIN IMMEDIATE; {script}; PRAGMA user_version = {number}; COMMIT;")

    @contextmanager
    def _translated(self, also: type[OSError] = PermissionError) -> Iterator[None]:
        try:
            yield
        except (sqlite3.IntegrityError, sqlite3.ProgrammingError):
            raise  # bugs, not the user's to mend
        except (sqlite3.DatabaseError, NotADirectoryError, also) as error:
            self.close()  # one that was opened read-only would stay so
            if getattr(error, "sqlite_errorcode", 0) & 0xFF in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
                raise RecordUnusable(self.home, str(error)) from error
            # SQLite may call a full disk an I/O error.
            is_full = self.home.is_dir() and shutil.disk_usage(self.home).free < 1 << 20
            cause = note("the disk is full") if is_full else str(error)
            raise LibraryError(_unusable(self.home, cause)) from error


def _unusable(home: Path, cause: Note | str) -> Note:
    return note("The library in {home} cannot be used: {cause}.", home=str(home), cause=cause)


def _check_sqlite() -> None:
    if sqlite3.sqlite_version_info < OLDEST_SQLITE:
        raise LibraryError(
            note(
                "Glassrag needs SQLite {needed} or later, but this Python has {found}. "
                "Use a Python that brings its own, such as one from uv or conda.",
                needed=".".join(map(str, OLDEST_SQLITE)),
                found=sqlite3.sqlite_version,
            )
        )


def _has_originals(home: Path) -> bool:
    return any((home / ORIGINALS).glob("[!.]*"))
