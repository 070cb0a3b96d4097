"""Cuts an extraction into chunks of whole sentences that fit the embedding model's window."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import takewhile

from pipeline.language.sentences import Span, sentence_spans
from pipeline.language.structure import contents_entries, date_of, lead_ins
from pipeline.records import PATH_SEPARATOR, Block, Chunk, Extraction

CountTokens = Callable[[Sequence[str]], list[int]]

CHUNK_TOKENS = 200  # the default passage size, and that of web pages
_LONGEST_PIECE = 2000  # characters; text without sentence ends is cut before it is ever counted
_LONG_ROW = 2  # chunks; a shorter row stays whole
_LINE = re.compile(r"^.*\S", re.MULTILINE)
_LISTED = ("item", "code")


@dataclass(frozen=True)
class _Piece:
    """A sentence, a line of code or a whole row. `opens` says that it is its block's first."""

    start: int
    end: int
    tokens: int
    block: Block
    opens: bool = False


def cut_into_chunks(extraction: Extraction, count_tokens: CountTokens, limit: int = CHUNK_TOKENS) -> list[Chunk]:
    """Every character but white space, asides and tables of contents lands in exactly one chunk."""
    text, entries = extraction.text, contents_entries(extraction.blocks)
    blocks = [
        replace(each, kind="aside", row=None) if at in entries else each for at, each in enumerate(extraction.blocks)
    ]
    governing = dict(zip(map(id, blocks), lead_ins(blocks), strict=True))
    pieces = list(_pieces(blocks, text, count_tokens, limit))
    chunks: list[Chunk] = []
    for group in _groups(text, pieces, limit):
        gap = text[chunks[-1].end if chunks else 0 : group[0].start]
        lead_in, date = governing[id(group[0].block)], date_of(group[-1].block)
        chunks.append(replace(_chunk(text, group), lead_in=lead_in, date=date, gap=None if gap.strip() else gap))
    return chunks


def _pieces(given: list[Block], text: str, count_tokens: CountTokens, limit: int) -> Iterator[_Piece]:
    blocks = [(block, _spans(block, count_tokens, limit)) for block in given]
    texts = [block.text[a : min(b, a + _LONGEST_PIECE)] for block, its_spans in blocks for a, b in its_spans or ()]
    counts, offset = iter(count_tokens(texts)), 0
    for block, its_spans in blocks:
        if its_spans is None:
            yield _Piece(offset, offset + len(block.text), 0, block, opens=True)
        else:
            whole = (_Piece(offset + start, offset + end, next(counts), block) for start, end in its_spans)
            fitted = (piece for each in whole for piece in _fitted(text, each, count_tokens, limit))
            yield from (piece if number else replace(piece, opens=True) for number, piece in enumerate(fitted))
        offset += len(block.text) + 2


def _spans(block: Block, count_tokens: CountTokens, limit: int) -> list[Span] | None:
    """None for a row that stays whole."""
    if block.kind == "aside":
        return []
    if block.kind == "code":
        return [line.span() for line in _LINE.finditer(block.text)]
    most = _LONG_ROW * limit
    if block.row and (len(block.text) <= 2 * most or count_tokens([block.text[: 2 * _LONGEST_PIECE]])[0] <= most):
        return None
    return sentence_spans(block.text)


