"""Carries out a plan."""

import datetime
import re
import statistics
from collections import defaultdict
from dataclasses import dataclass, replace
from decimal import Decimal
from itertools import pairwise

from pipeline.notes import note
from pipeline.tables.doubts import Doubt, NotInTable
from pipeline.tables.plan import Plan, ranges_in, validate
from pipeline.tables.selecting import matching
from pipeline.tables.sheets.amounts import Amount, show_amount
from pipeline.tables.sheets.columns import Column
from pipeline.tables.sheets.sheet import Sheet
from pipeline.tables.sheets.spelling import key_of

_UNIT_COLUMN = re.compile(r"(?i).*\b(?:currency|ccy)\b.*|units?|uom|unit of measure|단위|통화|화폐")


@dataclass(frozen=True)
class Entry:
    """A row, a group, or the one figure. `value` is what it is ranked by, and `text` is a figure as it is shown."""

    name: str
    rows: list[int]
    value: Decimal = Decimal(0)
    text: str = ""


@dataclass(frozen=True)
class Result:
    """`rows` met the conditions. `compared` is the difference or ratio of the two entries.

    Rows that are asked for by name may be totals, and do not depend on the rest of the table.
    """

    plan: Plan
    sheet: Sheet
    entries: list[Entry]
    rows: list[int]
    is_by_name: bool = False
    compared: Entry | None = None


def compute(plan: Plan, sheet: Sheet) -> Result:
    """Raises NotInTable or Doubt."""
    validate(plan, sheet)
    named = _named_rows(plan, sheet)
    rows = named or matching(sheet, [*plan.within, *plan.where])
    if not named:
        _check_rows(plan, sheet, rows)
    if plan.compare:
        first, second = _sides(plan, sheet, rows)
        return Result(plan, sheet, [first, second], rows, bool(named), _compared(plan, sheet, first, second))
    if plan.operation == "show":
        entries = _rows_shown(plan, sheet, _neighbour(sheet, rows, plan.step) if plan.step else rows)
    elif plan.group:
        entries = _ranked(_by_group(plan, sheet, rows), plan)
    else:
        entries = [_figure(plan, sheet, "", _top_few(plan, sheet, rows) if plan.order else rows)]
    if not entries and (plan.order or plan.group or plan.step or all(each.relation == "=" for each in plan.where)):
        raise NotInTable(note("No matching row has a value."))
    return Result(plan, sheet, entries, rows, bool(named))


def _named_rows(plan: Plan, sheet: Sheet) -> list[int]:
    named = [each for each in plan.where if each.relation == "=" and sheet.column(each.column).names_rows]
    rows = matching(sheet, plan.where, with_totals=True) if named and plan.operation == "show" else []
    if sheet.columns[-1].name.startswith("Column ") and sheet.slipped in rows:
        return []
    return rows


def _check_rows(plan: Plan, sheet: Sheet, rows: list[int]) -> None:
    if sheet.slipped is not None:
        place = sheet.passages[sheet.slipped]["location"]
        raise Doubt(note("The cells of {place} do not line up with the columns. Check its commas.", place=place))
    if doubtful := sheet.totals.doubtful.intersection(rows):
        label = sheet.label(min(doubtful))
        raise Doubt(note("The row “{row}” may be worked out from other rows, or be one like them.", row=label))
    for name in (*(each.column for each in (*plan.where, *plan.within)), plan.group):
        if name and sheet.names_groups_once(sheet.column(name)):
            raise Doubt(note("A blank in {column} may or may not stand for the value above it.", column=name))


def _neighbour(sheet: Sheet, rows: list[int], step: int) -> list[int]:
    if step > 0:
        return [row for row in sheet.records if rows and row > rows[-1]][:1]
    return [row for row in sheet.records if rows and row < rows[0]][-1:]


def _rows_shown(plan: Plan, sheet: Sheet, rows: list[int]) -> list[Entry]:
    asked = [each for each in map(sheet.column, plan.columns) if each not in sheet.labels]
    is_a_band = bool(ranges_in(plan, sheet))  # a band such as "B+" is an answer by itself
    if len(rows) == 1 and asked and not (is_a_band or any(each.cells[rows[0]] for each in asked)):
        raise Doubt(note("The cell for {column} is empty there.", column=asked[0].name))
    if not plan.is_ranked:
        return _ranked([Entry("", [row]) for row in rows], plan)
    values = _sort_values(sheet.column(plan.columns[0]), rows, sheet)
    return _ranked([Entry("", [row], value) for row, value in values.items()], plan)


