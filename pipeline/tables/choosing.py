"""The one place that decides whether a question is answered from a table's cells or from passages."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import lru_cache

from pipeline.library.library import Library
from pipeline.models.protocols import Embedder, probability
from pipeline.notes import Language, Note, listed, note, say
from pipeline.records import Message, Passage, Scope, TableReading
from pipeline.search.files import files_named_in
from pipeline.search.places import place_named
from pipeline.tables import loading
from pipeline.tables.answering import Written, carried_out, checked_plan
from pipeline.tables.computing import Result
from pipeline.tables.doubts import Doubt, NotInTable, Stop
from pipeline.tables.ranker.parts import Earlier
from pipeline.tables.ranker.ranking import Ranker, Reading
from pipeline.tables.source import Source
from pipeline.tables.wording import described, value_of

# Probabilities, chosen on the held-out workbooks of training/tables.
SURE = 0.7  # of a reading that is given as the answer
ABOUT_A_TABLE = 0.5  # of all the readings together
_WORTH_OFFERING = 0.01
_AMID_PROSE = 0.15  # the same, for a table inside a document
_LOOKED_UP = 0.02  # of a row that the judge would quote too
_FOLLOWED = 0.2  # of an earlier question's reading
_FAINT = 0.05  # of the best passage; from here on it is graded before readings are offered
SURE_OF_TEXT = 0.9  # no table is read against such a passage

_MOST_READINGS, _TURNS_BACK = 3, 3
_LONGEST_QUESTION = 400  # characters
_LONGEST_VALUE, _LONGEST_REMARK = 6, 30  # words in a cell

_ranker: Callable[..., Ranker] = lru_cache(2)(Ranker)


@dataclass(frozen=True)
class Choice:
    """`plans` are to be carried out. `readings` are offered, at once or if the passages do not answer.

    `passed_over` is the word of the question for which the best of them is not the answer.
    """

    source: Source
    reason: Note | str = ""
    plans: list[Written] = field(default_factory=list)
    readings: list[TableReading] = field(default_factory=list)
    passed_over: str = ""


@dataclass(frozen=True)
class Chooser:
    """`found` are the search's candidates, the best first.

    `follows_up` says that the question leans on the last one, and `is_chained` that its second part leans on its first.
    """

    library: Library
    scope: Scope | None
    embedder: Embedder
    found: Sequence[Passage]
    language: Language
    follows_up: bool = False
    is_chained: bool = False

    def choose(
        self, question: str, parts: Sequence[str], history: Sequence[Message], written: list[Written] | None = None
    ) -> Choice:
        """`written` are a language model's plans. They come first, and where it wrote none, none is carried out."""
        try:
            for each in written or []:
                with suppress(Doubt):  # the reply names it
                    self._result_of(each)
        except NotInTable as misfit:
            choice = self._by_the_ranker(question, parts, history, may_answer=True)
            set_aside = note("The language model's plan was set aside. {why}", why=misfit.why)
            return replace(choice, reason=listed([set_aside, choice.reason]))
        if written:
            return Choice(Source(kind="table"), note("The language model wrote a plan that fits its table."), written)
        return self._by_the_ranker(question, parts, history, may_answer=written is None)

    def _result_of(self, written: Written) -> Result:
        return carried_out(*checked_plan(written, self.library, self.scope), self.library)

    def _by_the_ranker(
        self, question: str, parts: Sequence[str], history: Sequence[Message], may_answer: bool
    ) -> Choice:
        text = max(
            (probability(each["score"]) for each in self.found if "score" in each and not _is_data(each)), default=0
        )
        names_a_row = (place := place_named(question)) and place.kind == "row"  # the search has fetched it
        if text >= SURE_OF_TEXT or names_a_row or not loading.current(self.library, self.scope):
            return Choice(Source(kind="text", text=round(text, 3)))
        if earlier := self._earlier(history):
            earlier = replace(earlier, is_leaned_on=self.follows_up)
        readings = self._readings(question, self.found, earlier)
        chosen = _whole_or_parts(readings[:1], self._of_each(parts, earlier))
        table = max(_chance(chosen), sum(each.chance for each in readings))
        source = Source(kind="text", table=round(table, 3), text=round(text, 3))
        chances = {"table": min(table, 0.99), "text": text}
        is_lookup = bool(chosen) and all(map(_is_lookup, chosen))
        is_amid_prose = is_lookup and not loading.is_spreadsheet(chosen[0].sheet.table.document)
        is_sure = may_answer and _chance(chosen) >= SURE + (1 - SURE) * text and not is_amid_prose
        passed_over = next((each.passed_over for each in chosen if is_sure and each.passed_over), "")
        if is_sure and not passed_over:
            why = note("A table is {table:.0%} likely to answer, and the best passage {text:.0%}.", **chances)
            plans = [each.plan.model_dump(exclude_defaults=True) for each in chosen]
            return Choice(source | {"kind": "table"}, why, plans)
        offered = self._offered(readings)
        needs_no_grade = table >= ABOUT_A_TABLE and text < _FAINT and (passed_over or not is_lookup)
        if may_answer and offered and needs_no_grade:
            why = note("A table is {table:.0%} likely to answer, but no one reading is sure enough.", **chances)
            return Choice(source | {"kind": "table"}, why, readings=offered, passed_over=passed_over)
        source["data_rows"] = self._data_rows(readings, text)
        return Choice(source, readings=offered, passed_over=passed_over)

    def _readings(self, question: str, hits: Sequence[Passage], earlier: Earlier | None) -> list[Reading]:
        """A long table is loaded whole only once its first rows show that it is asked about."""
        if len(question) > _LONGEST_QUESTION:
            return []
        scope = self.scope
        for name, documents in files_named_in(question, self.library, scope).items():
            scope = Scope(documents=[each.name for each in documents])
            question = re.sub(rf"^.{{0,20}}{re.escape(name)}:|{re.escape(name)}", "", question).strip()
        known, ranker = loading.current(self.library, scope), _ranker(self.embedder)
        tables = loading.likeliest(question, hits, known)
        tables += [each for each in known if earlier and each.id == earlier.plan.table and each not in tables]
        sheets = [sheet for each in tables if (sheet := loading.glance(self.library, each, hits)).passages]
        readings = ranker.readings(question, sheets, earlier)
        meant = {each.sheet for each in readings if each.chance >= _WORTH_OFFERING / 10}
        if any(len(each.passages) < each.table.row_count for each in meant):
            whole = [loading.whole(self.library, each.table) for each in sheets if each in meant]
            readings = ranker.readings(question, [each for each in whole if each.passages], earlier)
        return [each for each in readings if len(each.sheet.passages) == each.sheet.table.row_count]

    def _of_each(self, parts: Sequence[str], earlier: Earlier | None) -> list[Reading]:
        """The best reading of each part, where all have one. A part may lean on the one before."""
        chosen: list[Reading] = []
        for part in parts if len(parts) > 1 else ():
            if before := _followed(chosen[-1:]):
                earlier = replace(before, is_leaned_on=self.is_chained)
            if not (best := self._readings(part, self.found, earlier)[:1]):
                return []
            chosen += best
        return chosen

    def _earlier(self, history: Sequence[Message]) -> Earlier | None:
        """A stored chat gives its last plan. Of a bare history, the last questions are read again."""
        stored = next((each for each in reversed(history) if "plan" in each), None)
        if stored:
            with suppress(Stop):
                return Earlier.of(self._result_of(stored["plan"] or {}))
            return None
        earlier = None
        for asked in [each["content"] for each in history if each["role"] == "user"][-_TURNS_BACK:]:
            hits = loading.keyword_hits(asked[:_LONGEST_QUESTION], self.library, self.scope)
            earlier = _followed(self._readings(asked, hits, earlier))
        return earlier

    def _offered(self, readings: Sequence[Reading]) -> list[TableReading]:
        offered = []
        for each in filter(_is_worth_offering, readings):
            with suppress(Stop):
                result = carried_out(each.plan, each.sheet, self.library)
                offered.append(
                    TableReading(
                        reading=say(described(result), self.language),
                        value=value_of(result, self.language),
                        plan=each.plan.model_dump(exclude_defaults=True),
                        chance=round(each.chance, 3),
                        document_id=each.sheet.table.document_id,
                    )
                )
            if len(offered) == _MOST_READINGS:
                break
        return offered

    def _data_rows(self, readings: Sequence[Reading], text: float) -> list[int]:
        """A spreadsheet's row may be quoted where some reading looks it up. No row may where the question computes."""
        lookups = [each for each in readings if _is_lookup(each)]
        computes = sum(each.chance for each in readings if not (_is_lookup(each) or _is_one_printed_row(each)))
        lone = [each for each in self.library.tables(self.scope) if each.row_count == 1]  # no plan is made for these
        rows = [each for each in self.found if each["row"] and not any(loading.is_in(each, table) for table in lone)]
        if computes >= max(ABOUT_A_TABLE, text):
            return [each["id"] for each in rows]
        looked_up = {
            each.sheet.passages[each.outcome.entries[0].rows[0]]["id"]
            for each in lookups
            if isinstance(each.outcome, Result) and each.chance >= max(_LOOKED_UP, computes / 2)
        }
        barred = (each for each in rows if _is_data(each) and loading.is_spreadsheet(each["source"]))
        return [each["id"] for each in barred if each["id"] not in looked_up]


