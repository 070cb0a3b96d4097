"""How much room a person's own documents may take. The operator has no quota."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager

from pipeline.errors import LibraryError
from pipeline.notes import note
from pipeline.readers.limits import MEGABYTE

PASSAGE_BYTES = 4096  # for its text, terms and vectors, since a small zip or sheet can hold very many


def used(connection: sqlite3.Connection) -> int:
    """In bytes."""
    return int(
        connection.execute("SELECT total(size + ? * passages) FROM own_documents", [PASSAGE_BYTES]).fetchone()[0]
    )


def check_before_reading(connection: sqlite3.Connection, megabytes: int | None, name: str, size: int) -> None:
    """A file that may replace its namesake is given that one's room."""
    if megabytes is not None:
        select = "SELECT total(size + ? * passages) FROM own_documents WHERE name = ?"
        (freed,) = connection.execute(select, [PASSAGE_BYTES, name]).fetchone()
        before = used(connection)
        _check(megabytes, before, before - freed + size)


@contextmanager
def enforced(connection: sqlite3.Connection, megabytes: int | None) -> Iterator[None]:
    """Fails the transaction, so that uploads side by side cannot pass the quota together."""
    before = 0 if megabytes is None else used(connection)
    yield
    if megabytes is not None:
        _check(megabytes, before, used(connection))


def _check(megabytes: int, before: int, after: float) -> None:
    if after > max(before, megabytes * MEGABYTE):
        raise LibraryError(
            note(
                "It does not fit in your quota of {quota:,} MB. Remove some documents, or ask the operator for more.",
                quota=megabytes,
            )
        )
