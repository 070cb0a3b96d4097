"""A throwaway copy of the library, cut at another passage size.

It lies in a workspace, so the next start clears away what a kill leaves, and any erasure deletes it at once.
"""

import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import replace
from pathlib import Path

from pipeline.errors import LibraryError
from pipeline.library import catalog, erasure, wording
from pipeline.library.indexing import rereading
from pipeline.library.library import Library
from pipeline.models.protocols import Embedder
from pipeline.notes import Note, note
from pipeline.settings import Settings
from pipeline.storage.database import FILE_NAME, Database

Tell = Callable[[Note | str, float], None]  # what is being done, and the part of that which is done

_FIRST_ID = 1 << 40  # a run is stored with its passages' ids, which must never come to mean others in the library
_ENDED = note("A document was removed or changed, so the library's trial copy was deleted. Start it again.")


class _Copy(Database):
    """Cannot be used once the library has erased anything, even where its open files could not be deleted."""

    def __init__(self, source: Database, home: Path) -> None:
        self._source, self._erasures = source, catalog.state_of(source)["erasures_asked"]
        self.path = home / FILE_NAME
        home.mkdir(mode=0o700)
        with source.connection() as connection:
            connection.execute("VACUUM INTO ?", [str(self.path)])
        self._check()
        super().__init__(home)

    @contextmanager
    def connection(self) -> Iterator[sqlite3.Connection]:
        self._check()
        with super().connection() as connection:
            yield connection

    def _check(self) -> None:
        if not self.path.exists() or catalog.state_of(self._source)["erasures_asked"] != self._erasures:
            raise LibraryError(_ENDED)


@contextmanager
def cut_again(library: Library, settings: Settings, embedder: Embedder, tell: Tell) -> Iterator[Library]:
    """Fully indexed, at `settings.passage_size`. `tell` may raise to give up. Raises LibraryError.

    A document that cannot be read again keeps its passages, and is `outdated` in the copy.
    """
    source = library.database
    erasure.purge(source)
    try:
        with erasure.workspace(source.home) as folder, closing(_Copy(source, folder / erasure.TRIAL)) as copy:
            _set_apart(copy, settings.passage_size)
            for done, total in rereading.cut_all(copy, embedder.count_tokens, library.original_path):
                cut = note("Cut {done:,} of {total:,} documents", done=done, total=total)
                tell(cut, done / total)
            # Its vectors stay in its folder, where a server could be left holding them.
            with closing(Library(replace(settings, chroma_url=None), copy, embedder)) as trial:
                while not trial.wait_until_indexed(0.5):
                    progress = trial.index_progress()
                    tell(wording.indexing(progress), max(progress.done, 0) / max(progress.total, 1))
                yield trial
    finally:
        with suppress(LibraryError):  # a process that started meanwhile has left this to the workspace's owner
            erasure.purge(source)


def _set_apart(copy: Database, passage_size: int) -> None:
    with copy.writing() as connection:
        for table in ("chats", "turns", "stale_vectors"):
            connection.execute(f"DELETE FROM {table}")
        connection.execute("UPDATE sqlite_sequence SET seq = seq + ? WHERE name = 'passages'", [_FIRST_ID])
        connection.execute("UPDATE library_state SET index_place = '', index_build = '', indexed_through = -1")
        rereading.want_size(connection, passage_size)
