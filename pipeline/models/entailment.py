"""Judges whether a text supports a claim, in any two languages. Only written answers need it, so it loads late."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np
from tokenizers import Encoding

from pipeline.models.preparation import PreparedModel
from pipeline.models.protocols import softmax


@dataclass(frozen=True)
class Inference:
    """Probabilities. What is left of 1 is that the text does not say."""

    entailed: float
    contradicted: float


class Entailment(Protocol):
    def judge(self, pairs: Sequence[tuple[str, str]]) -> list[Inference]:
        """Each pair is a text and a claim. Raises ModelError."""


class LocalEntailment:
    def __init__(self, model: PreparedModel) -> None:
        self._model = model

    def judge(self, pairs: Sequence[tuple[str, str]]) -> list[Inference]:
        if not pairs:
            return []
        encodings = [self._encoded(*pair) for pair in pairs]
        outputs = iter(self._model.network.run([each for each in encodings if each]))
        return [_inference(next(outputs)) if each else Inference(0.0, 0.0) for each in encodings]

    def _encoded(self, text: str, claim: str) -> Encoding | None:
        """The text may be cut to fit, but never the claim, whose end would then pass unread."""
        tokenizer = self._model.tokenizer
        premise, hypothesis = (tokenizer.encode(each, add_special_tokens=False) for each in (text, claim))
        room = self._model.manifest["window"] - tokenizer.num_special_tokens_to_add(True) - len(hypothesis)
        if room <= 0:
            return None
        premise.truncate(room)
        return tokenizer.post_process(premise, hypothesis)


def _inference(logits: np.ndarray) -> Inference:
    entailed, _, contradicted = softmax(logits)
    return Inference(float(entailed), float(contradicted))
