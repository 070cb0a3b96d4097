"""Decides whether passages answer a question."""

import math
from collections.abc import Sequence

from typing_extensions import TypedDict

from pipeline.models.local import Models
from pipeline.records import Passage


class Finding(TypedDict):
    """How surely `passages[passage]` answers, and where in its text."""

    passage: int
    confidence: float
    start: int
    end: int


class Grade(TypedDict):
    success: bool
    confidence: float
    threshold: float
    reason: str
    signals: dict[str, float]
    findings: list[Finding]


def grade_passages(query: str, passages: Sequence[Passage], models: Models, threshold: float) -> Grade:
    best = max((passage.get("score", 0.0) for passage in passages), default=-20.0)
    confidence = 1 / (1 + math.exp(-(best - 1) / 2))
    success = bool(passages) and confidence >= threshold
    reason = "The best passage answers the question." if success else "No passage answers the question."
    return Grade(
        success=success,
        confidence=confidence,
        threshold=threshold,
        reason=reason,
        signals={"reranker": best},
        findings=[],
    )
