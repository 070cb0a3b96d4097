"""Has passages read for one question: all by the sifter, and by the judge those that could change the outcome."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property

from pipeline.judging.signals import JUDGE, MATCH, SIFTER, signals, weighed
from pipeline.language.passages import sentences_of
from pipeline.language.question import Question
from pipeline.models.local import Models
from pipeline.models.protocols import Judgement
from pipeline.records import Passage
from pipeline.search.precedence import is_preferred
from pipeline.search.ranking import judgements

# What the judge reads, at four times the sifter's cost
FIRST_READ = 2
MOST_READ = 6
MOST_RIVALS = 2  # besides, of those that could win by trust or date
HOPELESS = -3.0  # log-odds after sifting
CONTENDS = 2.0  # log-odds behind the best that it has read


@dataclass(frozen=True)
class Reading:
    """Of `passages[position]`. `judgement` is the judge's if it read the passage, and otherwise the sifter's."""

    position: int
    passage: Passage
    judgement: Judgement
    signals: dict[str, float]

    @cached_property
    def log_odds(self) -> float:
        return sum(weighed(self.signals).values())

    @property
    def by_itself(self) -> float:
        """The log-odds whatever the search made of it, since a correction may share few words with the question."""
        return sum(weighed(self.signals | {MATCH: 0.0}).values())

    @property
    def direct(self) -> int:
        return self.judgement.direct.index(max(self.judgement.direct))

    @cached_property
    def sentence(self) -> str:
        return sentences_of(self.passage)[self.direct]


def read(
    question: Question, part: int, passages: dict[int, Passage], models: Models, in_any_case: Collection[int] = ()
) -> list[Reading]:
    """Best first. `passages` are by their positions."""
    sifted = judgements(models.sifter, question, list(passages.values()))
    readings = {}
    for (at, passage), judgement in zip(passages.items(), sifted, strict=True):
        found = signals(question, part, passage, wants_topic=models.parser.parse(question.text).wants_topic)
        readings[at] = Reading(at, passage, judgement, found | {SIFTER: judgement.log_odds})
    chosen = list(dict.fromkeys([*_next_to_read(list(readings.values())), *in_any_case]))
    while chosen:
        judged = judgements(models.judge, question, [passages[at] for at in chosen])
        for at, judgement in zip(chosen, judged, strict=True):
            readings[at] = Reading(at, passages[at], judgement, readings[at].signals | {JUDGE: judgement.log_odds})
        chosen = _next_to_read(list(readings.values()))
    return sorted(readings.values(), key=lambda each: (JUDGE not in each.signals, -each.log_odds))


def _next_to_read(readings: list[Reading]) -> list[int]:
    """Two at a time, one for each core of a small laptop."""
    done = [each for each in readings if JUDGE in each.signals]
    left = sorted((each for each in readings if JUDGE not in each.signals), key=lambda each: -each.log_odds)
    if not done:
        return [each.position for each in left[:FIRST_READ] if each.log_odds > HOPELESS]
    best = max(done, key=lambda each: each.log_odds)
    least = max(best.log_odds - CONTENDS, HOPELESS)
    contenders = [each for each in left if each.log_odds >= least][: max(0, MOST_READ - len(done))]
    rivals = [each for each in left if each.by_itself >= -1 and is_preferred(each.passage, best.passage)]
    waiting = [*contenders, *rivals[: MOST_READ + MOST_RIVALS - len(done)]]
    return list(dict.fromkeys(each.position for each in waiting))[:2]
