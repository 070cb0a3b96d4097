"""Takes files in: reads several at once, and commits whichever are ready in one transaction."""

import datetime
import hashlib
import shutil
import sqlite3
import stat
import uuid
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import Literal

from pipeline.errors import GlassragError, LibraryError, ModelError, ReadError
from pipeline.language.chunking import cut_into_chunks
from pipeline.library import history, originals
from pipeline.library.adding import encodings, failures, filing
from pipeline.library.contents import Contents
from pipeline.library.following import deleted_files, folders
from pipeline.library.records import Incoming, Result
from pipeline.library.sharing import quota
from pipeline.models.protocols import Embedder
from pipeline.notes import Note, Worded, listed, note
from pipeline.readers import formats
from pipeline.readers.isolation import read_document
from pipeline.readers.source import LockedError
from pipeline.readers.text.decoding import EncodingError
from pipeline.records import Block, Extraction, WebPage
from pipeline.storage.database import Database

READING_THREADS = 2
READ_AHEAD = 64  # files; also the most that one transaction stores
GATHER_SECONDS = 0.1  # small files share a transaction, since each costs a flush to the disk

_NEEDS: dict[type, Literal["password", "encoding"]] = {LockedError: "password", EncodingError: "encoding"}


@dataclass(frozen=True)
class _Prepared:
    """`contents` is None where the library knew these bytes already."""

    offer: Incoming
    sha256: str
    mount: bytes | None
    contents: Contents | None


@dataclass(frozen=True)
class _Refused:
    offer: Incoming
    error: GlassragError | OSError


