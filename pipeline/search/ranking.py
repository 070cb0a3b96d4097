"""From keyword and vector hits to a short list: fuse, rerank, then prefer the trusted and the new."""

import math
import threading
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from pipeline.language.passages import context_for, in_context, sentences_of
from pipeline.language.question import Question
from pipeline.language.terms import query_terms, terms
from pipeline.models.local import Models
from pipeline.models.protocols import Judgement, JudgeModel
from pipeline.models.runtime import cores
from pipeline.notes import Note
from pipeline.records import Candidate, Passage, passage_key
from pipeline.search.precedence import one_overrules, preference
from pipeline.settings import Settings

KEPT = 7
NEIGHBOUR_WEIGHT = 0.25  # an answer often stands beside the passage that names its subject
_LEAST_FUSED = 0.01  # 0 is for a passage that was not found
_NARROWEST = 0.15  # cosines; in a small library the worst hit may be a good one
MATCH_WEIGHT = 3.0  # log-odds between a passage that both searches put first and one that neither finds

# The sifter reads candidates in rounds, up to these ranks, while any is likely to beat the best so far.
ROUNDS = (4, 6, 8, 10, 12, 14, 16, 18, 20, 22)

# The most that an unread candidate is likely to score. It falls with its match and its rank.
_CEILING, _LESS_BY_MATCH, _LESS_BY_RANK = 5.0, 5.0, 0.2

# In log-odds
ABOUT_EQUAL = 2.0  # trust and date count only among passages this close to the best one
NEAR = -2.0  # from here on, a passage is on the question's topic

# Questions queue for the cores. If all shared them, one that needs many rounds would wait for the crowd in each round.
_SIFTING = threading.Semaphore(max(2, cores()))


@dataclass(frozen=True)
class SearchOptions:
    """The settings that a search heeds."""

    candidates: int | None
    keyword_weight: float

    @classmethod
    def of(cls, settings: Settings) -> "SearchOptions":
        return cls(settings.candidates, settings.keyword_weight)


@dataclass(frozen=True)
class Ranking:
    """`question` is as it was searched for, with its acronyms spelt out. `notes` are for the user."""

    question: Question
    kept: list[Passage]
    candidates: list[Candidate]
    notes: list[Note] = field(default_factory=list)


def together(rankings: list[Ranking]) -> Ranking:
    """The rankings of a question's parts as one. A passage that several found keeps its best scores."""
    if len(rankings) == 1:
        return rankings[0]
    found = [each for ranking in rankings for each in ranking.candidates]
    found.sort(key=lambda each: (not each["dropped"], each["rerank"] is not None, each["rerank"] or 0))
    candidates = {passage_key(each["passage"]): each for each in found}
    kept = {passage_key(each): each for ranking in rankings for each in ranking.kept}
    matches = [{passage_key(each["passage"]): each["fused"] for each in ranking.candidates} for ranking in rankings]
    for passage in [*kept.values(), *(each["passage"] for each in candidates.values())]:
        passage["match"] = [each.get(passage_key(passage), 0.0) for each in matches]
        passage.pop("nearness", None)  # it was measured for whole questions only
    notes = [each for ranking in rankings for each in ranking.notes]
    return Ranking(rankings[-1].question, list(kept.values()), list(candidates.values()), notes)


def ranked(found: list[Candidate]) -> list[Candidate]:
    """The best first, whichever were kept, so that a passage has one rank wherever it is shown."""
    return sorted(found, key=lambda each: (each["score"] is None, -(each["score"] or 0)))


def fuse(
    passages: list[Passage],
    keyword: list[float | None],
    vector: list[float | None],
    keyword_weight: float = Settings.keyword_weight,
    *,
    is_indexing: bool = False,
) -> list[Candidate]:
    """Best first. `fused` is 1 for the best, and falls towards 0."""
    fused = fused_scores(keyword, vector, keyword_weight, is_indexing=is_indexing)
    by_place = {passage_key(each): score for each, score in zip(passages, fused, strict=True) if not each["row"]}
    fused = [
        (score + NEIGHBOUR_WEIGHT * max(by_place.get((each["source"], each["id"] + step), 0) for step in (-1, 1)))
        / (1 + NEIGHBOUR_WEIGHT)
        for each, score in zip(passages, fused, strict=True)
    ]
    best = max(fused, default=1)
    candidates = [
        Candidate(
            passage=passage,
            keyword=by_keyword,
            vector=by_vector,
            fused=round(max(_LEAST_FUSED, score + 1 - best), 4),
            rerank=None,
            trust=None,
            date=None,
            score=None,
            dropped="ranked too low by keyword and vector to be reranked",
        )
        for passage, by_keyword, by_vector, score in zip(passages, keyword, vector, fused, strict=True)
    ]
    for candidate in candidates:
        candidate["passage"]["match"] = [candidate["fused"]]
    return sorted(candidates, key=lambda each: (-each["fused"], each["passage"]["source"]))


def unsearched(passage: Passage) -> Candidate:
    """For a passage that is to be read although neither search found it."""
    return fuse([passage], [None], [None])[0]


