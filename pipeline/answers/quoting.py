"""The default answer: the sources' own sentences."""

import re
from collections.abc import Iterable, Sequence
from itertools import chain, filterfalse
from typing import NamedTuple

from pipeline.answers.flag.gaps import Text, other_code, other_sort, telling_words
from pipeline.answers.flag.kinds import kind_asked_for
from pipeline.answers.flag.reading import scored_sentences
from pipeline.answers.flag.sorts import another_of_its_group
from pipeline.answers.grading import Finding, Grade, contenders
from pipeline.answers.rivals import contradict, is_about_another, restates
from pipeline.answers.subjects import subject_words
from pipeline.language.scripts import in_language_of, is_korean
from pipeline.language.words import content_stems
from pipeline.models.local import Models
from pipeline.records import Answer, Citation, Passage
from pipeline.search.ranking import ABOUT_EQUAL, in_context, is_preferred

MOST_SENTENCES = 3
_TRUST_IN_KOREAN = {"high": "높음", "normal": "보통", "low": "낮음"}
_LEANS_BACK = re.compile(
    r"(?i)(?:he|she|it|they|his|her|its|their|this|these|that|those|such|however|then|also|otherwise)\b"
    r"|(?:그[는녀들것의]?|이[는들것를에]?|그러나|하지만|다만|또한|단)[가-힣]?[ ,]"
)
_ASKS_TO_EXPLAIN = re.compile(
    r"(?i)\b(?:why|how(?! much)|explain|describe|tell|mean|should|what (?:do i|happen))|왜|어떻|이유|뜻|설명"
)
_KOREAN_TOPIC = re.compile(r"(?:\S+ ){0,3}\S+[은는] ")
_ALMOST_AS_GOOD = 6.0  # reranker logits
_IRRELEVANT = -4.0


class Quote(NamedTuple):
    passage: int
    start: int
    end: int
    score: float

    def text(self, passages: Sequence[Passage]) -> str:
        return passages[self.passage]["text"][self.start : self.end]


def quote_answer(query: str, passages: Sequence[Passage], grade: Grade, models: Models) -> Answer:
    """The sentence that answers comes first. The others are there only if they add to it."""
    if not passages:
        return Answer(response="", citations=[])
    other = disagreement(query, passages, grade)
    quotes = _chosen(query, passages, grade, models)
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
    said = [(passages[each["passage"]], _quotes(each)[0].text(passages)) for each in answering]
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


def _chosen(query: str, passages: Sequence[Passage], grade: Grade, models: Models) -> list[Quote]:
    known = {each["passage"]: _quotes(each) for each in grade["findings"]}

    def sentences_of(index: int) -> list[Quote]:
        if index in known:
            return known[index]
        return [Quote(index, *span, score) for span, score in scored_sentences(query, passages[index], models)]

    winner = next(iter(known), 0)
    first, *rest = sentences_of(winner)
    if passages[winner]["row"]:
        return [first]
    said = first.text(passages)
    before = max((each for each in rest if each.start < first.start), key=lambda each: each.start, default=None)
    after = min((each for each in rest if each.start > first.start), key=lambda each: each.start, default=None)
    elsewhere = (sentences_of(index)[0] for index in _runners_up(query, passages, winner))
    others = [*rest, *(each for each in elsewhere if _adds_to(said, each.text(passages), query))]
    least = max(first.score - _ALMOST_AS_GOOD, _IRRELEVANT)
    likely = sorted((each for each in others if each.score > least), key=lambda each: -each.score)
    needed = before if _LEANS_BACK.match(said) else after if said.endswith(":") else None
    goes_on = after and (_LEANS_BACK.match(after.text(passages)) or _ASKS_TO_EXPLAIN.search(query))
    context = [after] if goes_on and not kind_asked_for(query) else []
    if is_korean(said) and before and "\n\n" not in passages[winner]["text"][before.end : first.start]:
        context += [before] * _lacks_its_subject(query, said)
    nearby = chain(rest, (sentences_of(index)[0] for index in _same_document(passages, winner)))
    completing = _with_an_unsaid_word(query, in_context(passages[winner], said), nearby, passages)
    distinct: dict[str, Quote] = {}
    for each in filter(None, [first, needed, *likely, completing, *context]):
        text = each.text(passages)
        if each in (first, needed) or not another_of_its_group(query, text, text):
            distinct.setdefault(text, each)
    return list(distinct.values())


def _lacks_its_subject(query: str, said: str) -> bool:
    """Korean leaves out a subject that the sentence before has named."""
    return not _KOREAN_TOPIC.match(said) or not all(map(Text(said).holds, telling_words(query)))


def _with_an_unsaid_word(query: str, said: str, nearby: Iterable[Quote], passages: Sequence[Passage]) -> Quote | None:
    """The reranker can put "His mother was" above "His father was", for a question about the father."""
    unsaid = list(filterfalse(Text(said).holds, telling_words(query)))
    return (
        next((each for each in nearby if any(map(Text(each.text(passages)).holds, unsaid))), None) if unsaid else None
    )


def _other_prose(passages: Sequence[Passage], winner: int) -> list[int]:
    return [index for index in contenders(passages) if index != winner and not passages[index]["row"]]


def _same_document(passages: Sequence[Passage], winner: int) -> list[int]:
    source = passages[winner]["source"]
    return [index for index in _other_prose(passages, winner) if passages[index]["source"] == source]


def _runners_up(query: str, passages: Sequence[Passage], winner: int) -> list[int]:
    """Passages that match about as well, on the same subject. One that lost on trust or date has no say."""
    first = passages[winner]
    subject = list(filter(Text(in_context(first)).holds, subject_words(query)))

    def is_runner_up(other: Passage) -> bool:
        is_close = other.get("score", 0.0) >= first.get("score", 0.0) - ABOUT_EQUAL
        is_on_subject = other["source"] == first["source"] or all(map(Text(in_context(other)).holds, subject))
        return is_close and is_on_subject and not is_preferred(first, other)

    return [index for index in _other_prose(passages, winner) if is_runner_up(passages[index])]


def _adds_to(said: str, sentence: str, query: str) -> bool:
    """Of a sentence from another passage, whose "it" would seem to point at the wrong thing."""
    text = Text(sentence)
    is_a_twin = restates(said, sentence) and is_about_another(query, said, sentence)
    is_a_neighbour = other_code(query, text) or other_sort(query, text, text)
    if is_a_twin or is_a_neighbour or _LEANS_BACK.match(sentence):
        return False
    return bool(content_stems(sentence) - content_stems(said))


def _quotes(finding: Finding) -> list[Quote]:
    return [Quote(finding["passage"], int(start), int(end), score) for start, end, score in finding["sentences"]]


def _citation(passage: Passage, quote: str) -> Citation:
    return Citation(source=passage["source"], location=passage["location"], quote=quote, passage=passage)


def _shown(quote: str) -> str:
    """A source's own footnote marks would pass for citations."""
    return " ".join(re.sub(r"\[(\d[\d,– -]{0,20})\]", r"(\1)", quote).split())
