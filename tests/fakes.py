"""Stand-ins for the models that judge by shared words, so that most tests need no download and no time."""

import zlib

import numpy as np

from pipeline.language.sentences import sentence_spans
from pipeline.language.terms import query_terms, terms
from pipeline.models.entailment import Judgement
from pipeline.models.protocols import Reading


def overlap(query, text):
    """The share of the query's terms that the text holds, by their first five letters."""
    wanted = {term[:5] for term in query_terms(query)}
    return len(wanted & {term[:5] for term in terms(text)}) / max(1, len(wanted))


class FakeEmbedder:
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


class FakeReranker:
    def score(self, query, texts):
        return [20 * overlap(query, text) - 10 for text in texts]


class FakeReader:
    def read(self, question, texts):
        readings = []
        for text in texts:
            start, end = max(sentence_spans(text), key=lambda span: overlap(question, text[span[0] : span[1]]))
            readings.append(Reading(start, end, 24 * overlap(question, text) - 12))
        return readings


class FakeEntailment:
    """A text supports a claim when it holds about two thirds of the claim's words or more."""

    def judge(self, pairs):
        return [Judgement(float(overlap(claim, text) > 0.6), 0.0) for text, claim in pairs]


class FakeModels:
    """A passage answers when it holds about two thirds of the question's words or more."""

    progress = None

    def __init__(self, embedder=None):
        self.embedder = embedder or FakeEmbedder()
        self.reranker = FakeReranker()
        self.reader = FakeReader()
        self.entailment = FakeEntailment()

    def warm_up(self):
        pass
