"""How many tokens a text may cost a language model whose tokenizer is not at hand. Errs high."""

import re

_PIECE = re.compile(r" ?([A-Za-z]+)|.", re.DOTALL)
_UNPRONOUNCEABLE = re.compile(r"[^aeiouyAEIOUY]{5}|.[A-Z]|.{17}")


def estimate_tokens(text: str) -> int:
    """Small vocabularies spend a token on each digit, mark and byte of Korean, so only plain words count for less."""
    return sum(_cost(piece) for piece in _PIECE.finditer(text))


def clip_to_tokens(text: str, limit: int) -> str:
    """The longest start of `text` that is estimated at `limit` tokens or fewer."""
    spent = 0
    for piece in _PIECE.finditer(text):
        spent += _cost(piece)
        if spent > limit:
            return text[: piece.start()]
    return text


def _cost(piece: re.Match[str]) -> int:
    word = piece[1]
    if word is None:
        return len(piece[0].encode(errors="replace"))
    return len(word) if _UNPRONOUNCEABLE.search(word) else len(word) // 4 + 1
