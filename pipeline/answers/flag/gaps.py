"""The question's own words that a text lacks, or has another in place of. Each result is spelled as in the question."""

import re
from collections import Counter
from itertools import pairwise

from pipeline.answers.checks.vocabulary import FRAMING, OPPOSITES, SYNONYMS
from pipeline.language.scripts import is_korean
from pipeline.language.words import Word, content_stems, stem, words

_SERIAL = r"(\d[A-Za-z0-9]*(?:[.-](?:\d+|[A-Z]\b))*)"
CODE = re.compile(rf"(?<![A-Za-z0-9])([A-Za-z]{{1,12}})[-_]?{_SERIAL}")
_LABELLED_NUMBER = re.compile(rf"(?<![A-Za-z0-9])([A-Za-z]{{1,12}})[-_ ]?{_SERIAL}")
_LONG_NUMBER = re.compile(r"(?<![A-Za-z\d.,$€£₩-])\d{4,20}(?![A-Za-z\d]|[.,]\d)")
_KOREAN_ORDINAL = re.compile(r"(?<![\d.,])(\d{1,2})(월|분기|학기|학년|층|호선|단계|등급)")
_A_RANGE = re.compile(
    r"(?i)\b(?:after|before|since|until|by|between|from|over|under|than|as of)\b"
    r"|현재|기준|이[후전상하]|부터|까지|\d ?[–~] ?\d"
)
_CODE_IN_PLACE = re.compile(rf"(?:\b(?i:the) )?{CODE.pattern}[가-힣]* ?")
_BEFORE_AN_AMOUNT = ("after", "before", "over", "under", "within", "least", "only", "since", "until", "around", "up")
_SAME_NOUN = {stem("days"): stem("leave")}  # "sick days" are sick leave

# Words that shape a question and that its answer need not repeat.
_ASKING = content_stems(
    """many much long often far old big kind type sort name called named mean meaning tell know explain describe give
    show list please like want need get go make take happen use one some example thing exactly really just more
    information detail regarding there here ok okay yes no not thanks thank well good way possible info policy
    며칠 정도 뜻 의미 이름 방법 알려줘 알려 알려주세요 주세요 되나 하나 해야 가능 가능한 받아 그럼 뭐
    사람 인물 년도 연도 때 날 곳 이유 때문 대해 대한 의해서 위치 당시 종류 내용 주기"""
)
_KOREAN_ASKING = re.compile(r"몇.*|언젠.*|[가-힣]인가요?")  # "몇명", or a counter with its ending, as in "몇 시인가요"


def telling_words(question: str) -> list[Word]:
    content = (word for word in words(question) if word.is_content and word.stem not in _ASKING)
    return [word for word in content if not _KOREAN_ASKING.fullmatch(word.text)]


