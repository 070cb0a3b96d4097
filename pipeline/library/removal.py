"""Takes a document out of the record, inside the caller's transaction. `erasure` then clears the files."""

import sqlite3

from pipeline.library import contents, history, sources
from pipeline.library.adding import exclusions, failures
from pipeline.library.following import deleted_files
from pipeline.library.records import OnRemoval, Result
from pipeline.notes import Worded, note


def remove(connection: sqlite3.Connection, document_id: int, on_removal: OnRemoval | None) -> None:
    if on_removal:
        on_removal(connection, document_id)
    history.forget_text(connection, document_id)
    contents.clear(connection, document_id)
    connection.execute("DELETE FROM documents WHERE id = ?", [document_id])


def remove_for_good(connection: sqlite3.Connection, document_id: int, on_removal: OnRemoval | None) -> None:
    """Its name goes too, since a name can tell what a document held."""
    exclusions.note_removal(connection, document_id)
    failures.forget_document(connection, document_id)
    remove(connection, document_id, on_removal)
    history.record(connection, Result("", "removed"), "removal")


def forget_file(connection: sqlite3.Connection, address: bytes, on_removal: OnRemoval | None) -> Result | None:
    """The file is gone. Its document goes too, unless another source has the same bytes."""
    source = connection.execute("SELECT * FROM sources WHERE address = ?", [address]).fetchone()
    if source is None:
        return None
    document_id, name = source["document_id"], sources.document_name(connection, source["document_id"])
    if len(sources.of_document(connection, document_id)) == 1:
        deleted_files.remember(connection, document_id, address)
        remove(connection, document_id, on_removal)
        return Result(name, "removed", Worded(note("Its file was deleted.")))
    sources.unlink(connection, source)
    renamed = sources.document_name(connection, document_id)
    return Result(renamed, "updated", Worded(note("Renamed from {name}.", name=name))) if renamed != name else None
