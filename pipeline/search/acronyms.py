"""Gives a question both forms of an acronym that a document defines, as in "paid time off (PTO)"."""

import re
from collections.abc import Iterable, Iterator

_DEFINED = re.compile(r"""\(["“']?([A-Z][A-Z&]{1,6})s?["”']?\)""")
_MINOR_WORD = 3  # letters; "of" and "and" often give no initial


def spelt_out(question: str, texts: Iterable[str]) -> str:
    definitions = {short: long for text in texts for short, long in defined_in(text)}
    for short, long in definitions.items():
        # Two lower-case letters are more often a word.
        has_short = re.search(rf"(?a)\b{short}\b", question, re.IGNORECASE if len(short) > 2 else re.NOFLAG)
        has_long = re.search(re.escape(long), question, re.IGNORECASE)
        if has_short and not has_long:
            question = f"{question[: has_short.start()]}{long} ({short}){question[has_short.end() :]}"
        elif has_long and not has_short:
            question = f"{question[: has_long.end()]} ({short}){question[has_long.end() :]}"
    return question


def defined_in(text: str) -> Iterator[tuple[str, str]]:
    for found in _DEFINED.finditer(text):
        before, initials = text[max(0, found.start() - 150) : found.start()], list(found[1].replace("&", "").lower())
        for word in reversed(list(re.finditer(r"[^\W\d_]+", before))):
            if word[0][0].lower() == initials[-1]:
                initials.pop()
            elif len(word[0]) > _MINOR_WORD:
                break
            if not initials:
                yield found[1], before[word.start() :].strip()
                break
