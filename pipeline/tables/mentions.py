"""A question as a row of mentions: of operations, numbers, columns and values, and of words that are none of these."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal

from pipeline.language.words import Word, words
from pipeline.tables import grammar
from pipeline.tables.columns import Column
from pipeline.tables.sheet import Sheet

Kind = grammar.TermKind | Literal["table", "column", "value", "number", "period", "word"]


@dataclass(frozen=True)
class Mention:
    """`label` is a term's, or the relation of a number or period. `columns` are those that it may mean or be in.

    One that is not `exact` was matched in part, by a near spelling or by meaning.
    """

    kind: Kind
    start: int
    end: int
    label: str = ""
    quality: str = ""
    columns: tuple[Column, ...] = ()
    values: tuple[str, ...] = ()
    exact: bool = True


@dataclass
class Reading:
    """What a question mentions of one table, in the question's order."""

    question: str
    sheet: Sheet
    mentions: list[Mention] = field(default_factory=list)

    def of(self, *kinds: Kind) -> list[Mention]:
        return [each for each in self.mentions if each.kind in kinds]

    def amounts(self) -> list[Mention]:
        return [m for m in self.of("column") if any(each.is_measure and not each.is_yes_or_no for each in m.columns)]

    def text(self, mention: Mention) -> str:
        return self.question[mention.start : mention.end]

    def is_free(self, start: int, end: int) -> bool:
        return not any(each.start < end and start < each.end for each in self.mentions)

    def add(self, *mentions: Mention) -> None:
        self.mentions = sorted([*self.mentions, *mentions], key=lambda each: each.start)

    def add_where_free(self, mentions: Iterable[Mention]) -> None:
        for mention in mentions:
            if self.is_free(mention.start, mention.end):
                self.add(mention)

    def remove(self, *mentions: Mention) -> None:
        self.mentions = [each for each in self.mentions if each not in mentions]

    def copy(self) -> "Reading":
        return Reading(self.question, self.sheet, list(self.mentions))

    def free_words(self) -> list[Word]:
        """Without the particle that is left of a Korean word whose start is taken."""
        rest = "".join(letter if self.is_free(n, n + 1) else " " for n, letter in enumerate(self.question))
        ends = {each.end for each in self.mentions}
        return [word for word in words(rest) if not (word.start in ends and grammar.ENDING.fullmatch(word.text))]

    def between(self, first: Mention, second: Mention) -> str:
        """Without the particle of the earlier one."""
        gap = self.question[min(first.end, second.end) : max(first.start, second.start)]
        rest, space, after = gap.partition(" ")
        return (after if grammar.ENDING.fullmatch(rest) else rest + space + after).strip()

    def touch(self, first: Mention, second: Mention) -> bool:
        return self.between(first, second) in ("", "-")

    def neighbour(self, mention: Mention, step: Literal[-1, 1]) -> Mention | None:
        index = self.mentions.index(mention) + step
        return self.mentions[index] if 0 <= index < len(self.mentions) else None

    def phrases(self) -> list[list[Mention]]:
        """Runs of unknown words."""
        runs: list[list[Mention]] = []
        for word in self.of("word"):
            if runs and self.question[runs[-1][-1].end : word.start] in (" ", "-"):
                runs[-1].append(word)
            else:
                runs.append([word])
        return runs

    def about_one_row(self) -> str:
        """The question without the second and later names of a comparison."""
        question = self.question
        for join in self.of("join")[::-1]:
            before, after = self.neighbour(join, -1), self.neighbour(join, 1)
            if before and after and before.kind == after.kind == "value":
                question = question[: before.end] + question[after.end :]
        return question

    def wording(self, mentions: Iterable[Mention]) -> str:
        """Of unknown words, without Korean particles."""
        return " ".join(each.label if each.kind == "word" else self.text(each) for each in mentions)


def unknown(word: Word) -> Mention:
    return Mention("word", word.start, word.end, word.text if word.text.isascii() else word.stem)
