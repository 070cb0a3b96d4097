"""The evidence that a passage answers, and what each piece of it adds to the log-odds."""

import re

from pipeline.language.passages import in_context
from pipeline.language.question import Question
from pipeline.records import Passage
from pipeline.scripts import is_korean
from pipeline.search.places import heading_named, place_named

BASE = "starting point"
JUDGE = "the judge's reading"
SIFTER = "the sifter's reading"
MATCH = "the search preferred other passages"
NEARNESS = "how near the documents come to the question"
OTHER_CODE = "it has another code or year"
DATE = "its date"
KOREAN = "the question is in Korean"
REPLACES = "it replaces a passage that answers"
SECTION = "it is under the heading that was asked for"
PLACE = "it is the place that was asked for"

# `python -m training.calibrate` fits these on held-out libraries.
WEIGHTS = {
    BASE: 0.2,
    KOREAN: 0.7,
    JUDGE: 0.48,
    SIFTER: 0.27,
    MATCH: -2.0,
    OTHER_CODE: -0.45,
    SECTION: 1.0,
    NEARNESS: 12.0,
}
_EXACT = {PLACE: 6.0, DATE: 1.2, REPLACES: 1.0}
_MOST_NEARNESS = 0.06  # it tells another subject from other words, but not a near miss from an answer

_CODE_OR_YEAR = re.compile(r"(?a)\b(?:[a-z]{1,6}-?\d[a-z\d]*|(?:1[5-9]|20)\d\d)(?![\da-z])")


def signals(question: Question, part: int, passage: Passage, *, wants_topic: bool) -> dict[str, float]:
    """Those that take no model."""
    place = place_named(question.text)
    return {
        BASE: 1.0,
        MATCH: mismatch(passage, part),
        NEARNESS: max(-_MOST_NEARNESS, min(passage.get("nearness", 0.0), _MOST_NEARNESS)),
        OTHER_CODE: float(has_another_code(question.text, in_context(passage))),
        KOREAN: float(is_korean(question.text)),
        DATE: {True: 1.0, False: -1.0, None: 0.0}[passage.get("is_of_date")],
        SECTION: float(bool(heading_named(question.text, passage, wants_topic=wants_topic))),
        PLACE: float(place is not None and place.is_all_asked and place.holds(passage)),
    }


def mismatch(passage: Passage, part: int) -> float:
    """0 for the passage that the search for this part put first, and towards 1 for those far behind it."""
    matches = passage.get("match", [])
    return 1 - matches[part] if part < len(matches) else 0


def weighed(found: dict[str, float]) -> dict[str, float]:
    weights = WEIGHTS | _EXACT
    if JUDGE not in found:  # the sifter's reading stands in
        weights[SIFTER] += weights[JUDGE]
    return {name: round(weights[name] * value, 3) for name, value in found.items() if value}


def has_another_code(question: str, text: str) -> bool:
    """The text lacks a code or year of the question, and has one of the same shape: X-203 for X-204."""
    asked, held = ({each.replace("-", "") for each in _CODE_OR_YEAR.findall(one.lower())} for one in (question, text))
    shapes = {re.sub(r"\d+", "0", each) for each in held}
    return any(re.sub(r"\d+", "0", each) in shapes for each in asked - held)
