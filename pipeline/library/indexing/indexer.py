"""Builds vectors and renews old documents in the background. All that it needs to resume is in the record."""

import atexit
import sqlite3
import threading
import time
from collections import deque
from collections.abc import Callable, Generator
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from contextlib import closing, suppress

import numpy as np
from filelock import FileLock, Timeout

from pipeline.errors import LibraryError, message_of
from pipeline.language.passages import without_addresses
from pipeline.library import catalog
from pipeline.library.errors import IndexDamaged, VectorsUnavailable
from pipeline.library.indexing import queues, vectors
from pipeline.library.indexing.index import VectorIndex, write_batch
from pipeline.library.indexing.priority import Priority
from pipeline.library.indexing.rereading import Rereader, next_due, want_size
from pipeline.library.records import IndexProgress, Stage
from pipeline.models.protocols import Embedder, Vectors
from pipeline.notes import note
from pipeline.storage.database import Database

LOCK_NAME = "indexing.lock"
COMMIT_BATCH = 128
EMBED_BATCH = 16
TERMS_BATCH = 8  # documents
EMBEDDING_THREADS = 2  # so that one batch runs while the next is tokenised; a question waits behind both
RETRY_SECONDS = 5.0
REREADING_SECONDS = 1.0  # at a stretch; then what has been read is embedded
FINISHING_SECONDS = 45.0  # a short-lived process stays to the end of the work if that is this near


