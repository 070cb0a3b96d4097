"""The models that run on this machine."""

from collections.abc import Sequence

import numpy as np

from pipeline.models.encoding import encode_pairs, encode_windows
from pipeline.models.entailment import Entailment, LocalEntailment
from pipeline.models.judge import ReplacedJudge, SentenceJudge
from pipeline.models.messages import MessageParser
from pipeline.models.preparation import PreparedModel, Progress
from pipeline.models.protocols import Embedder, JudgeModel, Parser, Reranker, Vectors
from pipeline.models.specs import EMBEDDER, ENTAILMENT, JUDGE, SIFTER, ModelSpec, spec_of
from pipeline.settings import Settings

_PAIR_WINDOW = 320
# Cosines: see `Embedder.usual` and `Embedder.related`.
_USUAL = 0.6
_RELATED = 0.56
_RELATED_ELSEWHERE = 0.3  # low, since a related passage keeps a confidential question off the web


class LocalEmbedder:
    def __init__(self, model: PreparedModel) -> None:
        self._model = model
        self.identity = model.spec.identity
        self.related = _RELATED if model.spec == EMBEDDER else _RELATED_ELSEWHERE
        self.usual = _USUAL if model.spec == EMBEDDER else None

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
        # The table ranker was trained on the default embedder's view of words.
        is_default = self.embedder.identity == EMBEDDER.identity
        self.word_embedder = self.embedder if is_default else LocalEmbedder(PreparedModel(EMBEDDER, settings.cache))
        sifter = prepared(SIFTER)
        self.sifter: JudgeModel = SentenceJudge(sifter)
        self.parser: Parser = MessageParser(sifter)
        self.reranker = cross_encoder(settings.reranker_model)  # without one, the sifter ranks
        replacement = cross_encoder(settings.judge_model)
        self.judge: JudgeModel = ReplacedJudge(replacement) if replacement else SentenceJudge(prepared(JUDGE))
        self._on_demand = PreparedModel(ENTAILMENT, settings.cache)
        self.entailment: Entailment = LocalEntailment(self._on_demand)

    @property
    def progress(self) -> Progress | None:
        """A first download or conversion that is under way."""
        return next((model.progress for model in (*self._prepared, self._on_demand) if model.progress), None)

    def warm_up(self) -> None:
        for model in self._prepared:
            _ = model.network, model.tokenizer
