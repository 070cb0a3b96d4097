"""What a plan leaves out that the question states exactly. The network weighs meaning, and these are checked by code.

Each `of_` check gives a count by set of filters and head.
"""

import datetime
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from pipeline.language.words import Word, stems
from pipeline.models.protocols import Vectors
from pipeline.tables.ranker.candidates import Filters, Head
from pipeline.tables.ranker.features import Scene, membership
from pipeline.tables.ranker.linking import Linking
from pipeline.tables.ranker.network import Scores
from pipeline.tables.ranker.parts import Earlier, Part
from pipeline.tables.sheets.columns import Column
from pipeline.tables.sheets.dates import periods_from
from pipeline.tables.sheets.spelling import key_of, plain

_RELATED = 0.45  # likeness of a word to a column's name
_UNEXPLAINED = -0.5  # log-odds of a word; chosen on the held-out workbooks of training/tables


def names_in(question: Linking) -> set[int]:
    """Where each word starts that is in the table's name or a column's, or is a whole value."""
    titles = stems(plain(" ".join([question.sheet.subject, *(each.title for each in question.sheet.columns)])))
    values = [each for each in question.links if "whole" in each.evidence and each.end - each.start > 1]
    return {
        word.start
        for word in question.words
        if word.is_content and (word.stem in titles or any(_meets(word, (each.start, each.end)) for each in values))
    }


@dataclass(frozen=True)
class Omissions:
    question: Linking
    scene: Scene
    filters: Sequence[Filters]
    heads: Sequence[Head]
    scores: Sequence[Scores]  # of each network

    def of_numbers(self, today: datetime.date) -> Vectors:
        """Numbers and periods that it has no use for, as "in 2015" where the table has no dates."""
        periods = [(each.start, each.end) for each in periods_from(today, self.question.text)]
        return self._unused(lambda word: word.text.isdigit() or any(_meets(word, each) for each in periods)).clip(0, 1)

    def of_names(self, named: set[int]) -> Vectors:
        """`named` holds the places of the words that name something in any of the tables."""
        return self._unused(lambda word: word.start in named).clip(0, 2)

    def of_the_earlier(self, earlier: Earlier) -> Vectors:
        """A follow-up keeps something of the plan before it, changes one part, and names any column that is new."""
        plan, sheet, parts = earlier.plan, self.scene.sheet, self.scene.parts
        if plan.table != sheet.table.id:
            return np.ones((len(self.filters), len(self.heads)), np.float32)
        used = {*plan.columns, plan.group, *(each.column for each in (*plan.where, *plan.within, *earlier.answer))}
        is_idle = np.array([each.role == "show" and each.column in sheet.labels for each in parts])
        is_same = np.array(["earlier" in each.evidence and not each.span for each in parts])
        is_used = np.array([bool(each.column and each.column.name in used) for each in parts])
        is_unsaid = np.array([bool(each.column and not each.span and self._is_unsaid(each.column)) for each in parts])
        lacking = self._counts(np.transpose([is_same | is_used, ~is_same]) & ~is_idle[:, None]) == 0
        changes = membership(self.scene, self.heads) @ (~is_same & ~is_idle)
        is_strange = self._counts((is_unsaid & ~is_used & ~is_idle)[:, None]).any(-1)
        return lacking.sum(-1) + is_strange + (changes > 1) / 2

    def of_grounds(self) -> Vectors:
        """Filters that have no words of their own, and a count of one row, which more often means a cell of it."""
        is_groundless = self._counts(np.array([[self._is_groundless(each)] for each in self.scene.parts])).any(-1)
        is_one = [each.rows.bit_count() == 1 and bool(self.scene.sheet.measures) for each in self.filters]
        is_a_count = [[part.role for part in each] == ["count"] for each in self.heads]
        return (is_groundless | np.outer(is_one, is_a_count)).astype(np.float32)

    def passed_over(self, filters: Filters, head: Head) -> str:
        """A word that the table lacks, and that by the networks' odds neither is idle nor is explained by this plan.

        So stands "interns" in "interns in London", where no column tells who is one. In a plan's chance, the other
        words' odds can make up for it.
        """
        parts, words = [self.scene.parts[0], *filters.parts, *head], self.question.words
        has, links = membership(self.scene, [parts])[0], self.scene.arrays["links"]
        log_odds = np.mean([np.log(each.idle[0, 0] + has @ each.explained[0]) for each in self.scores], axis=0)
        endings = {word.end for word in words}  # where a Korean word's ending starts
        for at, word in enumerate(words):
            is_known = links[:, at, 4:6].max() >= _RELATED or _is_in(word, self.scene.sheet.subject)
            is_strange = word.is_content and word.start not in endings and not is_known
            if is_strange and log_odds[at] < _UNEXPLAINED and not any(_uses(each, word) for each in parts):
                return word.text
        return ""

    @cached_property
    def _titles(self) -> dict[Column, tuple[int, int]]:
        """Where the question says a column's name of several words in full."""
        text, columns = self.question.text.lower(), (each for each in self.scene.columns if " " in each.title)
        return {each: (at, at + len(each.title)) for each in columns if (at := text.find(each.title.lower())) >= 0}

    def _is_groundless(self, part: Part) -> bool:
        """The "paid" of "paid amount" is part of a name. "Yes" and "Spent > Budget" need their columns named."""
        if not (part.conditions and part.column) or part.evidence.keys() & {"earlier", "earlier answer"}:
            return False
        if not part.span or part.column.is_yes_or_no:
            return any(self._is_unsaid(each) for each in (part.column, part.second) if each)
        if "partial" in part.evidence:  # "providers" is not "Providence" where there is a column "Provider"
            own = [word for word in self.question.words if _meets(word, part.span)]
            return any(all(_is_in(word, each.title) for word in own) for each in self.scene.columns)
        return any(start <= part.span[0] and part.span[1] <= end for start, end in self._titles.values())

    def _is_unsaid(self, column: Column) -> bool:
        is_free = [not any(_meets(word, each) for each in self._titles.values()) for word in self.question.words]
        links = self.scene.arrays["links"][self.scene.columns.index(column), is_free, :6]
        return column not in self._titles and bool(links.max(initial=0) < _RELATED)

    def _unused(self, is_wanted: Callable[[Word], bool]) -> Vectors:
        sheet = self.scene.sheet
        known = " ".join([sheet.subject, sheet.passages[0]["heading"], *(each.title for each in sheet.labels[:1])])
        wanted = [word for word in self.question.words if is_wanted(word) and not _is_in(word, known)]
        uses = np.array([[_uses(part, word) for word in wanted] for part in self.scene.parts])
        return (self._counts(uses) == 0).sum(-1)

    def _counts(self, has: Vectors) -> Vectors:
        """`has` tells which parts have each of some things. This gives how many parts of each plan do."""
        of_filters = membership(self.scene, [each.parts for each in self.filters]) @ has
        return of_filters[:, None] + membership(self.scene, self.heads) @ has


def _uses(part: Part, word: Word) -> bool:
    if part.span and _meets(word, part.span):
        return not part.evidence.get("other unit")
    return any(_is_in(word, each.title) for each in (part.column, part.second) if each)


def _is_in(word: Word, name: str) -> bool:
    return key_of(word.stem or word.text) in key_of(name) or word.stem in stems(plain(name))


def _meets(word: Word, span: tuple[int, int]) -> bool:
    return word.start < span[1] and span[0] < word.end
