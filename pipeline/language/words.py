"""Words reduced to stems, so that "lasted" meets "lasts" and "기간은" meets "기간이"."""

import re
import unicodedata
from dataclasses import dataclass
from functools import lru_cache

import Stemmer

from pipeline.language.terms import KOREAN_QUESTION_STEMS, STOP_WORDS
from pipeline.scripts import CJK, HAN_AND_KANA, HANGUL

_WORD = re.compile(rf"[{HANGUL}]+|[{HAN_AND_KANA}]|[^\W_{CJK}]+")
_PARTICLES = (
    "은|는|이|가|을|를|의|에|에서|에게|께서|와|과|도|만|로|으로|부터|까지|보다|마다|처럼|이나|이란|이라는|라는|들"
)
_KOREAN_ENDING = re.compile(
    r"(?<=..)(?:[하합한할함해했되됩된될됨돼됐][가-힣]{0,5}|입니[다까]|이?[었였][가-힣]{1,4}|이[다며고야]|인가요?|[이]?[에예]요)$"
    r"|(?<=.)(?:[었았였]?(?:습니[다까]|나요|어요|아요|는다|으며|으면|지만)|[었았였]다)$"
    rf"|(?<=..)(?:{_PARTICLES}){{1,3}}$|(?<=^.)(?:은|는|을|를|에|에서|입니다|이[다며고]|이에요)$"
)
_KOREAN_FUNCTION_WORD = re.compile(
    rf"(?:{_PARTICLES}){{1,2}}|[그저수것등및더몇때중약총네예]|것[은이을입].*|또는|또한?|그리고|입니다|이[다며고야지]|이?[에예]요|인가요?|입니까"
    r"|[하합한할해했되됩된될됐](?:[다고며는면여어야지요]|니[다까]|나요|습니[다까]|었.*)?|있.*"
    rf"|(?:{KOREAN_QUESTION_STEMS}).*"
)
_IRREGULAR = dict(
    pair.split(":")
    for pair in """began:begin begun:begin bought:buy brought:bring built:build came:come children:child chose:choose
    chosen:choose found:find gave:give given:give got:get grew:grow grown:grow held:hold kept:keep knew:know known:know
    led:lead left:leave lost:lose made:make men:man met:meet paid:pay people:person ran:run said:say sent:send
    sold:sell spent:spend taken:take taught:teach took:take went:go women:woman won:win
    wrote:write written:write""".split()  # noqa: SIM905
)


@dataclass(frozen=True)
class Word:
    text: str
    stem: str
    start: int
    end: int

    @property
    def is_content(self) -> bool:
        return self.text.casefold() not in STOP_WORDS and not _KOREAN_FUNCTION_WORD.fullmatch(self.text)


def words(text: str) -> list[Word]:
    return [Word(found[0], stem(found[0]), found.start(), found.end()) for found in _WORD.finditer(text)]


def stems(text: str) -> set[str]:
    return set(map(stem, _WORD.findall(text)))


def content_stems(text: str) -> set[str]:
    return {word.stem for word in words(text) if word.is_content}


@lru_cache(maxsize=50_000)
def stem(word: str) -> str:
    word = unicodedata.normalize("NFKC", word).casefold()
    if not word.isascii():
        return _KOREAN_ENDING.sub("", word)
    if not word.isalpha():
        return word
    return Stemmer.Stemmer("english", 0).stemWord(_IRREGULAR.get(word, word))  # one is cheap, and not thread-safe
