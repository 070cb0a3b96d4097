"""Splits a question into words, and finds the cells that it may name: whole, in part, misspelt or in other words.

Nothing is decided here. Each link comes with its evidence, and the ranker weighs it.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from functools import cached_property
from itertools import pairwise

import numpy as np

from pipeline.language.words import Word, stem, stems, words
from pipeline.models.protocols import Vectors
from pipeline.scripts import is_korean
from pipeline.tables.plan import MOST_RESULTS
from pipeline.tables.ranker.meaning import Meaning, unit
from pipeline.tables.sheets.columns import Column
from pipeline.tables.sheets.sheet import Sheet
from pipeline.tables.sheets.spelling import key_of, plain, sound_of

_SIGN = re.compile(r"[<>]=?|[≥≤=%~?]")
_LONGEST_NAME = 14  # words
_LONGEST_ENDING = 4  # syllables
_FEW_TO_LIST = 4
_FEW, _MOST_EMBEDDED, _MOST_TRANSLATED, _MOST_SEARCHED = 30, 150, 600, 5000  # values
_MOST_PARTIAL, _MOST_BY_MEANING = 12, 8
_MISSPELT, _RELATED = 0.75, 0.3  # likeness


@dataclass(frozen=True, eq=False)
class Link:
    """The text at `start:end` may mean these values. Where there are many, `contains` is what they all hold."""

    start: int
    end: int
    column: Column
    values: list[str]
    evidence: dict[str, float] = field(default_factory=dict)
    contains: str = ""


class Linking:
    """A question as it stands to one table."""

    def __init__(self, text: str, sheet: Sheet, meaning: Meaning) -> None:
        self.text, self.sheet, self.meaning = text, sheet, meaning
        self._whole = list(self._whole_values())
        self.words = sorted(self._split(), key=lambda word: word.start)
        self.vectors = meaning.vectors(["7" if word.text.isdigit() else word.text for word in self.words])

    @cached_property
    def pairs(self) -> Vectors:
        """Of each word with the next."""
        return unit(self.vectors + np.concatenate([self.vectors[1:], self.vectors[-1:]]))

    @cached_property
    def links(self) -> list[Link]:
        searched = [each for each in self.sheet.columns if _is_searched(each)]
        partial = [link for column in searched for link in self._partial_values(column)]
        partial.sort(key=lambda link: -link.evidence["covered"] - (link.end - link.start) / 30)
        found: dict[tuple[Column, frozenset[str]], Link] = {}
        for link in (*self._whole, *partial[:_MOST_PARTIAL], *self._values_by_meaning()):
            found.setdefault((link.column, frozenset(link.values)), link)
        return list(found.values())

    def _split(self) -> Iterator[Word]:
        """A Korean word's ending is a word of its own, since it does what "by" or "than" does in English."""
        known = stems(" ".join(each.title for each in self.sheet.columns))
        for word in words(self.text):
            cut = word.end
            if is_korean(word.text):
                named = [link.end for link in self._whole if word.start < link.end <= word.end]
                named += [word.start + len(each) for each in known if len(each) > 1 and word.text.startswith(each)]
                cut = max(named, default=word.start + (len(word.stem) or len(word.text)))
            for start, end in pairwise(dict.fromkeys((word.start, cut, word.end))):
                yield Word(self.text[start:end], stem(plain(self.text[start:end])), start, end)
        yield from (Word(sign[0], sign[0], *sign.span()) for sign in _SIGN.finditer(self.text))

    def _spans(self) -> Iterator[tuple[int, int, bool]]:
        """Every run of words, with a mark as in "C++", and less some syllables. Says if it ends where a word does."""
        found = words(self.text)
        for index, first in enumerate(found):
            for last in reversed(found[index : index + _LONGEST_NAME]):
                if marks := re.compile(r"[+#]+|-(?!\w)").match(self.text, last.end):
                    yield first.start, marks.end(), True
                shortest = max(last.start + 1, last.end - _LONGEST_ENDING * is_korean(last.text))
                for end in range(last.end, shortest - 1, -1):
                    yield first.start, end, end in (last.end, last.start + len(last.stem))

    def _whole_values(self) -> Iterator[Link]:
        columns = [each for each in self.sheet.columns if not (each.is_measure or each.is_date)]
        found: list[Link] = []
        for start, end, is_clean in self._spans():
            key = key_of(typed := self.text[start:end])
            keys = (key, key.removesuffix("s"), key.removesuffix("es"), f"{key}s") if len(key) > 2 else (key,)
            is_filler = typed.islower() and not any(word.is_content for word in words(typed))  # "in" is not "IN"
            for column in columns:
                value = next((column.values[each] for each in keys if each in column.values), None)
                if value and not (is_filler and value.isupper()):
                    is_inside = any(
                        each.start <= start and end <= each.end and each.end - each.start > end - start
                        for each in found
                    )
                    evidence = {"whole": 1, "covered": 1, "as written": typed == value, "clean": is_clean}
                    is_item = key_of(value) in column.values_by_part and len(column.values) <= _MOST_SEARCHED
                    values = column.containing(value) if is_item else [value]
                    found.append(_link(start, end, column, values, evidence | {"inside": is_inside}, value))
        yield from found

    def _partial_values(self, column: Column) -> Iterator[Link]:
        """ "Goldman" for "Goldman Sachs Group". A run of words goes on while some value has them all."""
        holding = [_holding(column, word) for word in self.words]
        for index, first in enumerate(self.words):
            if not (first.is_content and holding[index][0]):
                continue
            (values, likeness), run = holding[index], [first]
            for word, (others, alike) in zip(self.words[index + 1 :], holding[index + 1 :], strict=True):
                if values & others:
                    values, likeness, run = values & others, min(likeness, alike), [*run, word]
                elif word.is_content:
                    break
            typed = " ".join(word.text for word in run)
            exact = column.containing(typed) if likeness == 1 else []
            shortest = min(values, key=lambda each: (len(each), each))
            evidence = {
                "partial": 1,
                "likeness": likeness,
                "covered": min(1, len(key_of(typed)) / len(key_of(shortest))),
                "leading": key_of(shortest).startswith(key_of(first.text)[:4]),
                "as written": typed in shortest,
                "item": key_of(typed) in column.values_by_part,
            }
            if exact or len(values) <= MOST_RESULTS:
                yield _link(first.start, run[-1].end, column, exact or sorted(values), evidence, typed * bool(exact))

    def _values_by_meaning(self) -> list[Link]:
        """ "Japanese" for "Japan", "독일" for "Germany" and "넷플릭스" for "Netflix Inc."."""
        spans = [(word.start, word.end) for word in self.words]
        spans += [(word.start, after.end) for word, after in pairwise(self.words)]
        vectors = np.concatenate([self.vectors, self.pairs[:-1]])
        is_free = [
            not any(each.start < end and start < each.end for each in self._whole if each.end - each.start > 2)
            for start, end in spans
        ]
        found = []
        for column, values in self._embedded_values():
            likeness = vectors @ self.meaning.vectors(values).T * np.array(is_free)[:, None]
            best = likeness.max(axis=0)
            for index in np.argsort(-best)[:2]:
                evidence = {
                    "by meaning": 1,
                    "likeness": best[index],
                    "lead": best[index] - np.delete(best, index).max(initial=0),
                }
                start, end = spans[likeness[:, index].argmax()]
                if best[index] >= _RELATED:
                    found.append(Link(start, end, column, [values[index]], evidence))
        found.sort(key=lambda link: -link.evidence["likeness"])
        return [*self._values_by_sound(), *found[:_MOST_BY_MEANING]]

    def _embedded_values(self) -> Iterator[tuple[Column, list[str]]]:
        """Only so many can be embedded: those of categories, and rows' names where the script differs."""
        room = _MOST_EMBEDDED
        for column in sorted(self.sheet.columns, key=lambda each: len(each.values)):
            if _is_worded(column):
                is_foreign = self._is_foreign(column) and column in self.sheet.labels and not self._whole
                if len(column.values) <= (_MOST_TRANSLATED if is_foreign else min(_FEW, room)):
                    room -= len(column.values)
                    yield column, list(column.values.values())

    def _is_foreign(self, column: Column) -> bool:
        return is_korean(self.text) != is_korean(" ".join(column.sample[:5]))

    def _values_by_sound(self) -> Iterator[Link]:
        for column in self.sheet.columns:
            if _is_worded(column) and len(column.values) <= _MOST_SEARCHED and self._is_foreign(column):
                for word, vector in zip(self.words, self.vectors, strict=True):
                    if len(sound := sound_of(word.text)) > 1 and (values := column.values_by_sound.get(sound, [])[:8]):
                        likeness = self.meaning.vectors(values) @ vector
                        evidence = {"by sound": len(sound) / 4, "likeness": likeness.max()}
                        yield Link(word.start, word.end, column, [values[likeness.argmax()]], evidence)


def _is_searched(column: Column) -> bool:
    return not (column.is_numeric or column.is_date) and (column.holds_names or len(column.values) <= _MOST_SEARCHED)


def _is_worded(column: Column) -> bool:
    """A code is named exactly or not at all."""
    return column.holds_names and not column.is_numeric and not (column.holds_codes and column.names_rows)


def _link(start: int, end: int, column: Column, values: list[str], evidence: dict[str, float], typed: str) -> Link:
    return Link(start, end, column, values, evidence, typed if len(values) > _FEW_TO_LIST else "")


def _holding(column: Column, word: Word) -> tuple[set[str], float]:
    """The values that have the word, or else one that is spelled much like it, and how alike the two are."""
    if (values := column.holding(word)) or len(word.stem) < 4 or not word.stem.isalpha() or column.holds_codes:
        return values, 1
    near = (each for each in column.values_by_stem if each.startswith(word.stem[:2]) and each.isalpha())
    likeness, best = max(((SequenceMatcher(None, word.stem, each).ratio(), each) for each in near), default=(0, ""))
    return (set(column.values_by_stem[best]), likeness) if likeness >= _MISSPELT else (set(), 0)
