"""From a question to a reply, or to the word that the tables do not hold it."""

import logging
import unicodedata
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from pipeline.language.sentences import sentences
from pipeline.language.words import content_stems
from pipeline.library.library import Library
from pipeline.notes import language_of, note
from pipeline.records import Passage, Scope
from pipeline.tables import loading
from pipeline.tables.computing import Result, compute
from pipeline.tables.doubts import Doubt, NotInTable
from pipeline.tables.followups import parts_of, standing_alone
from pipeline.tables.meaning import Meaning
from pipeline.tables.mentions import Reading
from pipeline.tables.outcomes import Outcome, answered, declined
from pipeline.tables.planning import make_plans
from pipeline.tables.reading import read_question
from pipeline.tables.sheet import Sheet

if TYPE_CHECKING:
    from pipeline.models.local import Models

_NEAR_THE_TOP = 5  # keyword hits
_log = logging.getLogger(__name__)


@dataclass
class _Attempt:
    """One table's answer to each part of the question, or what stopped it."""

    sheet: Sheet
    readings: list[Reading] = field(default_factory=list)
    results: list[Result] = field(default_factory=list)
    passed_by: list[str] = field(default_factory=list)
    stop: Doubt | NotInTable | None = None

    @property
    def fit(self) -> tuple[int, int, int]:
        """Whether the table is named, how few words are unknown to it, and how many are its own."""
        named = self.readings[0].of("table", "column", "value")
        return (
            any(each.label == "name" for each in named),
            -len(self.readings[0].of("word")),
            sum(each.exact for each in named),
        )

    @property
    def holds_it(self) -> bool:
        return not isinstance(self.stop, NotInTable)

    @property
    def is_lookup(self) -> bool:
        return bool(self.results) and all(
            each.plan.operation == "show" and not each.plan.limit for each in self.results
        )


def concerns_tables(question: str, previous: str, library: Library, scope: Scope | None) -> bool:
    """Whether `answer_from_tables` is worth trying. It runs no model and computes nothing."""
    return bool(loading.candidates(question, previous, library, scope)[0])


def answer_from_tables(
    question: str, previous: str, library: Library, models: "Models", scope: Scope | None
) -> Outcome | None:
    """None where the tables do not clearly hold it, so that it is searched for instead."""
    question, previous = (" ".join(unicodedata.normalize("NFC", each).split()) for each in (question, previous))
    previous = previous[-loading.LONGEST_QUESTION :]
    tables, hits = loading.candidates(question, previous, library, scope)
    meaning, attempts = Meaning(models), []
    for table in tables:
        sheet = loading.glance(library, table, hits)
        attempt = _attempt(question, previous, sheet, meaning) if sheet.passages else None
        if attempt and attempt.holds_it and len(sheet.passages) < table.row_count:
            sheet = loading.whole(library, table)
            attempt = _attempt(question, previous, sheet, meaning) if sheet.passages else None
        attempts += [attempt] if attempt else []  # none for a table that has just been removed
    # Where the table that fits best lacks the answer, one that fits worse must not give it.
    best = [each for each in attempts if each.holds_it and each.fit == max(other.fit for other in attempts)]
    if not best or _is_for_the_search(best[0], hits):
        return None
    return _outcome(best, question, library, scope)


def _attempt(question: str, previous: str, sheet: Sheet, meaning: Meaning) -> _Attempt:
    attempt, parts = _Attempt(sheet), parts_of(question)
    try:
        for number, part in enumerate(parts, 1):
            is_background = number < len(parts) and part.endswith((".", "!"))
            previous = part if is_background else standing_alone(part, previous, sheet, meaning)
            if not is_background:
                attempt.readings.append(reading := read_question(previous, sheet, meaning))
                plans, passed_by = make_plans(reading, meaning)
                attempt.results += [compute(plan, sheet) for plan in plans]
                attempt.passed_by += passed_by
    except (NotInTable, Doubt) as stop:
        _log.debug("Not from %s: %s", sheet.title, stop)
        attempt.stop = stop
    return attempt


def _is_for_the_search(attempt: _Attempt, hits: list[Passage]) -> bool:
    """Prose may say it better. The search weighs it against the rows, and also knows trust and dates."""
    reading, prose = attempt.readings[-1], [hit for hit in hits if not hit["row"]]
    if (
        not (prose or attempt.sheet.passages[0]["page"])
        or any(each.label == "name" for each in reading.of("table"))
        or reading.of("rows")
    ):
        return False
    is_loose = any(each.kind == "word" or not each.exact for each in reading.mentions)
    is_empty = any(not each.rows for each in attempt.results)
    if attempt.sheet.passages[0]["page"] and (_is_of_one_row(attempt) or is_loose or is_empty):
        return True  # a printed table's columns were only inferred from positions
    if (
        is_loose
        and any(not hit["row"] for hit in hits[:_NEAR_THE_TOP])
        and (attempt.stop or is_empty or _is_of_one_row(attempt))
    ):
        return True
    terms = [each for each in reading.of("order", "operation") if each.label not in ("count", "share")]
    asked = content_stems(reading.wording([*reading.of("table", "column", "value", "word", "period"), *terms]))
    unknown = content_stems(reading.wording(reading.of("word")))
    for hit in (each for each in prose if " | " not in each["text"]):  # not a table's header
        for sentence in sentences(hit["text"]):
            shared = asked & content_stems(f"{hit['heading']} {sentence}")
            states_it = shared == asked and any(map(str.isdigit, sentence))
            has_what_the_table_lacks = unknown and unknown <= shared and len(asked - shared) < 2
            if len(shared) > 1 and (states_it or has_what_the_table_lacks):
                return True
    return False


def _is_of_one_row(attempt: _Attempt) -> bool:
    return attempt.is_lookup and len(attempt.results[0].rows) == 1


def _outcome(best: list[_Attempt], typed: str, library: Library, scope: Scope | None) -> Outcome | None:
    expired = loading.expired(library, scope)
    current = [each for each in best if each.sheet.table.document_id not in expired]
    attempt = (current or best)[0]
    if len(current) != 1 and any(each.is_lookup or not each.fit[-1] for each in best):
        return None  # the search decides by trust and date
    question, language = attempt.readings[-1].question, language_of(typed)
    sheets = [each.sheet for each in current or best]
    try:
        if not current:
            raise Doubt(note("It expired on {day}.", day=expired[attempt.sheet.table.document_id]))
        if len(current) > 1:
            raise Doubt(note("More than one table fits. Ask again, and name the one that you mean."))
        if attempt.stop:
            raise attempt.stop
        if not attempt.is_lookup:
            loading.check_is_whole(attempt.sheet.table, library.tables(scope))
    except Doubt as doubt:
        return declined(sheets, doubt.why, question, language)
    passed_over = (each.sheet.title for each in best if each not in current)
    remarks = [note("{table} also fits, but has expired.", table=title) for title in passed_over]
    if attempt.passed_by:
        remarks.append(note("Words that played no part: “{words}”.", words="”, “".join(attempt.passed_by)))
    return answered(attempt.results, question, library, language, remarks)
