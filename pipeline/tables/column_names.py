"""Finds the columns that a question names by their own words, in any order."""

import re
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import lru_cache

from pipeline.language.words import Word, content_stems, words
from pipeline.tables import grammar
from pipeline.tables.columns import Column
from pipeline.tables.mentions import Mention, Reading
from pipeline.tables.spelling import key_of, spaced

_TYPO = 0.88
_ASIDE = re.compile(r"[(\[].*?[)\]]")
_PER = re.compile(r"(?i)/|\bper\b")


@dataclass(frozen=True)
class _Match:
    column: Column
    used: tuple[Word, ...]
    share: float  # of the name's words

    @property
    def rank(self) -> tuple[int, float]:
        return len(self.used), self.share


@lru_cache(maxsize=4096)
def keys_of(name: str) -> frozenset[str]:
    """The name written together, with and without its unit, and its initials: "pe" and "eps"."""
    bare = _ASIDE.sub("", spaced(name))
    spelled = (words(each) for each in (bare, bare.replace("/", " per ")))
    initials = {"".join(word.text[0] for word in each).lower() for each in spelled if len(each) > 1}
    return frozenset({key_of(name), key_of(bare), *filter(str.isascii, filter(str.isalpha, initials))})


def find_columns(reading: Reading, grammatical: list[Mention]) -> None:
    """A word of the grammar or a number belongs to a name only beside others of its words, as in "52 week high"."""
    pool = [word for word in reading.free_words() if word.is_content]
    spare = {word for word in pool if not grammar.is_telling(word) or _is_within(word, grammatical)}
    joins = [each.start for each in grammatical if each.kind == "join"]
    while pool:
        clauses = [[w for w in pool if a <= w.start < b] for a, b in zip([0, *joins], [*joins, 10**6], strict=True)]
        matches = [m for each in reading.sheet.columns for c in clauses if (m := _match(each, c, spare, reading))]
        if not matches:
            return
        best = max(matches, key=lambda each: each.rank)
        columns = tuple(each.column for each in matches if each.rank == best.rank and each.used == best.used)
        said = {word.stem for each in reading.of("column") for word in words(reading.text(each))}
        columns = tuple(each for each in columns if said & content_stems(each.title)) or columns  # "NA sales and costs"
        reading.add(*(Mention("column", *_span(word), columns=columns, exact=best.share == 1) for word in best.used))
        pool = [word for word in pool if word not in best.used]


def _span(word: Word) -> tuple[int, int]:
    """Without a Korean ending, which may be a term of its own."""
    is_korean = not word.text.isascii() and word.text.startswith(word.stem)
    bare = re.sub("(?<=..)(?:별로?|이?랑|하고)$", "", word.stem if is_korean else word.text)
    return word.start, word.start + len(bare)


def _is_within(word: Word, mentions: list[Mention]) -> bool:
    return any(each.start <= word.start < each.end for each in mentions)


@lru_cache(maxsize=4096)
def _words_of(name: str) -> tuple[list[Word], list[Word], int]:
    """Its words, those of its unit, and how many stand before any "per"."""
    title = spaced(name)
    bare = _ASIDE.sub(lambda aside: " " * len(aside[0]), title)
    own = [word for word in words(bare) if word.is_content] or words(title)
    per = _PER.search(bare)
    return own, [w for w in words(title) if w not in own], sum(not per or word.start < per.start() for word in own)


def _match(column: Column, clause: list[Word], spare: set[Word], reading: Reading) -> _Match | None:
    own, asides, above = _words_of(column.name)
    used: dict[Word, float] = {}
    first = len(own)
    for index, part in enumerate([*own, *asides]):
        for word in (each for each in clause if each not in used):
            if (fit := _fit(word, part, loosely=word not in spare)) and (fit < 1 or part not in asides or used):
                used[word], first = fit * (part in own), min(first, index)
                if fit > 0.8 or part.text.isascii():
                    break
    telling = [word for word in used if word not in spare and used[word]]
    is_named = bool(telling) or (len(own) > 1 and sum(used.values()) == len(own))
    is_a_year = len(own) <= 3 and any(len(word.text) == 4 and word.text.isdigit() for word in used)
    if not (is_named or is_a_year) or first >= max(1, above):  # "sales" does not mean "Price/Sales"
        return None
    kept = [w for w in used if w not in spare or w.text.isdigit() or not telling or _is_beside(w, list(used), reading)]
    return _Match(
        column, tuple(sorted(kept, key=lambda word: word.start)), min(1, sum(used[w] for w in kept) / len(own))
    )


def _is_beside(word: Word, others: list[Word], reading: Reading) -> bool:
    gaps = (reading.question[min(word.end, each.end) : max(word.start, each.start)] for each in others if each != word)
    return any(not any(each.is_content for each in words(gap)) for gap in gaps)


def _fit(word: Word, part: Word, loosely: bool) -> float:
    """How much of `part`, a word of a column's name, the word accounts for."""
    asked, named = word.text.lower(), part.text.lower()
    if word.stem == part.stem or (asked.isdigit() and len(asked) == 4 and len(named) == 2 and asked[2:] == named):
        return 1
    if not loosely or asked.isdigit() or named.isdigit():
        return 0
    if not asked.isascii():
        if asked.startswith(named) and grammar.ENDING.fullmatch(asked, len(named)):
            return 1
        shared = max((asked[:n] for n in range(2, len(asked) + 1) if asked[:n] in named), key=len, default="")
        return len(shared) / len(named) if shared and len(word.stem) - len(shared) < 2 else 0
    if len(asked) > 4 and asked[0] == named[0] and SequenceMatcher(None, asked, named).ratio() >= _TYPO:
        return 0.9
    if len(named) > 2 and asked.startswith(named):
        return 0.7
    is_inside = (len(asked) > 2 and named.startswith(asked)) or (len(word.stem) > 4 and word.stem in named)
    return 0.5 * is_inside