class Intake:
    """One run of adding. `workspace` holds copies of the files until they are stored. `megabytes` is a quota."""

    def __init__(
        self, database: Database, embedder: Embedder, workspace: Path, passage_size: int, megabytes: int | None
    ) -> None:
        self._database = database
        self._embedder = embedder
        self._workspace = workspace
        self._passage_size = passage_size
        self._megabytes = megabytes
        self._model_error: ModelError | None = None

    def take(self, offers: Iterable[Incoming]) -> Iterator[list[Result]]:
        """A result for each offer, in order, a committed batch at a time."""
        waiting = iter(offers)
        reading: deque[Future[_Prepared | _Refused]] = deque()
        pool = ThreadPoolExecutor(READING_THREADS, "glassrag-intake")
        try:
            while True:
                reading.extend(pool.submit(self._prepare, each) for each in islice(waiting, READ_AHEAD - len(reading)))
                if not reading:
                    return
                batch = [reading.popleft().result()]
                wait(list(islice(reading, READ_AHEAD // 2)), GATHER_SECONDS)
                while reading and reading[0].done():
                    batch.append(reading.popleft().result())
                yield self._store(batch)
        finally:
            pool.shutdown(wait=False, cancel_futures=True)

    def _prepare(self, offer: Incoming) -> _Prepared | _Refused:
        if offer.kind == "file" and isinstance(offer.content, Path) and not offer.stamp:
            offer = replace(offer, stamp=folders.stamp(offer.content))
        try:
            sha256, mount = _identify(offer)
            with self._database.reading() as connection:
                if offer.encoding is None:
                    offer = replace(offer, encoding=encodings.remembered(connection, offer, sha256))
                if not filing.needs_reading(connection, offer, sha256):
                    return _Prepared(offer, sha256, mount, None)
                if isinstance(offer.content, bytes):
                    quota.check_before_reading(connection, self._megabytes, offer.name, len(offer.content))
        except (GlassragError, OSError) as error:
            return _Refused(offer, error)
        return self._with_contents(offer, mount)

    def _with_contents(self, offer: Incoming, mount: bytes | None) -> _Prepared | _Refused:
        try:
            contents = self._read(offer)
            # The file may have changed since it was first hashed; the copy is what was read.
            return _Prepared(offer, originals.digest(contents.copy), mount, contents)
        except (GlassragError, OSError) as error:
            return _Refused(offer, error)

    def _read(self, offer: Incoming) -> Contents:
        if self._model_error:  # or a folder would wait for the same failed download once for each file
            raise self._model_error
        content, file_date = offer.content, None
        copy = self._workspace / f"{uuid.uuid4().hex}{offer.suffix}"
        try:
            if isinstance(content, Path):
                shutil.copyfile(content, copy)
                file_date = _file_date(content)
            else:
                copy.write_bytes(_bytes(content))
            if isinstance(content, WebPage):
                extraction = _page_extraction(content)
            else:
                extraction = read_document(copy, offer.name, offer.password, offer.encoding or "", self._workspace)
            chunks = cut_into_chunks(extraction, self._embedder.count_tokens, self._passage_size)
            if not chunks:
                raise ReadError(note("It holds no text."))
        except (GlassragError, OSError) as error:
            copy.unlink(missing_ok=True)
            if isinstance(error, ModelError):
                self._model_error = error
            raise
        return Contents(extraction, chunks, copy, file_date, self._passage_size)

    def _store(self, batch: list[_Prepared | _Refused]) -> list[Result]:
        try:
            with self._database.writing() as connection:
                return [self._store_one(connection, each) for each in batch]
        except (LibraryError, OSError) as error:
            with suppress(LibraryError, OSError):
                originals.undo_placing(self._database, self._workspace)
            if len(batch) > 1:  # the disk may still have room for the smaller ones
                return [result for each in batch for result in self._store([each])]
            if isinstance(batch[0], _Prepared):
                return self._store([_Refused(batch[0].offer, error)])
            return [Result(batch[0].offer.name, "failed", Worded(_reason(batch[0].error)), may_pass=True)]

    def _store_one(self, connection: sqlite3.Connection, item: _Prepared | _Refused) -> Result:
        offer = item.offer
        if isinstance(item, _Prepared) and not item.contents and filing.needs_reading(connection, offer, item.sha256):
            item = self._with_contents(offer, item.mount)  # the document that had these bytes has changed since
        if offer.by_watcher and isinstance(offer.content, Path) and folders.stamp(offer.content) != offer.stamp:
            return Result(offer.name, "unchanged")  # it is being written again, and the watcher will be back
        held = filing.earlier_document(connection, offer, item.sha256 if isinstance(item, _Prepared) else "")
        earlier = None
        if isinstance(item, _Refused):
            result = _refusal(item, has_earlier_version=bool(held and offer.address))
        else:
            earlier = history.text_of(connection, held) if held and item.contents else None
            earlier = earlier if earlier and earlier.sha256 != item.sha256 else None
            deleted_files.resume(connection, offer.address, item.sha256)
            with quota.enforced(connection, self._megabytes):
                result = filing.file(connection, offer, item.sha256, item.mount, item.contents)
            if result.status != "failed":
                encodings.remember(connection, item.sha256, offer.encoding or "")
                connection.execute("UPDATE sources SET stamp = ? WHERE address = ?", [offer.stamp, offer.address])
                if item.contents:
                    copy = item.contents.copy
                    originals.place(self._database, self._workspace, copy, f"{item.sha256}{copy.suffix}")
        if _is_news(connection, offer, result):
            history.record(connection, result, history.cause_of(offer), held, earlier)
        failures.record(connection, offer, result)
        return result


def _refusal(item: _Refused, has_earlier_version: bool) -> Result:
    message = _reason(item.error)
    if has_earlier_version:
        message = listed([message, note("The earlier version stays in the library.")])
    may_pass = not isinstance(item.error, ReadError)
    return Result(item.offer.name, "failed", Worded(message), _NEEDS.get(type(item.error)), may_pass=may_pass)


def _is_news(connection: sqlite3.Connection, offer: Incoming, result: Result) -> bool:
    """A question to the user is none, nor is a folder's file that fails as it did before."""
    if result.status == "unchanged" or result.needs == "choice":
        return False
    return not (result.status == "failed" and offer.by_sync and failures.is_listed(connection, offer, result))


def _identify(offer: Incoming) -> tuple[str, bytes | None]:
    """The content's hash and the mount point of its file's drive. Refuses what need not even be opened."""
    if offer.problem:
        raise ReadError(offer.problem)
    if not isinstance(offer.content, Path):
        return hashlib.sha256(_bytes(offer.content)).hexdigest(), None
    if stat.S_ISDIR(offer.content.stat().st_mode):
        raise ReadError(note("This folder cannot be listed."))
    formats.check(offer.content, offer.name)
    return originals.digest(offer.content), folders.mount_point(offer.content)


def _bytes(content: bytes | WebPage) -> bytes:
    return content if isinstance(content, bytes) else content.text.encode(errors="replace")


def _file_date(path: Path) -> str | None:
    # Archives and package tools reset times to 1970 or 1980, which says nothing about the document.
    seconds = path.stat().st_mtime
    return datetime.date.fromtimestamp(seconds).isoformat() if 4e8 < seconds < 1e10 else None


def _page_extraction(page: WebPage) -> Extraction:
    paragraphs = [each.strip() for each in _bytes(page).decode().split("\n\n")]
    snippet = note("Only the search snippet was saved: {problem}", problem=page.problem)
    warnings = [Worded(snippet)] if page.problem else []
    return Extraction([Block(each) for each in paragraphs if each], page.title, page.date, warnings)


def _reason(error: GlassragError | OSError) -> Note | str:
    return f"{error.strerror or error}." if isinstance(error, OSError) else error.message
