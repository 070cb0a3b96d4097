"""The end of a sync: what becomes of the documents whose files are gone."""

import heapq
import os
import sqlite3
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from filelock import FileLock

from pipeline.language.terms import terms
from pipeline.library import catalog, contents, history, labels, references, removal, sources, wording
from pipeline.library.adding import exclusions, failures, filing
from pipeline.library.following import deleted_files, folder_labels
from pipeline.library.history import Cause
from pipeline.library.records import Document, Incoming, Labels, OnRemoval, Result
from pipeline.notes import Worded, listed, note
from pipeline.storage.database import Database

Deleted = Callable[[sqlite3.Connection], list[bytes]]  # asked again at the end, as a drive may go meanwhile

SIMILAR = 0.7  # the share of their words that a file and its edited self have in common
_SAMPLED_WORDS = 128
_SAMPLED_CHARACTERS = 50_000
_ONLY_FROM_FILE = """SELECT d.id, d.name FROM sources s JOIN documents d ON d.id = s.document_id
    WHERE s.address = ? AND (SELECT count(*) FROM sources WHERE document_id = d.id) = 1"""
_HOLDS_WORK = f"""{_ONLY_FROM_FILE}
    AND (d.id IN (SELECT document_id FROM mark_documents) OR d.id IN (SELECT document_id FROM grid_corrections)
         OR d.id IN (SELECT document_id FROM evaluation_documents))"""


@contextmanager
def alone(database: Database, *, wait: bool = True) -> Iterator[None]:
    """Keeps the watcher from reading a sync's files too, without its password. Raises filelock's Timeout."""
    with FileLock(database.home / "sync.lock", timeout=-1 if wait else 0):
        yield


def may_find_renames(database: Database, deleted: Deleted) -> bool:
    """If so, a file that is added may yet turn out to be an old one, renamed and edited."""
    with database.reading() as connection:
        return bool(_labelled(connection, deleted(connection)))


def settle_deleted(
    database: Database,
    deleted: Deleted,
    results: Sequence[Result],
    cause: Cause,
    given: Labels,
    on_removal: OnRemoval | None,
) -> tuple[list[Result], list[Result]]:
    """The results as they stand now, and those of the deleted files.

    A labelled document whose text lives on in a file that was just added has been renamed and edited.
    """
    with database.reading() as connection:
        addresses = deleted(connection)
    with database.writing() as connection:
        for address in addresses:  # or the expiry would pass for a label of the user's
            deleted_files.resume(connection, address)
    with database.reading() as connection:
        labelled = _labelled(connection, addresses)
        added = _named(connection, [each.name for each in results if each.status == "added"]) if labelled else []
        renamed = _renamed(connection, list(labelled.values()), added)
    updated, gone = {}, []
    with database.writing() as connection:
        for address in addresses:
            old = labelled.get(address)
            if old and (new := renamed.get(old.id)) and _are_unchanged(connection, old, new):
                earlier = history.text_of(connection, old.id)
                updated[new.name] = _follow_rename(connection, old, new, given, on_removal)
                history.record(connection, updated[new.name], cause, earlier=earlier)
            elif result := _spared(connection, address, cause) or removal.forget_file(connection, address, on_removal):
                gone.append(_with_warning(result, old) if old and added and result.status == "removed" else result)
                history.record(connection, gone[-1], cause)
    return [updated.get(each.name, each) if each.status == "added" else each for each in results], gone


def finish(
    connection: sqlite3.Connection, folder: Path, offers: Sequence[Incoming], on_removal: OnRemoval | None
) -> None:
    """After a sync that the user asked for. `on_removal` also gets the documents that the watcher removed."""
    connection.execute("UPDATE synced_folders SET is_whole = 1 WHERE address = ?", [os.fsencode(folder)])
    failures.forget_deleted(connection, folder)
    exclusions.forget_deleted(connection, folder, offers)
    if on_removal:
        deleted_files.take_from_chats(connection, on_removal, folder)