def _is_data(passage: Passage) -> bool:
    """A record may have an address or a remark among its values. A question with its answer is prose."""
    lengths = [len(cell.split()) for cell in row["cells"] if cell] if (row := passage["row"]) else []
    return 4 * sum(each > _LONGEST_VALUE for each in lengths) < len(lengths) and max(lengths) <= _LONGEST_REMARK


def _is_lookup(reading: Reading) -> bool:
    """It asks for cells of one row that it names."""
    plan, outcome = reading.plan, reading.outcome
    is_named = all(
        each.relation in ("=", "contains") and not reading.sheet.column(each.column).holds_ranges for each in plan.where
    )
    return plan.is_plain and is_named and isinstance(outcome, Result) and len(outcome.entries) == 1


def _is_one_printed_row(reading: Reading) -> bool:
    """A "total" of one named row of a document's table is that row, which is better quoted."""
    plan, outcome = reading.plan, reading.outcome
    is_one = isinstance(outcome, Result) and [len(each.rows) for each in outcome.entries] == [1]
    return is_one and plan.operation == "sum" and not loading.is_spreadsheet(reading.sheet.table.document)


def _is_worth_offering(reading: Reading) -> bool:
    """Most questions about a manual or a report are not about its tables, however their words fit."""
    return reading.chance >= (_WORTH_OFFERING if loading.is_spreadsheet(reading.sheet.table.document) else _AMID_PROSE)


def _whole_or_parts(whole: list[Reading], parts: list[Reading]) -> list[Reading]:
    """A reading of the whole question may answer only half of it, but a comparison needs both halves at once."""
    is_compared = _chance(whole) >= SURE and whole[0].plan.compare
    return parts if _chance(parts) >= ABOUT_A_TABLE and not is_compared else whole


def _chance(chosen: Sequence[Reading]) -> float:
    return min((each.chance for each in chosen), default=0)


def _followed(readings: Sequence[Reading]) -> Earlier | None:
    if not readings or (best := readings[0]).chance < _FOLLOWED:
        return None
    return Earlier.of(best.outcome) if isinstance(best.outcome, Result) else Earlier(best.plan)
