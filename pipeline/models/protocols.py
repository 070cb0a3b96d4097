"""What the rest of Glassrag needs from its models. Each loads on first use and is safe to share between threads."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal, Protocol

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    from tokenizers import Encoding

Vectors = NDArray[np.float32]
# To ask each document, find those that mention something, compare two, show a figure, or rewrite the last answer.
Task = Literal["each", "mention", "compare", "figure", "rewrite"]


def probability(log_odds: float) -> float:
    return 0.5 + math.tanh(log_odds / 2) / 2


def softmax(logits: Vectors) -> Vectors:
    raised = np.exp(logits - logits.max(-1, keepdims=True))
    return raised / raised.sum(-1, keepdims=True)


class Network(Protocol):
    def run(self, encodings: Sequence["Encoding"]) -> list[Vectors]: ...


class Embedder(Protocol):
    @property
    def related(self) -> float:
        """The cosine from which a passage is on a question's topic."""

    @property
    def usual(self) -> float | None:
        """The cosine of a question's best hit, on average, if that has been measured."""

    @property
    def identity(self) -> str:
        """Differs whenever two embedders' vectors must not be mixed. Loads nothing."""

    def count_tokens(self, texts: Sequence[str]) -> list[int]: ...

    def embed_passages(self, texts: Sequence[str]) -> Vectors:
        """One unit vector a text."""

    def embed_query(self, query: str) -> Vectors: ...


class Reranker(Protocol):
    def score(self, query: str, texts: Sequence[str]) -> list[float]:
        """Logits: higher where the text answers the query better."""


@dataclass(frozen=True)
class Judgement:
    """Whether a text answers. Supposing that it does: how likely each sentence is needed, and is the most direct."""

    log_odds: float
    needed: list[float]
    direct: list[float]


@dataclass(frozen=True)
class Parse:
    """How likely each intent is, and the two questions if a message holds two.

    A question may want the latest word on something, or all there is on a topic.

    A message may also set a `task`, whatever its intent. `subject` is then the message without the words that set it:
    what to ask each document, what to find, or which figure.
    """

    intents: dict[str, float]
    parts: list[str] = field(default_factory=list)
    wants_latest: bool = False
    wants_topic: bool = False
    task: Task | None = None
    subject: str = ""


class JudgeModel(Protocol):
    def read(self, question: str, texts: Sequence[Sequence[str]], contexts: Sequence[str]) -> list[Judgement]:
        """A text is its sentences, or a row's cells. Its context says whose it is."""


class Parser(Protocol):
    def parse(self, message: str) -> Parse: ...
