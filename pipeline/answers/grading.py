"""Decides whether passages answer a question, and which of them answers it best."""

import math
from collections.abc import Sequence

from typing_extensions import TypedDict

from pipeline.answers.flag import reasons, weights
from pipeline.answers.flag.signals import Examination, examine
from pipeline.answers.rivals import contradict, is_about_another, restates
from pipeline.language.sentences import sentences
from pipeline.models.local import Models
from pipeline.records import Passage
from pipeline.search.ranking import is_preferred, preference

MOST_EXAMINED = 3
SURE = 0.7  # below this confidence, the next passages are examined too
_RULED_OUT = 0.05  # confidence
_CONTENDS = 4.0  # reranker logits below the best passage
_HOPELESS = -7.0
_ABOUT_EQUAL = 1.0  # log-odds


class Finding(TypedDict):
    """How surely `passages[passage]` answers. `sentences` are `[start, end, score]`, the answering one first."""

    passage: int
    confidence: float
    sentences: list[list[float]]


class Grade(TypedDict):
    """`signals` add up to the log-odds of `confidence`. The winner is the first of `findings`."""

    success: bool
    confidence: float
    threshold: float
    reason: str
    signals: dict[str, float]
    findings: list[Finding]


def grade_passages(query: str, passages: Sequence[Passage], models: Models, threshold: float) -> Grade:
    if not passages:
        reason = reasons.nothing_found(query)
        return Grade(success=False, confidence=0.0, threshold=threshold, reason=reason, signals={}, findings=[])
    examined: dict[int, Examination] = {}
    for index in contenders(passages):
        examined[index] = examine(query, passages[index], passages, models)
        if _confidence(examined[index]) >= max(SURE, threshold):
            break
    closest = winner = max(examined, key=lambda index: _confidence(examined[index]))
    success = _confidence(examined[closest]) >= threshold
    if success:
        said = _answering_sentence(passages[closest], examined[closest])
        for index, passage in enumerate(passages):
            if index not in examined and _may_rival(query, passage, passages[closest], said):
                examined[index] = examine(query, passage, passages, models)
        winner = _preferred(query, passages, examined, closest, threshold)
        by = "trust" if passages[winner]["trust"] != passages[closest]["trust"] else "date"
        reason = reasons.why(query, examined[winner], by if winner != closest else None)
    else:
        if _confidence(examined[closest]) < _RULED_OUT:  # then the passage on the subject explains it best
            winner = max(examined, key=lambda at: (examined[at].has_the_name, examined[at].signals["relevance"]))
        reason = reasons.why_not(query, examined[winner])
    order = sorted(examined, key=lambda index: (index != winner, -_confidence(examined[index])))
    return Grade(
        success=success,
        confidence=round(_confidence(examined[winner]), 4),
        threshold=threshold,
        reason=reason,
        signals={name: round(added, 2) for name, added in weights.contributions(examined[winner].signals).items()},
        findings=[_finding(index, examined[index]) for index in order],
    )


def contenders(passages: Sequence[Passage]) -> list[int]:
    """The passages that could turn out to answer, by relevance alone, so that trust cannot hide one."""
    scores = [passage.get("score", 0.0) for passage in passages]
    best, *others = sorted(range(len(passages)), key=lambda index: -scores[index])[:MOST_EXAMINED]
    return [best, *(index for index in others if scores[index] >= max(scores[best] - _CONTENDS, _HOPELESS))]


def _may_rival(query: str, passage: Passage, closest: Passage, said: str) -> bool:
    """Whether another document's passage is worth the models' time: it could win, or it seems to disagree."""
    if passage["source"] == closest["source"]:
        return False
    own = sentences(passage["text"])
    if any(contradict(query, said, each) for each in own):
        return True
    is_close = passage.get("score", 0.0) >= closest.get("score", 0.0) - _CONTENDS
    return is_preferred(passage, closest) and (is_close or any(restates(said, each) for each in own))


def _preferred(
    query: str, passages: Sequence[Passage], examined: dict[int, Examination], closest: int, threshold: float
) -> int:
    """Among those that answer about equally well, the more trusted, then the newer."""
    said, least = _answering_sentence(passages[closest], examined[closest]), _log_odds(examined[closest]) - _ABOUT_EQUAL

    def is_equal(index: int) -> bool:
        own = _answering_sentence(passages[index], examined[index])
        if is_about_another(query, said, own):
            return False
        is_alike = restates(said, own) or contradict(query, said, own)
        return _confidence(examined[index]) >= threshold and (_log_odds(examined[index]) >= least or is_alike)

    equals = [index for index in examined if is_equal(index)]
    among = [passages[index] for index in equals]
    return max(equals, key=lambda index: (sum(preference(passages[index], among)), _confidence(examined[index])))


def _answering_sentence(passage: Passage, examination: Examination) -> str:
    start, end = examination.sentences[0][0]
    return passage["text"][start:end]


def _confidence(examination: Examination) -> float:
    return 1 / (1 + math.exp(-_log_odds(examination)))


def _log_odds(examination: Examination) -> float:
    return sum(weights.contributions(examination.signals).values())


def _finding(index: int, examination: Examination) -> Finding:
    scored = [[start, end, round(score, 2)] for (start, end), score in examination.sentences]
    return Finding(passage=index, confidence=round(_confidence(examination), 4), sentences=scored)
