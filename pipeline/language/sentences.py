"""Sentence boundaries, as offsets, so that a quotation is always a slice of its source."""

import re

Span = tuple[int, int]

_ENDING = re.compile(  # with any footnote marks after the stop
    r"""(?<![.!?…])[.!?…]++["'”’)\]]*+(?:\[[^\[\]\n]{1,22}\]|,? ?[⁰¹²³⁴-⁹]++(?=[\s,]|\Z))*+(?=\s)"""
    r"|(?<=[가-힣][다요까])[.?!](?:(?:\[\d{1,3}\])++|(?=[가-힣]))"  # Korean text often omits the space
    r"|[。！？]++[」』”’）]*+"
    r"|\n[ \t]*+(?=\n|[-*•·▪◦] |\d{1,2}[.)] |[①-⑳])"
)
_ABBREVIATION = re.compile(
    r"(?:(?<![\w°/-])(?:[A-Z]|(?:[A-Za-z]\.)+[A-Za-z]|Mrs?|Ms|Dr|Prof|Sr|Jr|St|Mt|Gen|Col|Lt|Sgt|Capt|Rev|Hon|Gov|Sen"
    r"|vs?|cf|ca?|al|approx|Ph\.D)|(?:\A|\n)\s*(?:\d{1,3}(?:\.\d{1,2})*|[a-z가나다라마바사]|[ivx]{2,4}))\Z"
)
_BEFORE_A_NUMBER = re.compile(
    r"(?i)\b(?:nos?|figs?|vol|pp?|art|sec|ch|eq|ref|rev|ver|tel|ext|est|jan|feb|mar|apr|jun|jul|aug|sept?|oct|nov|dec)\Z"
    r"|\b\d{4}(?:\. ?\d{1,2})?\Z(?<![a-z] \d{4})"  # the Korean date 2024. 3. 1.
)
_WHOLE_KOREAN_DATE = re.compile(r"\b\d{4}\. ?\d{1,2}\. ?\d{1,2}\Z")
_NEXT_WORD = re.compile(r"[ \t]*(\S{0,12})")


def sentence_spans(text: str) -> list[Span]:
    """In order, without overlap, and together covering everything but white space."""
    spans: list[Span] = []
    start = 0
    for ending in _ENDING.finditer(text):
        if not _continues(text, start, ending):
            spans.extend(_trimmed(text, start, ending.end()))
            start = ending.end()
    return spans + _trimmed(text, start, len(text))


def sentences(text: str) -> list[str]:
    return [text[start:end] for start, end in sentence_spans(text)]


def _continues(text: str, start: int, ending: re.Match[str]) -> bool:
    if ending[0][0] not in ".!?…" or not text[ending.end() : ending.end() + 1].isspace():
        return False
    following = _NEXT_WORD.match(text, ending.end())
    word = following[1] if following else ""
    if word.startswith(("~", ")")) or (word.isascii() and word[:1].islower() and word.islower()):  # "(1900? ~ 1950)"
        return True
    if ending[0] != ".":
        return False
    before = text[max(start, ending.start() - 16) : ending.start()]
    if word[:1].isdigit() and _BEFORE_A_NUMBER.search(before):
        return True
    return bool(_ABBREVIATION.search(before) or (not word.isascii() and _WHOLE_KOREAN_DATE.search(before)))


def _trimmed(text: str, start: int, end: int) -> list[Span]:
    piece = text[start:end]
    if not piece.strip():
        return []
    return [(start + len(piece) - len(piece.lstrip()), start + len(piece.rstrip()))]
