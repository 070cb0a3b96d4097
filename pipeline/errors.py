"""Failures that a user can act on."""

from pipeline.notes import Note, say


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
