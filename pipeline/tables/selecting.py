"""The rows that meet a plan's conditions."""

import operator
from collections.abc import Callable, Sequence
from typing import Any

from pipeline.notes import note
from pipeline.tables.amounts import read_number
from pipeline.tables.columns import Column
from pipeline.tables.dates import read_period
from pipeline.tables.doubts import Doubt, NotInTable
from pipeline.tables.plan import Condition
from pipeline.tables.sheet import Sheet
from pipeline.tables.spelling import key_of

_RELATIONS: dict[str, Callable[[Any, Any], bool]] = {
    "=": operator.eq,
    ">": operator.gt,
    ">=": operator.ge,
    "<": operator.lt,
    "<=": operator.le,
}


def matching(sheet: Sheet, where: Sequence[Condition], with_totals: bool = False) -> list[int]:
    """In the table's order."""
    rows = list(range(len(sheet.passages))) if with_totals else sheet.records
    # Names come first, so that an odd number in a row that is not asked about raises no doubt.
    for condition in sorted(where, key=lambda each: not sheet.column(each.column).holds_names):
        column = sheet.column(condition.column)
        relation = "=" if condition.relation == "!=" else condition.relation
        met = set().union(*(_meeting(column, relation, value, rows) for value in condition.values))
        rows = [row for row in rows if (row in met) != (condition.relation == "!=")]
    return rows


def _meeting(column: Column, relation: str, value: str, rows: list[int]) -> set[int]:
    if relation == "contains":
        return {row for each in column.containing(value) for row in column.groups[key_of(each)]}
    if value and column.is_date:
        return _in_period(column, relation, value, rows)
    if value and (column.is_measure or relation != "="):
        number = read_number(value)
        return {row for row, amount in column.amounts(rows).items() if _RELATIONS[relation](amount.value, number)}
    return set(column.groups.get(key_of(value), ()))


def _in_period(column: Column, relation: str, value: str, rows: list[int]) -> set[int]:
    period = read_period(value)
    assert period
    dates = column.dates(rows)
    places = {date: period.compare(date) for date in set(dates.values())}
    if None in places.values():
        raise NotInTable(f"{column.name} does not tell whether a row is in {value}.")
    met = {row for row, date in dates.items() if _RELATIONS[relation](places[date], 0)}
    if not period.first[0] and len({dates[row][0] for row in (met if relation == "=" else dates)}) > 1:
        raise Doubt(
            note("{column} spans several years. Which year's {period} do you mean?", column=column.name, period=value)
        )
    if relation == "=" and not met and 0 not in map(period.compare, column.dates(range(len(column.cells))).values()):
        raise NotInTable(f"No row is in {value}.")
    return met
