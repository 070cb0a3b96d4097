"""Decides which document a file is: a new one, an update, or a copy of one that is already here.

Every function runs inside the caller's transaction, so a document is always whole or absent.
"""

import datetime
import os
import sqlite3
from pathlib import Path, PurePosixPath

from pipeline.library import contents, labels, sources
from pipeline.library.adding import encodings, exclusions, versions
from pipeline.library.contents import Contents
from pipeline.library.following import deleted_files, folder_labels, folders
from pipeline.library.names import free_name, name_from, stand_in_name
from pipeline.library.records import Incoming, Labels, Result, Status
from pipeline.notes import Note, Worded, listed, note


def file(
    connection: sqlite3.Connection, offer: Incoming, sha256: str, mount: bytes | None, read: Contents | None
) -> Result:
    """`read` may be None only where `needs_reading` says so."""
    if read and (outdated := _outdated_twin(connection, offer, sha256)):
        if contents.would_lose_text(connection, outdated, read.extraction):
            locked = note("A file within it is protected by a password. Add it again with that password.")
            return Result(offer.name, "failed", Worded(locked), needs="password")
        encodings.remember(connection, sha256, offer.encoding or "")
        contents.renew(connection, outdated, read.extraction, read.chunks, read.passage_size)
        result = file(connection, offer, sha256, mount, read)
        if result.status != "unchanged":
            return result
        message = listed([note("Read again."), *read.extraction.warnings])
        return Result(sources.document_name(connection, outdated), "updated", Worded(message))
    source, twin = sources.earlier_version(connection, offer, sha256), _twin(connection, sha256)
    if source and source["sha256"] == sha256:
        connection.execute("UPDATE sources SET mount = ? WHERE address = ?", [mount, offer.address])
        return _relabelled(connection, source["document_id"], offer)
    if not source and (reason := exclusions.reason(connection, offer, sha256)):
        exclusions.follow(connection, offer, sha256)
        return Result(offer.name, "unchanged", Worded(reason))
    if source and offer.kind == "upload" and offer.clash == "ask":
        return Result(offer.name, "failed", Worded(note("A different document already has this name.")), needs="choice")
    exclusions.lift(connection, offer, sha256)
    if twin and not source:
        return _file_copy(connection, offer, sha256, mount, twin)
    assert read is not None
    return _file_text(connection, offer, sha256, mount, read, source)


def outcome(
    connection: sqlite3.Connection, document_id: int, status: Status, message: Note, is_back: bool = False
) -> Result:
    """Says so where new text comes under an old valid-until."""
    name, until = connection.execute("SELECT name, valid_until FROM documents WHERE id = ?", [document_id]).fetchone()
    if (status == "updated" or is_back) and until and until < datetime.date.today().isoformat():
        warning = note("It is not answered from until you change or clear its valid-until, {until}.", until=until)
        return Result(name, status, Worded(listed([Worded(message), warning])), expired=True)
    return Result(name, status, Worded(message))


def needs_reading(connection: sqlite3.Connection, offer: Incoming, sha256: str) -> bool:
    if _outdated_twin(connection, offer, sha256):
        return True
    if source := sources.earlier_version(connection, offer, sha256):
        return source["sha256"] != sha256 and not (offer.kind == "upload" and offer.clash == "ask")
    return _twin(connection, sha256) is None and not exclusions.reason(connection, offer, sha256)


def earlier_document(connection: sqlite3.Connection, offer: Incoming, sha256: str) -> int | None:
    """The document that this offer is a later version of."""
    source = sources.earlier_version(connection, offer, sha256)
    return source["document_id"] if source else None


def _file_text(
    connection: sqlite3.Connection,
    offer: Incoming,
    sha256: str,
    mount: bytes | None,
    read: Contents,
    source: sqlite3.Row | None,
) -> Result:
    former_id, former = (None, Labels()) if source else deleted_files.take_back(connection, offer.address, sha256)
    if source:
        document_id = _make_room(connection, source, offer)
    elif offer.name == stand_in_name(sha256, offer.suffix):
        document_id = _create(connection, free_name(connection, name_from(read.extraction, offer.suffix), None))
    else:
        document_id = _create(connection, sources.name_for(connection, offer), former_id)
    sources.link(connection, document_id, offer, mount)
    if offer.kind == "page" and not source:
        labels.apply(connection, document_id, {"trust": "low"})
    inherited = (
        versions.inherit_labels(connection, document_id, offer) if offer.kind == "upload" and not source else None
    )
    given: Labels = offer.labels if source else {**offer.folder_labels, **offer.labels}
    if former:
        inherited = note("It is back, with the labels that it had.")
        given = _with_former(given, former, offer)
    labels.apply(connection, document_id, given)
    contents.write(connection, document_id, sha256, read)
    if offer.kind == "upload":
        versions.date_by_upload(connection, document_id, offer.name)
        if source and source["kind"] == "file":
            exclusions.note_replacement(connection, source["address"], document_id, source["sha256"])
    message = listed([inherited or "", *read.extraction.warnings])
    return outcome(connection, document_id, "updated" if source else "added", message, bool(former))


