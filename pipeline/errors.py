"""Failures that a user can act on."""

import logging

from pipeline.notes import Note, note, say


class GlassragError(Exception):
    """The message is one line, fit to show: what failed and what to do about it. `str` gives it in English."""

    @property
    def message(self) -> Note | str:
        return self.args[0] if self.args else ""

    def __str__(self) -> str:
        return say(self.message)


class SettingError(GlassragError):
    pass


class QuestionError(GlassragError):
    pass


class ReadError(GlassragError):
    """One file cannot be read. Other files are unaffected."""


class LibraryError(GlassragError):
    pass


class ModelError(GlassragError):
    pass


def message_of(error: BaseException) -> Note | str:
    return error.message if isinstance(error, GlassragError) else str(error)


def problem_of(error: Exception) -> Note | str:
    """What to show where work in the background has failed. A bug's details go to the log."""
    if isinstance(error, GlassragError):
        return error.message
    logging.getLogger(__name__).error("Work in the background failed", exc_info=error)
    return note("Something went wrong in Glassrag. The terminal has the details.")
