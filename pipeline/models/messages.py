"""Reads a chat message by itself: what it intends, and whether it asks two things.

The sifter's network tells a question from other messages, but tells those short, set phrases apart badly. A linear
model over character n-grams does that well. Another tells whether a question compares, or wants the latest or a
whole topic.
"""

import zlib
from functools import cache, lru_cache
from itertools import combinations
from pathlib import Path

import numpy as np

from pipeline.models import heads, tasks
from pipeline.models.preparation import PreparedModel
from pipeline.models.protocols import Parse, Vectors, softmax

CHAT_INTENTS = heads.INTENTS[2:]
WEIGHTS = Path(__file__).with_name("weights") / "chat_intents.npy"
TRAIT_WEIGHTS = WEIGHTS.with_name("traits.npy")
TRAITS = ("latest", "compares", "topic")
_BUCKETS = 8192
_LONGEST_MESSAGE = 128  # tokens
_SURE_OF_A_PART = 0.7
_IN_A_PART = 0.35  # as likely as the part's likeliest word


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
        odds[2:] = odds[2:].sum() * softmax(_weights(WEIGHTS) @ features(message, judged[2:]))
        latest, compares, topic = (_weights(TRAIT_WEIGHTS) @ np.append(letter_runs(message), 1) > 0).tolist()
        parts = _parts(words, roles) or (_sides(words, roles) if compares else [])
        intents, likely = dict(zip(heads.INTENTS, odds.tolist(), strict=True)), tasks.likelihoods(message)
        if likely["documents"] < tasks.MAY_LIST:  # the sifter takes "list all the steps" for a list of documents
            intents["search"] += intents.pop("documents")
        task = tasks.task_of(likely)
        subject = tasks.subject_of(message, task) if task in ("each", "mention", "figure") else ""
        return Parse(intents, parts, latest, topic, task, subject)


def letter_runs(message: str) -> Vectors:
    """Hashed runs of one to four characters."""
    padded, runs = f" {message.casefold().strip()} ", np.zeros(_BUCKETS, dtype=np.float32)
    for length in range(1, 5):
        for start in range(len(padded) - length + 1):
            runs[zlib.crc32(padded[start : start + length].encode()) % _BUCKETS] = 1
    return runs / np.linalg.norm(runs)


def features(message: str, judged: Vectors) -> Vectors:
    """Its letters, the sifter's own view of the chat intents, and a constant."""
    return np.concatenate([letter_runs(message), (judged - judged.mean()) / 20, [1]], dtype=np.float32)


@cache
def _weights(path: Path) -> Vectors:
    return np.load(path).astype(np.float32)


def _parts(words: list[str], roles: Vectors) -> list[str]:
    return _split(words, roles.argmax(1).tolist()) if roles[:, 1:3].max(0).min() >= _SURE_OF_A_PART else []


def _sides(words: list[str], roles: Vectors) -> list[str]:
    """Of a comparison. However unsure the sifter is that there are two, it ranks their words first."""
    if len(words) < 3:
        return []
    first, second = (roles[:, 1:3] / roles[:, 1:3].max(0)).T
    one, other = max(combinations(range(len(words)), 2), key=lambda pair: first[pair[0]] * second[pair[1]])
    at = np.arange(len(words))
    in_first, in_second = (first > np.maximum(second, _IN_A_PART)) & (at < other), (second > _IN_A_PART) & (at > one)
    chosen = np.select([at == one, at == other, in_first, in_second, roles[:, 3] > 0.5], [1, 2, 1, 2, 3])
    sides = _split(words, chosen.tolist())
    smaller, larger = sorted((set(each.split()) for each in sides), key=len)
    return [] if smaller <= larger else sides  # a side with no word of its own would answer for the other


def _split(words: list[str], roles: list[int]) -> list[str]:
    """The roles are places in `heads.ROLES`."""
    return [" ".join(word for word, role in zip(words, roles, strict=True) if role in (0, part)) for part in (1, 2)]
