"""Text into tokens that fit a model's window."""

from collections.abc import Sequence

from tokenizers import Encoding, Tokenizer

_CHARACTERS_A_TOKEN = 16  # generous; spares tokenizing text that the window could never hold


def encode_pairs(tokenizer: Tokenizer, question: str, texts: Sequence[str], window: int) -> list[Encoding]:
    """The question takes half of the window at most, and each text is cut to the rest."""
    question, asked = _head(tokenizer, question, window // 2)
    room = window - asked - tokenizer.num_special_tokens_to_add(True)

    def encode(text: str) -> Encoding:
        pair = tokenizer.encode(question, text[: room * _CHARACTERS_A_TOKEN])
        return pair if len(pair) <= window else tokenizer.encode(question, _head(tokenizer, text, room)[0])

    return list(map(encode, texts))


def encode_windows(tokenizer: Tokenizer, text: str, window: int) -> list[Encoding]:
    """All of the text, in as many windows as it needs."""
    encoding = tokenizer.encode(text, add_special_tokens=False)
    encoding.truncate(window - tokenizer.num_special_tokens_to_add(False))
    first = tokenizer.post_process(encoding)
    return [first, *first.overflowing]


def _head(tokenizer: Tokenizer, text: str, room: int) -> tuple[str, int]:
    """The start of the text that fits, and its tokens. The tokenizer is shared, so its own truncation stays off."""
    text = text[: room * _CHARACTERS_A_TOKEN]
    while len(encoding := tokenizer.encode(text, add_special_tokens=False)) > room:
        text = text[: min(encoding.offsets[room][0], len(text) - 1)]
    return text, len(encoding)
