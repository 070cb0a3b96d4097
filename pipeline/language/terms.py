"""Search terms. Korean, Chinese and Japanese become pairs of syllables, which match whatever particles follow."""

import re
import unicodedata

from pipeline.scripts import CJK, HANGUL

_RUN = re.compile(rf"([{CJK}]+)|[^\W_{CJK}]+")
_ASCII_RUN = re.compile(r"[a-z0-9]+")

STOP_WORDS = frozenset(
    """a about also am an and any are as at be been being but by can could did do does for from had has have he her him
    his how i if in into is it its me my of on or our s she should so t than that the their them then there these they
    this those to us was we were what when where which who whom whose why will with would you your""".split()  # noqa: SIM905
)
KOREAN_QUESTION_STEMS = "무엇|무슨|뭐|뭔|누구|누가|언제|어디|어느|어떤|어떻|얼마"
_KOREAN_QUESTION_WORD = re.compile(rf"(?<![{HANGUL}])(?:{KOREAN_QUESTION_STEMS})[{HANGUL}]*")


def terms(text: str) -> list[str]:
    """Lower-case terms of letters and digits only, in order. Stemming is left to the index."""
    if text.isascii():  # the same result, several times as fast
        return _ASCII_RUN.findall(text.lower())
    found: list[str] = []
    for run in _RUN.finditer(unicodedata.normalize("NFKC", text).casefold()):
        word = run[0]
        found += [word[i : i + 2] for i in range(max(1, len(word) - 1))] if run[1] else [word]
    return found


def query_terms(query: str) -> list[str]:
    """The distinct terms that say what a question is about; all of them if none does."""
    telling = [term for term in terms(_KOREAN_QUESTION_WORD.sub(" ", query)) if term not in STOP_WORDS]
    return list(dict.fromkeys(telling or terms(query)))
