"""The part of the library that searches, and keeps the indexes that this needs."""

from contextlib import AbstractContextManager, suppress
from functools import lru_cache

from pipeline.errors import GlassragError
from pipeline.library.indexing import keywords, rereading
from pipeline.library.indexing.chroma import Chroma
from pipeline.library.indexing.chroma_folder import chroma_folder
from pipeline.library.indexing.chroma_server import ChromaServer
from pipeline.library.indexing.index import VectorIndex
from pipeline.library.indexing.indexer import Indexer
from pipeline.library.indexing.selection import select
from pipeline.library.records import IndexProgress
from pipeline.library.view import LibraryView
from pipeline.models.protocols import Embedder
from pipeline.records import Scope
from pipeline.settings import Settings
from pipeline.storage.database import Database


class SearchableLibrary(LibraryView):
    def __init__(self, settings: Settings, database: Database, embedder: Embedder) -> None:
        super().__init__(database)
        self._embedder = embedder
        self._embed_query = lru_cache(16)(embedder.embed_query)  # a question may be searched for more than once
        url, home = settings.chroma_url, database.home
        access = settings.chroma_token, settings.chroma_tenant, settings.chroma_database
        self._chroma: Chroma = ChromaServer(url, home, *access) if url else chroma_folder(home.resolve())
        self._index = VectorIndex(database, self._chroma)
        self._indexer = Indexer(database, embedder, self._index, settings.passage_size)

    def close(self) -> None:
        self._indexer.close()
        self._chroma.close()

    def keyword_search(
        self, query: str, limit: int, scope: Scope | None = None, expired: bool | None = None
    ) -> list[tuple[int, float]]:
        """Passage ids with their BM25 scores, best first. `expired` limits it to expired, or to current, documents."""
        with self.database.reading() as connection:
            return keywords.search(connection, query, limit, select(connection, scope, expired))

    def vector_search(
        self, query: str, limit: int, scope: Scope | None = None, expired: bool | None = None
    ) -> list[tuple[int, float]]:
        """Likewise, with cosines. Raises VectorsUnavailable while a Chroma server is down."""
        with self.database.reading() as connection:
            selection = select(connection, scope, expired)
        hits = []
        unembedded = self.unindexed_count()
        if selection.size and unembedded < selection.total:
            hits = self._index.search(self._embed_query(query), self._embedder.identity, limit, selection)
        if self._indexer.has_work():
            self._indexer.start()
        return hits

    def unindexed_count(self) -> int:
        """Passages that only keyword search can find as yet."""
        return self._indexer.unindexed_count()

    def start_indexing(self) -> None:
        """Resumes unfinished work in the background, and rebuilds after damage or a change of model."""
        self._indexer.start()

    def wait_until_indexed(self, seconds: float | None = None) -> bool:
        """False if the time ran out. Raises whatever stopped the work."""
        self._indexer.start()
        finished = self._indexer.wait(seconds)
        if finished and self._indexer.problem:
            raise self._indexer.problem
        return finished

    def catch_up(self, seconds: float) -> bool:
        """For a process that ends soon: indexes for about this long once the model is loaded. False if work is left."""
        return self._indexer.work_for(seconds) and self.wait_until_indexed(seconds)

    def cut_at(self, passage_size: int) -> None:
        """Cuts the documents again in the background. Each is searched as it was until its turn comes."""
        self._indexer.adopt_size(passage_size)
        self._indexer.start()

    def retry_outdated(self) -> None:
        """Tries once more to read the documents whose text is `outdated`."""
        with self.database.writing() as connection:
            rereading.retry_failed(connection)
        self._indexer.start()

    def index_progress(self) -> IndexProgress:
        return self._indexer.progress()

    def question_running(self) -> AbstractContextManager[None]:
        """Indexing gives way meanwhile."""
        return self._indexer.priority.question()

    def warm_up(self) -> None:
        """Opens Chroma, for a process that expects many questions. One question is answered sooner without."""
        with suppress(GlassragError):
            self._chroma.load()
            self._index.inspect(thoroughly=True)
