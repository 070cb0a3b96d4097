"""Failures of the vector index. Keyword search works through both."""

from pipeline.errors import LibraryError


class VectorsUnavailable(LibraryError):
    """The Chroma server does not answer. Its contents may well be fine."""


class IndexDamaged(LibraryError):
    """Chroma's contents cannot be trusted, and must be rebuilt from the record."""
