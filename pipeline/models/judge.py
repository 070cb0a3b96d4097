"""The cross-encoder that judges passages, and reads a chat message."""

import threading
from collections.abc import Sequence

import numpy as np
from cachetools import LRUCache
from tokenizers import Encoding

from pipeline.models import chat_intents, heads
from pipeline.models.preparation import PreparedModel
from pipeline.models.protocols import Judgement, Parse, Reranker, Vectors, probability
from pipeline.models.specs import digest

_REMEMBERED = 128  # about one question's passages, so that ranking and grading share one pass
_LONGEST_MESSAGE = 128  # tokens
_SURE_OF_A_PART = 0.7


class TrainedJudge:
    def __init__(self, model: PreparedModel) -> None:
        self._model = model
        self._recent: LRUCache[str, Judgement] = LRUCache(_REMEMBERED)
        self._messages: LRUCache[str, Vectors] = LRUCache(_REMEMBERED)  # planning and grading both read a message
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

    def parse(self, message: str) -> Parse:
        words = message.split()
        encoding, tokens = heads.encode_words(self._model.tokenizer, words)
        if len(encoding) > _LONGEST_MESSAGE or not words:
            return Parse({"search": 1.0})
        output = self._read_message(message, encoding)
        whole = output.mean(0)
        roles = _softmax(np.array([output[each or [0], heads.ROLE].mean(0) for each in tokens]))
        odds = _softmax(whole[heads.INTENT])
        odds[2:] = odds[2:].sum() * _softmax(chat_intents.logits(message, whole[heads.INTENT][2:]))
        intents = dict(zip(heads.INTENTS, odds.tolist(), strict=True))
        return Parse(intents, _parts(words, roles), probability(float(whole[heads.QUIZ])))

    def _read_message(self, message: str, encoding: Encoding) -> Vectors:
        with self._lock:
            output = self._messages.get(digest(repr(message)))
        if output is None:
            (output,) = self._model.network.run([encoding])
            with self._lock:
                self._messages[digest(repr(message))] = output
        return output


class ReplacedJudge:
    """Any cross-encoder. It has no sentence heads, so each sentence of a likely passage takes a pass of its own."""

    def __init__(self, scorer: Reranker, planner: TrainedJudge) -> None:
        self._scorer = scorer
        self.parse = planner.parse

    def read(self, question: str, texts: Sequence[Sequence[str]], contexts: Sequence[str]) -> list[Judgement]:
        wholes = [f"{context}: {' '.join(text)}" for context, text in zip(contexts, texts, strict=True)]
        judgements = []
        for context, text, score in zip(contexts, texts, self._scorer.score(question, wholes), strict=True):
            each = (
                self._scorer.score(question, [f"{context}: {one}" for one in text]) if score > -2 else [0] * len(text)
            )
            direct = _softmax(np.array(each, dtype=np.float32))
            judgements.append(Judgement(score, (direct / direct.max()).tolist(), direct.tolist()))
        return judgements


def _judgement(output: Vectors, tokens: list[list[int]]) -> Judgement:
    unread = np.full(heads.WIDTH, -20, dtype=np.float32)
    means = np.array([output[each].mean(0) if each else unread for each in tokens] or [unread])
    needed = [probability(each) for each in means[:, heads.NEEDED].tolist()] if len(tokens) > 1 else [1.0]
    return Judgement(float(output[0, heads.ANSWERS]), needed, _softmax(means[:, heads.DIRECT]).tolist())


def _parts(words: list[str], roles: Vectors) -> list[str]:
    if roles[:, 1:3].max(0).min() < _SURE_OF_A_PART:
        return []
    chosen = roles.argmax(1).tolist()
    return [" ".join(word for word, role in zip(words, chosen, strict=True) if role in (0, part)) for part in (1, 2)]


def _softmax(logits: Vectors) -> Vectors:
    raised = np.exp(logits - logits.max(-1, keepdims=True))
    return raised / raised.sum(-1, keepdims=True)
