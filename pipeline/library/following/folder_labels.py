"""The labels that a synced folder gives its new files, so that none misses its collection's ban on the web."""

import json
import os
import sqlite3
from collections.abc import Iterable
from dataclasses import replace
from functools import cache
from pathlib import Path

from pipeline.library.following.folders import addresses_below
from pipeline.library.records import Incoming, Labels


def follow(connection: sqlite3.Connection, folder: Path, given: Labels) -> None:
    """Lists the folder as synced. A date is not kept, since it would make every later file look old."""
    labels = {**_followed(connection).get(folder, {}), **given}
    labels.pop("date", None)
    upsert = "INSERT INTO synced_folders VALUES (?1, ?2) ON CONFLICT DO UPDATE SET labels = ?2"  # it keeps its place
    connection.execute(upsert, [os.fsencode(folder), json.dumps(labels)])


def attach(connection: sqlite3.Connection, offers: Iterable[Incoming]) -> list[Incoming]:
    followed = _followed(connection)

    @cache
    def labels_in(folder: Path) -> Labels:
        """The nearest folder has the last word."""
        above = labels_in(folder.parent) if folder != folder.parent else Labels()
        is_synced = any(each in followed for each in (folder, *folder.parents))
        shared = _shared_collection(connection, folder) if is_synced else Labels()
        return {**above, **shared, **followed.get(folder, {})}

    return [
        replace(each, folder_labels=labels_in(each.content.parent)) if isinstance(each.content, Path) else each
        for each in offers
    ]


def _followed(connection: sqlite3.Connection) -> dict[Path, Labels]:
    rows = connection.execute("SELECT address, labels FROM synced_folders")
    return {Path(os.fsdecode(address)): json.loads(labels) for address, labels in rows}


def _shared_collection(connection: sqlite3.Connection, folder: Path) -> Labels:
    """The one that all of the folder's documents are in, as after labelling them on the page."""
    rows = connection.execute(
        """SELECT DISTINCT d.collection FROM sources s JOIN documents d ON d.id = s.document_id
           WHERE s.kind = 'file' AND s.address BETWEEN ? AND ? LIMIT 2""",
        addresses_below(folder),
    ).fetchall()
    return {"collection": rows[0][0]} if len(rows) == 1 and rows[0][0] else {}
