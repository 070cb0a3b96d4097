"""The words of a question that are worth giving to Wikipedia's search, spelled as they were typed."""

import re

from pipeline.language.terms import query_terms, terms

_OPENING, _CLOSING = "(['\"“‘«¿¡", ")]'\"”’».,;:!?？。…"
_COMMAND = re.compile(r"\A[-!]|[*~:?]")  # exclusion, wildcards, fuzziness, and prefixes such as "intitle:"
_OPERATORS = ("AND", "OR", "NOT")


def search_words(query: str) -> list[str]:
    telling = set(query_terms(query))
    words = (each.lstrip(_OPENING).rstrip(_CLOSING) for each in re.sub(r'["\\]', " ", query).split())
    return [
        _harmless(word)
        for position, word in enumerate(filter(terms, words))
        if telling.intersection(terms(word)) or _is_a_name(word, position)
    ]


def _is_a_name(word: str, position: int) -> bool:
    """Names are made of small words too: "The Who", "US", "AT&T"."""
    has_capital = any(letter.isupper() for letter in (word if position else word[1:]))
    return has_capital or bool(re.search(r"[^\w'’]", word))


def _harmless(word: str) -> str:
    if word in _OPERATORS:
        return word.lower()
    return f'"{word}"' if _COMMAND.search(word) else word
