"""A sentence taken apart into clauses, words, quantities and names, which is what the checks compare."""

import re
from dataclasses import dataclass
from functools import cached_property

from pipeline.answers.checks.quantities import CODE, Quantity, quantities
from pipeline.answers.checks.vocabulary import BOUNDS, FRAMING, NEGATION, RATES
from pipeline.language.scripts import is_korean
from pipeline.language.words import Word, words

_CLAUSE_END = re.compile(
    r"[;|\n]|(?<!\d),|,(?! ?\d)|\b(?:but|while|whereas|although|unless)\b|(?<!\d )\band\b"
    r"|(?<=\d )and(?! [$€£₩]?\d)|(?<=[가-힣][고며])\s|(?<=지만)\s"
)
_ACTOR = re.compile(r"[가-힣]{2,}(?:[이가]|께서|에서|에게)")
_ADDRESS = re.compile(r"(?i)https?://[!-~]*[a-z0-9/]|(?<![a-z0-9.@+-])[a-z0-9.@+-]{2,80}\.[a-z]{2,12}(?![a-z])")


@dataclass(frozen=True)
class Statement:
    text: str

    @cached_property
    def quantities(self) -> list[Quantity]:
        """The "one" of "한 달에" is a rate, and no quantity."""
        rates = [found.start() for pattern in RATES.values() for found in pattern.finditer(self.text)]
        return [each for each in quantities(self.text) if each.start not in rates]

    @cached_property
    def rates(self) -> set[str]:
        return {period for period, pattern in RATES.items() if pattern.search(self.text)}

    @cached_property
    def bounds(self) -> set[str]:
        return {bound for bound, pattern in BOUNDS.items() if self.quantities and pattern.search(self.text)}

    @cached_property
    def codes(self) -> list[str]:
        """Part numbers and addresses, which must match to the letter."""
        return CODE.findall(self.text) + _ADDRESS.findall(self.text)

    @cached_property
    def words(self) -> list[Word]:
        """The words that carry meaning, apart from those that have checks of their own, such as quantities."""
        taken = [(each.start, each.end) for each in self.quantities]
        patterns = [NEGATION, *RATES.values(), *(BOUNDS.values() if self.quantities else ())]
        taken += [each.span() for pattern in patterns for each in pattern.finditer(self.text)]
        blank = {position for start, end in taken for position in range(start, end)}
        return [word for word in words(self.text) if word.is_content and blank.isdisjoint(range(word.start, word.end))]

    @cached_property
    def stems(self) -> set[str]:
        return {word.stem for word in self.words}

    @cached_property
    def telling(self) -> set[str]:
        return self.stems - FRAMING

    @cached_property
    def names(self) -> list[Word]:
        return [word for word in self.words if word.text[0].isupper()]

    @cached_property
    def actors(self) -> list[Word]:
        """Names, and since Korean has no capitals, whatever its particles mark as who or where."""
        return [word for word in self.words if word.text[0].isupper() or _ACTOR.fullmatch(word.text)]

    @cached_property
    def clauses(self) -> list["Statement"]:
        return [Statement(piece.strip()) for piece in _CLAUSE_END.split(self.text) if piece.strip()]

    @cached_property
    def is_korean(self) -> bool:
        return is_korean(self.text)

    @property
    def is_negated(self) -> bool:
        return bool(NEGATION.search(self.text))

    @cached_property
    def _every_stem(self) -> set[str]:
        return {word.stem for word in words(self.text)}

    def holds(self, stem: str) -> bool:
        """Korean joins nouns and inflects verbs freely, so a Korean stem may stand anywhere in a word."""
        return stem in self._every_stem or (not stem.isascii() and stem in self.text.replace(" ", ""))

    def likeness(self, other: "Statement") -> float:
        """How much of this statement the other one holds: a point a word or quantity, less for a framing word."""
        shared = sum(0.25 if stem in FRAMING else 1 for stem in self.stems if other.holds(stem))
        return shared + sum(any(map(mine.agrees_with, other.quantities)) for mine in self.quantities)
