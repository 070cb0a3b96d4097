"""Several uploads under one name. The latest leads, where their own dates cannot tell."""

import datetime
import sqlite3

from pipeline.library import contents, labels
from pipeline.library.records import Incoming, Labels
from pipeline.notes import Note, note


def inherit_labels(connection: sqlite3.Connection, document_id: int, offer: Incoming) -> Note | None:
    """Without them, a correction would lose to a trusted first version, or leave a collection kept off the web."""
    earlier = connection.execute(
        """SELECT name, trust, collection FROM documents
           WHERE id IN (SELECT document_id FROM sources WHERE name = ?) AND id != ? ORDER BY id DESC""",
        [offer.name, document_id],
    ).fetchone()
    if earlier is None:
        return None
    inherited = Labels(trust=earlier["trust"], collection=earlier["collection"])
    changed = labels.apply(connection, document_id, inherited)
    if not changed or offer.labels.keys() & inherited.keys():  # labels that come with the upload are applied over these
        return None
    return note("It takes over the trust and collection of {name}.", name=earlier["name"])


def date_by_upload(connection: sqlite3.Connection, document_id: int, name: str) -> None:
    """An upload has no file time. The time of uploading stands in, with its clock time, as both may be today's."""
    versions = connection.execute(
        """SELECT id, date, date_from, stored_at FROM documents
           WHERE id IN (SELECT document_id FROM sources WHERE name = ?)""",
        [name],
    ).fetchall()
    [latest] = [each for each in versions if each["id"] == document_id]
    earlier = [each for each in versions if each["id"] != document_id]
    is_told_apart = latest["date"] and all(
        each["date"] != latest["date"] and not _is_by_upload(each) for each in earlier
    )
    if not earlier or is_told_apart:
        return
    moments = {each["id"]: _moment(each) for each in versions}
    after_the_others = max(moments[each["id"]] for each in earlier) + datetime.timedelta(seconds=1)
    moments[document_id] = max(moments[document_id], after_the_others)
    for each in versions:
        if each is latest or not (each["date"] or latest["date"]):
            contents.set_date(connection, each["id"], f"{moments[each['id']]:%Y-%m-%d %H:%M:%S}", "file", is_dated=True)


def _is_by_upload(document: sqlite3.Row) -> bool:
    return document["date_from"] == "file" and " " in (document["date"] or "")


def _moment(document: sqlite3.Row) -> datetime.datetime:
    return datetime.datetime.fromisoformat(document["date" if _is_by_upload(document) else "stored_at"]).astimezone()