def fused_scores(
    keyword: list[float | None],
    vector: list[float | None],
    keyword_weight: float = Settings.keyword_weight,
    *,
    is_indexing: bool = False,
) -> list[float]:
    """While vectors are still being made, a passage that has none yet must not lose to those that have."""
    # Without vectors, words are all there is.
    weight = keyword_weight or float(all(cosine is None for cosine in vector))
    return [
        (weight * words + (words if is_indexing and cosine is None else meaning)) / (weight + 1)
        for words, meaning, cosine in zip(_scaled(keyword, math.inf), _scaled(vector, _NARROWEST), vector, strict=True)
    ]


def lower(candidate: Candidate, by: float) -> None:
    """Its fused score, for a reason that neither search can see."""
    candidate["fused"] = round(max(_LEAST_FUSED, candidate["fused"] - by), 4)
    candidate["passage"]["match"] = [candidate["fused"]]


def judgements(model: JudgeModel, question: str, passages: Sequence[Passage]) -> list[Judgement]:
    return model.read(question, list(map(sentences_of, passages)), list(map(context_for, passages)))


def rerank(question: str, candidates: list[Candidate], models: Models, match_weight: float = MATCH_WEIGHT) -> None:
    """The search's score counts too: the sifter can be taken in by the right kind of answer on another subject."""
    passages = [each["passage"] for each in candidates]
    if not passages:
        return
    if models.reranker:
        scores = models.reranker.score(question, list(map(in_context, passages)))
    else:
        scores = [each.log_odds for each in judgements(models.sifter, question, passages)]
    for candidate, score in zip(candidates, scores, strict=True):
        candidate["rerank"] = round(score, 3)
        candidate["passage"]["score"] = round(score - match_weight * (1 - candidate["fused"]), 3)


def rerank_enough(question: str, candidates: list[Candidate], models: Models, count: int | None = None) -> None:
    """Exactly the first `count`, where one is given."""
    with _SIFTING:
        rerank(question, candidates[: count or ROUNDS[0]], models)
        for first, last in pairwise(() if count else ROUNDS):
            best = max([NEAR, *(each["passage"]["score"] for each in candidates[:first] if each["rerank"] is not None)])
            rerank(question, [each for each in candidates[first:last] if _ceiling(each, first) > best], models)


def _ceiling(candidate: Candidate, rank: int) -> float:
    return _CEILING - _LESS_BY_MATCH * (1 - candidate["fused"]) - _LESS_BY_RANK * rank


def best_answer(candidates: list[Candidate]) -> Candidate | None:
    answering = (each for each in candidates if each["rerank"] is not None and each["rerank"] >= NEAR)
    return max(answering, key=lambda each: each["passage"]["score"], default=None)


def is_near(question: str, candidate: Candidate, models: Models) -> bool:
    """Whether a passage is on the question's topic, by any of the three searches, even if it lacks the answer."""
    if candidate["rerank"] is None:
        return False
    asked = set(query_terms(question))
    shared = asked & set(terms(in_context(candidate["passage"])))
    is_related = (candidate["vector"] or 0) >= models.embedder.related
    return candidate["rerank"] >= NEAR or is_related or 3 * len(shared) >= len(asked) > 0


def keep_best(candidates: list[Candidate], keep: int, rivals: Sequence[Candidate] = ()) -> list[Passage]:
    """Also keeps the likeliest of the `rivals` that overrule the best, however it scores."""
    if not (reranked := [each for each in candidates if each["rerank"] is not None]):
        return []
    by_relevance = sorted(reranked, key=lambda each: -each["passage"]["score"])
    least = (by_relevance[0]["rerank"] or 0) - ABOUT_EQUAL
    equals = [each["passage"] for each in by_relevance if (each["rerank"] or 0) >= least]
    for candidate in by_relevance:
        passage = candidate["passage"]
        candidate["trust"], candidate["date"] = preference(passage, equals) if passage in equals else (0.0, 0.0)
        candidate["score"] = round(passage["score"] + (candidate["trust"] or 0) + (candidate["date"] or 0), 3)
        candidate["dropped"] = f"not among the best {keep} after reranking"
    kept = sorted(by_relevance, key=lambda each: -(each["score"] or 0))[:keep]
    meant = [each for each in rivals if one_overrules(each["passage"], by_relevance[0]["passage"])]
    kept += [each for each in sorted(meant, key=lambda each: -(each["rerank"] or 0))[:1] if each not in kept]
    for candidate in kept:
        candidate["dropped"] = None
    return [each["passage"] for each in kept]


def _scaled(scores: list[float | None], narrowest: float) -> list[float]:
    """1 for the best hit, and 0 for the worst unless that lies within `narrowest` of the best."""
    known = [score for score in scores if score is not None]
    low, high = min(known, default=0), max(known, default=0)
    width = max(high - low, min(narrowest, abs(high)), 1e-9)
    return [0.0 if score is None else 1 - (high - score) / width for score in scores]
