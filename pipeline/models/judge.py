"""The cross-encoders that say whether a passage answers, and with which sentences."""

import threading
from collections.abc import Sequence

import numpy as np
from cachetools import LRUCache

from pipeline.models import heads
from pipeline.models.preparation import PreparedModel
from pipeline.models.protocols import Judgement, Reranker, Vectors, probability, softmax
from pipeline.models.specs import digest

_REMEMBERED = 128  # about one question's passages, so that ranking and grading share one pass
_UNLIKELY = -2  # log-odds


class SentenceJudge:
    def __init__(self, model: PreparedModel) -> None:
        self._model = model
        self._recent: LRUCache[str, Judgement] = LRUCache(_REMEMBERED)
        self._lock = threading.Lock()

    def read(self, question: str, texts: Sequence[Sequence[str]], contexts: Sequence[str]) -> list[Judgement]:
        pairs = list(zip(contexts, texts, strict=True))
        keys = [digest(repr((question, pair))) for pair in pairs]  # so that no document's text stays in memory
        given = dict(zip(keys, pairs, strict=True))
        with self._lock:
            known = {key: self._recent[key] for key in given if key in self._recent}
        new = {k: heads.encode_sentences(self._model.tokenizer, question, *given[k]) for k in given if k not in known}
        outputs = self._model.network.run([encoding for encoding, _ in new.values()]) if new else []
        known |= {key: _judgement(output, new[key][1]) for key, output in zip(new, outputs, strict=True)}
        with self._lock:
            self._recent.update(known)
        return [known[key] for key in keys]


class ReplacedJudge:
    """Any cross-encoder. It has no sentence heads, so each sentence of a likely passage takes a pass of its own."""

    def __init__(self, scorer: Reranker) -> None:
        self._scorer = scorer

    def read(self, question: str, texts: Sequence[Sequence[str]], contexts: Sequence[str]) -> list[Judgement]:
        wholes = [f"{context}: {' '.join(text)}" for context, text in zip(contexts, texts, strict=True)]
        judgements = []
        for context, text, score in zip(contexts, texts, self._scorer.score(question, wholes), strict=True):
            sentences = [f"{context}: {one}" for one in text]
            each = self._scorer.score(question, sentences) if score > _UNLIKELY else [0] * len(text)
            direct = softmax(np.array(each, dtype=np.float32))
            judgements.append(Judgement(score, (direct / direct.max()).tolist(), direct.tolist()))
        return judgements


def _judgement(output: Vectors, tokens: list[list[int]]) -> Judgement:
    unread = np.full(output.shape[1], -20, dtype=np.float32)
    means = np.array([output[each].mean(0) if each else unread for each in tokens] or [unread])
    needed = [probability(each) for each in means[:, heads.NEEDED].tolist()] if len(tokens) > 1 else [1.0]
    return Judgement(float(output[0, heads.ANSWERS]), needed, softmax(means[:, heads.DIRECT]).tolist())
