"""The models that run on this machine."""

from collections.abc import Sequence

import numpy as np
from tokenizers import Encoding

from pipeline.models.encoding import encode_pairs, encode_windows
from pipeline.models.entailment import Entailment, LocalEntailment
from pipeline.models.judge import ReplacedJudge, TrainedJudge
from pipeline.models.preparation import PreparedModel, Progress
from pipeline.models.protocols import Embedder, JudgeModel, Reader, Reading, Reranker, Vectors
from pipeline.models.specs import EMBEDDER, ENTAILMENT, JUDGE, READER, RELEVANCE, ModelSpec, spec_of
from pipeline.settings import Settings

_PAIR_WINDOW = 320
_RELATED = 0.56
_RELATED_ELSEWHERE = 0.3  # low, since a related passage keeps a confidential question off the web
_LONGEST_ANSWER = 40  # tokens


class LocalEmbedder:
    def __init__(self, model: PreparedModel) -> None:
        self._model = model
        self.identity = model.spec.identity
        self.related = _RELATED if model.spec == EMBEDDER else _RELATED_ELSEWHERE

    def count_tokens(self, texts: Sequence[str]) -> list[int]:
        return [len(each) for each in self._model.tokenizer.encode_batch_fast(list(texts), add_special_tokens=False)]

    def embed_passages(self, texts: Sequence[str]) -> Vectors:
        prompts = self._model.manifest["prompts"]
        return self._embed(prompts.get("document") or prompts.get("passage", ""), texts)

    def embed_query(self, query: str) -> Vectors:
        return self._embed(self._model.manifest["prompts"].get("query", ""), [query])[0]

    def _embed(self, prompt: str, texts: Sequence[str]) -> Vectors:
        """A text past the window, such as a long table row, is the mean of its windows, so none of it is lost."""
        tokenizer, window = self._model.tokenizer, self._model.manifest["window"]
        windows = [encode_windows(tokenizer, prompt + text, window) for text in texts]
        outputs = iter(self._model.network.run([each for group in windows for each in group]))
        vectors = np.array([sum(len(each) * next(outputs) for each in group) for group in windows], dtype=np.float32)
        return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-12)


class LocalReranker:
    def __init__(self, model: PreparedModel) -> None:
        self._model = model

    def score(self, query: str, texts: Sequence[str]) -> list[float]:
        pairs = encode_pairs(self._model.tokenizer, query, texts, _PAIR_WINDOW)
        return [float(logits[0]) for logits in self._model.network.run(pairs)]


class LocalReader:
    def __init__(self, model: PreparedModel) -> None:
        self._model = model

    def read(self, question: str, texts: Sequence[str]) -> list[Reading]:
        pairs = encode_pairs(self._model.tokenizer, question, texts, _PAIR_WINDOW)
        return [_best_span(*each) for each in zip(pairs, self._model.network.run(pairs), strict=True)]


def _best_span(pair: Encoding, logits: Vectors) -> Reading:
    inside = [index for index, sequence in enumerate(pair.sequence_ids) if sequence == 1]
    if not inside:
        return Reading(0, 0, -20.0)
    spans = logits[inside, 0, None] + logits[None, inside, 1]
    allowed = np.tril(np.triu(np.ones_like(spans, dtype=bool)), _LONGEST_ANSWER)
    first, last = np.unravel_index(np.where(allowed, spans, -np.inf).argmax(), spans.shape)
    offsets = pair.offsets
    return Reading(offsets[inside[first]][0], offsets[inside[last]][1], float(spans[first, last] - logits[0].sum()))


class Models:
    """Constructing it loads nothing."""

    def __init__(self, settings: Settings) -> None:
        self._prepared: list[PreparedModel] = []

        def prepared(spec: ModelSpec) -> PreparedModel:
            self._prepared.append(PreparedModel(spec, settings.cache))
            return self._prepared[-1]

        def cross_encoder(name: str | None) -> Reranker | None:
            return LocalReranker(prepared(spec_of("scorer", name))) if name else None

        self.embedder: Embedder = LocalEmbedder(prepared(spec_of("embedder", settings.embedding_model)))
        trained, replacement = TrainedJudge(prepared(JUDGE)), cross_encoder(settings.judge_model)
        self.judge: JudgeModel = ReplacedJudge(replacement, trained) if replacement else trained
        self.reranker = cross_encoder(settings.reranker_model)  # without one, the judge ranks
        self.relevance: Reranker = LocalReranker(prepared(RELEVANCE))
        self.reader: Reader = LocalReader(prepared(READER))
        self._on_demand = PreparedModel(ENTAILMENT, settings.cache)
        self.entailment: Entailment = LocalEntailment(self._on_demand)

    @property
    def progress(self) -> Progress | None:
        """A first download or conversion that is under way."""
        return next((model.progress for model in (*self._prepared, self._on_demand) if model.progress), None)

    def warm_up(self) -> None:
        for model in self._prepared:
            _ = model.network, model.tokenizer
