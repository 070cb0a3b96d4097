"""The judge that runs on this machine: which passage wins, and how the others stand to it."""

from collections.abc import Sequence
from dataclasses import replace

from pipeline.judging.grades import Finding, Grade, Relation, scored_sentences
from pipeline.judging.readings import Reading, read
from pipeline.judging.relations import lacks, relation, run_alike
from pipeline.judging.signals import REPLACES, mismatch, weighed
from pipeline.language.passages import sentences_of
from pipeline.language.question import Question
from pipeline.models.local import Models
from pipeline.models.protocols import probability
from pipeline.records import Passage, passage_key
from pipeline.search.places import heading_named
from pipeline.search.precedence import preference

_MOST_SIFTED = 16
_MAY_BE_MEANT = 0.2


class TrainedJudge:
    def __init__(self, models: Models, also: Sequence[Passage] = ()) -> None:
        """It reads the passages that the search ranked best, and `also` these."""
        self._models, self._also = models, set(map(passage_key, also))

    def grade(self, parts: Sequence[Question], passages: Sequence[Passage], threshold: float) -> Grade:
        if not passages:
            return Grade(success=False, confidence=0.0, threshold=threshold, signals={}, findings=[], preferred=False)
        findings: list[Finding] = []
        winners = []
        for part, question in enumerate(parts):
            best, *others = self.readings(question, part, passages)
            related = {each.position: relation(question, each, best, threshold, self._models) for each in others}
            rivals = [best, *(each for each in others if related[each.position] == "rival")]
            winner = max(rivals, key=lambda each: sum(preference(each.passage, [one.passage for one in rivals])))
            in_order = [_as_sure_as(best, winner), *(each for each in [best, *others] if each is not winner)]
            found = [_finding(question, part, each, related.get(each.position, "rival")) for each in in_order]
            wants_topic = self._models.parser.parse(question.text).wants_topic
            if level := heading_named(question.text, winner.passage, wants_topic=wants_topic):
                found[0]["section"] = level
            findings += found
            winners.append((in_order[0], winner is not best))
        winner, preferred = max(winners, key=lambda each: each[0].log_odds)
        confidence = round(probability(winner.log_odds), 4)
        return Grade(
            success=confidence >= threshold,
            confidence=confidence,
            threshold=threshold,
            signals=weighed(winner.signals),
            findings=findings,
            preferred=preferred,
        )

    def readings(self, question: Question, part: int, passages: Sequence[Passage]) -> list[Reading]:
        """Best first. A language model is also given whole sections, of which the search ranked only a few passages."""
        also = [at for at, each in enumerate(passages) if passage_key(each) in self._also]
        ranked = [at for at, each in enumerate(passages) if "score" in each and mismatch(each, part) < 1]
        chosen = dict.fromkeys([*(ranked or range(len(passages)))[:_MOST_SIFTED], *also])
        return read(question, part, {at: passages[at] for at in chosen}, self._models, also)


def _as_sure_as(best: Reading, winner: Reading) -> Reading:
    """A correction need not share the question's words. It counts for as much as the statement that it replaces."""
    return replace(winner, signals=winner.signals | {REPLACES: max(0.0, best.log_odds - winner.log_odds)})


def _finding(question: Question, part: int, reading: Reading, related: Relation) -> Finding:
    sentences = scored_sentences(reading.passage, reading.judgement)
    # Of two sentences that make the same statement, one may be about someone else than the question names.
    texts, direct = sentences_of(reading.passage), reading.direct
    alike = [at for at, text in enumerate(texts) if run_alike(text, reading.sentence)]
    for at in (each for each in alike if sentences[each]["needed"] >= _MAY_BE_MEANT):
        if lacks(question, texts[direct], texts[at]) and not lacks(question, texts[at], texts[direct]):
            direct = at
    for at in (each for each in alike if lacks(question, texts[each], texts[direct])):
        sentences[at]["needed"] = 0.0
    return Finding(
        part=part,
        passage=reading.position,
        confidence=round(probability(reading.log_odds), 4),
        sentences=sentences,
        direct=direct,
        relation=related,
    )
