"""Finds the few sentences of the passages that a claim could rest on. Whether it does is judged elsewhere."""

import math
import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from pipeline.language.quantities import quantities
from pipeline.language.sentences import sentence_spans
from pipeline.language.terms import STOP_WORDS, terms
from pipeline.models.protocols import Embedder, Vectors
from pipeline.records import Passage

_MOST_SENTENCES = 5
_LONGEST_SENTENCE = 600  # characters; a longer one is read in parts
_LONGEST_EVIDENCE = 1400  # characters, about what the model's window holds
_LEAST_GAIN = 0.06  # the share of a claim's words for which a further sentence is worth reading
_LEAST_SHARED = 0.5
_ITEM = re.compile(r"(?:[-*•·▪◦]|\d{1,2}[.)])\s+")
_PART = re.compile(rf"\S(?:.{{0,{_LONGEST_SENTENCE}}}(?=\n|\Z)|.{{0,{_LONGEST_SENTENCE}}}(?=\s)|.{{0,99}})", re.DOTALL)


@dataclass(frozen=True, order=True)
class Sentence:
    """`passage["text"][start:end]`, in the passage that the draft calls `[number]`."""

    number: int
    start: int
    end: int
    text: str
    is_item: bool = False

    @cached_property
    def keys(self) -> set[str]:
        return _keys(self.text)


Evidence = tuple[Sentence, ...]


class Sources:
    """The passages that one answer was written from."""

    def __init__(self, passages: Sequence[Passage], embedder: Embedder) -> None:
        self.passages = passages
        self.whole = _in_full(passages)
        self._embedder = embedder
        self._sentences = [each for number, passage in enumerate(passages, 1) for each in _split(number, passage)]
        self._places = {sentence: place for place, sentence in enumerate(self._sentences)}
        self._lead_ins = _lead_ins(self._sentences)
        self._counts = Counter(key for sentence in self._sentences for key in sentence.keys)
        self._vectors: dict[Sentence, Vectors] = {}

    def stands_alone(self, sentence: Sentence) -> bool:
        return sentence not in self._lead_ins and sentence.text.endswith(".")

    def read(self, evidence: Evidence) -> str:
        """In the documents' order, each passage under its title and heading, which often name the subject."""
        lines = []
        for number in dict.fromkeys(sentence.number for sentence in evidence):
            passage = self.passages[number - 1]
            label = ", ".join(dict.fromkeys(filter(None, (passage["title"], passage["heading"]))))
            said = (sentence.text for sentence in evidence if sentence.number == number)
            lines += [f"{label}:"] * bool(label) + [text + "." * text[-1].isalnum() for text in said]
        return " ".join(" ".join(lines).split())

    def places(self, evidence: Evidence) -> str:
        """What a sentence may say of where its evidence stands."""
        passages = (self.passages[sentence.number - 1] for sentence in evidence)
        return "\n".join(f"{each['source']}\n{each['location']}" for each in passages)

    def around(self, evidence: Evidence) -> str:
        """The whole of the passages that hold the evidence."""
        return _in_full(self.passages[number - 1] for number in {sentence.number for sentence in evidence})

    def candidates(self, claim: str, numbers: Collection[int]) -> Iterator[Evidence]:
        """Three looks at those passages: the likeliest sentences, more of them, and the best one in its place."""
        pool = [sentence for sentence in self._sentences if sentence.number in numbers]
        if not pool:
            return
        weights = self._weights(claim)
        by_words = sorted(pool, key=lambda sentence: -_share(weights, sentence.keys))
        covering = _covering(weights, by_words)
        if self.has_the_words_of(claim, covering):
            core, near = covering, by_words[:3]
        else:
            near = self._by_meaning(claim, pool)
            figures = {key: weight for key, weight in weights.items() if key.startswith("#")}
            core, near = _covering(figures, near), [*near[:3], *covering]
        yield self._fitting(core)
        before = [each for sentence in core for each in self._beside(sentence, -1)]
        yield self._fitting([*core, *before[:1], *near, *before[1:]])
        yield self._fitting(self._beside(core[0], 0, -1, 1, 2))

    def has_the_words_of(self, claim: str, evidence: Sequence[Sentence]) -> bool:
        """If not, the claim is a translation, a free paraphrase or an invention."""
        return _share(self._weights(claim), set().union(*(sentence.keys for sentence in evidence))) >= _LEAST_SHARED

    def _weights(self, claim: str) -> dict[str, float]:
        return {key: math.log(1 + len(self._sentences) / (self._counts[key] or 1)) for key in _keys(claim)}

    def _beside(self, sentence: Sentence, *steps: int) -> list[Sentence]:
        places = (self._places[sentence] + step for step in steps)
        found = (self._sentences[place] for place in places if 0 <= place < len(self._sentences))
        return [each for each in found if each.number == sentence.number]

    def _fitting(self, wanted: list[Sentence]) -> Evidence:
        """A list's item comes with its lead-in, which may well turn it round: "Not covered:"."""
        kept: set[Sentence] = set()
        for sentence in wanted:
            more = kept | {sentence, self._lead_ins.get(sentence, sentence)}
            if sum(len(each.text) for each in more) <= _LONGEST_EVIDENCE:
                kept = more
        return tuple(sorted(kept))

    def _by_meaning(self, claim: str, pool: list[Sentence]) -> list[Sentence]:
        if new := [sentence for sentence in pool if sentence not in self._vectors]:
            self._vectors.update(zip(new, self._embedder.embed_passages([each.text for each in new]), strict=True))
        wanted = self._embedder.embed_passages([claim])[0]
        return sorted(pool, key=lambda sentence: -float(self._vectors[sentence] @ wanted))