def _with_former(given: Labels, former: Labels, offer: Incoming) -> Labels:
    """Its former labels beat its folder's, and the user's beat both. A date that no longer fits is left out."""
    merged: Labels = {**given, **former, **offer.labels}
    if (merged.get("date") or "") > (merged.get("valid_until") or "9"):
        merged.update({"valid_until": None} if "date" in offer.labels else {"date": None})
    return merged


def _twin(connection: sqlite3.Connection, sha256: str) -> int | None:
    found = connection.execute("SELECT id FROM own_documents WHERE sha256 = ?", [sha256]).fetchone()
    return found["id"] if found else None


def _outdated_twin(connection: sqlite3.Connection, offer: Incoming, sha256: str) -> int | None:
    """A document with these bytes that was given another encoding, or that could not be read again.

    A plain sync must not fail on the latter every time.
    """
    found = connection.execute(
        """SELECT id FROM own_documents WHERE sha256 = ? AND suffix = ?
           AND ((encoding != '' AND chosen_encoding != ?) OR (reading_problem != '' AND ?))""",
        [sha256, offer.suffix, offer.encoding, bool(offer.password or not offer.by_sync)],
    ).fetchone()
    return found["id"] if found else None


def _relabelled(connection: sqlite3.Connection, document_id: int, offer: Incoming) -> Result:
    name = sources.document_name(connection, document_id)
    if not _is_namesake(connection, document_id, offer):
        copy = note("Already in the library as {name}.", name=name)
        unapplied = note("Edit that document to change its trust, dates or collection.") if offer.labels else ""
        return Result(offer.name, "unchanged", Worded(listed([copy, unapplied])))
    if labels.apply(connection, document_id, offer.labels):
        return Result(name, "updated", Worded(note("Same text, with new trust, dates or collection.")))
    return Result(name, "unchanged")


def _is_namesake(connection: sqlite3.Connection, document_id: int, offer: Incoming) -> bool:
    if offer.address:
        return sources.of_document(connection, document_id)[0]["address"] == offer.address
    return sources.document_name(connection, document_id) == offer.name


def _file_copy(
    connection: sqlite3.Connection, offer: Incoming, sha256: str, mount: bytes | None, document_id: int
) -> Result:
    """Remembers the second source, so that the text stays if the first one changes or goes."""
    file_name = PurePosixPath(offer.name).name
    known = [(each, PurePosixPath(each["name"]).name) for each in sources.of_document(connection, document_id)]
    alike = [each for each, name in known if name in (file_name, stand_in_name(sha256, offer.suffix))]
    if offer.kind == "upload" and file_name in [name for _, name in known]:
        return _relabelled(connection, document_id, offer)
    sources.link(connection, document_id, offer, mount)
    if (collection := offer.folder_labels.get("collection")) and not offer.labels:
        connection.execute(
            "UPDATE documents SET collection = ? WHERE id = ? AND collection IS NULL",
            [labels.known_collection(connection, collection), document_id],
        )
    before = sources.document_name(connection, document_id)
    for each, _ in known:
        if _has_moved(each, offer, has_its_name=each in alike):
            sources.unlink(connection, each)
    result = _relabelled(connection, document_id, offer)
    if offer.by_sync and (name := sources.document_name(connection, document_id)) != before:
        return Result(name, "updated", Worded(note("Renamed from {name}.", name=before)))
    return result


def _has_moved(source: sqlite3.Row, offer: Incoming, has_its_name: bool) -> bool:
    """Whether the offer is this source in a new place, rather than a copy of it."""
    if source["kind"] != "file":
        return has_its_name and source["kind"] == "upload"
    if has_its_name:
        return not Path(os.fsdecode(source["address"])).exists()
    return offer.by_sync and folders.is_deleted(source)


def _make_room(connection: sqlite3.Connection, source: sqlite3.Row, offer: Incoming) -> int:
    """The empty document that takes a changed source's new text, with the labels that the user gave the old."""
    old_id = source["document_id"]
    known = sources.of_document(connection, old_id)
    if len(known) == 1:
        connection.execute("DELETE FROM sources WHERE id = ?", [source["id"]])
        contents.clear(connection, old_id)
        return old_id
    # Other files still have the old bytes, so the old document stays theirs.
    is_first = known[0]["id"] == source["id"]
    name = sources.document_name(connection, old_id) if is_first else sources.name_for(connection, offer)
    connection.execute("UPDATE documents SET name = '' WHERE id = ? AND name = ?", [old_id, name])
    new_id = _create(connection, name)
    connection.execute(
        """UPDATE documents SET (trust, date, date_from, is_dated, valid_until, collection) =
           (SELECT trust, date, date_from, is_dated, valid_until, collection FROM documents WHERE id = ?)
           WHERE id = ?""",
        [old_id, new_id],
    )
    if offer.kind == "file":
        other = known[1 if is_first else 0]
        folder_labels.hand_over(connection, new_id, other["address"], source["address"], is_copy=not is_first)
    sources.unlink(connection, source, has_changed=True)
    return new_id


def _create(connection: sqlite3.Connection, name: str, former_id: int | None = None) -> int:
    insert = "INSERT INTO documents (id, name, sha256) VALUES (?, ?, '')"
    return connection.execute(insert, [former_id, name]).lastrowid or 0
