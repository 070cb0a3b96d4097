"""The stages at which words can be lost, and what a diagnosis gives."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from pipeline.chats.choices import Changes
from pipeline.evaluation.lost.fates import Fate
from pipeline.evaluation.lost.places import Piece
from pipeline.notes import Note, note

Stage = Literal[
    "unknown",
    "other_branch",
    "not_read",
    "outside",
    "cut",
    "not_found",
    "ranked_low",
    "under_threshold",
    "left_out",
    "not_lost",
]

# The further the words got, the later.
STAGES: dict[Stage, Note] = {
    "unknown": note("Cannot be told"),
    "other_branch": note("The run took another branch"),
    "not_read": note("Not read from the file"),
    "outside": note("Outside the documents searched"),
    "cut": note("Cut in two"),
    "not_found": note("Not found by the search"),
    "ranked_low": note("Ranked too low"),
    "under_threshold": note("Under the threshold"),
    "left_out": note("Left out of the quotation"),
    "not_lost": note("Not lost"),
}
WAY: tuple[Stage, ...] = ("not_read", "cut", "not_found", "ranked_low", "under_threshold", "left_out")


@dataclass(frozen=True)
class Rerun:
    label: Note
    changes: Changes
    is_afresh: bool = False


AGAIN = Rerun(note("Ask again"), Changes(web_mode="off"), is_afresh=True)


@dataclass(frozen=True)
class Loss:
    """`pieces` show where the words stand, each with its fate if the run saw it. For words that were not read, it is
    the nearest text, and `lacking` has the words that this lacks.

    `places` counts the run's passages that hold them. `reruns` would test the diagnosis, as would cutting the document
    at `passage_size`.
    """

    stage: Stage
    why: Note | str
    pieces: Sequence[tuple[Piece, Fate | None]] = ()
    reruns: Sequence[Rerun] = ()
    passage_size: int | None = None
    places: int = 1
    lacking: Sequence[str] = ()

    @property
    def progress(self) -> int:
        return list(STAGES).index(self.stage)
