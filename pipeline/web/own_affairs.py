"""Finds the words by which a question speaks of the user's own affairs or files, in English and Korean."""

import re

_OWN = re.compile(r"(?i)\b(?:my|our) \w+|\bthis (?:document|file)|(?<![가-힣])(?:내|제|우리|저희) [가-힣]+")


def find_own_affair(query: str) -> str | None:
    found = _OWN.search(query)
    return found[0] if found else None
