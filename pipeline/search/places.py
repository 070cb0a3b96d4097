"""A page, row, section or article that a question names by its number, and a section that it names by its heading."""

import re
from dataclasses import dataclass
from typing import Literal

from pipeline.language.passages import path_of
from pipeline.language.terms import query_terms
from pipeline.language.words import stem
from pipeline.library.library import Library
from pipeline.records import Passage, Scope

_MOST_PASSAGES = 12
_FEW_WORDS = 5
_OF_A_HEADING = 0.65  # the share of its words that a question must have
_OF_A_QUESTION = {False: 0.9, True: 0.25}  # and the reverse; asking for a topic takes words of its own
_NUMBER = r"(\d{1,6})(?!\d)"
_MENTIONS: dict[Literal["page", "row", "section"], re.Pattern[str]] = {
    "page": re.compile(rf"(?i)\b(?:page|slide|p\.) ?{_NUMBER}|(?<![\d.]){_NUMBER} ?(?:페이지|쪽)"),
    "row": re.compile(rf"(?i)\brow {_NUMBER}|(?<![\d.]){_NUMBER} ?(?:번째 )?행(?![가-힣]{{3}})"),
    "section": re.compile(
        r"(?i)(?:\b(?:section|article|clause|chapter) |§ ?)(\d+(?:\.\d+)*)|(?<![\d.,])(\d+ ?조(?:의 ?\d+)?)(?! ?[원\d])"
    ),
}


@dataclass(frozen=True)
class Place:
    """It `is_all_asked` where the question says little else, as in "What does article 12 say?"."""

    kind: Literal["page", "row", "section"]
    number: str
    is_all_asked: bool

    def holds(self, passage: Passage) -> bool:
        if self.kind != "section":
            names = "page|slide" if self.kind == "page" else self.kind
            return bool(re.search(rf"\b(?:{names}) {self.number}\b", passage["location"]))
        label = rf"(?:제|§ ?|(?:section|article|clause|chapter) )?{re.escape(self.number)}(?!\d|의\d)"
        if any(re.match(label, each, re.IGNORECASE) for each in path_of(passage)):
            return True
        return not self.number.isdecimal() and bool(re.search(rf"(?:\A|\n){label}", passage["text"]))

    def passages(self, library: Library, scope: Scope | None) -> list[Passage]:
        if self.kind == "section":
            found = library.passages(number for number, _ in library.keyword_search(self.number, 200, scope))
        else:
            found = library.passages_at(scope, limit=4 * _MOST_PASSAGES, **{self.kind: int(self.number)})
        found = sorted(filter(self.holds, found), key=lambda each: each["id"])
        # "Article 7" fits 제7조 too, but only where no document spells it as the question does.
        as_spelled = [each for each in found if f"제{self.number}조" not in each["heading"] + each["text"]]
        return (as_spelled or found)[:_MOST_PASSAGES]


def place_named(question: str) -> Place | None:
    for kind, pattern in _MENTIONS.items():
        if found := pattern.search(question):
            rest = question[: found.start()] + question[found.end() :]
            return Place(kind, (found[1] or found[2]).replace(" ", ""), len(rest.split()) <= _FEW_WORDS)
    return None


def heading_named(question: str, passage: Passage, *, wants_topic: bool) -> int:
    """The level, from 1, of a heading above the passage that the question names and says little else than; or 0."""
    asked = _stems(question)
    for level, heading in reversed(list(enumerate(path_of(passage), 1))):
        own = {each for each in _stems(heading) if not each[0].isdigit() or each in asked}
        shared = len(own & asked)
        if shared and shared >= _OF_A_HEADING * len(own) and shared >= _OF_A_QUESTION[wants_topic] * len(asked):
            return level
    return 0


def _stems(text: str) -> set[str]:
    """Korean is spaced freely, so its words count as run together."""
    return set(map(stem, query_terms(re.sub(r"(?<=[가-힣]) (?=[가-힣])|제 ?\d+ ?[조장절관]", "", text))))
