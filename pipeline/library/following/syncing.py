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

ALIKE = 0.7  # the share of their words that a file and its edited self have in common
_SAMPLED_WORDS = 128
_SAMPLED_CHARACTERS = 50_000
_HOLDS_WORK = """SELECT d.id, d.name FROM sources s JOIN documents d ON d.id = s.document_id
    WHERE s.address = ? AND (SELECT count(*) FROM sources WHERE document_id = d.id) = 1
    AND (d.id IN (SELECT document_id FROM mark_documents) OR d.id IN (SELECT document_id FROM grid_corrections)
         OR d.id IN (SELECT document_id FROM evaluation_documents))"""


@contextmanager
def alone(database: Database, *, wait: bool = True) -> Iterator[None]:
    """Or the watcher would read the files of a sync as well, and without its password. Raises filelock's Timeout."""
    with FileLock(database.home / "sync.lock", timeout=-1 if wait else 0):
        yield


def may_find_heirs(database: Database, deleted: Deleted) -> bool:
    """If so, a file that is added may yet turn out to be an old one, renamed and edited."""
    with database.reading() as connection:
        return bool(_labelled(connection, deleted(connection)))


def settle_deleted(
    database: Database, deleted: Deleted, results: Sequence[Result], cause: Cause, given: Labels, also: OnRemoval | None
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
        heirs = _heirs(connection, list(labelled.values()), added)
    inherited, gone = {}, []
    with database.writing() as connection:
        for address in addresses:
            old = labelled.get(address)
            if old and (heir := heirs.get(old.id)) and _both_stand(connection, old, heir):
                earlier = history.text_of(connection, old.id)
                inherited[heir.name] = _inherit(connection, old, heir, given, also)
                history.record(connection, inherited[heir.name], cause, earlier=earlier)
            elif result := _spared(connection, address, cause) or removal.forget_file(connection, address, also):
                gone.append(_with_warning(result, old) if old and added and result.status == "removed" else result)
                history.record(connection, gone[-1], cause)
    return [inherited.get(each.name, each) if each.status == "added" else each for each in results], gone


def finish(connection: sqlite3.Connection, folder: Path, offers: Sequence[Incoming], also: OnRemoval | None) -> None:
    """After a sync that the user asked for. `also` gets the documents that the watcher removed before it could."""
    connection.execute("UPDATE synced_folders SET is_whole = 1 WHERE address = ?", [os.fsencode(folder)])
    failures.forget_deleted(connection, folder)
    exclusions.forget_deleted(connection, folder, offers)
    if also:
        deleted_files.take_from_chats(connection, also, folder)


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
    only_source = """SELECT d.name FROM sources s JOIN documents d ON d.id = s.document_id
                     WHERE address = ? AND (SELECT count(*) FROM sources WHERE document_id = d.id) = 1"""
    names = {row["name"]: address for address in addresses for row in connection.execute(only_source, [address])}
    return {
        names[each.name]: each
        for each in _named(connection, list(names))
        if wording.chosen_labels(each) or references.limits_a_chat(connection, each.name)
    }


def _named(connection: sqlite3.Connection, names: list[str]) -> list[Document]:
    return catalog.documents(connection, {"documents": names}) if names else []


def _heirs(connection: sqlite3.Connection, gone: Sequence[Document], added: Sequence[Document]) -> dict[int, Document]:
    """The likest pairs first, and each document in one pair at most."""
    words = {each.id: _sample(connection, each.id) for each in (*gone, *added)} if added else {}
    pairs = [
        (likeness, old.id, new)
        for old in gone
        for new in added
        if (likeness := len(words[old.id] & words[new.id]) / max(len(words[old.id]), len(words[new.id]), 1)) >= ALIKE
    ]
    heirs: dict[int, Document] = {}
    taken = set()
    for _, old_id, new in sorted(pairs, key=lambda pair: -pair[0]):
        if old_id not in heirs and new.id not in taken:
            heirs[old_id] = new
            taken.add(new.id)
    return heirs


def _sample(connection: sqlite3.Connection, document_id: int) -> set[int]:
    """The words with the lowest hashes, which two texts share about as often as they share any word."""
    select = "SELECT substr(text, 1, ?) FROM document_texts WHERE document_id = ?"
    text = connection.execute(select, [_SAMPLED_CHARACTERS, document_id]).fetchone()[0]
    return set(heapq.nsmallest(_SAMPLED_WORDS, {zlib.crc32(word.encode()) for word in terms(text)}))


def _both_stand(connection: sqlite3.Connection, old: Document, heir: Document) -> bool:
    """Another process may have changed them meanwhile."""
    return {each.id: each for each in _named(connection, [old.name, heir.name])} == {old.id: old, heir.id: heir}


def _inherit(
    connection: sqlite3.Connection, old: Document, heir: Document, given: Labels, also: OnRemoval | None
) -> Result:
    """The old document takes the new text and name, so that all that refers to it stays true."""
    if also:
        also(connection, heir.id)
    before, after = (sources.of_document(connection, each.id)[0]["address"] for each in (old, heir))
    folder_labels.hand_over(connection, old.id, before, after)
    contents.clear(connection, old.id)
    connection.execute("DELETE FROM sources WHERE document_id = ?", [old.id])
    connection.execute("UPDATE sources SET document_id = ? WHERE document_id = ?", [old.id, heir.id])
    contents.move(connection, heir.id, old.id)
    connection.execute("DELETE FROM documents WHERE id = ?", [heir.id])
    sources.rename(connection, old.id, heir.name)
    labels.apply(connection, old.id, given)
    message = note("Renamed from {name}, and edited. It keeps its labels and chats.", name=old.name)
    return filing.outcome(connection, old.id, "updated", message)


def _with_warning(result: Result, old: Document) -> Result:
    lost = listed(wording.chosen_labels(old) or [note("a chat limited to it")], ", ")
    warning = note("If a new file takes its place, note that it had: {lost}.", lost=lost)
    return replace(result, message=Worded(listed([result.message, warning])))
