"""The two ways in which a table question stops short of a figure."""

from pipeline.notes import Note, say


class Doubt(Exception):
    """The question is about this table, but a figure would be a guess. `why` is for the user."""

    def __init__(self, why: Note) -> None:
        super().__init__(say(why))
        self.why = why


class NotInTable(Exception):
    """The table lacks a column, a row or a period that is asked for, or the question is not understood."""
