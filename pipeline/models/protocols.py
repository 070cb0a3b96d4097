"""What the rest of Glassrag needs from its models. Each loads on first use and is safe to share between threads."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

Vectors = NDArray[np.float32]


class Embedder(Protocol):
    @property
    def identity(self) -> str:
        """Differs whenever two embedders' vectors must not be mixed. Loads nothing."""

    def count_tokens(self, texts: Sequence[str]) -> list[int]: ...

    def embed_passages(self, texts: Sequence[str]) -> Vectors:
        """One unit vector a text. Pass a hundred or so at a time: they are batched by length."""

    def embed_query(self, query: str) -> Vectors: ...


class Reranker(Protocol):
    def score(self, query: str, texts: Sequence[str]) -> list[float]:
        """Logits: higher where the text answers the query better."""


@dataclass(frozen=True)
class Reading:
    """The likeliest answer, `text[start:end]`, and by how much it beats "no answer"."""

    start: int
    end: int
    margin: float


class Reader(Protocol):
    def read(self, question: str, texts: Sequence[str]) -> list[Reading]: ...
