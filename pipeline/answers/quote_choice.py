"""Which sentences a quoted answer has."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, filterfalse
from typing import NamedTuple

from pipeline.answers.flag.gaps import Text, other_code, other_sort, telling_words
from pipeline.answers.flag.kinds import kind_asked_for
from pipeline.answers.flag.reading import scored_sentences
from pipeline.answers.flag.sorts import another_of_its_group
from pipeline.answers.grading import Finding, Grade, contenders
from pipeline.answers.rivals import is_about_another, restates
from pipeline.answers.subjects import subject_words
from pipeline.language.glossary import terms_across
from pipeline.language.scripts import is_korean
from pipeline.language.words import content_stems
from pipeline.models.local import Models
from pipeline.records import Passage
from pipeline.search.ranking import ABOUT_EQUAL, in_context, is_preferred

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
_DOUBTFUL = -1.5  # below this, a further sentence must share a word with the question


class Quote(NamedTuple):
    passage: int
    start: int
    end: int
    score: float

    def text(self, passages: Sequence[Passage]) -> str:
        return passages[self.passage]["text"][self.start : self.end]


def choose_quotes(query: str, passages: Sequence[Passage], grade: Grade, models: Models) -> list[Quote]:
    """The answering sentence, then those that add to it, best first."""
    known = {each["passage"]: quotes_of(each) for each in grade["findings"]}

    def sentences_of(index: int) -> list[Quote]:
        if index not in known:
            scored = scored_sentences(query, passages[index], models)
            known[index] = [Quote(index, *span, score) for span, score in scored]
        return known[index]

    winner = next(iter(known), 0)
    first, *rest = sentences_of(winner)
    if passages[winner]["row"]:
        return [first]
    said = first.text(passages)

    def best_of(indexes: list[int]) -> Iterator[Quote]:
        best = (sentences_of(index)[0] for index in indexes)
        return (each for each in best if _adds_to(said, each.text(passages), query))

    before = max((each for each in rest if each.start < first.start), key=lambda each: each.start, default=None)
    after = min((each for each in rest if each.start > first.start), key=lambda each: each.start, default=None)
    others = [*rest, *best_of(_runners_up(query, passages, winner))]
    least = max(first.score - _ALMOST_AS_GOOD, _IRRELEVANT)
    likely = sorted((each for each in others if each.score > least), key=lambda each: -each.score)
    likely = [each for each in likely if each.score > _DOUBTFUL or _shares_a_word(query, each.text(passages))]
    needed = before if _LEANS_BACK.match(said) else after if said.endswith(":") else None
    goes_on = after and (_LEANS_BACK.match(after.text(passages)) or _ASKS_TO_EXPLAIN.search(query))
    context = [after] if goes_on and not kind_asked_for(query) else []
    same_paragraph = before and "\n\n" not in passages[winner]["text"][before.end : first.start]
    if same_paragraph and _lacks_its_subject(query, said):
        context.append(before)
    nearby = chain(rest, best_of(_same_document(passages, winner)))
    completing = _with_an_unsaid_word(query, in_context(passages[winner], said), nearby, passages)
    distinct: dict[str, Quote] = {}
    for each in filter(None, [first, needed, *likely, completing, *context]):
        text = each.text(passages)
        if each in (first, needed) or not another_of_its_group(query, text, text):
            distinct.setdefault(text, each)
    return list(distinct.values())


def _shares_a_word(query: str, sentence: str) -> bool:
    if is_korean(query) != is_korean(sentence):
        return any(terms_across(query, sentence).values())
    return any(map(Text(sentence).holds, telling_words(query)))


def _lacks_its_subject(query: str, said: str) -> bool:
    """Korean leaves out a subject that the sentence before has named."""
    return is_korean(said) and not (_KOREAN_TOPIC.match(said) and all(map(Text(said).holds, telling_words(query))))


def _with_an_unsaid_word(query: str, said: str, nearby: Iterable[Quote], passages: Sequence[Passage]) -> Quote | None:
    """The reranker can put "His mother was" above "His father was", for a question about the father."""
    unsaid = list(filterfalse(Text(said).holds, telling_words(query)))
    if not unsaid:  # spares scoring the other passages' sentences
        return None
    return next((each for each in nearby if any(map(Text(each.text(passages)).holds, unsaid))), None)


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


def quotes_of(finding: Finding) -> list[Quote]:
    return [Quote(finding["passage"], int(start), int(end), score) for start, end, score in finding["sentences"]]
