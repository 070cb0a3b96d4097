"""The judge that runs on this machine."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from pipeline.judging.grades import Finding, Grade, Relation, Sentence
from pipeline.judging.signals import MATCH, signals, weighed
from pipeline.language.passages import context_for, in_context, sentences_of, spans_of
from pipeline.language.question import Question
from pipeline.language.terms import query_terms, terms
from pipeline.models.local import Models
from pipeline.models.protocols import Judgement, probability
from pipeline.records import Passage
from pipeline.search.ranking import ABOUT_EQUAL, is_preferred, preference

_SAME_MATTER = 0.09  # cosine, above that of a shared topic
_SURE_BY_ITSELF = 1.5  # the judge's log-odds
_BEYOND_DOUBT = 0.9
_ALIKE = 0.4  # the share of their terms that two sentences have in common


@dataclass(frozen=True)
class Examination:
    passage: Passage
    judgement: Judgement
    signals: dict[str, float]

    @property
    def log_odds(self) -> float:
        return sum(weighed(self.signals).values())

    @property
    def direct(self) -> int:
        return self.judgement.direct.index(max(self.judgement.direct))

    @cached_property
    def sentence(self) -> str:
        return sentences_of(self.passage)[self.direct]


class TrainedJudge:
    def __init__(self, models: Models, also: Sequence[Passage] = ()) -> None:
        """It reads the passages that the search ranked, and `also` these."""
        self._models, self._also = models, also

    def grade(self, parts: Sequence[Question], passages: Sequence[Passage], threshold: float) -> Grade:
        if not passages:
            return Grade(success=False, confidence=0.0, threshold=threshold, signals={}, findings=[], preferred=False)
        findings: list[Finding] = []
        winners = []
        for part, question in enumerate(parts):
            examined = self.examine(question, part, passages)
            by_odds = sorted(range(len(passages)), key=lambda at: -examined[at].log_odds)
            examined = [_whatever_its_wording(each, examined[by_odds[0]]) for each in examined]
            related = {at: self._relation(question, examined[at], examined[by_odds[0]], threshold) for at in by_odds}
            rivals = [at for at in by_odds if related[at] == "rival"]
            winner = max(
                rivals, key=lambda at: sum(preference(passages[at], [passages[n] for n in rivals])), default=by_odds[0]
            )
            findings += [
                _finding(question, part, at, examined[at], related[at]) for at in dict.fromkeys([winner, *by_odds])
            ]
            winners.append((examined[winner], winner != by_odds[0]))
        best, preferred = max(winners, key=lambda each: each[0].log_odds)
        confidence = round(probability(best.log_odds), 4)
        return Grade(
            success=confidence >= threshold,
            confidence=confidence,
            threshold=threshold,
            signals=weighed(best.signals),
            findings=findings,
            preferred=preferred,
        )

    def examine(self, question: Question, part: int, passages: Sequence[Passage]) -> list[Examination]:
        judged = self._models.judge.read(question, list(map(sentences_of, passages)), list(map(context_for, passages)))
        return [
            Examination(passage, judgement, signals(question, part, passage, judgement))
            for passage, judgement in zip(passages, judged, strict=True)
        ]

    def _relation(self, question: str, other: Examination, best: Examination, threshold: float) -> Relation:
        """Trust and date choose among rivals. Without the last test, a new file could win with any doubtful passage."""
        if _is_sibling(question, other, best):
            return "sibling"
        least = min(best.judgement.log_odds - ABOUT_EQUAL, _SURE_BY_ITSELF)
        if probability(other.log_odds) < threshold or other.judgement.log_odds < least:
            return None
        if other is best or other.passage["source"] == best.passage["source"]:
            return "rival" if other is best else None
        said, own = self._models.embedder.embed_passages([best.sentence, other.sentence])
        is_alike = said @ own >= self._models.embedder.related + _SAME_MATTER
        return "rival" if is_alike or probability(other.log_odds) >= _BEYOND_DOUBT else None


def _whatever_its_wording(other: Examination, best: Examination) -> Examination:
    """A source that is more or less trusted, or of another date, does not lose for sharing fewer words."""
    is_ranked = is_preferred(other.passage, best.passage) or is_preferred(best.passage, other.passage)
    if not is_ranked or other.judgement.log_odds < _SURE_BY_ITSELF:
        return other
    return replace(other, signals=other.signals | {MATCH: 0.0})


def _is_sibling(question: str, other: Examination, best: Examination) -> bool:
    lacks_a_term = _lacks(question, in_context(other.passage), in_context(best.passage))
    return lacks_a_term and _run_alike(best.sentence, other.sentence)


def _run_alike(first: str, second: str) -> bool:
    said, own = set(terms(first)), set(terms(second))
    return len(said & own) >= _ALIKE * len(said | own)


def _lacks(question: str, text: str, beside: str) -> bool:
    """Whether `text` lacks a term of the question that `beside` has."""
    return bool(set(query_terms(question)) & set(terms(beside)) - set(terms(text)))


def _finding(question: str, part: int, position: int, examined: Examination, relation: Relation) -> Finding:
    spans, judgement = spans_of(examined.passage), examined.judgement
    sentences = [
        Sentence(start=a, end=b, needed=round(p, 3)) for (a, b), p in zip(spans, judgement.needed, strict=True)
    ]
    for sentence, text in zip(sentences, sentences_of(examined.passage), strict=True):
        if _run_alike(text, examined.sentence) and _lacks(question, text, examined.sentence):
            sentence["needed"] = 0.0  # the same statement about someone else
    return Finding(
        part=part,
        passage=position,
        confidence=round(probability(examined.log_odds), 4),
        sentences=sentences,
        direct=examined.direct,
        relation=relation,
    )
