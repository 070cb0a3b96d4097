"""Stand-ins for the models that judge by shared words, so that most tests need no download and no time."""

import zlib

import numpy as np

from pipeline.language.question import Question
from pipeline.language.terms import query_terms, terms
from pipeline.models import entailment
from pipeline.models.protocols import Judgement, Parse

INTENTS = {
    "hello": "greeting",
    "안녕하세요": "greeting",
    "thanks": "thanks",
    "which documents": "documents",
    "summarise": "summary",
    "요약": "summary",
    "are you sure": "sure",
    "tell me more": "more",
    "that is wrong": "wrong",
    "the first one": "first",
    "the second one": "second",
    "and": "follow-up",
    "그럼": "follow-up",
}


def overlap(query, text):
    """The share of the query's terms that the text holds, by their first five letters."""
    wanted = {term[:5] for term in query_terms(query)}
    return len(wanted & {term[:5] for term in terms(text)}) / max(1, len(wanted))


class FakeEmbedder:
    related = 0.6
    usual = None

    def __init__(self, dimensions=64, identity=None):
        self.dimensions = dimensions
        self.identity = identity or f"fake-{dimensions}"
        self.embedded = 0

    def count_tokens(self, texts):
        return [len(text.split()) for text in texts]

    def embed_passages(self, texts):
        self.embedded += len(texts)
        return np.array([self.embed_query(text) for text in texts], dtype=np.float32)

    def embed_query(self, query):
        vector = np.full(self.dimensions, 1e-3, dtype=np.float32)
        for term in terms(query):
            vector[zlib.crc32(f"{self.identity} {term}".encode()) % self.dimensions] += 1
        return vector / np.linalg.norm(vector)


class FakeParser:
    """It knows a message's intent only from `INTENTS`, and splits a question only at " and also "."""

    def parse(self, message):
        said = message.lower().strip("?!. ")
        intent = next((intent for opening, intent in INTENTS.items() if f"{said} ".startswith(f"{opening} ")), "search")
        return Parse({intent: 1.0}, message.split(" and also ") if " and also " in message else [])


class FakeJudge:
    def read(self, question, texts, contexts):
        return [self._judgement(question, text, context) for text, context in zip(texts, contexts, strict=True)]

    def _judgement(self, question, sentences, context):
        asked = Question.read(question)
        earlier, latest = " ".join(asked.earlier), asked.text
        whole = f"{context} {' '.join(sentences)}"
        shared = overlap(latest, whole) * (1 if not earlier or overlap(earlier, whole) else 0.8)
        shares = [overlap(latest, each) for each in sentences]
        best = [float(number == shares.index(max(shares))) for number in range(len(shares))]
        return Judgement(12 * shared - 6.6 + max(shares) / 10, best if any(shares) else [1.0] * len(best), best)


class FakeEntailment:
    """A text supports a claim when it holds about two thirds of the claim's words or more."""

    def judge(self, pairs):
        return [entailment.Inference(float(overlap(claim, text) > 0.6), 0.0) for text, claim in pairs]


_WORDS = FakeEmbedder(384)  # as wide as the table ranker needs, though it can make nothing of them


class FakeModels:
    """A passage answers when it holds about two thirds of the question's words or more."""

    progress = None

    def __init__(self, embedder=None):
        self.embedder = embedder or FakeEmbedder()
        self.word_embedder = _WORDS
        self.sifter, self.judge, self.parser = FakeJudge(), FakeJudge(), FakeParser()
        self.reranker = None
        self.entailment = FakeEntailment()

    def warm_up(self):
        pass
