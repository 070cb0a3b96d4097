"""Decides which document a file is: a new one, an update, or a copy of one that is already here.

Every function runs inside the caller's transaction, so a document is always whole or absent.
"""

import datetime
import os
import sqlite3
from pathlib import Path, PurePosixPath

from pipeline.library import contents, history, labels, references
from pipeline.library.adding import encodings, exclusions, failures, versions
from pipeline.library.contents import Contents
from pipeline.library.following import deleted_files, folders
from pipeline.library.following.deleted_files import OnRemoval
from pipeline.library.indexing import queues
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
        return (
            Result(
                _name(connection, outdated), "updated", Worded(listed([note("Read again."), *read.extraction.warnings]))
            )
            if result.status == "unchanged"
            else result
        )
    source, twin = _source(connection, offer, sha256), _twin(connection, sha256)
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


def rename(connection: sqlite3.Connection, document_id: int, name: str) -> None:
    references.follow_rename(connection, _name(connection, document_id), name)
    connection.execute("UPDATE documents SET name = ? WHERE id = ?", [name, document_id])
    queues.index_afresh(connection, document_id)


def needs_reading(connection: sqlite3.Connection, offer: Incoming, sha256: str) -> bool:
    if _outdated_twin(connection, offer, sha256):
        return True
    if source := _source(connection, offer, sha256):
        return source["sha256"] != sha256 and not (offer.kind == "upload" and offer.clash == "ask")
    return _twin(connection, sha256) is None and not exclusions.reason(connection, offer, sha256)


def held_for(connection: sqlite3.Connection, offer: Incoming, sha256: str) -> int | None:
    """The document that this offer is a later version of."""
    source = _source(connection, offer, sha256)
    return source["document_id"] if source else None


def remove(connection: sqlite3.Connection, document_id: int, also: OnRemoval | None) -> None:
    if also:
        also(connection, document_id)
    history.forget_text(connection, document_id)
    contents.clear(connection, document_id)
    connection.execute("DELETE FROM documents WHERE id = ?", [document_id])


def remove_for_good(connection: sqlite3.Connection, document_id: int, also: OnRemoval | None) -> None:
    """Its name goes too, since a name can tell what a document held."""
    exclusions.note_removal(connection, document_id)
    failures.forget_document(connection, document_id)
    remove(connection, document_id, also)
    history.record(connection, Result("", "removed"), "removal")


def forget_file(connection: sqlite3.Connection, address: bytes, also: OnRemoval | None) -> Result | None:
    """The file is gone. Its document goes too, unless another source has the same bytes."""
    source = connection.execute("SELECT * FROM sources WHERE address = ?", [address]).fetchone()
    if source is None:
        return None
    document_id, name = source["document_id"], _name(connection, source["document_id"])
    if len(_sources(connection, document_id)) == 1:
        deleted_files.remember(connection, document_id, address)
        remove(connection, document_id, also)
        return Result(name, "removed", Worded(note("Its file was deleted.")))
    _unlink(connection, source)
    renamed = _name(connection, document_id)
    return Result(renamed, "updated", Worded(note("Renamed from {name}.", name=name))) if renamed != name else None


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
        document_id = _create(connection, _name_for(connection, offer), former_id)
    _link(connection, document_id, offer, mount)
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


def _source(connection: sqlite3.Connection, offer: Incoming, sha256: str) -> sqlite3.Row | None:
    """The source that this offer is a later version of. For an upload, only its name can tell."""
    select = "SELECT s.*, d.sha256 FROM sources s JOIN documents d ON d.id = s.document_id"
    if offer.address:
        return connection.execute(f"{select} WHERE s.address = ?", [offer.address]).fetchone()
    kept_before = connection.execute(f"{select} WHERE d.sha256 = ? AND s.name = ?", [sha256, offer.name]).fetchone()
    if offer.clash == "keep both" or (kept_before and offer.clash == "ask"):
        return None
    return connection.execute(f"{select} WHERE d.name = ? ORDER BY s.id", [offer.name]).fetchone()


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
    name = _name(connection, document_id)
    if not _is_namesake(connection, document_id, offer):
        copy = note("Already in the library as {name}.", name=name)
        unapplied = note("Edit that document to change its trust, dates or collection.") if offer.labels else ""
        return Result(offer.name, "unchanged", Worded(listed([copy, unapplied])))
    if labels.apply(connection, document_id, offer.labels):
        return Result(name, "updated", Worded(note("Same text, with new trust, dates or collection.")))
    return Result(name, "unchanged")


