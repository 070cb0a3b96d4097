"""Joins lines that were broken only to fit a page."""

import re
from collections.abc import Iterable

from pipeline.scripts import HAN_AND_KANA

BULLETS = "-*+•·▪◦●○■□※–‣⁃∙ㆍㅇ◾◼◻▫◆◇♦❖▶►▷▸➢➤➔→⇨☞★◎◉❍❑▢◯￭✓✔✗✘☐☑☒"
LIST_MARK = re.compile(
    rf"(?:[{BULLETS}]|\(?\d{{1,3}}[.)]|\(?(?:[a-z가나다라마바사아자차카타파하]|[ivx]{{2,4}})\)"
    r"|(?:[a-z가나다라마바사아자차카타파하]|[ivx]{2,4})\.)\s|[•●■▪①-⑳]"
)
FIELD = re.compile(r"[^\W\d][\w ]{0,24}(?::\s|=)|\[?\d{4}-\d\d-\d\d")  # "Subject: ...", or a line of a log
CAPTION = re.compile(
    r"[<\[〈【]?(?:(?P<table>Table|TABLE|표)|Figure|FIGURE|Fig\.?|FIG\.|그림) ?"
    r"(?P<number>(?:[A-ZⅠ-Ⅹ][-.]?)?\d+(?:[-.]\d+)*+|(?<= )[IVX]{1,5}\b)"
)
_PLAIN_WORD = re.compile(r"""["'“‘(]*(?:[^\W_]|['’]|(?<=\w)-)+["'”’).,;:!?。]*""")
_UNSPACED = re.compile(f"[{HAN_AND_KANA}、。，]{{2}}")


def is_caption(text: str) -> bool:
    """Unlike "Table 2 shows", which is prose."""
    found = CAPTION.match(text)
    return bool(
        found and len(text) < 300 and not re.match(r"(?:\(\w\))?,? [a-z]|[>\]〉】]?[가-힣]", text[found.end() :])
    )


def names_a_table(caption: str) -> bool:
    return bool((found := CAPTION.match(caption)) and found["table"])


def is_prose(text: str) -> bool:
    """Rather than code or commands, which are indented just as quotations are."""
    words = text.split()
    plain = sum(bool(_PLAIN_WORD.fullmatch(word)) for word in words)
    return plain >= 0.8 * len(words) and (len(words) > 40 or bool(re.search(r"""[^\s.][.!?。]["”)]?(?:\s|$)""", text)))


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
