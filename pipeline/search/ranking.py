"""From keyword and vector hits to a short list: fuse, rerank, then prefer the trusted and the new."""

from dataclasses import dataclass, field
from datetime import date

from pipeline.models.protocols import Reranker
from pipeline.records import Candidate, Passage

KEPT = 5
RERANKED = 8
RERANKED_FIRST = 4
CLEAR_WINNER = 5.0  # reranker logit
VECTOR_WEIGHT = 0.7  # against 1 for keywords; of 0.5 to 1.5, it put the answer in the top eight most often

# All in the reranker's logits. Trust and date count only among passages this close to the best one.
ABOUT_EQUAL = 3.0
TRUST_STEP = 6.0  # more than ABOUT_EQUAL and DATE_STEP together, so that trust comes first
DATE_STEP = 3.0

_TRUST_RANK = {"low": 0, "normal": 1, "high": 2}


@dataclass(frozen=True)
class Ranking:
    """`notes` are for the user. `expired` are the best of the passages that are out of date."""

    kept: list[Passage]
    candidates: list[Candidate]
    notes: list[str] = field(default_factory=list)
    expired: list[Passage] = field(default_factory=list)


def is_expired(passage: Passage) -> bool:
    return passage["valid_until"] is not None and passage["valid_until"] < date.today().isoformat()


def in_context(passage: Passage, text: str | None = None) -> str:
    """The passage, or a part of it, after the title and heading that it leans on without repeating."""
    text = passage["text"] if text is None else text
    names = dict.fromkeys(name[:120] for name in (passage["title"], passage["heading"]) if name)
    context = " - ".join(name for name in names if not text.startswith(name))
    return f"{context}: {text}" if context else text


def fuse(passages: list[Passage], keyword: list[float | None], vector: list[float | None]) -> list[Candidate]:
    """Best first. Each search's scores are scaled from 0, its worst hit, to 1, its best."""
    candidates = [
        Candidate(
            passage=passage,
            keyword=by_keyword,
            vector=by_vector,
            fused=round(scaled_keyword + VECTOR_WEIGHT * scaled_vector, 4),
            rerank=None,
            trust=None,
            date=None,
            score=None,
            dropped="ranked too low by keyword and vector to be reranked",
        )
        for passage, by_keyword, by_vector, scaled_keyword, scaled_vector in zip(
            passages, keyword, vector, _scaled(keyword), _scaled(vector), strict=True
        )
    ]
    return sorted(candidates, key=lambda each: (-each["fused"], each["passage"]["source"]))


def rerank(query: str, candidates: list[Candidate], reranker: Reranker) -> None:
    scores = reranker.score(query, [in_context(each["passage"]) for each in candidates]) if candidates else []
    for candidate, score in zip(candidates, scores, strict=True):
        candidate["rerank"] = candidate["passage"]["score"] = round(score, 3)


def rerank_enough(query: str, candidates: list[Candidate], reranker: Reranker) -> list[Candidate]:
    """The candidates that were reranked. After a clear winner, only those that trust or date could lift are."""
    first, later = candidates[:RERANKED_FIRST], candidates[RERANKED_FIRST:RERANKED]
    rerank(query, first, reranker)
    best = max((each["passage"] for each in first), key=lambda passage: passage["score"], default=None)
    if best and best["score"] >= CLEAR_WINNER:
        later = [each for each in later if is_preferred(each["passage"], best)]
    rerank(query, later, reranker)
    return first + later


def is_preferred(passage: Passage, other: Passage) -> bool:
    """For its trust or its date."""
    pair = [passage, other]
    return sum(preference(passage, pair)) > sum(preference(other, pair))


def keep_best(reranked: list[Candidate], keep: int) -> list[Passage]:
    if not reranked:
        return []
    by_relevance = sorted(reranked, key=lambda each: -each["passage"]["score"])
    least = by_relevance[0]["passage"]["score"] - ABOUT_EQUAL
    equals = [each["passage"] for each in by_relevance if each["passage"]["score"] >= least]
    for place, candidate in enumerate(by_relevance):
        passage = candidate["passage"]
        candidate["trust"], candidate["date"] = preference(passage, equals) if place < len(equals) else (0.0, 0.0)
        candidate["score"] = round(passage["score"] + (candidate["trust"] or 0) + (candidate["date"] or 0), 3)
        candidate["dropped"] = f"not among the best {keep} after reranking"
    kept = sorted(by_relevance, key=lambda each: -(each["score"] or 0))[:keep]
    for candidate in kept:
        candidate["dropped"] = None
    return [each["passage"] for each in kept]


def preference(passage: Passage, equals: list[Passage]) -> tuple[float, float]:
    """What trust and date add to a passage's score, among passages that answer about equally well."""
    trust = _TRUST_RANK[passage["trust"]] - min(_TRUST_RANK[each["trust"]] for each in equals)
    dates = sorted({each["date"] for each in equals if each["date"] and each["trust"] == passage["trust"]})
    if len(dates) < 2:
        return trust * TRUST_STEP, 0.0
    newness = dates.index(passage["date"]) / (len(dates) - 1) if passage["date"] else 0.5
    return trust * TRUST_STEP, round(newness * DATE_STEP, 3)


def _scaled(scores: list[float | None]) -> list[float]:
    known = [score for score in scores if score is not None]
    low, high = min(known, default=0), max(known, default=0)
    return [0.0 if score is None else (score - low) / (high - low) if high > low else 1.0 for score in scores]
