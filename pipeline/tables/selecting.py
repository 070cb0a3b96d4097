"""The rows that meet a plan's conditions."""

import operator
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pipeline.notes import note
from pipeline.tables.doubts import Doubt, NotInTable
from pipeline.tables.plan import Condition
from pipeline.tables.sheets.amounts import read_number, read_range
from pipeline.tables.sheets.columns import Column
from pipeline.tables.sheets.dates import Period, read_period
from pipeline.tables.sheets.sheet import Sheet
from pipeline.tables.sheets.spelling import key_of

Mask = NDArray[np.bool_]

_RELATIONS: dict[str, Callable[[Any, Any], Mask]] = {
    "=": operator.eq,
    ">": operator.gt,
    ">=": operator.ge,
    "<": operator.lt,
    "<=": operator.le,
}
_PLACES = np.array([10_000, 100, 1])


def matching(sheet: Sheet, where: Sequence[Condition], with_totals: bool = False) -> list[int]:
    """In the table's order. Raises Doubt where a cell that cannot be read might have met a condition."""
    rows = np.arange(len(sheet.passages)) if with_totals else np.array(sheet.records, dtype=int)
    # Names come first, so that an odd number in a row that is not asked about raises no doubt.
    for condition in sorted(where, key=lambda each: not sheet.column(each.column).holds_names):
        column, met = sheet.column(condition.column), meeting(sheet, condition)
        if column.is_date and (periods := list(filter(None, map(read_period, condition.values)))):
            _check_periods(column, condition, periods, rows.tolist(), met)
        elif condition.relation not in ("=", "!=", "contains"):
            for each in (column, sheet.column(condition.other or column.name)):
                (each.dates if each.is_date else each.amounts)(rows.tolist())  # for the Doubt that it may raise
        rows = rows[met[rows]]
    return rows.tolist()


def meeting(sheet: Sheet, condition: Condition) -> Mask:
    """Of all the rows, totals too."""
    column, relation = sheet.column(condition.column), condition.relation.removeprefix("!")
    if condition.other:
        met = _RELATIONS[relation](column.scale, sheet.column(condition.other).scale)
    else:
        met = np.any([_meeting(column, relation, value) for value in condition.values], axis=0)
    return ~met if condition.relation == "!=" else met


def _meeting(column: Column, relation: str, value: str) -> Mask:
    number, values = read_number(value), [value]
    if relation == "contains":
        values = column.containing(value)
    elif column.is_date and (period := read_period(value)):
        return _RELATIONS[relation](_places(column, period), 0)
    elif number is not None and (column.is_measure or relation != "="):
        return _RELATIONS[relation](column.scale, float(number))
    elif number is not None and column.holds_ranges:
        ranges = {each: read_range(each) for each in column.values.values()}
        values += [each for each, ends in ranges.items() if ends and ends[0] <= number <= ends[1]]
    met = np.zeros(len(column.cells), dtype=bool)
    met[[row for each in values for row in column.groups.get(key_of(each), ())]] = True
    return met


def _places(column: Column, period: Period) -> NDArray[np.float64]:
    """-1 for a date before the period, 0 within it, 1 after it, and NaN for no date."""
    given = np.array(period.first) > 0
    parts = (column.scale[:, None] // _PLACES % [10_000, 100, 100])[:, given]
    if (parts == 0).any():
        raise NotInTable(note("{column} does not tell which rows are in {period}.", **_named(column, period)))
    own, first, last = parts @ _PLACES[given], _PLACES @ period.first, _PLACES @ period.last
    return np.sign(own - own.clip(first, last))


def _check_periods(column: Column, condition: Condition, periods: list[Period], rows: list[int], met: Mask) -> None:
    dates, is_equality = column.dates(rows), condition.relation == "="
    years = {date[0] for row, date in dates.items() if met[row] or not is_equality}
    for period in periods:
        if not period.first[0] and len(years) > 1:
            raise Doubt(
                note("{column} spans several years. Which year's {period} do you mean?", **_named(column, period))
            )
        if is_equality and not (_places(column, period) == 0).any():
            raise NotInTable(note("No row has its {column} in {period}.", **_named(column, period)))


def _named(column: Column, period: Period) -> dict[str, str]:
    return {"column": column.name, "period": str(period)}
