"""Chooses a column for words that name none, and decides whether the words that are left over can be passed by.

The embedder tells how near a word is to a column's name. The judge reads the whole question against the table's
columns, or against the row that it names, and tells whether they hold the answer and where.
"""

import math
from collections.abc import Sequence
from functools import cached_property

from pipeline.notes import note
from pipeline.tables import vouching
from pipeline.tables.columns import Column
from pipeline.tables.doubts import Doubt, NotInTable
from pipeline.tables.meaning import Meaning, Verdict
from pipeline.tables.mentions import Mention, Reading
from pipeline.tables.spelling import key_of
from pipeline.tables.vouching import Guess, signals_of

_RELATED = 0.36  # likeness
_OF_ROWS = 0.2
_LIKENESS_WEIGHT = 8  # against the logarithm of the judge's probability
_CLEAR = 0.7  # the lead that a column needs on that scale
_FOR_A_FIGURE, _FOR_A_CELL = 0.3, 0.7  # log-odds; the search may still find a cell
_SAME = 0.55


class Chooser:
    """Works on a reading from which the planner takes each mention as it finds its role."""

    def __init__(self, reading: Reading, meaning: Meaning) -> None:
        self.reading, self.meaning = reading, meaning
        self.asked = reading.copy()
        self.row: int | None = None
        self._guesses: list[Guess] = []

    @cached_property
    def _verdict(self) -> Verdict:
        named = [column for each in self.asked.of("column", "value") for column in each.columns]
        return self.meaning.judge(
            self.asked.about_one_row() if self.row is not None else self.asked.question,
            self.asked.sheet,
            self.row,
            named,
        )

    @cached_property
    def subject(self) -> Mention | None:
        """The word for what the rows are, as "films" in "how many films"."""
        asked, sheet = self.asked, self.asked.sheet
        if any(each.kind == "table" or set(each.columns) & {sheet.labels[0]} for each in asked.of("table", "column")):
            return None
        placed = [word for word in asked.of("word") if self._stands_as_subject(word)]
        others = [each.title for each in sheet.columns if each not in sheet.labels]
        for word in placed:
            as_rows = self.meaning.likeness_to_rows(word.label, sheet)
            if as_rows >= _OF_ROWS and as_rows + 0.08 > max(self.meaning.likeness(word.label, others), default=0):
                return word
        return None

    def _stands_as_subject(self, word: Mention) -> bool:
        before, after = self.asked.neighbour(word, -1), self.asked.neighbour(word, 1)
        if self.row is not None:
            return before is not None and before.label == "which" and not before.quality
        if not word.label.isascii():
            return after is None or after.kind in ("asks", "number") or after.label == "count"
        if before is None:
            return True
        return before.kind in ("asks", "value", "number", "group") or before.label == "count" or bool(before.quality)

    def choose(self, candidates: Sequence[Column], quality: str = "", among: Sequence[Mention] | None = None) -> Column:
        """The column that some unknown words mean, or the quality does. Those words are taken."""
        ranked = self._ranked(candidates, quality, among)
        if not ranked:
            raise NotInTable("No column is of the kind that is asked for.")
        score, likeness, column, run = ranked[0]
        self._guesses.append(Guess(column, likeness, score - ranked[1][0] if len(ranked) > 1 else _CLEAR))
        self.reading.remove(*run if likeness >= _RELATED or len(self._unknown(among)) == 1 else ())
        rivals = [each[2] for each in ranked[1:] if score - each[0] < _CLEAR]
        if rivals and self.row is None and likeness >= _RELATED:
            self.vouch()
            raise which_column([column, *rivals])
        return column

    def means_one_of(self, candidates: Sequence[Column], among: Sequence[Mention] | None = None) -> bool:
        """Whether unknown words ask for one of these columns, where they might as well ask for none."""
        return any(self.is_related(word, candidates) for word in self._unknown(among))

    def is_related(self, word: Mention, columns: Sequence[Column]) -> bool:
        titles = [each.title for each in columns]
        return max(self.meaning.likeness(self.reading.wording([word]), titles), default=0) >= _RELATED

    def _unknown(self, among: Sequence[Mention] | None) -> list[Mention]:
        return [each for each in self.reading.of("word") if each != self.subject and (among is None or each in among)]

    def narrow(self, columns: Sequence[Column], quality: str = "", always: bool = False) -> Column:
        """One of the columns that fit equally by their words. A single one is put to the test only if `always`."""
        if len(columns) > 1 and not (quality or self._unknown(None)):
            self.vouch()
            raise which_column(columns)
        return columns[0] if len(columns) == 1 and not always else self.choose(columns, quality)

    def _ranked(
        self, candidates: Sequence[Column], quality: str, among: Sequence[Mention] | None
    ) -> list[tuple[float, float, Column, list[Mention]]]:
        phrases = [[word for word in each if word in self._unknown(among)] for each in self.reading.phrases()]
        runs = [*filter(None, phrases), *([word] for phrase in phrases if len(phrase) > 1 for word in phrase)]
        texts = [(self.reading.wording(run), run) for run in runs] + [(quality, [])] * bool(quality)
        rows = (
            [self.meaning.likeness(text, [each.title for each in candidates]) for text, _ in texts]
            if candidates
            else []
        )
        ranked = []
        for index, column in enumerate(candidates):
            pairs = ((row[index], run) for row, (_, run) in zip(rows, texts, strict=True))
            likeness, run = max(pairs, key=lambda pair: pair[0], default=(0.0, []))
            judged = math.log(0.02 + self._verdict.direct.get(column, 0)) if len(candidates) > 1 else 0
            ranked.append((_LIKENESS_WEIGHT * likeness + judged, likeness, column, run))
        return sorted(ranked, key=lambda each: -each[0])

    def is_like(self, quality: str, column: Column) -> bool:
        return self.meaning.likeness(quality, [column.title])[0] > _SAME

    def doubt(self, *terms: Mention) -> None:
        """These have no role after all, as "highest" has none in a single row."""
        words = [
            Mention("word", each.start, each.end, self.reading.text(each)) for each in terms if each.end > each.start
        ]
        for reading in (self.reading, self.asked):
            reading.remove(*terms)
            reading.add(*words)

    def _is_a_short_name(self, mention: Mention) -> bool:
        """ "Goldman" is as good as the row's whole name, but "gold" may be anything."""
        typed = self.asked.text(mention)
        is_its_own = mention.values and key_of(typed) in key_of(mention.values[0])
        is_rare = not (typed.islower() and self.meaning.is_everyday(typed))
        is_rare = is_rare or (len(mention.values) == 1 and mention.values[0].lower().split()[:-1] == [typed])
        return bool(self.row is not None and is_its_own and mention.columns[0] in self.asked.sheet.labels and is_rare)

    def vouch(self) -> list[str]:
        """Raises NotInTable unless the table's own words say it all, or the odds are good that the rest is idle.

        Gives the words without a role, for the reply to mention.
        """
        left = self.reading.of("word")
        loose = [each for each in self.asked.of("column", "value") if not (each.exact or self._is_a_short_name(each))]
        if not (left or loose or self._guesses):
            return []
        signals = signals_of(
            self.asked, left, self._guesses, self._verdict, self.meaning, of_a_row=self.row is not None
        )
        if (odds := vouching.log_odds(signals)) < (_FOR_A_FIGURE if self.row is None else _FOR_A_CELL):
            raise NotInTable(f"The odds that the plan is what was asked are too low ({odds:.1f}).")
        counts = any(each.label == "count" for each in self.asked.of("operation"))
        return [self.reading.text(each) for each in left if each != self.subject or counts]


def which_column(columns: Sequence[Column]) -> Doubt:
    return Doubt(note("Which column do you mean: {columns}?", columns=", ".join(each.name for each in columns[:8])))
