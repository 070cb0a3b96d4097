"""The labels that a synced folder gives its new files, so that none misses its collection's ban on the web."""

import json
import os
import sqlite3
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import cache
from pathlib import Path

from pipeline.library.following.folders import addresses_below
from pipeline.library.labels import apply, known_collection
from pipeline.library.records import Incoming, Labels
from pipeline.library.sharing import shares

_WITHHELD = " (not shared)"  # the view `kept_off_the_web` knows this ending


def follow(connection: sqlite3.Connection, folder: Path, given: Labels) -> None:
    """Lists the folder as synced. A date is not kept, since it would make every later file look old."""
    labels = {**_followed(connection).get(folder, {}), **given}
    labels.pop("date", None)
    upsert = "INSERT INTO synced_folders VALUES (?1, ?2, 0) ON CONFLICT DO UPDATE SET labels = ?2"  # it keeps its place
    connection.execute(upsert, [os.fsencode(folder), json.dumps(labels)])


def attach(connection: sqlite3.Connection, offers: Iterable[Incoming]) -> list[Incoming]:
    labels_in = _labels_by_folder(connection)
    return [
        replace(each, folder_labels=labels_in(each.content.parent)) if isinstance(each.content, Path) else each
        for each in offers
    ]


def collection_after(
    connection: sqlite3.Connection, collection: str | None, old: bytes | None, new: bytes, is_copy: bool = False
) -> str | None:
    """For a document that passes from one source to the file at `new`, whose later edits its readers would get too.

    It leaves a shared collection for that of its new folder, if it is a copy or its old folder had put it there.
    """
    if collection not in shares.listed(connection):
        return collection
    labels_in = _labels_by_folder(connection)
    before, after = (labels_in(Path(os.fsdecode(each or b"")).parent).get("collection") for each in (old, new))
    if is_copy or (before and known_collection(connection, before) == collection):
        return after and known_collection(connection, after)
    return collection


def hand_over(
    connection: sqlite3.Connection, document_id: int, old: bytes | None, new: bytes, is_copy: bool = False
) -> None:
    """Gives the document its `collection_after`."""
    (collection,) = connection.execute("SELECT collection FROM documents WHERE id = ?", [document_id]).fetchone()
    apply(connection, document_id, {"collection": collection_after(connection, collection, old, new, is_copy)})


def _labels_by_folder(connection: sqlite3.Connection) -> Callable[[Path], Labels]:
    """A folder that is gone gives none, so that one that was renamed or moved as a whole stays shared."""
    followed = {folder: labels for folder, labels in _followed(connection).items() if os.path.isdir(folder)}  # noqa: PTH112
    shared = shares.listed(connection)
    whole = {
        Path(os.fsdecode(row[0])) for row in connection.execute("SELECT address FROM synced_folders WHERE is_whole")
    }

    @cache
    def labels_in(folder: Path) -> Labels:
        """The nearest folder has the last word. A guess shares a file only where a whole followed folder is shared."""
        above = labels_in(folder.parent) if folder != folder.parent else Labels()
        is_synced = any(each in followed for each in (folder, *folder.parents))
        guess = common = _common_collection(connection, folder) if is_synced else None
        while guess in shared and folder not in whole:
            guess = f"{guess}{_WITHHELD}"
        is_inherited = (above.get("collection") or "").casefold() == (common or "").casefold()
        guessed = Labels(collection=guess) if guess and not is_inherited else Labels()
        return {**above, **guessed, **followed.get(folder, {})}

    return labels_in


def _followed(connection: sqlite3.Connection) -> dict[Path, Labels]:
    rows = connection.execute("SELECT address, labels FROM synced_folders")
    return {Path(os.fsdecode(address)): json.loads(labels) for address, labels in rows}


def _common_collection(connection: sqlite3.Connection, folder: Path) -> str | None:
    """The one that all of the folder's documents are in, as after labelling them on the page. Copies do not count."""
    rows = connection.execute(
        """SELECT DISTINCT d.collection FROM sources s JOIN documents d ON d.id = s.document_id
           WHERE s.kind = 'file' AND s.address BETWEEN ? AND ?
             AND s.id = (SELECT min(id) FROM sources WHERE document_id = d.id) LIMIT 3""",
        addresses_below(folder),
    )
    names = {name for (name,) in rows}
    left = [name for name in names if f"{name}{_WITHHELD}" not in names]
    return left[0] if len(left) == 1 else None
