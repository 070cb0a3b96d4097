"""The judge that runs on this machine."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from pipeline.judging.grades import Finding, Grade, Relation, Sentence
from pipeline.judging.signals import MATCH, Style, mismatch, signals, weighed
from pipeline.language.passages import context_for, in_context, sentences_of, spans_of
from pipeline.language.terms import query_terms, terms
from pipeline.models.heads import split_follow_up
from pipeline.models.local import Models
from pipeline.models.protocols import Judgement, Reading, probability
from pipeline.records import Passage
from pipeline.search.ranking import ABOUT_EQUAL, MATCH_WEIGHT, is_preferred, preference

_CHECKED = 3
_CONTENDS = 2.5  # log-odds behind the best
_SAME_MATTER = 0.09  # cosine, above that of a shared topic
_SURE_BY_ITSELF = 1.5  # the judge's log-odds
_BEYOND_DOUBT = 0.9
_ALIKE = 0.4  # the share of their terms that two sentences have in common

_QUIZ = 0.5
# The reader knows only English, and is slow. It is asked where it could change the outcome.
_READ = 2
_WORTH_READING = -3.0  # the judge's log-odds


@dataclass(frozen=True)
class Examination:
    passage: Passage
    judgement: Judgement
    reading: Reading | None
    style: Style
    signals: dict[str, float]

    @property
    def log_odds(self) -> float:
        return sum(weighed(self.signals, self.style).values())

    @property
    def direct(self) -> int:
        return self.judgement.direct.index(max(self.judgement.direct))

    @cached_property
    def sentence(self) -> str:
        return sentences_of(self.passage)[self.direct]


class LocalJudge:
    def __init__(self, models: Models) -> None:
        self._models = models

    def grade(self, parts: Sequence[str], passages: Sequence[Passage], threshold: float) -> Grade:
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
            signals=weighed(best.signals, best.style),
            findings=findings,
            preferred=preferred,
        )

    def examine(self, question: str, part: int, passages: Sequence[Passage]) -> list[Examination]:
        judged = self._models.judge.read(question, list(map(sentences_of, passages)), list(map(context_for, passages)))
        is_quiz = not split_follow_up(question)[0] and self._models.judge.parse(question).quiz >= _QUIZ
        style: Style = "quiz" if is_quiz else "everyday"
        chosen = _contenders(part, passages, judged) if is_quiz else []
        relevance = self._relevance(question, passages, chosen)
        readings = self._readings(question, passages, [at for at in chosen if judged[at].log_odds >= _WORTH_READING])
        examined = []
        for at, (passage, judgement) in enumerate(zip(passages, judged, strict=True)):
            found = signals(question, part, passage, judgement, relevance[at], readings.get(at))
            examined.append(Examination(passage, judgement, readings.get(at), style, found))
        return examined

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

    def _relevance(self, question: str, passages: Sequence[Passage], chosen: list[int]) -> list[float]:
        """Training taught the judge what answers, and cost it some of its sense of subject. Its base model keeps that.

        Only the chosen are worth the time, and the rest count as the worst of those.
        """
        if not chosen:
            return [0.0] * len(passages)
        scores = self._models.relevance.score(question, [in_context(passages[at]) for at in chosen])
        return [scores[chosen.index(at)] if at in chosen else min(scores) for at in range(len(passages))]

    def _readings(self, question: str, passages: Sequence[Passage], likeliest: list[int]) -> dict[int, Reading]:
        chosen = [at for at in likeliest[:_READ] if _is_english_prose(passages[at])]
        if not (chosen and question.isascii()):
            return {}
        return dict(
            zip(chosen, self._models.reader.read(question, [in_context(passages[at]) for at in chosen]), strict=True)
        )


def _contenders(part: int, passages: Sequence[Passage], judged: list[Judgement]) -> list[int]:
    """The passages that a second opinion could make the winner, likeliest first."""
    scores = [judged[at].log_odds - MATCH_WEIGHT * mismatch(each, part) for at, each in enumerate(passages)]
    best = sorted(range(len(passages)), key=lambda at: -scores[at])[:_CHECKED]
    return [at for at in best if scores[at] >= scores[best[0]] - _CONTENDS]


def _is_english_prose(passage: Passage) -> bool:
    return not passage["row"] and sum(map(str.isascii, passage["text"])) > 0.9 * len(passage["text"])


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
    spans, judgement, reading = spans_of(examined.passage), examined.judgement, examined.reading
    sentences = [
        Sentence(start=a, end=b, needed=round(p, 3)) for (a, b), p in zip(spans, judgement.needed, strict=True)
    ]
    for sentence, text in zip(sentences, sentences_of(examined.passage), strict=True):
        if _run_alike(text, examined.sentence) and _lacks(question, text, examined.sentence):
            sentence["needed"] = 0.0  # the same statement about someone else
    if reading and reading.margin > 0:
        start = reading.start - (len(in_context(examined.passage)) - len(examined.passage["text"]))
        for sentence in sentences:
            if sentence["start"] <= start < sentence["end"]:
                sentence["needed"] = 1.0
    return Finding(
        part=part,
        passage=position,
        confidence=round(probability(examined.log_odds), 4),
        sentences=sentences,
        direct=examined.direct,
        relation=relation,
    )
