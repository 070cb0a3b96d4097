"""Failures that callers tell apart. Keyword search works through both of the vector index's."""

from pipeline.errors import LibraryError


class VectorsUnavailable(LibraryError):
    """The Chroma server does not answer. Its contents may well be fine."""


class NotEmpty(LibraryError):
    """A restore would erase documents or chats."""


class NoSuchDocument(LibraryError):
    pass


class ReadOnly(LibraryError):
    """It is shared with this person, who may not change it."""


class IndexDamaged(LibraryError):
    """Chroma's contents cannot be trusted, and must be rebuilt from the record."""
