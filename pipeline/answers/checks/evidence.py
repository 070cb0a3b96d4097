"""Finds the sentences of the cited passages that a claim rests on."""

from dataclasses import dataclass
from functools import cached_property

from pipeline.answers.checks.statements import Statement
from pipeline.language.sentences import sentence_spans
from pipeline.models.protocols import Reranker
from pipeline.records import Passage

MOST_SENTENCES = 4


@dataclass(frozen=True)
class Sentence:
    """`passage["text"][start:end]`, in the passage that the draft calls `[number]`."""

    number: int
    start: int
    end: int
    statement: Statement


@dataclass(frozen=True)
class Evidence:
    """`chosen` bear on the claim, closest first. `sentences` are all that the cited passages have."""

    chosen: list[Sentence]
    sentences: list[Sentence]
    labels: Statement
    translated: bool

    @cached_property
    def quoted(self) -> Statement:
        in_order = sorted(self.chosen, key=lambda sentence: (sentence.number, sentence.start))
        return Statement("\n".join(sentence.statement.text for sentence in in_order))

    @cached_property
    def whole(self) -> Statement:
        return Statement("\n".join([self.labels.text, *(sentence.statement.text for sentence in self.sentences)]))

    def sentence_of(self, clause: Statement) -> Statement:
        return next(each.statement for each in self.sentences if clause in each.statement.clauses)

    @cached_property
    def clauses(self) -> list[Statement]:
        return [clause for sentence in self.sentences for clause in sentence.statement.clauses]


def find_evidence(claim: Statement, cited: dict[int, Passage], reranker: Reranker) -> Evidence:
    sentences = [
        Sentence(number, start, end, Statement(passage["text"][start:end]))
        for number, passage in cited.items()
        for start, end in ([(0, len(passage["text"]))] if passage["row"] else sentence_spans(passage["text"]))
    ]
    labels = Statement("\n".join(f"{each['source']}\n{each['title']}\n{each['heading']}" for each in cited.values()))
    translated = all(_in_other_scripts(claim.text, passage["text"]) for passage in cited.values())
    if translated:
        closeness = reranker.score(claim.text, [sentence.statement.text for sentence in sentences])
    else:
        closeness = [claim.likeness(sentence.statement) for sentence in sentences]
    ranked = [sentences[index] for index in sorted(range(len(sentences)), key=lambda index: -closeness[index])]
    return Evidence(_covering(claim, ranked), sentences, labels, translated)


def _in_other_scripts(claim: str, passage: str) -> bool:
    claimed, written = Statement(claim), Statement(passage)
    if claimed.is_korean:
        return not any("가" <= letter <= "힣" for letter in passage)
    return written.is_korean or (_is_latin(claim) != _is_latin(passage) and bool(claimed.words and written.words))


def _is_latin(text: str) -> bool:
    letters = [letter for letter in text if letter.isalpha()]
    return 2 * sum(letter < "\u0250" for letter in letters) >= len(letters)


def _covering(claim: Statement, ranked: list[Sentence]) -> list[Sentence]:
    """The closest sentence, and each further one that brings a word or quantity still missing."""
    chosen: list[Sentence] = []
    stems, numbers = claim.telling, claim.quantities
    for sentence in ranked:
        statement = sentence.statement
        left_stems = {stem for stem in stems if not statement.holds(stem)}
        left_numbers = [number for number in numbers if not any(map(number.agrees_with, statement.quantities))]
        if not chosen or (left_stems, left_numbers) != (stems, numbers):
            chosen.append(sentence)
            stems, numbers = left_stems, left_numbers
    return chosen[:MOST_SENTENCES]
