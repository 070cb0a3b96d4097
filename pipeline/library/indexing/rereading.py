"""Reads stored documents again from their originals, once the readers have improved or the passage size changed."""

import sqlite3
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future, wait
from contextlib import nullcontext, suppress
from pathlib import Path, PurePosixPath

from pipeline.errors import LibraryError, ReadError
from pipeline.language.chunking import CountTokens, cut_into_chunks
from pipeline.library import contents, erasure, originals
from pipeline.library.adding import encodings
from pipeline.library.records import dump_message, load_message
from pipeline.library.wording import UNCUT
from pipeline.notes import Note, Worded, listed, note
from pipeline.readers import formats
from pipeline.readers.text.decoding import EncodingError
from pipeline.records import Block, Chunk, Extraction
from pipeline.storage.database import Database

Reading = tuple[Extraction, list[Chunk], str]  # with the encoding that is chosen for it
Outcome = Reading | Worded  # a message says why there is no new text

_DOCUMENTS = """SELECT id, name, sha256, suffix, chosen_encoding, title, warnings, read_by, passage_size,
                (SELECT passage_size FROM library_state) AS wanted_size,
                url NOT NULL AND suffix = '.txt' AS is_page FROM documents d"""
_LOCKED = note("Its original is locked. Add the file again, with its password.")


def next_due(connection: sqlite3.Connection) -> sqlite3.Row | None:
    """The smallest first, so that one long scan does not hold up all the rest."""
    due = f"{_DOCUMENTS} WHERE tried_by < ? ORDER BY tried_by, size LIMIT 1"
    return connection.execute(due, [formats.VERSION]).fetchone()


def read_as(database: Database, count_tokens: CountTokens, document_id: int, encoding: str) -> None:
    """Reads a document again at once, in another encoding. If that fails, it stays as it is."""
    with database.reading() as connection:
        document = connection.execute(f"{_DOCUMENTS} WHERE id = ?", [document_id]).fetchone()
    if document["is_page"]:
        return
    reading = _read(database, count_tokens, document, _original(database, document), encoding)
    with database.writing() as connection:
        if connection.execute(
            "SELECT 1 FROM documents WHERE id = ? AND sha256 = ?", [document_id, document["sha256"]]
        ).fetchone():
            _renew(connection, document, reading)


def retry_failed(connection: sqlite3.Connection) -> None:
    connection.execute("UPDATE documents SET tried_by = read_by WHERE reading_problem != ''")


def want_size(connection: sqlite3.Connection, passage_size: int) -> None:
    """Makes the documents of another size due. Going back to the old size spares those that were not yet cut."""
    values = {"size": passage_size, "due": contents.TO_BE_CUT, "version": formats.VERSION}
    connection.execute("UPDATE library_state SET passage_size = :size", values)
    connection.execute(
        """UPDATE documents SET tried_by = iif(passage_size = :size, read_by, :due),
           reading_problem = iif(read_by = :version, '', reading_problem)
           WHERE tried_by != 0 AND tried_by <= :version""",
        values,
    )


def cut_all(
    database: Database, count_tokens: CountTokens, original_of: Callable[[int], Path | None]
) -> Iterator[tuple[int, int]]:
    """In the calling thread, from originals that lie elsewhere. Yields how many are done, and of how many."""
    with database.writing() as connection:
        due = connection.execute(f"{_DOCUMENTS} WHERE passage_size != wanted_size OR tried_by < ?", [formats.VERSION])
        documents = due.fetchall()
        connection.executemany("UPDATE documents SET tried_by = 0 WHERE id = ?", ([each["id"]] for each in documents))
    for done, document in enumerate(documents):
        yield done, len(documents)
        _store(database, document, _outcome(database, count_tokens, document, original_of(document["id"])))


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
                _store(self._database, document, outcome.result())

    def _begin(self) -> tuple[sqlite3.Row, Future[Outcome]] | None:
        with self._database.reading() as connection:
            document = next_due(connection)
        if document is None:
            return None
        outcome: Future[Outcome] = Future()
        original = _original(self._database, document)

        def read() -> None:
            try:
                outcome.set_result(_outcome(self._database, self._count_tokens, document, original))
            except Exception as error:
                outcome.set_exception(error)

        threading.Thread(target=read, name="glassrag-rereader", daemon=True).start()
        return document, outcome