def _fitted(text: str, piece: _Piece, count_tokens: CountTokens, limit: int) -> Iterator[_Piece]:
    """Halves an over-long sentence, at a line, cell or clause where it has one near the middle."""
    length = piece.end - piece.start
    if len(text[piece.start : piece.end].strip()) < 2 or (piece.tokens <= limit and length <= _LONGEST_PIECE):
        yield piece
        return
    low, high = piece.start + length // 3, piece.end - length // 3
    cuts = (text.rfind(mark, low, high) + 1 for mark in ("\n", "| ", "; ", ", ", " "))
    cut = next((cut for cut in cuts if piece.start < cut < piece.end), piece.start + length // 2)
    for start, end in (
        (piece.start, piece.start + len(text[piece.start : cut].rstrip())),
        (piece.end - len(text[cut : piece.end].lstrip()), piece.end),
    ):
        if start < end:
            tokens = count_tokens([text[start:end]])[0] if end - start <= _LONGEST_PIECE else limit + 1
            yield from _fitted(text, _Piece(start, end, tokens, piece.block), count_tokens, limit)


def _groups(text: str, pieces: list[_Piece], limit: int) -> Iterator[list[_Piece]]:
    group: list[_Piece] = []
    tokens = 0
    for index, piece in enumerate(pieces):
        if group and (_must_part(text, group, piece) or not _has_room(text, pieces, index, tokens, limit)):
            yield group
            group, tokens = [], 0
        group.append(piece)
        tokens += piece.tokens
    if group:
        yield group


def _has_room(text: str, pieces: list[_Piece], index: int, tokens: int, limit: int) -> bool:
    before, piece = pieces[index - 1], pieces[index]
    if before.block.kind == "heading" or _leads(text, before, piece):
        cuts_code = piece.block.kind == "code" and limit - tokens < _block_tokens(pieces, index, limit) <= limit
        return tokens + piece.tokens <= limit and not cuts_code
    # Short paragraphs share a chunk; a full paragraph is a topic of its own.
    new_topic = piece.opens and piece.block.kind not in _LISTED and tokens > limit / 2
    return not new_topic and tokens + _room_wanted(text, pieces, index, limit) <= limit


def _leads(text: str, piece: _Piece, following: _Piece) -> bool:
    """As a question leads to its answer, and a colon to what it announces."""
    return piece.block.kind != "code" and text[piece.end - 1] in ("?？:：" if following.opens else "?？")


def _room_wanted(text: str, pieces: list[_Piece], index: int, limit: int) -> int:
    """The tokens of what starts here and should stay together: an item, a command, or a lead with what it leads to."""
    piece, ahead = pieces[index], pieces[index + 1 : index + limit]
    if ahead and _leads(text, piece, ahead[0]):
        led = ahead[0].block
        run = takewhile(lambda p: p.block is led or (p.block.kind in _LISTED and not p.block.opens), ahead)
        return min(limit, piece.tokens + sum(each.tokens for each in run))
    if piece.opens and piece.block.kind in _LISTED and (whole := _block_tokens(pieces, index, limit)) <= limit:
        return whole
    return piece.tokens


def _block_tokens(pieces: list[_Piece], index: int, limit: int) -> int:
    run = takewhile(lambda each: each.block is pieces[index].block, pieces[index : index + limit + 1])
    return sum(each.tokens for each in run)


def _must_part(text: str, group: list[_Piece], piece: _Piece) -> bool:
    before, block = group[-1].block, piece.block
    if not piece.opens:
        return False
    follows_an_aside = text[group[-1].end : piece.start].strip()
    if before.row or block.row or (before.page, before.date) != (block.page, block.date) or follows_an_aside:
        return True
    if before.kind == "heading":
        return False
    # A chunk that does not show whose text it starts with needs its path to say so.
    unnamed = before.heading != block.heading and not _names_its_owner(group[0])
    return block.kind == "heading" or block.opens or before.location != block.location or unnamed


def _names_its_owner(piece: _Piece) -> bool:
    owner = piece.block.heading.rpartition(PATH_SEPARATOR)[2]
    return piece.opens and bool(owner) and owner in piece.block.text[: len(owner) + 16]


def _chunk(text: str, group: list[_Piece]) -> Chunk:
    start, end, block = group[0].start, group[-1].end, group[-1].block
    if block.row and not group[0].opens:
        first_cell = block.text.partition(" | ")[0][:80]
        path = PATH_SEPARATOR.join(filter(None, (block.heading, first_cell)))
        return Chunk(text[start:end], start, end, block.location, path, block.page, None)
    if len(group) == 1:
        return Chunk(text[start:end], start, end, block.location, block.heading, block.page, block.row)
    paths = {piece.block.heading for piece in group if piece.block.kind != "heading"} or {block.heading}
    levels = zip(*(path.split(PATH_SEPARATOR) for path in paths), strict=False)
    shared = PATH_SEPARATOR.join(names[0] for names in takewhile(lambda names: len(set(names)) == 1, levels))
    return Chunk(text[start:end], start, end, block.location, shared, block.page, block.row)
