"""Documents' names, which are unique."""

import itertools
import re
import sqlite3
import unicodedata
from collections.abc import Iterator
from pathlib import PurePath, PurePosixPath

_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]")


def clean_name(name: str) -> str:
    """One printable line. macOS stores Korean file names as separate letters, which nobody could type."""
    return unicodedata.normalize("NFC", _UNPRINTABLE.sub("\ufffd", name))


def free_name(connection: sqlite3.Connection, wanted: str, path: str | None) -> str:
    """`wanted`, or else with parent folders of `path` in front, or else with a number."""
    taken = "SELECT 1 FROM documents WHERE name = ?"
    return next(name for name in _variants(wanted, path) if not connection.execute(taken, [name]).fetchone())


def _variants(wanted: str, path: str | None) -> Iterator[str]:
    yield wanted
    parts = PurePath(path).parts[1:] if path else ()
    for length in range(wanted.count("/") + 2, len(parts) + 1):
        yield clean_name("/".join(parts[-length:]))
    suffix = PurePosixPath(wanted).suffix
    for number in itertools.count(2):
        yield f"{wanted.removesuffix(suffix)} ({number}){suffix}"
