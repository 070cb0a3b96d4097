"""A comparison as the JSON that every interface gives."""

from typing_extensions import TypedDict

from pipeline.comparing import wording
from pipeline.comparing.changes import Change, Comparison, Kind
from pipeline.comparing.words import Concern
from pipeline.notes import say


class ChangedClause(TypedDict):
    """A side is null where the clause is not in it. A mark is the start and end of differing words, in characters."""

    kind: Kind
    old: str | None
    new: str | None
    old_location: str | None
    new_location: str | None
    old_marks: list[tuple[int, int]]
    new_marks: list[tuple[int, int]]
    concerns: list[Concern]
    moved: bool
    position: int


class Compared(TypedDict):
    """Changes with `concerns` come first, and `position` gives the document's order. `warnings` name unread text."""

    summary: str
    warnings: list[str]
    changes: list[ChangedClause]


def compared_of(comparison: Comparison) -> Compared:
    warnings, changes = list(map(say, comparison.warnings)), list(map(_clause_of, comparison.changes))
    return Compared(summary=say(wording.summary(comparison)), warnings=warnings, changes=changes)


def _clause_of(change: Change) -> ChangedClause:
    old, new = change.old, change.new
    return ChangedClause(
        kind=change.kind,
        old=old.text or None,
        new=new.text or None,
        old_location=wording.place(old) if old.text else None,
        new_location=wording.place(new) if new.text else None,
        old_marks=old.marks,
        new_marks=new.marks,
        concerns=change.concerns,
        moved=change.moved,
        position=change.position,
    )
