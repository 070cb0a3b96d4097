"""The two ways in which a plan stops short of a figure. `why` is for the user."""

from pipeline.errors import QuestionError
from pipeline.notes import Note


class Stop(QuestionError):
    def __init__(self, why: Note) -> None:
        super().__init__(why)
        self.why = why


class Doubt(Stop):
    """The plan fits its table, but a figure would be a guess."""


class NotInTable(Stop):
    """The table lacks a column, a row or a period that the plan asks for, or the plan makes no sense."""
