"""Cuts an extraction into chunks of whole sentences that fit the embedding model's window."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from pipeline.language.sentences import Span, sentence_spans
from pipeline.records import Block, Chunk, Extraction

CountTokens = Callable[[Sequence[str]], list[int]]

CHUNK_TOKENS = 126  # the default embedder's window, less its two marker tokens
_LONGEST_PIECE = 2000  # characters; text without sentence ends is cut before it is ever counted


@dataclass(frozen=True)
class _Piece:
    start: int
    end: int
    tokens: int
    block: Block


def cut_into_chunks(extraction: Extraction, count_tokens: CountTokens, limit: int = CHUNK_TOKENS) -> list[Chunk]:
    """Every character but white space lands in exactly one chunk. A table row is a chunk, however long."""
    text = extraction.text
    return [_chunk(text, group) for group in _groups(_pieces(extraction, text, count_tokens, limit), limit)]


def _pieces(extraction: Extraction, text: str, count_tokens: CountTokens, limit: int) -> Iterator[_Piece]:
    located: list[tuple[Span, Block]] = []
    offset = 0
    for block in extraction.blocks:
        spans = [(0, len(block.text))] if block.row else sentence_spans(block.text)
        located += [((offset + start, offset + end), block) for start, end in spans]
        offset += len(block.text) + 2
    counts = iter(count_tokens([text[a : min(b, a + _LONGEST_PIECE)] for (a, b), block in located if not block.row]))
    for (start, end), block in located:
        if block.row:
            yield _Piece(start, end, 0, block)
        else:
            yield from _fitted(text, _Piece(start, end, next(counts), block), count_tokens, limit)


def _fitted(text: str, piece: _Piece, count_tokens: CountTokens, limit: int) -> Iterator[_Piece]:
    """Halves an over-long sentence, at a line or clause where it has one near the middle."""
    length = piece.end - piece.start
    if length < 2 or (piece.tokens <= limit and length <= _LONGEST_PIECE):
        yield piece
        return
    low, high = piece.start + length // 3, piece.end - length // 3
    cuts = (text.rfind(mark, low, high) + 1 for mark in ("\n", "; ", ", ", " "))
    cut = next((cut for cut in cuts if piece.start < cut < piece.end), piece.start + length // 2)
    for start, end in (
        (piece.start, piece.start + len(text[piece.start : cut].rstrip())),
        (piece.end - len(text[cut : piece.end].lstrip()), piece.end),
    ):
        tokens = count_tokens([text[start:end]])[0] if end - start <= _LONGEST_PIECE else limit + 1
        yield from _fitted(text, _Piece(start, end, tokens, piece.block), count_tokens, limit)


def _groups(pieces: Iterator[_Piece], limit: int) -> Iterator[list[_Piece]]:
    group: list[_Piece] = []
    tokens = 0
    for piece in pieces:
        if group and (tokens + piece.tokens > limit or _parts_from(group[-1].block, piece.block, tokens / limit)):
            yield group
            group, tokens = [], 0
        group.append(piece)
        tokens += piece.tokens
    if group:
        yield group


def _parts_from(before: Block, block: Block, fullness: float) -> bool:
    if before is block:
        return False
    if before.row or block.row or before.page != block.page:
        return True
    if before.kind == "heading":
        return False
    # Short paragraphs and list items share a chunk; a full paragraph is a topic of its own.
    return block.kind == "heading" or before.location != block.location or fullness > 0.5


def _chunk(text: str, group: list[_Piece]) -> Chunk:
    start, end, block = group[0].start, group[-1].end, group[-1].block
    return Chunk(text[start:end], start, end, block.location, block.heading, block.page, block.row)
