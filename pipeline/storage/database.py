"""Connections, transactions and migrations. The format version is the number of the last migration applied."""

import shutil
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock

from pipeline.errors import LibraryError

FILE_NAME = "glassrag.sqlite3"
ORIGINALS = "originals"
MIGRATIONS = Path(__file__).parent / "migrations"
BUSY_SECONDS = 120


class Database:
    """Safe to share between threads, and to open from several processes."""

    def __init__(self, home: Path) -> None:
        self.path = home / FILE_NAME
        self._idle: list[sqlite3.Connection] = []
        self._lock = threading.Lock()
        with self._translated():
            home.mkdir(parents=True, exist_ok=True, mode=0o700)
            with FileLock(home / "migrate.lock"):
                self._migrate()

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
            with self._lock:
                connection = self._idle.pop() if self._idle else self._connect()
            try:
                yield connection
            finally:
                connection.rollback()
                with self._lock:
                    self._idle.append(connection)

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

    def _connect(self) -> sqlite3.Connection:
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
                    f"The library in {self.path.parent} was saved by a newer Glassrag. Upgrade to open it."
                )
            for number, path in scripts.items():
                if number > version:
                    script = path.read_text(encoding="utf-8")
                    connection.executescript(f"BEGIN IMMEDIATE; {script}; PRAGMA user_version = {number}; COMMIT;")

    @contextmanager
    def _translated(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.IntegrityError, sqlite3.ProgrammingError):
            raise  # bugs, not the user's to mend
        except (sqlite3.DatabaseError, PermissionError, NotADirectoryError, FileExistsError) as error:
            home = self.path.parent
            is_full = home.is_dir() and shutil.disk_usage(home).free < 1 << 20  # SQLite may call it an I/O error
            cause = "the disk is full" if is_full else error
            raise LibraryError(f"The library in {home} cannot be used: {cause}.") from error
