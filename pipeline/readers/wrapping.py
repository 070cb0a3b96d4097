"""Joins lines that were broken only to fit a page."""

import re
from collections.abc import Iterable

from pipeline.language.scripts import HAN_AND_KANA

LIST_MARK = re.compile(r"(?:[-*+•·▪◦●○■□※–]|\(?\d{1,3}[.)]|\(?[a-z가나다라마바사]\)|[가나다라마바사]\.)\s|[•①-⑳]")
FIELD = re.compile(r"[^\W\d][\w ]{0,24}(?::\s|=)|\[?\d{4}-\d\d-\d\d")  # "Subject: ...", or a line of a log
_UNSPACED = re.compile(f"[{HAN_AND_KANA}、。，]{{2}}")


def join_lines(lines: Iterable[str]) -> str:
    """With a space, except after a word's hyphen or dash and within Chinese or Japanese."""
    pieces: list[str] = []
    for line in filter(None, map(str.strip, lines)):
        if pieces:
            end = pieces[-1][-2:]
            hyphenated = end[-1] in "-–—" and end[0].isalnum() and not line.startswith(("and ", "or "))
            if not hyphenated and not _UNSPACED.match(end[-1] + line[0]):
                pieces.append(" ")
        pieces.append(line)
    return "".join(pieces)
