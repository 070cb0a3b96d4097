"""Documents' names, which are unique."""

import itertools
import re
import sqlite3
import unicodedata
from collections.abc import Iterator
from pathlib import PurePath, PurePosixPath

from pipeline.records import Extraction

_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]")


def clean_name(name: str) -> str:
    """One printable line. macOS stores Korean file names as separate letters, which nobody could type."""
    return unicodedata.normalize("NFC", _UNPRINTABLE.sub("\ufffd", name))


def stand_in_name(sha256: str, suffix: str) -> str:
    """For an original whose own name was lost with its record."""
    return f"recovered-{sha256[:8]}{suffix}"


def name_from(extraction: Extraction, suffix: str) -> str:
    """Its title, or else its first words."""
    words = re.findall(r"\w+", extraction.title or extraction.text[:200])
    return clean_name(f"{' '.join(words[:8])[:80] or 'recovered'}{suffix}")


def free_name(connection: sqlite3.Connection, wanted: str, path: str | None, owner: int = 0) -> str:
    """`wanted`, or else with parent folders of `path` in front, or else with a number. `owner`'s own name is free."""
    taken = "SELECT 1 FROM documents WHERE name = ? AND id != ?"
    return next(name for name in _variants(wanted, path) if not connection.execute(taken, [name, owner]).fetchone())


def _variants(wanted: str, path: str | None) -> Iterator[str]:
    yield wanted
    parts = PurePath(path).parts[1:] if path else ()
    for length in range(wanted.count("/") + 2, len(parts) + 1):
        yield clean_name("/".join(parts[-length:]))
    suffix = PurePosixPath(wanted).suffix
    for number in itertools.count(2):
        yield f"{wanted.removesuffix(suffix)} ({number}){suffix}"
