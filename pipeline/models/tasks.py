"""Tells a message that sets a task, such as comparing two documents, from an ordinary question.

Two linear models over hashed words and letters: one names the task, the other picks the words that it is about.
"""

import re
import zlib
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import cast, get_args

import numpy as np

from pipeline.models.protocols import Task, Vectors, softmax
from pipeline.scripts import is_korean

LABELS = ("other", "documents", *get_args(Task))
WEIGHTS = Path(__file__).with_name("weights") / "tasks.npz"
BUCKETS = 1 << 16
SURE = 0.6  # below this it is searched for, which does least harm
MAY_LIST = 0.1  # that it asks for the list of documents, where the sifter says so too
_PAIR_REACH = 4  # words
_FILE_NAME = re.compile(r"\S+\.[a-z]{2,4}(?![a-z])")


def likelihoods(message: str) -> dict[str, float]:
    """Of each of `LABELS`."""
    odds = softmax(_weights()["labels"][message_features(message)].sum(0))
    return dict(zip(LABELS, odds.tolist(), strict=True))


def task_of(likely: dict[str, float]) -> Task | None:
    return next((cast(Task, each) for each in LABELS[2:] if likely[each] >= SURE), None)


def subject_of(message: str, task: Task) -> str:
    """Without the words that set the task: "force majeure" of "which documents mention force majeure"."""
    words = message.split()
    kept = (_weights()["words"][each].sum() > 0 for each in word_features(words, task))
    return " ".join(word for word, is_kept in zip(words, kept, strict=True) if is_kept)


def message_features(message: str) -> list[int]:
    words = ["^", *map(_plain, message.split()), "$"]
    stems, text = list(map(_stem, words)), " ".join(words)
    lengths = (4, 6)
    if is_korean(message):  # whose spacing varies, and whose letters are syllables
        text, lengths = text.replace(" ", ""), (2, 3)
    letters = (text[at : at + length] for length in lengths for at in range(len(text) - length + 1))
    pairs = (f"{one}+{other}" for at, one in enumerate(stems) for other in stems[at + 1 : at + 1 + _PAIR_REACH])
    adjacent = (f"{words[at]}_{words[at + 1]}" for at in range(len(words) - 1))
    return _hashed([*words, *stems, *letters, *pairs, *adjacent, f"length {min(len(words), 12)}"])


def word_features(words: list[str], task: str) -> list[list[int]]:
    padded = ["^", "^", "^", *map(_plain, words), "$", "$", "$"]
    stems = list(map(_stem, padded))
    found = []
    for at in range(3, len(padded) - 3):
        near = [f"{step} {stems[at + step]}" for step in range(-3, 4)]
        near += [f"{step} {stems[at + step]} {stems[at + step + 1]}" for step in range(-2, 2)]
        near += [f"{step} ends {padded[at + step][-length:]}" for step in (-1, 0, 1) for length in (1, 2)]
        near += [f"before {each}" for each in stems[:at]] + [f"after {each}" for each in stems[at + 1 :]]
        found.append(_hashed(f"{task} {each}" for each in [*near, padded[at]]))
    return found


def _plain(word: str) -> str:
    """Neither a file's name nor a number's digits say what is to be done with it."""
    return re.sub(r"\d+", "0", _FILE_NAME.sub("@", word.casefold())).strip("?!.,:\"'“”‘’") or "-"


def _stem(word: str) -> str:
    return word[:9] if word.isascii() else word[:2]


def _hashed(features: Iterable[str]) -> list[int]:
    return sorted({zlib.crc32(each.encode(errors="replace")) % BUCKETS for each in features})


@cache
def _weights() -> dict[str, Vectors]:
    with np.load(WEIGHTS) as stored:
        return {name: stored[name].astype(np.float32) for name in stored.files}
