"""Reads stored documents again from their originals, once the readers have improved."""

import sqlite3
import threading
import time
from concurrent.futures import Future, wait
from pathlib import Path, PurePosixPath

from pipeline.errors import ReadError
from pipeline.language.chunking import CountTokens, cut_into_chunks
from pipeline.library import contents, originals, stored_messages
from pipeline.notes import Note, Worded, listed, note
from pipeline.readers import formats
from pipeline.records import Chunk, Extraction
from pipeline.storage.database import Database

Outcome = tuple[Extraction, list[Chunk]] | Worded  # a message says why there is no new text


def next_due(connection: sqlite3.Connection) -> sqlite3.Row | None:
    """The smallest first, so that one long scan does not hold up all the rest."""
    return connection.execute(
        """SELECT id, name, sha256, suffix, EXISTS (SELECT 1 FROM sources WHERE document_id = d.id AND kind = 'page')
           AS is_page FROM documents d WHERE tried_by < ? ORDER BY tried_by, size LIMIT 1""",
        [formats.VERSION],
    ).fetchone()


def retry_failed(connection: sqlite3.Connection) -> None:
    connection.execute("UPDATE documents SET tried_by = read_by WHERE reading_problem != ''")


class Rereader:
    """A file is read on a thread of its own, so that a slow one holds up neither embedding nor closing."""

    def __init__(self, database: Database, count_tokens: CountTokens) -> None:
        self._database = database
        self._count_tokens = count_tokens
        self._reading: tuple[sqlite3.Row, Future[Outcome]] | None = None

    def advance(self, seconds: float, stop: threading.Event) -> None:
        """Stores what is read within this time."""
        deadline = time.monotonic() + seconds
        while time.monotonic() < deadline and (reading := self._reading or self._begin()):
            document, outcome = self._reading = reading
            is_done = wait([outcome], 0.05).done
            if stop.is_set():  # a reader that was interrupted says nothing about its file
                return
            if is_done:
                self._reading = None
                self._store(document, outcome.result())

    def _begin(self) -> tuple[sqlite3.Row, Future[Outcome]] | None:
        with self._database.reading() as connection:
            document = next_due(connection)
        if document is None:
            return None
        outcome: Future[Outcome] = Future()

        def read() -> None:
            try:
                outcome.set_result(self._read(document))
            except Exception as error:
                outcome.set_exception(error)

        threading.Thread(target=read, name="glassrag-rereader", daemon=True).start()
        return document, outcome

    def _read(self, document: sqlite3.Row) -> Outcome:
        from pipeline.readers.isolation import read_document  # the readers are of no use to a question
        from pipeline.readers.source import LockedError

        if document["is_page"]:  # no reader made its text
            return Worded()
        original = originals.folder(self._database) / f"{document['sha256']}{document['suffix']}"
        if not _is_intact(original, document["sha256"]):
            return _kept(note("Its stored original is missing or damaged. Add the file again."))
        keeps_its_type = PurePosixPath(document["name"]).suffix.lower() == document["suffix"]
        try:
            extraction = read_document(original, document["name"] if keeps_its_type else original.name)
        except LockedError:
            return _kept(note("Its original is locked. Add the file again, with its password."))
        except ReadError as error:
            return _kept(note("Reading it again failed: {error}", error=error.message))
        chunks = cut_into_chunks(extraction, self._count_tokens)
        return (extraction, chunks) if chunks else _kept(note("Reading it again found no text."))

    def _store(self, document: sqlite3.Row, outcome: Outcome) -> None:
        with self._database.writing() as connection:
            still_due = connection.execute(
                "UPDATE documents SET tried_by = ?1 WHERE id = ?2 AND sha256 = ?3 AND tried_by < ?1",
                [formats.VERSION, document["id"], document["sha256"]],
            ).rowcount
            if still_due and isinstance(outcome, str):
                problem = stored_messages.dump(outcome)
                connection.execute("UPDATE documents SET reading_problem = ? WHERE id = ?", [problem, document["id"]])
            elif still_due and isinstance(outcome, tuple):
                contents.renew(connection, document["id"], *outcome)


def _kept(why: Note) -> Worded:
    kept = note("This text is as an earlier Glassrag read it, and may hold errors that have been fixed since.")
    return Worded(listed([kept, why]))


def _is_intact(original: Path, sha256: str) -> bool:
    try:
        return originals.digest(original) == sha256
    except OSError:
        return False