class Text:
    """A passage or sentence, ready to be asked for words."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.words = words(text)
        self._stems = {word.stem for word in self.words}
        self._scripts = Counter(_script(word.text) for word in self.words)
        self._openings = {root[:5] for root in self._stems if len(root) >= 5}
        self._unspaced = "".join(text.casefold().split()).replace("-", "")

    def holds(self, word: Word) -> bool:
        """In any inflection, as a synonym, or inside a compound: "wifi" is in "Wi-Fi"."""
        root = word.stem
        if not self._stems.isdisjoint(SYNONYMS.get(root, (root,))):
            return True
        if not root.isascii():
            return root in self._unspaced
        return root.isalpha() and (root[:5] in self._openings or (len(root) >= 4 and root in self._unspaced))

    def is_in_script_of(self, word: Word) -> bool:
        """Only then does it say anything that the word is not there."""
        return 4 * self._scripts[_script(word.text)] > len(self.words)


def _script(word: str) -> int:
    return 0 if word[0] < "\u0250" else 1 if "가" <= word[0] <= "힣" else 2 + ord(word[0]) // 0x3000


def other_code(question: str, text: Text) -> str | None:
    """A code or numbered thing, such as X-204 or "firmware 2.5", where the text has only another of its series."""
    stated = _codes_in(text.text)
    for asked in _LABELLED_NUMBER.finditer(question):
        series, number = asked[1].casefold(), asked[2].casefold()
        if " " in asked[0] and (not content_stems(series) or series in _BEFORE_AN_AMOUNT or _states(text, number)):
            continue
        if (series, number) not in stated and any(series == other for other, _ in stated):
            return asked[0]
    return None


def _states(text: Text, number: str) -> bool:
    return bool(re.search(rf"(?i)(?<![\d.]){re.escape(number)}(?!\.?\d)", text.text))


def shares_a_code(question: str, text: str) -> bool:
    return bool(_codes_in(question) & _codes_in(text))


def _codes_in(text: str) -> set[tuple[str, str]]:
    return {(series.casefold(), number.casefold()) for series, number in _LABELLED_NUMBER.findall(text)}


def without_codes(question: str) -> str:
    """What is asked about the coded thing. A question that is little more than its code stays as it is."""
    rest = _CODE_IN_PLACE.sub(lambda found: "" if is_korean(question) else "it ", question)
    return rest.replace(" ?", "?").strip() if telling_words(rest) else question


def missing_code(question: str, text: Text) -> str | None:
    bare = re.sub(r"[-_ ]", "", text.text).casefold()
    return next(
        (code[0] for code in CODE.finditer(question) if re.sub("[-_]", "", code[0]).casefold() not in bare), None
    )


def other_number(question: str, text: Text, sentence: Text) -> str | None:
    """A year, a serial number or a "2분기" that the text lacks, where its sentence has another of the same form."""
    if _A_RANGE.search(question) or _A_RANGE.search(sentence.text):
        return None
    counters = {counter for _, counter in _KOREAN_ORDINAL.findall(sentence.text)}
    for ordinal in _KOREAN_ORDINAL.finditer(question):
        if ordinal[2] in counters and ordinal.groups() not in _KOREAN_ORDINAL.findall(text.text):
            return ordinal[0]
    asked = _LONG_NUMBER.findall(question)
    lengths = {len(number) for number in _LONG_NUMBER.findall(sentence.text) if number not in asked}
    return next((each for each in asked if len(each) in lengths and each not in text.text.replace(",", "")), None)


def other_sort(question: str, text: Text, sentence: Text) -> tuple[str, str] | None:
    """ "Sick leave", where the text has no "sick" and its sentence has "annual leave".

    Gives that phrase, and the question as it would be about the text's own sort.
    """
    for compound in re.finditer(r"(?i)\b([a-z]+)-(in|out|up|down|on|off)\b", question):  # "check-out", "check-in"
        stated = re.findall(rf"(?i)\b{compound[1]}[- ]?(in|out|up|down|on|off)\b", text.text)
        if stated and compound[2].lower() not in map(str.lower, stated):
            return compound[0], question.replace(compound[0], f"{compound[1]}-{stated[0]}")
    for first, second in pairwise(telling_words(question)):
        if not adjoin(question, first, second) or first.stem in FRAMING or text.holds(first):
            continue
        for before, word in pairwise(sentence.words):
            is_same_noun = word.stem in (second.stem, _SAME_NOUN.get(second.stem))
            if is_same_noun and adjoin(sentence.text, before, word) and qualifies(before, question):
                phrase = question[first.start : second.start] + plain(second)
                return phrase, question[: first.start] + before.text.lower() + question[first.end :]
    return None


def plain(word: Word) -> str:
    """Without its Korean particle."""
    return word.text if word.text.isascii() else word.stem


def adjoin(text: str, first: Word, second: Word) -> bool:
    """In Korean a particle ends a phrase, as a space does not."""
    return text[first.end : second.start] in (" ", "-") and (first.text.isascii() or first.text == first.stem)


def qualifies(word: Word, question: str) -> bool:
    return word.is_content and word.text.isalpha() and word.stem not in content_stems(question)


def opposite(question: str, text: Text) -> str | None:
    stated, asked = {word.stem for word in text.words}, telling_words(question)
    others = stated - {word.stem for word in asked}
    absent = (word for word in asked if word.stem not in stated)
    return next((word.text for word in absent if any(word.stem == a and b in others for a, b in OPPOSITES)), None)
