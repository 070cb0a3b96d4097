"""Finds the question in a long message."""

from collections.abc import Callable
from itertools import groupby

from pipeline.language.sentences import sentences

_SHORT = 120  # characters; the models were taught on questions with a short sentence of background at most
_LONG = 200


def focus(message: str, leans_back: Callable[[str], bool]) -> str:
    """The last sentences that ask, or else the last one, with the sentence before only if they lean on it."""
    if len(message) <= _SHORT:
        return message
    said = list(dict.fromkeys(sentences(" ".join(word for word, _ in groupby(message.split())))))
    asking = [at for at, each in enumerate(said) if each.endswith(("?", "？"))]
    if not asking and len(message) <= _LONG:
        return message
    first = last = asking[-1] if asking else len(said) - 1
    if last and (last - 1 in asking or leans_back(said[last])):
        first -= 1
    return " ".join(said[first : last + 1])
