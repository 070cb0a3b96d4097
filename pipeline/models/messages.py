"""Reads a chat message by itself: what it intends, and whether it asks two things.

The sifter's network tells a question from other messages, but tells those short, set phrases apart badly. A linear
model over runs of letters does that well.
"""

import zlib
from functools import cache, lru_cache
from pathlib import Path

import numpy as np

from pipeline.models import heads
from pipeline.models.preparation import PreparedModel
from pipeline.models.protocols import Parse, Vectors, softmax

CHAT_INTENTS = heads.INTENTS[2:]
WEIGHTS = Path(__file__).with_name("weights") / "chat_intents.npy"
_BUCKETS = 8192
_LONGEST_MESSAGE = 128  # tokens
_SURE_OF_A_PART = 0.7


class MessageParser:
    def __init__(self, model: PreparedModel) -> None:
        self._model = model
        self.parse = lru_cache(128)(self._parse)  # a chat's earlier questions are read again at each turn

    def _parse(self, message: str) -> Parse:
        words = message.split()
        encoding, tokens = heads.encode_words(self._model.tokenizer, words)
        if len(encoding) > _LONGEST_MESSAGE or not words:
            return Parse({"search": 1.0})
        (output,) = self._model.network.run([encoding])
        judged = output.mean(0)[heads.INTENT]
        roles = softmax(np.array([output[each or [0], heads.ROLE].mean(0) for each in tokens]))
        odds = softmax(judged)
        odds[2:] = odds[2:].sum() * softmax(_weights() @ features(message, judged[2:]))
        return Parse(dict(zip(heads.INTENTS, odds.tolist(), strict=True)), _parts(words, roles))


def features(message: str, judged: Vectors) -> Vectors:
    """Hashed runs of one to four characters, the sifter's own view of the chat intents, and a constant."""
    padded, runs = f" {message.casefold().strip()} ", np.zeros(_BUCKETS, dtype=np.float32)
    for length in range(1, 5):
        for start in range(len(padded) - length + 1):
            runs[zlib.crc32(padded[start : start + length].encode()) % _BUCKETS] = 1
    view = judged - judged.mean()
    return np.concatenate([runs / np.linalg.norm(runs), view / 20, [1]], dtype=np.float32)


@cache
def _weights() -> Vectors:
    return np.load(WEIGHTS).astype(np.float32)


def _parts(words: list[str], roles: Vectors) -> list[str]:
    if roles[:, 1:3].max(0).min() < _SURE_OF_A_PART:
        return []
    chosen = roles.argmax(1).tolist()
    return [" ".join(word for word, role in zip(words, chosen, strict=True) if role in (0, part)) for part in (1, 2)]
