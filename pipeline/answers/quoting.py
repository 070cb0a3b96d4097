"""The default answer: the sources' own sentences."""

import re
from collections.abc import Sequence

from pipeline.answers.grading import Grade
from pipeline.answers.quote_choice import choose_quotes, quotes_of
from pipeline.answers.rivals import contradict
from pipeline.language.scripts import in_language_of
from pipeline.models.local import Models
from pipeline.records import Answer, Citation, Passage

MOST_SENTENCES = 3
_TRUST_IN_KOREAN = {"high": "높음", "normal": "보통", "low": "낮음"}


def quote_answer(query: str, passages: Sequence[Passage], grade: Grade, models: Models) -> Answer:
    """The sentence that answers comes first. The others are there only if they add to it."""
    if not passages:
        return Answer(response="", citations=[])
    other = disagreement(query, passages, grade)
    quotes = choose_quotes(query, passages, grade, models)
    quotes = [each for each in quotes if not other or passages[each.passage]["source"] != other[1]["source"]]
    citations = [_citation(passages[each.passage], each.text(passages)) for each in quotes]
    citations = citations[: MOST_SENTENCES - bool(other)]
    response = " ".join(f"{_shown(each['quote'])} [{number}]" for number, each in enumerate(citations, 1))
    return with_disagreement(Answer(response=response, citations=citations), other)


def with_disagreement(answer: Answer, other: tuple[str, Passage, str] | None) -> Answer:
    if other is None:
        return answer
    introduction, passage, sentence = other
    citations = [*answer["citations"], _citation(passage, sentence)]
    response = f"{answer['response']}\n\n{introduction} {_shown(sentence)} [{len(citations)}]"
    return Answer(response=response, citations=citations)


def disagreement(query: str, passages: Sequence[Passage], grade: Grade) -> tuple[str, Passage, str] | None:
    """Where another source answers differently: the words that introduce it, its passage, and its sentence."""
    answering = [each for each in grade["findings"] if each["confidence"] >= grade["threshold"]]
    said = [(passages[each["passage"]], quotes_of(each)[0].text(passages)) for each in answering]
    for passage, sentence in said[1:]:
        winner, first = said[0]
        if passage["source"] != winner["source"] and contradict(query, first, sentence):
            return _introduction(query, passage), passage, sentence
    return None


def _introduction(query: str, passage: Passage) -> str:
    source, date, trust = passage["source"], passage["date"], passage["trust"]
    return in_language_of(
        query,
        f"Another source differs. {source} ({date or 'undated'}, {trust} trust) says:",
        f"다른 출처는 다르게 말합니다. {source} ({date or '날짜 없음'}, 신뢰도 {_TRUST_IN_KOREAN[trust]}):",
    )


def _citation(passage: Passage, quote: str) -> Citation:
    return Citation(source=passage["source"], location=passage["location"], quote=quote, passage=passage)


def _shown(quote: str) -> str:
    """A source's own footnote marks would pass for citations."""
    return " ".join(re.sub(r"\[(\d[\d,– -]{0,20})\]", r"(\1)", quote).split())
