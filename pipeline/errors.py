"""Failures that a user can act on."""


class GlassragError(Exception):
    """The message is one line, fit to show: what failed and what to do about it."""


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