def _spared(connection: sqlite3.Connection, address: bytes, cause: Cause) -> Result | None:
    """The watcher removes no document that would take the user's own work with it."""
    if cause != "watcher" or not (found := connection.execute(_HOLDS_WORK, [address]).fetchone()):
        return None
    connection.execute("UPDATE sources SET stamp = NULL WHERE address = ?", [address])
    deleted_files.suspend(connection, found["id"])
    message = note(
        "Its file was deleted, so it has expired. It stays until you remove it or sync its folder, "
        "because marks, grid corrections or evaluation results would go with it."
    )
    return Result(found["name"], "unchanged", Worded(message))


def _labelled(connection: sqlite3.Connection, addresses: Sequence[bytes]) -> dict[bytes, Document]:
    """The documents that would go with these files, and take with them something that the user chose."""
    names = {row["name"]: address for address in addresses for row in connection.execute(_ONLY_FROM_FILE, [address])}
    return {
        names[each.name]: each
        for each in _named(connection, list(names))
        if wording.chosen_labels(each) or references.limits_a_chat(connection, each.name)
    }


def _named(connection: sqlite3.Connection, names: list[str]) -> list[Document]:
    return catalog.documents(connection, {"documents": names}) if names else []


def _renamed(
    connection: sqlite3.Connection, gone: Sequence[Document], added: Sequence[Document]
) -> dict[int, Document]:
    """The added document that each gone one has become, by its id. The most similar are paired first."""
    words = {each.id: _sample(connection, each.id) for each in (*gone, *added)} if added else {}
    pairs = [
        (shared, old.id, new)
        for old in gone
        for new in added
        if (shared := len(words[old.id] & words[new.id]) / max(len(words[old.id]), len(words[new.id]), 1)) >= SIMILAR
    ]
    renamed: dict[int, Document] = {}
    taken = set()
    for _, old_id, new in sorted(pairs, key=lambda pair: -pair[0]):
        if old_id not in renamed and new.id not in taken:
            renamed[old_id] = new
            taken.add(new.id)
    return renamed


def _sample(connection: sqlite3.Connection, document_id: int) -> set[int]:
    """The words with the lowest hashes, which two texts share about as often as they share any word."""
    select = "SELECT substr(text, 1, ?) FROM document_texts WHERE document_id = ?"
    text = connection.execute(select, [_SAMPLED_CHARACTERS, document_id]).fetchone()[0]
    return set(heapq.nsmallest(_SAMPLED_WORDS, {zlib.crc32(word.encode()) for word in terms(text)}))


def _are_unchanged(connection: sqlite3.Connection, old: Document, new: Document) -> bool:
    """Another process may have changed them meanwhile."""
    return {each.id: each for each in _named(connection, [old.name, new.name])} == {old.id: old, new.id: new}


def _follow_rename(
    connection: sqlite3.Connection, old: Document, new: Document, given: Labels, on_removal: OnRemoval | None
) -> Result:
    """The old document takes the new text and name, so that all that refers to it stays true."""
    if on_removal:
        on_removal(connection, new.id)
    before, after = (sources.of_document(connection, each.id)[0]["address"] for each in (old, new))
    folder_labels.hand_over(connection, old.id, before, after)
    contents.clear(connection, old.id)
    connection.execute("DELETE FROM sources WHERE document_id = ?", [old.id])
    connection.execute("UPDATE sources SET document_id = ? WHERE document_id = ?", [old.id, new.id])
    contents.move(connection, new.id, old.id)
    connection.execute("DELETE FROM documents WHERE id = ?", [new.id])
    sources.rename(connection, old.id, new.name)
    labels.apply(connection, old.id, given)
    message = note("Renamed from {name}, and edited. It keeps its labels and chats.", name=old.name)
    return filing.outcome(connection, old.id, "updated", message)


def _with_warning(result: Result, old: Document) -> Result:
    lost = listed(wording.chosen_labels(old) or [note("a chat limited to it")], ", ")
    warning = note("If a new file takes its place, note that it had: {lost}.", lost=lost)
    return replace(result, message=Worded(listed([result.message, warning])))