def _is_namesake(connection: sqlite3.Connection, document_id: int, offer: Incoming) -> bool:
    if offer.address:
        return _sources(connection, document_id)[0]["address"] == offer.address
    return _name(connection, document_id) == offer.name


def _file_copy(
    connection: sqlite3.Connection, offer: Incoming, sha256: str, mount: bytes | None, document_id: int
) -> Result:
    """Remembers the second source, so that the text stays if the first one changes or goes."""
    file_name = PurePosixPath(offer.name).name
    sources = [(each, PurePosixPath(each["name"]).name) for each in _sources(connection, document_id)]
    alike = [each for each, name in sources if name in (file_name, stand_in_name(sha256, offer.suffix))]
    if offer.kind == "upload" and file_name in [name for _, name in sources]:
        return _relabelled(connection, document_id, offer)
    _link(connection, document_id, offer, mount)
    if (collection := offer.folder_labels.get("collection")) and not offer.labels:
        connection.execute(
            "UPDATE documents SET collection = ? WHERE id = ? AND collection IS NULL",
            [labels.known_collection(connection, collection), document_id],
        )
    before = _name(connection, document_id)
    for each, _ in sources:
        if _has_moved(each, offer, has_its_name=each in alike):
            _unlink(connection, each)
    result = _relabelled(connection, document_id, offer)
    if offer.by_sync and (name := _name(connection, document_id)) != before:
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
    sources = _sources(connection, old_id)
    if len(sources) == 1:
        connection.execute("DELETE FROM sources WHERE id = ?", [source["id"]])
        contents.clear(connection, old_id)
        return old_id
    # Other files still have the old bytes, so the old document stays theirs.
    name = _name(connection, old_id) if sources[0]["id"] == source["id"] else _name_for(connection, offer)
    connection.execute("UPDATE documents SET name = '' WHERE id = ? AND name = ?", [old_id, name])
    new_id = _create(connection, name)
    _unlink(connection, source)
    connection.execute(
        """UPDATE documents SET (trust, date, date_from, is_dated, valid_until, collection) =
           (SELECT trust, date, date_from, is_dated, valid_until, collection FROM documents WHERE id = ?)
           WHERE id = ?""",
        [old_id, new_id],
    )
    return new_id


def _create(connection: sqlite3.Connection, name: str, former_id: int | None = None) -> int:
    insert = "INSERT INTO documents (id, name, sha256) VALUES (?, ?, '')"
    return connection.execute(insert, [former_id, name]).lastrowid or 0


def _link(connection: sqlite3.Connection, document_id: int, offer: Incoming, mount: bytes | None) -> None:
    connection.execute(
        "INSERT INTO sources (document_id, kind, address, name, mount) VALUES (?, ?, ?, ?, ?)",
        [document_id, offer.kind, offer.address, offer.name, mount],
    )


def _unlink(connection: sqlite3.Connection, source: sqlite3.Row) -> None:
    """Drops one of several sources. If the document was named after it, it is now named after the next."""
    first, second, *_ = _sources(connection, source["document_id"])
    connection.execute("DELETE FROM sources WHERE id = ?", [source["id"]])
    if first["id"] == source["id"]:
        document_id, path = source["document_id"], _path(second["kind"], second["address"])
        rename(connection, document_id, free_name(connection, second["name"], path, document_id))


def _sources(connection: sqlite3.Connection, document_id: int) -> list[sqlite3.Row]:
    return connection.execute("SELECT * FROM sources WHERE document_id = ? ORDER BY id", [document_id]).fetchall()


def _name(connection: sqlite3.Connection, document_id: int) -> str:
    return connection.execute("SELECT name FROM documents WHERE id = ?", [document_id]).fetchone()["name"]


def _name_for(connection: sqlite3.Connection, offer: Incoming) -> str:
    return free_name(connection, offer.name, _path(offer.kind, offer.address))


def _path(kind: str, address: bytes | None) -> str | None:
    return os.fsdecode(address) if kind == "file" and address else None
