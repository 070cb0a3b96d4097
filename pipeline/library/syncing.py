"""The end of a sync: what becomes of the documents whose files are gone."""

import heapq
import sqlite3
import zlib
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from pipeline.language.terms import terms
from pipeline.library import catalog, contents, failures, filing, folders, labels, references, wording
from pipeline.library.filing import OnRemoval
from pipeline.library.records import Document, Labels, Result
from pipeline.notes import Worded, listed, note
from pipeline.storage.database import Database

ALIKE = 0.7  # the share of their words that a file and its edited self have in common
_SAMPLED_WORDS = 128
_SAMPLED_CHARACTERS = 50_000


def settle_deleted(
    database: Database, folder: Path, results: Sequence[Result], given: Labels, also: OnRemoval | None
) -> list[Result]:
    """A labelled document whose text lives on in a file that was just added has been renamed and edited."""
    with database.reading() as connection:
        deleted = folders.deleted_files(connection, folder)
        labelled = _labelled(connection, deleted)
        added = _named(connection, [each.name for each in results if each.status == "added"]) if labelled else []
        heirs = _heirs(connection, list(labelled.values()), added)
    settled = []
    with database.writing() as connection:
        for address in deleted:
            old = labelled.get(address)
            if old and (heir := heirs.get(old.id)) and _both_stand(connection, old, heir):
                settled.append(_inherit(connection, old, heir, given, also))
            elif result := filing.forget_file(connection, address, also):
                settled.append(_with_warning(result, old) if old and added else result)
        failures.forget_deleted(connection, folder)
    return settled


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
    contents.clear(connection, old.id)
    connection.execute("DELETE FROM sources WHERE document_id = ?", [old.id])
    connection.execute("UPDATE sources SET document_id = ? WHERE document_id = ?", [old.id, heir.id])
    contents.move(connection, heir.id, old.id)
    connection.execute("DELETE FROM documents WHERE id = ?", [heir.id])
    filing.rename(connection, old.id, heir.name)
    labels.apply(connection, old.id, given)
    message = note("Renamed from {name}, and edited. It keeps its labels and chats.", name=old.name)
    return filing.outcome(connection, old.id, "updated", message)


def _with_warning(result: Result, old: Document) -> Result:
    lost = listed(wording.chosen_labels(old) or [note("a chat limited to it")], ", ")
    warning = note("If a new file takes its place, note that it had: {lost}.", lost=lost)
    return replace(result, message=Worded(listed([result.message, warning])))
