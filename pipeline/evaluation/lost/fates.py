"""What a run did with each passage that it saw."""

from dataclasses import dataclass
from itertools import takewhile

from pipeline.chats.records import Turn
from pipeline.graph.steps import GRADE, REVIEW
from pipeline.judging.grades import Grade
from pipeline.notes import Note
from pipeline.records import Passage, passage_key
from pipeline.search.ranking import ranked


@dataclass(frozen=True)
class Grading:
    """One `grade` step. `withheld` is the review's reason for dropping the answer that followed it."""

    passages: list[Passage]
    grade: Grade
    flag: int
    withheld: Note | str


@dataclass(frozen=True)
class Fate:
    """`rank` is the passage's among `candidates` in all, and `hit` its rank by keywords and vectors alone.

    `grading` is None unless it was kept. `confidence` is None unless the judge read it.
    """

    passage: Passage
    rank: int | None = None
    hit: int | None = None
    candidates: int = 0
    was_sifted: bool = False
    dropped: str | None = None
    grading: Grading | None = None
    confidence: float | None = None
    is_cited: bool = False

    @property
    def progress(self) -> tuple[bool, bool, float, bool, int]:
        """The further it got, the greater."""
        is_usable = self.dropped != "expired"
        return self.is_cited, self.grading is not None, self.confidence or 0, is_usable, -(self.rank or 0)


def fates_in(turn: Turn) -> list[Fate]:
    """A passage that two searches found is there twice. The furthest come first."""
    cited = {passage_key(each["passage"]) for each in turn.citations}
    grades = [at for at, step in enumerate(turn.steps) if step.node == GRADE and "evidence" in step.update]
    fates = [each for at in grades for each in _fates_at(turn, at, cited)]
    seen = {passage_key(each.passage) for each in fates}
    # A quotation may run on into a passage that no search found.
    beside = {passage_key(each["passage"]): each["passage"] for each in turn.citations}
    fates += [Fate(passage, is_cited=True) for key, passage in beside.items() if key not in seen]
    return sorted(fates, key=lambda each: each.progress, reverse=True)


def _fates_at(turn: Turn, position: int, cited: set[tuple[str, int]]) -> list[Fate]:
    state, update = turn.state_before(position), turn.steps[position].update
    following = takewhile(lambda step: step.node != GRADE, turn.steps[position + 1 :])
    reviews = (step.update for step in following if step.node == REVIEW)
    withheld = next((each.get("reason", "") for each in reviews if each.get("success_flag") == 0), "")
    grading = Grading(state["passages"], update["evidence"], update["success_flag"], withheld)
    findings = sorted(grading.grade["findings"], key=lambda each: each["confidence"])
    sure = {passage_key(grading.passages[each["passage"]]): each["confidence"] for each in findings}
    kept = {passage_key(each): each for each in grading.passages}
    lines = ranked(state.get("candidates", []))
    hits = {passage_key(each["passage"]): at for at, each in enumerate(state.get("candidates", []), 1)}
    fates = [
        Fate(
            line["passage"],
            rank=rank,
            hit=hits[key],
            candidates=len(lines),
            was_sifted=line["rerank"] is not None,
            dropped=None if key in kept else line["dropped"],
            grading=grading if key in kept else None,
            confidence=sure.get(key),
            is_cited=key in cited,
        )
        for rank, line in enumerate(lines, 1)
        for key in [passage_key(line["passage"])]
    ]
    return fates + [
        Fate(passage, grading=grading, confidence=sure.get(key), is_cited=key in cited)
        for key, passage in kept.items()
        if key not in hits
    ]
