"""Builds vectors in the background. All that it needs to resume is in the record."""

import atexit
import threading
import time
from contextlib import suppress

import numpy as np
from filelock import FileLock, Timeout

from pipeline.errors import GlassragError, LibraryError
from pipeline.library import catalog, vectors
from pipeline.library.errors import IndexDamaged, VectorsUnavailable
from pipeline.library.index import WRITE_BATCH, VectorIndex
from pipeline.library.priority import Priority
from pipeline.library.records import IndexProgress
from pipeline.models.protocols import Embedder
from pipeline.storage.database import Database

LOCK_NAME = "indexing.lock"
COMMIT_BATCH = 256
EMBED_BATCH = 32  # the most that a question waits behind
RETRY_SECONDS = 5.0


class Indexer:
    """Its thread lives only while there is work."""

    def __init__(self, database: Database, embedder: Embedder, index: VectorIndex) -> None:
        self._database = database
        self._embedder = embedder
        self._index = index
        self.priority = Priority(database.path.parent)
        self.problem: Exception | None = None
        self._guard = threading.Lock()
        self._wanted = False
        self._idle = threading.Event()
        self._idle.set()
        self._closed = threading.Event()
        self._first_seen: tuple[str, float, int] | None = None

    def start(self) -> None:
        with self._guard:
            self._wanted = True
            if self._idle.is_set() and not self._closed.is_set():
                self._idle.clear()
                self.problem = None
                # Exiting in the middle of a write would cost the whole index.
                atexit.register(self.close)
                threading.Thread(target=self._run, name="glassrag-indexer", daemon=True).start()

    def wait(self, seconds: float | None) -> bool:
        return self._idle.wait(seconds)

    def close(self) -> None:
        self._closed.set()
        self._idle.wait(10)

    def unembedded(self) -> int:
        with self._database.reading() as connection:
            state = catalog.state(connection)
        return state["passages"] - (state["vectors"] if state["embedder"] == self._embedder.identity else 0)

    def progress(self) -> IndexProgress:
        """Read from the record, so it also covers the work of another process."""
        with self._database.reading() as connection:
            total = catalog.state(connection)["passages"]
            unembedded = self.unembedded()
            left = unembedded or self._index.waiting(connection)
        if not left:
            self._first_seen = None
            return IndexProgress("", total, total, None, None)
        done, problem = total - left, str(self.problem) if self.problem else None
        if unembedded:
            return IndexProgress("embedding", done, total, self._estimate("embedding", done, left), problem)
        return IndexProgress("indexing", done, total, self._estimate("indexing", done, left), problem)

    def _estimate(self, stage: str, done: int, left: int) -> float | None:
        seen = self._first_seen
        if seen is None or seen[0] != stage or done < seen[2] or self.problem:
            self._first_seen = (stage, time.monotonic(), done)
            return None
        return left * (time.monotonic() - seen[1]) / (done - seen[2]) if done > seen[2] else None

    def _run(self) -> None:
        while self._take_request():
            try:
                self._catch_up()
                self.problem = None
            except OSError as error:
                self.problem = LibraryError(f"Indexing has stopped: {error.strerror or error}.")
            except Exception as error:  # whoever waits for the index raises it again
                self.problem = error

    def _take_request(self) -> bool:
        with self._guard:
            wanted, self._wanted = self._wanted and not self._closed.is_set(), False
            if wanted and self.problem is None:
                return True
            if isinstance(self.problem, VectorsUnavailable):
                if wanted and self.unembedded():
                    return True
                retry = threading.Timer(RETRY_SECONDS, self.start)
                retry.daemon = True
                retry.start()
            atexit.unregister(self.close)
            self._idle.set()
            return False

    def _catch_up(self) -> None:
        self._index.inspect(thoroughly=False)
        turn = FileLock(self._database.path.parent / LOCK_NAME, timeout=0.2)
        while not self._closed.is_set() and (self.unembedded() or self._index.is_behind()):
            with suppress(Timeout), turn:
                self._adopt_embedder()
                try:
                    self._work()
                except IndexDamaged:
                    self._work()  # it has been discarded; a second failure is no matter of old damage

    def _work(self) -> None:
        outage: GlassragError | None = None
        threading.Thread(target=self._index.chroma.load, daemon=True).start()  # while the model is at work
        while not self._closed.is_set() and self._embed_batch():
            with self._database.reading() as connection:
                due = self._index.waiting(connection) >= WRITE_BATCH
            if due and not outage:
                try:
                    self._advance()
                except VectorsUnavailable as error:
                    outage = error
        if not self._closed.is_set():
            self._index.inspect(thoroughly=True)
        while not self._closed.is_set() and self._advance():
            pass

    def _advance(self) -> bool:
        self.priority.give_way(self._closed)
        return self._index.advance()

    def _adopt_embedder(self) -> None:
        with self._database.writing() as connection:
            if catalog.state(connection)["embedder"] != self._embedder.identity:
                connection.execute("DELETE FROM vectors")
                connection.execute(
                    "UPDATE library_state SET embedder = ?, indexed_through = -1", [self._embedder.identity]
                )

    def _embed_batch(self) -> bool:
        with self._database.reading() as connection:
            rows = vectors.unembedded(connection, COMMIT_BATCH)
        rows.sort(key=lambda row: len(row["text"]))  # texts of like length waste no padding
        embedded = []
        for start in range(0, len(rows), EMBED_BATCH):
            self.priority.give_way(self._closed)
            if self._closed.is_set():
                return False
            embedded.append(self._embedder.embed_passages([row["text"] for row in rows[start : start + EMBED_BATCH]]))
        if rows:
            with self._database.writing() as connection:
                vectors.store(connection, [row["id"] for row in rows], np.concatenate(embedded))
        return bool(rows)
