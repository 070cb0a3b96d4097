"""The evidence that a passage answers, and what each piece of it adds to the log-odds."""

import re

from pipeline.language.passages import in_context
from pipeline.language.scripts import is_korean
from pipeline.language.terms import query_terms, terms
from pipeline.models.heads import split_follow_up
from pipeline.models.protocols import Judgement, Reading
from pipeline.records import Passage
from pipeline.search.places import place_named

BASE = "starting point"
JUDGE = "the judge's reading"
MATCH = "the search preferred other passages"
READER = "the English reader's second opinion"
QUIZ = "it is a plain question of fact"
UNCOVERED = "the passage lacks words of such a question"
OTHER_CODE = "it has another code or year"
PLACE = "it is the place that was asked for"

# `python -m training.calibrate` fits these on held-out questions.
WEIGHTS = {BASE: 0.35, JUDGE: 1.0, MATCH: -3.0, READER: 0.2, QUIZ: 0.0, UNCOVERED: 0.0, OTHER_CODE: -1.5, PLACE: 6.0}

_CODE_OR_YEAR = re.compile(r"(?a)\b(?:[a-z]{1,6}-?\d[a-z\d]*|(?:1[5-9]|20)\d\d)(?![\da-z])")
_SUREST_READING = 8.0


def signals(
    question: str, part: int, passage: Passage, judgement: Judgement, reading: Reading | None, quiz: float
) -> dict[str, float]:
    place, uncovered = place_named(question), _uncovered(question, in_context(passage))
    return {
        BASE: 1.0,
        JUDGE: judgement.log_odds,
        MATCH: 1 - next(iter(passage.get("match", [])[part:]), 1),
        READER: max(-_SUREST_READING, min(reading.margin, _SUREST_READING)) if reading else 0.0,
        QUIZ: quiz * (uncovered is not None),
        UNCOVERED: quiz * (uncovered or 0),
        OTHER_CODE: float(has_another_code(split_follow_up(question)[1], in_context(passage))),
        PLACE: float(place is not None and place.is_all_asked and place.holds(passage)),
    }


def weighed(found: dict[str, float]) -> dict[str, float]:
    return {name: round(WEIGHTS[name] * value, 3) for name, value in found.items() if value}


def _uncovered(question: str, text: str) -> float | None:
    """The share of the question's terms that the text lacks. None across languages, where that says nothing."""
    asked, held = ({term[:5] for term in each} for each in (query_terms(question), terms(text)))
    is_alike = is_korean(question) == is_korean(text) and (is_korean(question) or question.isascii())
    return len(asked - held) / len(asked) if asked and is_alike else None


def has_another_code(question: str, text: str) -> bool:
    """The text lacks a code or year of the question, and has one of the same shape: X-203 for X-204."""
    asked, held = ({each.replace("-", "") for each in _CODE_OR_YEAR.findall(one.lower())} for one in (question, text))
    shapes = {re.sub(r"\d+", "0", each) for each in held}
    return any(re.sub(r"\d+", "0", each) in shapes for each in asked - held)