def _original(database: Database, document: sqlite3.Row) -> Path:
    return originals.folder(database) / f"{document['sha256']}{document['suffix']}"


def _outcome(database: Database, count_tokens: CountTokens, document: sqlite3.Row, original: Path | None) -> Outcome:
    if document["is_page"]:
        return _page(database, count_tokens, document)
    try:
        return _read(database, count_tokens, document, original, None)
    except (ReadError, LibraryError) as error:
        is_current = document["read_by"] >= formats.VERSION and document["passage_size"] != document["wanted_size"]
        return Worded(listed([UNCUT, error.message])) if is_current else _kept(error.message)


def _store(database: Database, document: sqlite3.Row, outcome: Outcome) -> None:
    with database.writing() as connection:
        still_due = connection.execute(
            "UPDATE documents SET tried_by = ?1 WHERE id = ?2 AND sha256 = ?3 AND tried_by < ?1",
            [formats.VERSION, document["id"], document["sha256"]],
        ).rowcount
        if still_due and isinstance(outcome, str):
            problem = dump_message(outcome)
            connection.execute("UPDATE documents SET reading_problem = ? WHERE id = ?", [problem, document["id"]])
        elif still_due and isinstance(outcome, tuple):
            _renew(connection, document, outcome)


def _page(database: Database, count_tokens: CountTokens, document: sqlite3.Row) -> Outcome:
    """No reader made a saved web page's text, so it is only cut again."""
    with database.reading() as connection:
        stored = connection.execute(
            "SELECT text FROM document_texts WHERE document_id = ?", [document["id"]]
        ).fetchone()
    if not stored or document["passage_size"] == document["wanted_size"]:
        return Worded()
    warnings = [load_message(line) for line in document["warnings"].splitlines()]
    extraction = Extraction([Block(each) for each in stored["text"].split("\n\n")], document["title"], None, warnings)
    return extraction, cut_into_chunks(extraction, count_tokens, document["wanted_size"]), document["chosen_encoding"]


def _read(
    database: Database, count_tokens: CountTokens, document: sqlite3.Row, original: Path | None, encoding: str | None
) -> Reading:
    """None for `encoding` keeps the document's own."""
    from pipeline.readers.source import LockedError  # the readers are of no use to a question

    if not (original and _is_intact(original, document["sha256"])):
        raise ReadError(note("Its stored original is missing or damaged. Add the file again."))
    try:
        extraction, encoding = _extract(database, original, document, encoding)
    except LockedError as error:
        raise ReadError(_LOCKED) from error
    except ReadError as error:
        raise ReadError(note("Reading it again failed: {error}", error=error.message)) from error
    with database.reading() as connection:
        if contents.would_lose_text(connection, document["id"], extraction):
            raise ReadError(_LOCKED)
    if not (chunks := cut_into_chunks(extraction, count_tokens, document["wanted_size"])):
        raise ReadError(note("Reading it again found no text."))
    return extraction, chunks, encoding


def _extract(database: Database, original: Path, document: sqlite3.Row, encoding: str | None) -> tuple[Extraction, str]:
    from pipeline.readers.isolation import read_document

    name = document["name"] if PurePosixPath(document["name"]).suffix.lower() == document["suffix"] else original.name
    with database.reading() as connection:
        words = encodings.earlier_words(connection, document["id"]) if encoding is None else set()
    encoding = document["chosen_encoding"] if encoding is None else encoding
    with erasure.workspace(database.home) as scratch:

        def read(assumed: str) -> Extraction:
            return read_document(original, name, None, assumed, scratch)

        with suppress(EncodingError) if words else nullcontext():
            if not (extraction := read(encoding)).encoding or not words:
                return extraction, encoding
        return read(encoding := encodings.that_gives(words, read)), encoding


def _renew(connection: sqlite3.Connection, document: sqlite3.Row, reading: Reading) -> None:
    extraction, chunks, encoding = reading
    encodings.remember(connection, document["sha256"], encoding)
    contents.renew(connection, document["id"], extraction, chunks, document["wanted_size"])


def _kept(why: Note | str) -> Worded:
    kept = note("This text is as an earlier Glassrag read it, and may hold errors that have been fixed since.")
    return Worded(listed([kept, why]))


def _is_intact(original: Path, sha256: str) -> bool:
    try:
        return originals.digest(original) == sha256
    except OSError:
        return False
