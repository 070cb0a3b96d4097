"""Reads a file as if it were added, and stores nothing."""

from pathlib import Path

from pipeline.errors import ReadError
from pipeline.language.chunking import CountTokens, cut_into_chunks
from pipeline.library import erasure
from pipeline.library.records import Incoming
from pipeline.notes import Worded, note
from pipeline.readers.isolation import read_document
from pipeline.readers.text.decoding import known_encoding
from pipeline.records import Chunk, Passage, bare_passage


def preview(
    offer: Incoming, home: Path, count_tokens: CountTokens, passage_size: int
) -> tuple[list[Passage], list[Worded]]:
    """Its passages, which belong to no document, and the reader's warnings. Raises ReadError."""
    encoding = known_encoding(offer.encoding or "")
    with erasure.workspace(home) as workspace:
        path = offer.content if isinstance(offer.content, Path) else workspace / f"upload{offer.suffix}"
        if isinstance(offer.content, bytes):
            path.write_bytes(offer.content)
        extraction = read_document(path, offer.name, offer.password, encoding, workspace)
    if not (chunks := cut_into_chunks(extraction, count_tokens, passage_size)):
        raise ReadError(note("It holds no text."))
    return as_passages(offer.name, chunks), extraction.warnings


def as_passages(name: str, chunks: list[Chunk]) -> list[Passage]:
    return [
        bare_passage(number, each.text)
        | {"source": name, "heading": each.heading, "location": each.location}
        | {"page": each.page, "row": each.row, "gap": each.gap}
        for number, each in enumerate(chunks)
    ]
