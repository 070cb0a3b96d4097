"""Gives each mention a role in a plan. What cannot be given one stops the plan, unless the models vouch for it."""

from dataclasses import replace
from decimal import Decimal

from pydantic import ValidationError

from pipeline.tables.choosing import Chooser
from pipeline.tables.column_names import keys_of
from pipeline.tables.conditions import take_conditions, take_states
from pipeline.tables.doubts import NotInTable
from pipeline.tables.figures import Draft, figures, listing
from pipeline.tables.lookups import look_up, names_its_rows
from pipeline.tables.meaning import Meaning
from pipeline.tables.mentions import Reading
from pipeline.tables.plan import MOST_RESULTS, Plan
from pipeline.tables.rankings import rankings
from pipeline.tables.spelling import key_of


def make_plans(asked: Reading, meaning: Meaning) -> tuple[list[Plan], list[str]]:
    """Several where several things are asked or two readings differ, and the words that might have mattered.

    Raises NotInTable or Doubt.
    """
    try:
        return _plans(asked.copy(), meaning)
    except ValidationError:
        raise NotInTable("It names more columns or values than a plan holds.") from None


def _plans(reading: Reading, meaning: Meaning) -> tuple[list[Plan], list[str]]:
    if reading.of("unsupported"):
        raise NotInTable("It asks about a time that only the asker knows.")
    _operations_as_columns(reading)
    chooser = Chooser(reading, meaning)
    limit = _take_limit(reading)
    where = take_conditions(reading, chooser)
    if names_its_rows(reading, where):
        return [look_up(reading, where, chooser)], []
    if reading.of("rule"):
        raise NotInTable("It asks about a rule or a cause.")
    draft = Draft(chooser, [*where, *take_states(reading)])
    if reading.of("not", "none"):
        raise NotInTable("It is not clear what is denied.")
    if reading.of("order"):
        plans = rankings(draft, limit)
    elif reading.of("operation") or (draft.group and (reading.amounts() or not draft.where)):
        plans = figures(draft)
    else:
        plans = [listing(draft)]
    return plans, chooser.vouch()


def _operations_as_columns(reading: Reading) -> None:
    """In "the highest total", with no other amount named, "total" is the column of that name."""
    for term in [] if reading.amounts() else reading.of("operation", "order")[::-1]:
        key = key_of(reading.text(term))
        if columns := tuple(each for each in reading.sheet.measures if key in keys_of(each.name)):
            if len(reading.of("operation", "order")) > 1:
                reading.remove(term)
            reading.add(replace(term, kind="column", columns=columns))
            return


def _take_limit(reading: Reading) -> int | None:
    """The 3 of "top 3" and of "3 states with the most", but not of "week 3"."""
    for number in reading.of("number") if reading.of("order") else ():
        value, before = Decimal(number.values[0]), reading.neighbour(number, -1)
        is_a_cell = before and before.kind == "column" and reading.question[before.end : number.start] == " "
        is_plain = not (number.label or number.quality or (is_a_cell and reading.question.isascii()))
        if is_plain and value == int(value) and 0 < value <= MOST_RESULTS:
            reading.remove(number)
            return int(value)
    return None
