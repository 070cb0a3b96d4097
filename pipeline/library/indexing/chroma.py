"""What the library needs from Chroma, embedded or on a server. It holds ids and vectors, and never text."""

from collections.abc import Sequence
from typing import Protocol

from pipeline.library.indexing.vectors import Hits
from pipeline.models.protocols import Vectors

CONFIGURATION = {
    "hnsw": {
        "space": "cosine",
        "ef_construction": 100,
        "ef_search": 500,
        # Chroma inserts unsaved vectors into its graph again, which can leave one that no search reaches.
        "sync_threshold": 1,
    }
}


class Chroma(Protocol):
    """A `build` names one filling of the index. Methods raise IndexDamaged or VectorsUnavailable."""

    @property
    def place(self) -> str:
        """Differs whenever a build made here could not, or must not, be used there."""

    @property
    def is_loaded(self) -> bool:
        """Whether it can answer without the slow imports."""

    def load(self) -> None:
        """Does the slow imports ahead of need."""

    def looks_intact(self, build: str) -> bool:
        """As far as can be told at no cost."""

    def create(self, build: str, replacing: str) -> None: ...

    def add(self, build: str, ids: Sequence[int], vectors: Vectors) -> None: ...

    def delete(self, build: str, ids: Sequence[int]) -> None: ...

    def count(self, build: str) -> int: ...

    def nearest(self, build: str, query: Vectors, limit: int) -> Hits: ...

    def close(self) -> None: ...
