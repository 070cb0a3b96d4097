"""Prefers the passages of the day or month that a question names, or the latest where it asks for that."""

from collections.abc import Callable
from dataclasses import replace

from pipeline.language.dates import Period, periods_in
from pipeline.language.question import Question
from pipeline.library.library import Library
from pipeline.models.protocols import Parser
from pipeline.records import Candidate, Passage, Scope
from pipeline.search.ranking import lower

Nominate = Callable[[Scope | None], list[Candidate]]  # many hits, best first

_SERIES = 3  # dates; with fewer, a date in a question is more likely the asker's own
_ON_TOPIC = 0.12  # cosine, behind the best hit
_OF_THE_DATE = 10  # candidates
_OF_ANOTHER_DATE = 0.4  # off the fused score


def by_date(
    question: Question,
    candidates: list[Candidate],
    nominate: Nominate,
    library: Library,
    scope: Scope | None,
    parser: Parser,
) -> list[Candidate]:
    """Also sets `is_of_date` in the passages that are of that date, or plainly of another."""
    named = periods_in(question.text)
    wants_latest = not named and parser.parse(question.text).wants_latest
    periods = named or ([] if wants_latest else periods_in(" ".join(question.earlier)))
    dates = library.dates(scope) if periods or wants_latest else []
    if len({date[:10] for _, date in dates}) < 2:
        return candidates
    periods = _latest(nominate(scope)) if wants_latest else periods
    names = sorted({name for name, date in dates if any(each.holds(date) for each in periods)})
    within = nominate(Scope(documents=names)) if names else []
    within = [each for each in within if _period_of(each["passage"], periods)][:_OF_THE_DATE]
    found = {each["passage"]["id"]: each for each in [*candidates, *within]}
    is_a_series = len({each["passage"]["date"] for each in candidates if each["passage"].get("is_dated")}) >= _SERIES
    for candidate in found.values():
        passage = candidate["passage"]
        if period := _period_of(passage, periods):
            passage |= {"is_of_date": True, "dated_as": period.words}
        elif is_a_series and passage.get("is_dated") and not _mentions(passage, periods):
            lower(candidate, _OF_ANOTHER_DATE)
            if named:
                passage["is_of_date"] = False
    return sorted(found.values(), key=lambda each: (-each["fused"], not each["passage"].get("is_of_date")))


def _latest(hits: list[Candidate]) -> list[Period]:
    """The day of the newest passage on the question's topic."""
    least = max((each["vector"] or 0 for each in hits), default=0) - _ON_TOPIC
    dated = (each["passage"] for each in hits if (each["vector"] or 0) >= least and each["passage"].get("is_dated"))
    newest = max((each["date"] or "" for each in dated), default="")
    return [replace(each, words="") for each in periods_in(newest[:10])]


def _period_of(passage: Passage, periods: list[Period]) -> Period | None:
    date = passage["date"] if passage.get("is_dated") else None
    return next((each for each in periods if date and each.holds(date)), None)


def _mentions(passage: Passage, periods: list[Period]) -> bool:
    return any(each.may_be(period) for each in periods_in(passage["text"]) for period in periods)