def _in_full(passages: Iterable[Passage]) -> str:
    return "\n".join(f"{each['source']}\n{each['title']}\n{each['heading']}\n{each['text']}" for each in passages)


def _split(number: int, passage: Passage) -> Iterator[Sentence]:
    text = passage["text"]
    for start, end in [(0, len(text))] if passage["row"] else sentence_spans(text):
        marker = _ITEM.match(text, start, end)
        for part in _PART.finditer(text, marker.end() if marker else start, end):
            yield Sentence(number, *part.span(), part[0], is_item=bool(marker))


def _lead_ins(sentences: list[Sentence]) -> dict[Sentence, Sentence]:
    found, lead_in = {}, None
    for sentence in sentences:
        if lead_in and lead_in.number == sentence.number and sentence.is_item:
            found[sentence] = lead_in
        if sentence.text.endswith(":"):
            lead_in = sentence
    return found


def _keys(text: str) -> set[str]:
    """Words by their first five letters, so that most endings do not matter, and numbers by their value."""
    words = {term[:5] for term in terms(text) if term not in STOP_WORDS and not term.isdecimal()}
    codes = {term for term in terms(text) if term.isdecimal()}
    return words | codes | {f"#{quantity.value.normalize()}" for quantity in quantities(text)}


def _share(weights: dict[str, float], keys: set[str]) -> float:
    return math.fsum(weight for key, weight in weights.items() if key in keys) / (math.fsum(weights.values()) or 1)


def _covering(weights: dict[str, float], ranked: list[Sentence]) -> list[Sentence]:
    """The first sentence, and each further one that brings a number or enough of the words still missing."""
    chosen, missing = ranked[:1], weights.keys() - ranked[0].keys
    while len(chosen) < _MOST_SENTENCES:
        figures = {key for key in missing if key.startswith("#")}
        best = max(ranked, key=lambda each: (bool(figures & each.keys), _share(weights, missing & each.keys)))
        if not figures & best.keys and _share(weights, missing & best.keys) < _LEAST_GAIN:
            break
        chosen.append(best)
        missing -= best.keys
    return chosen