class Indexer:
    """Its thread lives only while there is work."""

    def __init__(self, database: Database, embedder: Embedder, index: VectorIndex, passage_size: int) -> None:
        self._database = database
        self._embedder = embedder
        self._index = index
        self.priority = Priority(database.home)
        self.problem: Exception | None = None
        self._guard = threading.Lock()
        self._wanted = False
        self._idle = threading.Event()
        self._idle.set()
        self._closed = threading.Event()
        self._retry: threading.Timer | None = None
        self._pace = Pace()
        self._rereader = Rereader(database, embedder.count_tokens)
        self.passage_size, self._has_adopted_size = passage_size, False

    def start(self) -> None:
        with self._guard:
            self._wanted = True
            if self._idle.is_set() and not self._closed.is_set():
                self._idle.clear()
                # Exiting in the middle of a write would cost the whole index.
                atexit.register(self.close)
                threading.Thread(target=self._run, name="glassrag-indexer", daemon=True).start()

    def adopt_size(self, passage_size: int) -> None:
        """The record holds the size, and is told once, so that two processes cannot undo each other's work for ever."""
        if catalog.state_of(self._database)["passage_size"] != passage_size:
            with self._database.writing() as connection:
                want_size(connection, passage_size)
        self.passage_size, self._has_adopted_size = passage_size, True

    def wait(self, seconds: float | None) -> bool:
        return self._idle.wait(seconds)

    def work_for(self, seconds: float) -> bool:
        """Whether the work has ended."""
        self.start()
        if self.unindexed_count():
            self._embedder.embed_query("test")  # or loading the model could use up all the time
        started = time.monotonic()
        while not self.wait(0.2):
            left, spent = self.progress().seconds_left, time.monotonic() - started
            if spent > seconds and (left is None or spent + left > seconds + FINISHING_SECONDS):
                return False
        return True

    def close(self) -> None:
        self._closed.set()
        self._idle.wait(10)

    def unindexed_count(self) -> int:
        state = catalog.state_of(self._database)
        return state["passages"] - (state["vectors"] if state["embedder"] == self._embedder.identity else 0)

    def has_work(self) -> bool:
        with self._database.reading() as connection:
            state = catalog.state(connection)
            if not self._has_adopted_size and state["passage_size"] != self.passage_size:
                return True
            if queues.has_work(connection) or (state["passages"] and state["embedder"] != self._embedder.identity):
                return True
        return self._index.is_behind()

    def progress(self) -> IndexProgress:
        """Read from the record, so it also covers the work of another process."""
        with self._database.reading() as connection:
            total = catalog.state(connection)["passages"]
            unembedded = max(self.unindexed_count(), queues.passages_left(connection))
            left = unembedded or self._index.waiting(connection)
        if not left:
            self._pace.reset()
            return IndexProgress("", total, total, None, None)
        stage: Stage = "embedding" if unembedded else "indexing"
        if self.problem:
            self._pace.reset()
            return IndexProgress(stage, total - left, total, None, message_of(self.problem))
        return IndexProgress(stage, total - left, total, self._pace.seconds_left(total - left, left), None)

    def _run(self) -> None:
        failed = False
        while self._take_request(failed):
            try:
                self._catch_up()
                self.problem = None
            except OSError as error:
                self.problem = LibraryError(note("Indexing has stopped: {cause}.", cause=error.strerror or str(error)))
            except Exception as error:  # whoever waits for the index raises it again
                self.problem = error
            failed = self.problem is not None

    def _take_request(self, failed: bool) -> bool:
        """Requests made during a failed attempt are dropped, or one who polls would never hear of the failure."""
        with self._guard:
            wanted, self._wanted = self._wanted and not self._closed.is_set(), False
            if wanted and not failed:
                return True
            if isinstance(self.problem, VectorsUnavailable) and not (self._retry and self._retry.is_alive()):
                self._retry = threading.Timer(RETRY_SECONDS, self._start_again)
                self._retry.daemon = True
                self._retry.start()
            atexit.unregister(self.close)
            self._idle.set()
            return False

    def _start_again(self) -> None:
        self._retry = None
        self.start()

    def _catch_up(self) -> None:
        if not self._has_adopted_size:
            self.adopt_size(self.passage_size)
        self._index.inspect(thoroughly=False)
        turn = FileLock(self._database.home / LOCK_NAME, timeout=0.2)
        while not self._closed.is_set() and self.has_work():
            if self.priority.restore_is_waiting():
                self._closed.wait(0.1)
                continue
            with suppress(Timeout, CancelledError), turn:
                self._renew_terms()
                self._adopt_embedder()
                self._give_way()
                self._rereader.advance(REREADING_SECONDS, self._closed)
                try:
                    self._work()
                except IndexDamaged:
                    self._work()  # it has been discarded; a second failure is no matter of old damage

    def _work(self) -> None:
        outage = False
        threading.Thread(target=self._index.chroma.load, daemon=True).start()  # while the model is at work
        with closing(self._embedded()) as batches:
            for rows, embedded in batches:
                with self._database.writing() as connection:
                    vectors.store(connection, [row["id"] for row in rows], embedded)
                    queues.mark_embedded(connection, rows)
                    due = self._index.waiting(connection) >= write_batch(catalog.state(connection))
                self.problem = None
                if due and not outage:
                    try:
                        self._advance()
                    except VectorsUnavailable:
                        outage = True
        with self._database.reading() as connection:
            if next_due(connection):  # more is coming, and Chroma does better with large batches
                return
        self._index.inspect(thoroughly=True)
        while self._advance():
            self.problem = None

    def _advance(self) -> bool:
        self._give_way()
        return self._index.advance()

    def _give_way(self) -> None:
        self.priority.give_way(self._closed)
        if self._closed.is_set() or self.priority.restore_is_waiting():
            raise CancelledError

    def _renew_terms(self) -> None:
        while not self._closed.is_set():
            with self._database.writing() as connection:
                if not (due := queues.with_old_terms(connection, TERMS_BATCH)):
                    return
                for document_id in due:
                    queues.write_terms(connection, document_id)
            self._give_way()

    def _adopt_embedder(self) -> None:
        state = catalog.state_of(self._database)
        if state["embedder"] == self._embedder.identity:
            return
        if state["vectors"]:
            self._embedder.embed_query("test")  # a misspelt model must fail before it costs hours of vectors
        with self._database.writing() as connection:
            connection.execute("DELETE FROM vectors")
            connection.execute("UPDATE library_state SET embedder = ?, indexed_through = -1", [self._embedder.identity])
            queues.embed_everything(connection)

    def _embedded(self) -> Generator[tuple[list[sqlite3.Row], Vectors], None, None]:
        """New vectors, in order. The model works on the next batch while the caller stores this one."""
        ahead: deque[tuple[list[sqlite3.Row], list[Future[Vectors]]]] = deque()
        pool = ThreadPoolExecutor(EMBEDDING_THREADS, "glassrag-embedder")
        last = (0, 0)
        try:
            while True:
                with self._database.reading() as connection:
                    rows = queues.to_embed(connection, last, COMMIT_BATCH)
                if rows:
                    last = rows[-1]["ticket"], rows[-1]["id"]
                    texts = [without_addresses(queues.indexed_text(row)) for row in rows]
                    parts = [texts[start : start + EMBED_BATCH] for start in range(0, len(texts), EMBED_BATCH)]
                    ahead.append((rows, [pool.submit(self._embed, part) for part in parts]))
                if not ahead:
                    return
                if len(ahead) > 2 or not rows:
                    done, futures = ahead.popleft()
                    yield done, np.concatenate([each.result() for each in futures])
        finally:
            pool.shutdown(cancel_futures=True)

    def _embed(self, texts: list[str]) -> Vectors:
        self._give_way()
        return self._embedder.embed_passages(texts)


class Pace:
    """Estimates the time left from the first step seen to the latest, so that loading the model does not count."""

    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock = clock
        self._guard = threading.Lock()
        self._steps: list[tuple[float, int]] = []

    def reset(self) -> None:
        with self._guard:
            self._steps = []

    def seconds_left(self, done: int, left: int) -> float | None:
        with self._guard:
            if not self._steps or done < self._steps[-1][1]:
                self._steps = [(self._clock(), done)]
            elif done > self._steps[-1][1]:
                self._steps = [*self._steps[:2], (self._clock(), done)]
            if len(self._steps) < 3:
                return None
            _, (start, first), (end, last) = self._steps
        return left * (end - start) / (last - first)
