"""What the sifter and the judge read, and what they put out for each token. Training and answering share this."""

from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate

from tokenizers import Encoding, Tokenizer

from pipeline.language.passages import without_addresses
from pipeline.models.encoding import encode_pairs

WINDOW = 320

INTENTS = (
    *("search", "follow-up", "greeting", "thanks", "goodbye", "help", "documents", "summary"),
    *("sure", "more", "wrong", "first", "second", "third", "last"),
)
ROLES = ("both parts", "first part", "second part", "neither part")

# Columns of the output. The first three are read for a question with a passage, and are all that the judge has.
JUDGE_WIDTH = 3
ANSWERS, NEEDED, DIRECT = range(JUDGE_WIDTH)
# The sifter also reads a message alone. Its fourth column is untrained.
ROLE = slice(4, 4 + len(ROLES))
INTENT = slice(ROLE.stop, ROLE.stop + len(INTENTS))
WIDTH = INTENT.stop


def encode_sentences(
    tokenizer: Tokenizer, question: str, context: str, sentences: Sequence[str]
) -> tuple[Encoding, list[list[int]]]:
    """Also gives each sentence's tokens, which are none for a sentence past the window."""
    # The tokenizer drops line breaks, so a heading, an item or a cell needs a mark to end it.
    shortened = (without_addresses(each, keep_hosts=True) for each in sentences)
    pieces = [
        f"{context}: " if context else "",
        *(each + (" " if each[-1:] in ".?!:" else " | ") for each in shortened),
    ]
    encoding = encode_pairs(tokenizer, question, ["".join(pieces).removesuffix(" | ").rstrip()], WINDOW)[0]
    return encoding, _tokens_of(pieces, encoding, sequence=1)[1:]


def encode_words(tokenizer: Tokenizer, words: Sequence[str]) -> tuple[Encoding, list[list[int]]]:
    """Also gives each word's tokens."""
    encoding = tokenizer.encode(" ".join(words))
    return encoding, _tokens_of([f"{word} " for word in words], encoding, sequence=0)


def _tokens_of(pieces: Sequence[str], encoding: Encoding, sequence: int) -> list[list[int]]:
    ends = list(accumulate(map(len, pieces)))
    tokens: list[list[int]] = [[] for _ in pieces]
    for token, (owner, (_, end)) in enumerate(zip(encoding.sequence_ids, encoding.offsets, strict=True)):
        if owner == sequence:
            tokens[bisect_right(ends, end - 1)].append(token)
    return tokens
