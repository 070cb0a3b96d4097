"""The ranker's network. A plan scores well where its parts explain every word that matters, and none of them is idle.

It is written once for two kinds of array: `xp` is NumPy when answering, and torch in training. Every array has a batch
of questions as its first axis, and the questions of a batch have equally many words.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from pipeline.tables.ranker.features import REACH, Arrays
from pipeline.tables.ranker.parts import ROLES

_WIDTH, _HIDDEN, _NARROW, _HEADS = 96, 48, 24, 4
_SEEN = 6  # words; attention tells distances up to this
_SPREAD = 12  # brings the numbers of a unit vector near 1


class Scores(NamedTuple):
    """Of each part: the log-odds that the plan has it, its vector, and the odds that it explains each word.

    `idle` are the odds that a word needs no part.
    """

    likely: Any
    vectors: Any
    explained: Any
    idle: Any


@dataclass(frozen=True)
class Network:
    """`weight` gives an array by its name and shape, so that training can make each one when it is first asked for."""

    weight: Callable[[str, tuple[int, ...]], Any]
    xp: Any = np
    dropout: Callable[[Any], Any] = lambda each: each

    @classmethod
    def of(cls, weights: Mapping[str, Any]) -> "Network":
        return cls(lambda name, shape: weights[name])

    def parts(self, given: Arrays) -> Scores:
        xp, drop, batch = self.xp, self.dropout, np.arange(len(given["role"]))[:, None]
        titles = drop(self._linear("titles", drop(_SPREAD / 3 * given["column vectors"]), _NARROW))
        columns = self._layer("columns", self._beside(given["columns"], titles), _HIDDEN)
        links = self._layer("links", 3 * given["links"], _HIDDEN) + self._linear("linked", columns, _HIDDEN)[:, :, None]
        links = self._layer("links 2", links, _NARROW)
        words = self._words(given, xp.amax(links, 1))
        whole = self._beside(words.mean(1), xp.amax(words, 1))
        roles = self.weight("roles", (len(ROLES), _HIDDEN))[given["role"]]
        own = self._beside(roles, columns[batch, given["column"]], 2 * given["parts"])
        parts = self._layer("parts", own, _HIDDEN) + roles
        seen = self._beside(links[batch, given["column"]], self.weight("places", (4 * REACH + 3, 16))[given["place"]])
        seen = self._beside(seen, given["links"][..., :8][batch, given["second"]])
        pairs = (
            self._linear("pair word", words, _HIDDEN)[:, None] + self._linear("pair part", parts, _HIDDEN)[:, :, None]
        )
        pairs = (pairs + seen @ self.weight("pair link", (seen.shape[-1], _HIDDEN))).clip(0)
        said = self._linear("says", parts, _HIDDEN) @ self._linear("said", words, _HIDDEN).swapaxes(1, 2) / 7
        explained = said + (pairs @ self._linear("reads", parts, _HIDDEN)[..., None])[..., 0] / 7
        heeded = xp.exp(explained - xp.amax(explained, 2)[..., None])
        heeded = (heeded / heeded.sum(2)[..., None])[:, :, None]
        found = self._beside(parts, (heeded @ pairs)[:, :, 0], pairs.mean(2))
        vectors = self._linear("found", found, _HIDDEN) + self._linear("whole", whole, _HIDDEN)[:, None]
        vectors = self._layer("found 2", vectors.clip(0), _HIDDEN)
        likely = self._linear("likely", vectors, 1)[..., 0] + xp.amax(explained, 2) - 3
        explained, idle = (
            xp.exp(10 * xp.tanh(each / 10 - 0.1)) for each in (explained, self._linear("idle", words, 1))
        )
        return Scores(likely, vectors, explained / 4, idle.swapaxes(1, 2))

    def plans(self, scores: Scores, given: Arrays) -> Any:
        """By set of filters and head: the log-odds against "none of these"."""
        of_filters, of_heads = given["of filters"], given["of heads"]
        odds = (scores.idle + of_filters @ scores.explained)[:, :, None] + (of_heads @ scores.explained)[:, None]
        filters = self._layer("filters", self._beside(of_filters @ scores.vectors, 3 * given["filters"]), _HIDDEN)
        heads = self._layer("heads", of_heads @ scores.vectors, _HIDDEN)
        together = self._linear("filters 2", filters, _NARROW) @ self._linear("heads 2", heads, _NARROW).swapaxes(1, 2)
        shared = (given["shared"] * self._linear("shared", heads, given["shared"].shape[-1])[:, None]).sum(-1)
        own = self._linear("own", scores.vectors, 1) + scores.likely[..., None] / 2
        own = of_filters @ own + (of_heads @ own).swapaxes(1, 2)
        return self.xp.log(odds).sum(-1) + own + together / 5 + shared - 100 * given["barred"]

    def _words(self, given: Arrays, links: Any) -> Any:
        (batch, count, _), xp = given["words"].shape, self.xp
        meant = self._linear("meant", self.dropout(_SPREAD * given["word vectors"]), _WIDTH)
        words = meant + self._linear("words", 2 * self._beside(given["words"], links), _WIDTH)
        before = xp.asarray(np.eye(count, k=-1, dtype=np.float32))
        away = (np.arange(count)[:, None] - np.arange(count)).clip(-_SEEN, _SEEN) + _SEEN
        for layer in "12":
            words = _normed(words)
            near = self._layer(f"near {layer}", self._beside(before @ words, words, before.T @ words), _WIDTH)
            words = _normed(words + self.dropout(near))
            three = self._linear(f"attend {layer}", words, 3 * _HIDDEN).reshape(batch, count, 3 * _HEADS, -1)
            asks, keys, tells = (three.swapaxes(1, 2)[:, start::3] for start in range(3))
            fit = asks @ keys.swapaxes(2, 3) / 3 + self.weight(f"away {layer}", (_HEADS, 2 * _SEEN + 1))[:, away]
            fit = xp.exp(fit.clip(-20, 20))
            heard = (fit / fit.sum(-1)[..., None] @ tells).swapaxes(1, 2).reshape(batch, count, -1)
            words = words + self.dropout(self._linear(f"heard {layer}", heard, _WIDTH))
        return _normed(words)

    def _linear(self, name: str, given: Any, width: int) -> Any:
        return given @ self.weight(name, (given.shape[-1], width)) + self.weight(f"{name} bias", (width,))

    def _layer(self, name: str, given: Any, width: int) -> Any:
        return self._linear(name, given, width).clip(0)

    def _beside(self, *arrays: Any) -> Any:
        return self.xp.concatenate(arrays, -1)


def _normed(vectors: Any) -> Any:
    return vectors / ((vectors * vectors).mean(-1)[..., None] + 1e-5) ** 0.5
