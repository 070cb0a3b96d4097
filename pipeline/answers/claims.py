"""Reads a model's reply as plain sentences, each with the passages that it cites."""

import re
import unicodedata
from dataclasses import dataclass

from pipeline.answers.prompts import NO_ANSWER
from pipeline.language.sentences import sentence_spans

_NUMBERS = r"\d{1,4}(?: ?(?:[,;–-]|and) ?\d{1,4}){0,9}"
_CITATION = re.compile(
    rf"(?i) ?(?:[\[【]\^?(?:passages? |sources? )?({_NUMBERS})[\]】]|\((?:passage|source)s? ({_NUMBERS})\))"
)
_MARKDOWN = re.compile(r"(?m)^ {0,8}(?:#{1,6}|[-*•>]|\d{1,2}[.)]) +|\*\*|`|(?<!\w)\*(?=\w)|(?<=\w)\*(?!\w)")
_YES_OR_NO = re.compile(r"(?i)(?:(?P<yes>yes|네|예)|no|아니[요오]|아뇨)(?:[,.!:;]| [-–—])\s*(?!\d)")
_SOURCES = r"(?:passages?|documents?|context|texts?|sources?|excerpts?|information)"
_DECLINING = re.compile(
    rf"(?i)\b{_SOURCES}(?: \w+){{0,2}} (?:do|does|did)(?: not|n['’]t)(?: \w+ly)? "
    r"(?:say|state|mention|answer|specify|contain|provide|give|include|address|have|tell)"
    r"|\bI (?:do not|don['’]t|cannot|can['’]t|could not|couldn['’]t|am unable to|am not able to) "
    r"(?:know|find|answer|determine|tell|have|see)"
    rf"|\bnot (?:\w+ ){{1,2}}(?:in|by|from) (?:the|these) (?:\w+ )?{_SOURCES}"
    r"|\b(?:no|not enough|insufficient) (?:information|mention)\b|^\W*no answer\W*$"
    r"|(?:정보|내용|언급|답변?)[이가은는]? (?:없|[가-힣 ]{0,10}않)|(?:찾을|알|답변?할|확인할) 수 없"
    r"|(?:나와|언급되어|명시되어) 있지 않|모르겠"
)


@dataclass(frozen=True)
class Claim:
    text: str
    cited: tuple[int, ...]

    @property
    def yes_or_no(self) -> tuple[bool | None, str]:
        """Whether it opens with a yes, and what follows that."""
        opening = _YES_OR_NO.match(self.text)
        return (bool(opening["yes"]), self.text[opening.end() :]) if opening else (None, self.text)


def declines(reply: str) -> bool:
    """The model says that the passages do not answer, by the agreed word or in words of its own."""
    first = next(iter(split_into_claims(reply)), Claim("", ()))
    return bool(re.match(rf"(?i)\W*{NO_ANSWER}", reply)) or admits_a_gap(first.text)


def admits_a_gap(sentence: str) -> bool:
    return bool(_DECLINING.search(sentence))


def split_into_claims(reply: str) -> list[Claim]:
    """A citation belongs to the sentence that it stands in or follows, on either side of the full stop."""
    marked = _MARKDOWN.sub("", unicodedata.normalize("NFC", reply)).replace("\n", "\n\n")
    text, position, marks = "", 0, []
    for mark in _CITATION.finditer(marked):
        text += marked[position : mark.start()]
        marks.append((len(text.rstrip()), _numbers(mark[1] or mark[2])))
        position = mark.end()
    text += marked[position:]
    spans = [(start, end) for start, end in sentence_spans(text) if re.search(r"\w", text[start:end])]
    if len(spans) > 1 and _YES_OR_NO.fullmatch(text, *spans[0]):  # it is checked with the sentence that explains it
        spans[:2] = [(spans[0][0], spans[1][1])]
    cited: list[list[int]] = [[] for _ in spans]
    for position, numbers in marks if spans else []:
        cited[max(0, sum(start < position for start, _ in spans) - 1)] += numbers
    sentences = (" ".join(text[start:end].split()) for start, end in spans)
    return [Claim(each, tuple(dict.fromkeys(numbers))) for each, numbers in zip(sentences, cited, strict=True)]


def _numbers(listed: str) -> list[int]:
    numbers: list[int] = []
    for first, last in re.findall(r"(\d+)(?: ?[–-] ?(\d+))?", listed):
        numbers += list(range(int(first), min(int(last or first), int(first) + 20) + 1)) or [int(first)]
    return numbers