def _top_few(plan: Plan, sheet: Sheet, rows: list[int]) -> list[int]:
    """Exactly so many, even in a tie. A merged amount takes one place."""
    repeats = sheet.column(plan.columns[0]).exact if plan.columns else {}
    ranked = _rows_shown(plan, sheet, [row for row in rows if repeats.get(row) != ""])
    return [each.rows[0] for each in ranked[: plan.limit]]


def _sort_values(column: Column, rows: list[int], sheet: Sheet) -> dict[int, Decimal]:
    if column.is_date:
        return {row: Decimal(10_000 * y + 100 * m + d) for row, (y, m, d) in column.dates(rows).items()}
    amounts = column.amounts(rows)
    _check_units(sheet, list(amounts))
    return {row: amount.value for row, amount in amounts.items()}


def _by_group(plan: Plan, sheet: Sheet, rows: list[int]) -> list[Entry]:
    assert plan.group
    if plan.columns and plan.operation != "count":
        rows = list(_counted(sheet.column(plan.columns[0]), rows))
        if plan.order:  # groups are compared, so they must share a unit
            _check_units(sheet, rows)
    column = sheet.column(plan.group)
    groups = _by_period(column, rows, plan.per) if plan.per else column.grouped(rows)
    whole = _whole(plan, sheet)
    return [_figure(plan, sheet, name or "–", each, whole) for name, each in groups.items() if name or not plan.order]


def _by_period(column: Column, rows: list[int], per: str) -> dict[str, list[int]]:
    groups, dates = defaultdict(list), column.dates(rows)
    for row in rows:
        year, month, _ = dates.get(row, (0, 0, 0))
        part = {"year": "", "quarter": f"Q{(month + 2) // 3}", "month": f"{month:02}"}[per] if month else ""
        groups["-".join(filter(None, (str(year or ""), part)))].append(row)
    return dict(sorted(groups.items()))


def _whole(plan: Plan, sheet: Sheet) -> Decimal:
    """What a share is a part of."""
    rows = matching(sheet, plan.within) if plan.operation == "share" else []
    if not (rows and plan.columns):
        return Decimal(len(rows))
    _check_rows(plan, sheet, rows)
    _check_units(sheet, rows)
    return sum(_counted(sheet.column(plan.columns[0]), rows).values(), Decimal(0))


def _figure(plan: Plan, sheet: Sheet, name: str, rows: list[int], whole: Decimal | None = None) -> Entry:
    column = sheet.column(plan.columns[0]) if plan.columns else None
    if plan.operation == "count":
        count = len({key_of(column.cells[row]) for row in rows} & column.values.keys()) if column else len(rows)
        return Entry(name, rows, Decimal(count), f"{count:,}")
    values = _counted(column, rows) if column else dict.fromkeys(rows, Decimal(1))
    if column and not values:
        raise NotInTable(note("No matching row has a value."))
    total = sum(values.values(), Decimal(0))
    if plan.operation == "share" or not column:
        if not (whole := whole or _whole(plan, sheet)):
            raise NotInTable(note("That would divide by zero."))
        part = 100 * total / whole
        return Entry(name, list(values), part, f"{part:.1f}% ({_rounded(total)} / {_rounded(whole)})")
    _check_units(sheet, list(values))
    if plan.operation == "sum":
        _check_adds_up(column, sheet, values)
    value = total / len(values) if plan.operation == "average" else total
    value = statistics.median(values.values()) if plan.operation == "median" else value
    return Entry(name, list(values), value, _shown(value, column, values, rounded=plan.operation == "average"))


def _counted(column: Column, rows: list[int]) -> dict[int, Decimal]:
    """A merged amount counts once."""
    return {row: amount.value for row, amount in column.amounts(rows).items() if column.exact.get(row) != ""}


def _sides(plan: Plan, sheet: Sheet, rows: list[int]) -> list[Entry]:
    single = plan.model_copy(update={"compare": None, "order": None, "limit": None})
    if len(plan.columns) == 2:
        return [_side(single.model_copy(update={"columns": [name]}), sheet, name, rows) for name in plan.columns]
    if sides := plan.sides:
        halves = {value: sides.model_copy(update={"values": [value]}) for value in sides.values}
        met = {value: set(matching(sheet, [each], with_totals=True)) for value, each in halves.items()}
        return [_side(single, sheet, value, [row for row in rows if row in met[value]]) for value in sides.values]
    values = _sort_values(sheet.column(plan.columns[0]), rows, sheet)
    ends = [[end(values, key=values.__getitem__)] if values else [] for end in (min, max)]
    return [_side(single, sheet, "".join(map(sheet.label, each)), each) for each in ends]


def _side(plan: Plan, sheet: Sheet, name: str, rows: list[int]) -> Entry:
    if plan.operation != "show":
        return _figure(plan, sheet, name, rows)
    column = sheet.column(plan.columns[0])
    values = _sort_values(column, rows, sheet)
    if len(set(values.values())) != 1:
        raise NotInTable(note("{side} is not one cell, so choose a total or an average to compare.", side=name))
    row, value = next(iter(values.items()))
    return Entry(name, [row], value, column.cells[row])


