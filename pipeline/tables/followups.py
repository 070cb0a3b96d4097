"""Makes a follow-up stand alone, by changing in the earlier question only what the new one mentions."""

import re
from contextlib import suppress

from pipeline.tables import grammar
from pipeline.tables.computing import compute
from pipeline.tables.doubts import Doubt, NotInTable
from pipeline.tables.meaning import Meaning
from pipeline.tables.mentions import Mention, Reading
from pipeline.tables.planning import make_plans
from pipeline.tables.reading import read_question
from pipeline.tables.sheet import Sheet

_OF_A_VALUE = re.compile(r"(?i)(?:for|in|at|on|from) ")
_SECOND_PART = re.compile(
    r"(?i)(?<=[?？])\s+|(?<=\w{3}[.!]) (?=[A-Z가-힣]\S* \S+)|,? (?=and (?:what|which|who|how|when|where)\b)"
)
_FRAGMENT = 4  # words


def parts_of(question: str) -> list[str]:
    """Two questions in one message, or background and a question."""
    parts = _SECOND_PART.split(question)
    return parts if all(len(part.split()) > 2 or part.endswith("?") for part in parts) else [question]


def standing_alone(question: str, previous: str, sheet: Sheet, meaning: Meaning) -> str:
    fragment = grammar.OPENER.sub("", question)
    now = read_question(fragment, sheet, meaning)
    leans = fragment != question or now.of("back") or len(fragment.split()) <= _FRAGMENT
    if not previous or not leans:
        return fragment
    before = read_question(previous, sheet, meaning)
    if not before.of("value", "period", "column", "order", "operation"):
        return fragment
    topic, terms = now.of("column", "word"), now.of("operation", "order")
    if now.of("table") and not (topic or terms or now.of("value", "period")):
        return f"{previous.rstrip('? ')} {fragment}"  # the answer to "which table?"
    if now.of("value", "period", "number") and not (topic or terms):
        return _with_conditions(before, now)
    if any(each.columns[0].names_rows for each in now.of("value")) or (now.of("word") and _OF_A_VALUE.match(fragment)):
        return fragment
    if terms and not topic and before.of("operation", "order"):
        return _swapped(before, before.of("operation", "order"), fragment)
    is_marked = fragment != question or bool(now.of("back"))
    if (names := _rows_meant(before, meaning, points_back=bool(now.of("back")))) and (is_marked or not terms):
        return _about(now, names)
    if topic and not terms and not now.of("back", "value") and before.of("operation", "order"):
        replaced = [each for each in before.of("column") if each.columns[0].is_measure] or before.of("word")[-1:]
        return _swapped(before, replaced, fragment) if is_marked or not now.of("word") else fragment
    conditions = [before.text(each) for each in before.of("value", "period")]
    return _about(now, " ".join(conditions)) if is_marked and conditions and not now.of("value") else fragment


def _with_conditions(before: Reading, now: Reading) -> str:
    """ "And in the South?" changes the region, and keeps the rest."""
    roles = set(map(_role, now.of("value", "period", "number")))
    replaced = [each for each in before.of("value", "period", "number") if _role(each) in roles]
    new = now.of("value", "period", "number")
    if len(roles) > 1 or not replaced:
        return f"{_swapped(before, replaced, '').rstrip('? ')} {now.question}"
    return _swapped(before, replaced, now.question[new[0].start : new[-1].end])


def _role(mention: Mention) -> object:
    if mention.kind != "value":
        return mention.kind
    return "name" if mention.columns[0].names_rows else mention.columns[0]


def _swapped(reading: Reading, replaced: list[Mention], text: str) -> str:
    """With `text` in place of the first of them, and the others gone."""
    question, text = reading.question, re.sub(r"(?<=..)[은는]요?$|^the ", "", text.rstrip("? "))
    for mention in replaced[::-1]:
        question = question[: mention.start] + text * (mention is replaced[0]) + question[mention.end :]
    return " ".join((question if replaced else f"{question.rstrip('? ')} {text}").split())


def _about(now: Reading, names: str) -> str:
    for back in now.of("back")[:1]:
        is_possessive = now.text(back).lower() in ("its", "their", "his", "her")
        return _swapped(now, [back], names + "'s" * is_possessive)
    return f"{names} {now.question}"


def _rows_meant(before: Reading, meaning: Meaning, points_back: bool) -> str:
    """Those that the earlier question named or, for "it", the one that it found."""
    values = before.of("value", "period")
    if any(each.kind == "value" and each.columns[0].names_rows for each in values):
        return " and ".join(map(before.text, values))
    with suppress(NotInTable, Doubt):
        plan = make_plans(before, meaning)[0][0]
        entries = compute(plan, before.sheet).entries
        if len(entries) == 1 and plan.operation == "show" and not plan.order:
            return " ".join(map(before.text, values))
        if len(entries) == 1 and points_back and (plan.order or plan.group):
            return entries[0].name or before.sheet.labels[0].cells[entries[0].rows[0]]
    return ""
