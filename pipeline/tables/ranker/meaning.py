"""The embedder's view of single words, column names and values."""

import threading
from collections.abc import Sequence

import numpy as np
from cachetools import LRUCache

from pipeline.models.protocols import Embedder, Vectors

# An embedder's cosines may all be high. They are taken from the centre of some unrelated words, which spreads them.
_UNRELATED = """river bread window music winter doctor garden letter horse bridge coffee chair ticket forest mirror
speak green quiet 나무 바다 음악 의자 겨울 편지 친구 자전거 하늘 걷다 조용한 우체국""".split()  # noqa: SIM905
_LONGEST = 100  # characters


class Meaning:
    def __init__(self, embedder: Embedder, remembered: int = 10_000) -> None:
        self._embedder, self._lock = embedder, threading.Lock()
        self.known: LRUCache[str, Vectors] = LRUCache(remembered)

    def are_everyday(self, words: Sequence[str]) -> list[bool]:
        """The embedder has a token of its own for a common word."""
        return [count == 1 for count in self._embedder.count_tokens([word.lower() for word in words])]

    def vectors(self, texts: Sequence[str]) -> Vectors:
        """Unit vectors. A cosine is about 0.1 for unrelated words, 0.4 for related ones and 0.8 for translations."""
        texts = [*_UNRELATED, *(text.lower()[:_LONGEST] for text in texts)]
        with self._lock:
            known = {text: self.known[text] for text in texts if text in self.known}
        if new := [text for text in dict.fromkeys(texts) if text not in known]:
            known |= zip(new, self._embedder.embed_passages(new), strict=True)
            with self._lock:
                self.known.update({text: known[text] for text in new})
        vectors = np.array([known[text] for text in texts], dtype=np.float32)
        return unit(vectors[len(_UNRELATED) :] - vectors[: len(_UNRELATED)].mean(axis=0))


def unit(vectors: Vectors) -> Vectors:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-9)