def _compared(plan: Plan, sheet: Sheet, first: Entry, second: Entry) -> Entry:
    rows, gap = [*first.rows, *second.rows], abs(first.value - second.value)
    columns = [sheet.column(name) for name in plan.columns if plan.operation not in ("count", "share")]
    if columns and columns[0].is_date:
        return _time_between(first, second)
    amounts = [each.amounts(side.rows) for each, side in zip(columns[:1] + columns[-1:], (first, second), strict=False)]
    if len({each.unit for side in amounts for each in side.values()} - {""}) > 1:
        raise Doubt(note("“{first}” and “{second}” differ in their units.", first=first.text, second=second.text))
    if plan.compare == "difference":
        like = next((each for side in amounts for each in side.values() if each.unit), None)
        return Entry("", rows, gap, _rounded(gap, like))
    if not second.value:
        raise NotInTable(note("That would divide by zero."))
    ratio = first.value / second.value
    return Entry("", rows, ratio, f"{_rounded(ratio)} ({100 * ratio:,.1f}%)")


def _time_between(first: Entry, second: Entry) -> Entry:
    """In years where the cells are years, and otherwise in days, which the entry's name says."""
    entry = Entry("", [*first.rows, *second.rows], abs(first.value - second.value) / 10_000)
    if first.value % 10_000 or second.value % 10_000:
        try:
            start, end = (datetime.date.fromisoformat(f"{each.value:08}") for each in (first, second))
        except ValueError:
            raise NotInTable(note("That needs a column of amounts.")) from None
        entry = Entry("days", entry.rows, Decimal(abs((end - start).days)))
    return replace(entry, text=_rounded(entry.value))


def _rounded(value: Decimal, like: Amount | None = None) -> str:
    return show_amount(round(value, max(2, 2 - value.adjusted())) if abs(value) < 10**15 else value, like)


def _shown(value: Decimal, column: Column, values: dict[int, Decimal], rounded: bool) -> str:
    """With the column's unit, and as many decimals as its cells have, within reason."""
    places = max(0, -int(sum(values.values(), Decimal(0)).as_tuple().exponent))  # a sum keeps the most decimals
    most = max(2, 3 - value.adjusted()) if rounded else max(6, 3 - value.adjusted())
    if abs(value) < 10**15:
        value = value.quantize(Decimal(1).scaleb(-min(most, 12)), "ROUND_HALF_UP")
    like = next((amount for row in values if (amount := column.numbers[row]) and amount.unit), None)
    return show_amount(value, like, min(places, 2))


def _check_units(sheet: Sheet, rows: list[int]) -> None:
    """A column of its own may give each row's currency or unit."""
    for column in (each for each in sheet.columns if _UNIT_COLUMN.fullmatch(each.title) and not _is_numbered(each)):
        if len(units := [unit for unit in column.grouped(rows) if unit]) > 1:
            raise Doubt(note("The rows differ in {column} ({units}).", column=column.name, units=", ".join(units[:4])))


def _is_numbered(column: Column) -> bool:
    """A "Unit" may also be a flat or a vehicle."""
    return column.is_numeric or all(any(map(str.isdigit, cell)) for cell in column.sample)


def _check_adds_up(column: Column, sheet: Sheet, values: dict[int, Decimal]) -> None:
    """A running balance moves from row to row by another column's amount."""
    steps = [(a, b) for a, b in pairwise(sheet.records[:12]) if column.numbers[a] and column.numbers[b]]

    def is_explained(before: int, after: int) -> bool:
        first, second = (amount.value for row in (before, after) if (amount := column.numbers[row]))
        others = (each.numbers[row] for each in sheet.measures if each is not column for row in (before, after))
        return first != second and any(other and abs(other.value) == abs(second - first) for other in others)

    telling = len(steps) > 3 or max(map(abs, values.values())) > 100
    if len(values) > 1 and len(steps) > 1 and telling and all(is_explained(*step) for step in steps):
        raise Doubt(note("{column} is a running balance, so adding it up gives no total.", column=column.name))


def _ranked(entries: list[Entry], plan: Plan) -> list[Entry]:
    """Those that tie with the last place stay in."""
    if not (plan.is_ranked and entries):
        return entries[:: -1 if plan.order == "last" else 1][: plan.limit]
    entries = sorted(entries, key=lambda entry: entry.value, reverse=plan.order == "highest")
    last = entries[: plan.limit][-1].value
    return [entry for place, entry in enumerate(entries) if place < (plan.limit or len(entries)) or entry.value == last]
