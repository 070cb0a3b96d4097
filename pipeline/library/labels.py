"""A document's trust, dates and collection."""

import datetime
import sqlite3
from typing import get_args

from pipeline.errors import LibraryError
from pipeline.library import catalog
from pipeline.library.names import clean_name
from pipeline.library.records import Labels
from pipeline.notes import note
from pipeline.records import Trust

TRUSTS: tuple[Trust, ...] = get_args(Trust)


def checked(labels: Labels) -> Labels:
    """The same labels in their stored form."""
    clean = Labels()
    if "trust" in labels:
        if labels["trust"] not in TRUSTS:
            raise LibraryError(note("Trust must be high, normal or low, not {trust!r}.", trust=labels["trust"]))
        clean["trust"] = labels["trust"]
    if "date" in labels:
        clean["date"] = _day(labels["date"])
    if "valid_until" in labels:
        clean["valid_until"] = _day(labels["valid_until"])
    if "collection" in labels:
        clean["collection"] = collection_name(labels["collection"] or "") or None
    check_order(clean.get("date"), clean.get("valid_until"))
    return clean


def check_order(date: str | None, valid_until: str | None) -> None:
    if date and valid_until and valid_until < date[:10]:
        raise LibraryError(
            note(
                "Valid until ({until}) is before the date ({date}). Change or clear one of them.",
                until=valid_until,
                date=date[:10],
            )
        )


def known_collection(connection: sqlite3.Connection, name: str) -> str:
    """As the library spells it already, whatever the capitals."""
    exact = "SELECT 1 FROM documents WHERE collection = ?1 UNION ALL SELECT 1 FROM webless_collections WHERE name = ?1"
    if connection.execute(exact, [name]).fetchone():
        return name
    return next(
        (each.name for each in catalog.collections(connection) if each.name.casefold() == name.casefold()), name
    )


def collection_name(typed: str) -> str:
    return clean_name(typed.strip())


def apply(connection: sqlite3.Connection, document_id: int, labels: Labels) -> bool:
    """Whether any of the checked labels differed from the document's."""
    changed = 0
    if collection := labels.get("collection"):
        labels = {**labels, "collection": known_collection(connection, collection)}
    for column, value in labels.items():
        changed += connection.execute(
            f"UPDATE documents SET {column} = ?1 WHERE id = ?2 AND {column} IS NOT ?1", [value, document_id]
        ).rowcount
    if "date" in labels:
        connection.execute(
            "UPDATE documents SET date_from = 'user', is_dated = date NOT NULL WHERE id = ?", [document_id]
        )
    if labels.keys() & {"date", "valid_until"}:  # a file's own date may be only that of its last copying
        select = "SELECT iif(date_from = 'user', date, NULL), valid_until FROM documents WHERE id = ?"
        check_order(*connection.execute(select, [document_id]).fetchone())
    return changed > 0


def _day(typed: str | None) -> str | None:
    try:
        return datetime.date.fromisoformat(typed).isoformat() if typed else None
    except ValueError as error:
        raise LibraryError(note("{typed!r} is not a date. Write it as YYYY-MM-DD.", typed=typed)) from error
