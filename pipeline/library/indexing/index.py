"""Keeps Chroma in step with the record's vectors, and searches the two together."""

import sqlite3
import threading
import uuid
from contextlib import suppress

from pipeline.errors import LibraryError
from pipeline.library import catalog
from pipeline.library.errors import IndexDamaged
from pipeline.library.indexing import vectors
from pipeline.library.indexing.chroma import Chroma
from pipeline.library.indexing.selection import Selection
from pipeline.library.indexing.vectors import Hits
from pipeline.models.protocols import Vectors
from pipeline.notes import note
from pipeline.storage.database import Database

SMALLEST_WRITE, LARGEST_WRITE = 512, 5000  # vectors; Chroma takes little more at once
EXACT_SCOPE = 4000  # passages; up to here, comparing with each of them is as quick as asking Chroma
EXACT_BEFORE_OPENING = 150_000  # comparisons; they take about as long as importing and opening Chroma does


def write_batch(state: sqlite3.Row) -> int:
    """Chroma saves its whole list of ids at every write, so batches of one size would cost the square of the total."""
    return min(max(SMALLEST_WRITE, state["vectors"] // 8), LARGEST_WRITE)


class VectorIndex:
    """The methods that write are called by one indexer at a time, across all processes."""

    def __init__(self, database: Database, chroma: Chroma) -> None:
        self._database = database
        self.chroma = chroma
        self._compared = 0
        self._writing = threading.Lock()

    def search(self, query: Vectors, embedder: str, limit: int, selection: Selection) -> Hits:
        """Chroma only proposes. What it lacks is searched exactly, and what the record lacks is dropped."""
        state = catalog.state_of(self._database)
        proposed: Hits = []
        through = 0
        if self._is_built(state) and self._is_worth_asking(selection):
            wanted = 3 * limit * selection.total // selection.size
            with suppress(IndexDamaged):
                proposed, through = self._ask_chroma(state, query, wanted), state["indexed_through"]
        with self._database.reading() as connection:
            if catalog.state(connection)["embedder"] != embedder:
                return []
            kept = vectors.present(connection, proposed, selection)
            if len(kept) < min(limit, len(proposed)):
                kept, through = [], 0
            return vectors.best(kept + vectors.nearest(connection, query, limit, selection, through), limit)

    def waiting(self, connection: sqlite3.Connection) -> int:
        """How many stored vectors Chroma lacks."""
        state = catalog.state(connection)
        if not self._is_built(state):
            return state["vectors"]
        count = "SELECT count(*) + (SELECT count(*) FROM changed_vectors) FROM vectors WHERE passage_id > ?"
        return connection.execute(count, [state["indexed_through"]]).fetchone()[0]

    def is_behind(self) -> bool:
        with self._database.reading() as connection:
            return bool(self.waiting(connection) or connection.execute("SELECT 1 FROM stale_vectors").fetchone())

    def inspect(self, thoroughly: bool) -> None:
        """Discards an index that is damaged or, looking thoroughly, holds fewer vectors than it should."""
        with self._database.reading() as connection:
            state = catalog.state(connection)
            expected = state["vectors"] - self.waiting(connection)
        if self._is_built(state):
            with suppress(IndexDamaged):
                build = state["index_build"]
                if self.chroma.looks_intact(build) and (not thoroughly or self.chroma.count(build) >= expected):
                    return
            self.discard(state["index_build"])

    def advance(self) -> bool:
        """Does one batch of what Chroma needs, or returns False if it needs nothing."""
        with self._database.reading() as connection:
            state = catalog.state(connection)
            size = write_batch(state)
            stale = [row[0] for row in connection.execute("SELECT * FROM stale_vectors LIMIT ?", [size])]
            ids, batch = vectors.changed(connection, size)
            if not ids:
                ids, batch = vectors.after(connection, state["indexed_through"], size)
            # Chroma never frees a deleted vector's space, so a mostly deleted index is cheaper to build again.
            worn = stale and state["index_deletions"] + _stale_count(connection) > state["vectors"]
        build = state["index_build"]
        try:
            if worn or (not self._is_built(state) and (stale or state["vectors"])):
                self._begin_build(state)
            elif stale:
                self.chroma.delete(build, stale)
                with self._database.writing() as connection:
                    connection.executemany("DELETE FROM stale_vectors WHERE passage_id = ?", zip(stale))
                    connection.execute("UPDATE library_state SET index_deletions = index_deletions + ?", [len(stale)])
            elif ids:
                with self._writing:
                    self.chroma.add(build, ids, batch)
                with self._database.writing() as connection:
                    connection.executemany("DELETE FROM changed_vectors WHERE passage_id = ?", zip(ids))
                    connection.execute(
                        """UPDATE library_state SET indexed_through = max(indexed_through, ?)
                           WHERE index_build = ? AND indexed_through >= 0""",
                        [ids[-1], build],
                    )
            else:
                return False
        except IndexDamaged:
            self.discard(build)
            raise
        return True

    def discard(self, build: str) -> None:
        with self._database.writing() as connection:
            connection.execute("UPDATE library_state SET indexed_through = -1 WHERE index_build = ?", [build])

    def _is_worth_asking(self, selection: Selection) -> bool:
        """Not for a small part of the library, behind a write, or in a process that may end after one question."""
        if self._writing.locked() or (selection.size < selection.total and selection.size <= EXACT_SCOPE):
            return False
        self._compared += selection.size
        return self.chroma.is_loaded or self._compared > EXACT_BEFORE_OPENING

    def _is_built(self, state: sqlite3.Row) -> bool:
        return state["index_place"] == self.chroma.place and state["indexed_through"] >= 0

    def _begin_build(self, state: sqlite3.Row) -> None:
        build = uuid.uuid4().hex
        self.chroma.create(build, replacing=state["index_build"] if state["index_place"] == self.chroma.place else "")
        with self._database.writing() as connection:
            connection.execute("DELETE FROM stale_vectors")
            connection.execute("DELETE FROM changed_vectors")
            connection.execute(
                "UPDATE library_state SET index_place = ?, index_build = ?, indexed_through = 0, index_deletions = 0",
                [self.chroma.place, build],
            )

    def _ask_chroma(self, state: sqlite3.Row, query: Vectors, wanted: int) -> Hits:
        try:
            hits = self.chroma.nearest(state["index_build"], query, wanted)
            if len(hits) < wanted:
                with self._database.reading() as connection:
                    more = """SELECT 1 FROM vectors
                              WHERE passage_id <= ? AND passage_id NOT IN changed_vectors LIMIT 1 OFFSET ?"""
                    if connection.execute(more, [state["indexed_through"], len(hits)]).fetchone():
                        raise IndexDamaged(note("The vector index holds fewer vectors than it should."))
            return hits
        except IndexDamaged:
            with suppress(LibraryError):  # a full disk must not stop a question
                self.discard(state["index_build"])
            raise


def _stale_count(connection: sqlite3.Connection) -> int:
    return connection.execute("SELECT count(*) FROM stale_vectors").fetchone()[0]
