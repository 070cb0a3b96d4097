"""Which kind of chat message it is, once the judge has found that it is no question.

The judge's network tells these short, set phrases apart badly. A linear model over runs of letters does it well.
"""

import zlib
from functools import cache
from pathlib import Path

import numpy as np

from pipeline.models.heads import INTENTS
from pipeline.models.protocols import Vectors

CHAT_INTENTS = INTENTS[2:]
WEIGHTS = Path(__file__).with_name("weights") / "chat_intents.npy"
_BUCKETS = 8192


def features(message: str, judged: Vectors) -> Vectors:
    """Hashed runs of one to four characters, the judge's own view of the chat intents, and a constant."""
    padded, runs = f" {message.casefold().strip()} ", np.zeros(_BUCKETS, dtype=np.float32)
    for length in range(1, 5):
        for start in range(len(padded) - length + 1):
            runs[zlib.crc32(padded[start : start + length].encode()) % _BUCKETS] = 1
    view = judged - judged.mean()
    return np.concatenate([runs / np.linalg.norm(runs), view / 20, [1]], dtype=np.float32)


def logits(message: str, judged: Vectors) -> Vectors:
    return _weights() @ features(message, judged)


@cache
def _weights() -> Vectors:
    return np.load(WEIGHTS).astype(np.float32)
