"""A document's trust, dates and collection."""

import datetime
import sqlite3
from typing import get_args

from pipeline.errors import LibraryError
from pipeline.library.names import clean_name
from pipeline.library.records import Labels
from pipeline.records import Trust

TRUSTS: tuple[Trust, ...] = get_args(Trust)


def checked(labels: Labels) -> Labels:
    """The same labels in their stored form."""
    clean = Labels()
    if "trust" in labels:
        if labels["trust"] not in TRUSTS:
            raise LibraryError(f"Trust must be high, normal or low, not {labels['trust']!r}.")
        clean["trust"] = labels["trust"]
    if "date" in labels:
        clean["date"] = _day(labels["date"])
    if "valid_until" in labels:
        clean["valid_until"] = _day(labels["valid_until"])
    if "collection" in labels:
        clean["collection"] = collection_name(labels["collection"] or "") or None
    return clean


def collection_name(typed: str) -> str:
    return clean_name(typed.strip())


def apply(connection: sqlite3.Connection, document_id: int, labels: Labels) -> bool:
    """Whether any of the checked labels differed from the document's."""
    changed = 0
    for column, value in labels.items():
        changed += connection.execute(
            f"UPDATE documents SET {column} = ?1 WHERE id = ?2 AND {column} IS NOT ?1", [value, document_id]
        ).rowcount
    if "date" in labels:
        connection.execute("UPDATE documents SET date_from = 'user' WHERE id = ?", [document_id])
    return changed > 0


def _day(typed: str | None) -> str | None:
    try:
        return datetime.date.fromisoformat(typed).isoformat() if typed else None
    except ValueError as error:
        raise LibraryError(f"{typed!r} is not a date. Write it as YYYY-MM-DD.") from error
