"""Carries out a plan."""

import re
import statistics
from dataclasses import dataclass
from decimal import Decimal
from difflib import get_close_matches
from itertools import pairwise

from pipeline.notes import Note, note
from pipeline.tables.amounts import show_amount
from pipeline.tables.columns import Column
from pipeline.tables.doubts import Doubt, NotInTable
from pipeline.tables.plan import Plan, validate
from pipeline.tables.selecting import matching
from pipeline.tables.sheet import Sheet
from pipeline.tables.spelling import key_of

_UNIT_COLUMN = re.compile(r"(?i).*\b(?:currency|ccy)\b.*|units?|uom|unit of measure|단위|통화|화폐")
_UNIT_PRICE = re.compile(r"(?i)^(?:unit )?price|^unit cost|^rate|단가|가격")
_MOST_COMPARED = 300  # values whose spellings are compared


@dataclass(frozen=True)
class Entry:
    """A row, a group, or the one figure. `value` is what it is ranked by, and `text` is a figure as it is shown."""

    name: str
    rows: list[int]
    value: Decimal = Decimal(0)
    text: str = ""


@dataclass(frozen=True)
class Result:
    """`rows` met the conditions, out of `size`. `caveats` name what was left out or might be read otherwise."""

    plan: Plan
    sheet: Sheet
    entries: list[Entry]
    rows: list[int]
    size: int
    caveats: list[Note]


def compute(plan: Plan, sheet: Sheet) -> Result:
    """Raises NotInTable or Doubt."""
    validate(plan, sheet)
    if rows := _named_rows(plan, sheet):
        size, caveats = len(sheet.passages), []
    else:
        rows = matching(sheet, plan.where)
        _check_rows(plan, sheet, rows)
        size, caveats = len(sheet.records), _caveats(plan, sheet, rows)
    column = sheet.column(plan.columns[0]) if plan.columns else None
    if plan.operation == "show":
        if len(rows) == 1:
            _check_is_filled(plan, sheet, rows[0])
        values = _sort_values(column, rows, sheet) if column and plan.order else dict.fromkeys(rows, Decimal(0))
        entries = [Entry("", [row], value) for row, value in values.items()]
    elif plan.group:
        entries = _by_group(plan, sheet, rows)
    else:
        entries = [_figure(plan, sheet, "", rows)]
    if not entries and (plan.order or plan.group or all(each.relation == "=" for each in plan.where)):
        raise NotInTable("No matching row has a value.")
    return Result(plan, sheet, _ranked(entries, plan), rows, size, caveats)


def _named_rows(plan: Plan, sheet: Sheet) -> list[int]:
    """Rows that are asked for by name, which may be totals, and do not depend on the rest of the table."""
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
    for name in (*(each.column for each in plan.where), plan.group):
        if name and sheet.names_groups_once(sheet.column(name)):
            raise Doubt(note("A blank in {column} may or may not stand for the value above it.", column=name))


def _check_is_filled(plan: Plan, sheet: Sheet, row: int) -> None:
    asked = [each for each in map(sheet.column, plan.columns) if each not in sheet.labels]
    if asked and not any(each.cells[row] for each in asked):
        raise Doubt(note("The cell for {column} is empty there.", column=asked[0].name))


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
    groups = sheet.column(plan.group).grouped(rows)
    return [_figure(plan, sheet, name or "–", members) for name, members in groups.items() if name or not plan.order]


def _figure(plan: Plan, sheet: Sheet, name: str, rows: list[int]) -> Entry:
    column = sheet.column(plan.columns[0]) if plan.columns else None
    if plan.operation == "count":
        count = len({key_of(column.cells[row]) for row in rows} & column.values.keys()) if column else len(rows)
        return Entry(name, rows, Decimal(count), f"{count:,}")
    if column is None:
        return _share(name, rows, Decimal(len(rows)), Decimal(len(sheet.records)))
    values = _counted(column, rows)
    if not values:
        raise NotInTable(f"No matching row has a number in {column.name}.")
    _check_units(sheet, list(values))
    total = sum(values.values(), Decimal(0))
    if plan.operation == "share":
        _check_units(sheet, sheet.records)
        return _share(name, list(values), total, sum(_counted(column, sheet.records).values(), Decimal(0)))
    if plan.operation == "sum":
        _check_adds_up(column, sheet, values)
    value = {"sum": total, "average": total / len(values), "median": statistics.median(values.values())}[plan.operation]
    return Entry(name, list(values), value, _shown(value, column, values, rounded=plan.operation == "average"))


def _counted(column: Column, rows: list[int]) -> dict[int, Decimal]:
    """A merged amount counts once."""
    return {row: amount.value for row, amount in column.amounts(rows).items() if column.exact.get(row) != ""}


def _share(name: str, rows: list[int], part: Decimal, whole: Decimal) -> Entry:
    if not whole:
        raise NotInTable("The whole is zero.")
    return Entry(name, rows, part / whole, f"{100 * part / whole:.1f}% ({show_amount(part)} / {show_amount(whole)})")


def _shown(value: Decimal, column: Column, values: dict[int, Decimal], rounded: bool) -> str:
    """With the column's unit, and as many decimals as its cells have, within reason."""
    places = max(0, *(-int(each.as_tuple().exponent) for each in values.values()))
    most = max(2, 3 - value.adjusted()) if rounded else max(6, 3 - value.adjusted())
    if abs(value) < 10**15:
        value = value.quantize(Decimal(1).scaleb(-min(most, 12)), "ROUND_HALF_UP")
    like = next((amount for row in values if (amount := column.numbers[row]) and amount.unit), None)
    return show_amount(value, like, min(places, 2))


def _check_units(sheet: Sheet, rows: list[int]) -> None:
    """A column of its own may give each row's currency or unit."""
    for column in (each for each in sheet.columns if _UNIT_COLUMN.fullmatch(each.title) and not each.is_numeric):
        if len(units := [unit for unit in column.grouped(rows) if unit]) > 1:
            raise Doubt(note("The rows differ in {column} ({units}).", column=column.name, units=", ".join(units[:4])))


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
    if not plan.order:
        return entries[: plan.limit]
    entries = sorted(entries, key=lambda entry: entry.value, reverse=plan.order == "highest")
    last = entries[: plan.limit][-1].value
    return [entry for place, entry in enumerate(entries) if place < (plan.limit or len(entries)) or entry.value == last]


def _caveats(plan: Plan, sheet: Sheet, rows: list[int]) -> list[Note]:
    caveats = []
    if totals := sorted(sheet.totals.sure):
        listed = ", ".join(f"“{sheet.label(row)}”" for row in totals[:3]) + ", …" * (len(totals) > 3)
        caveats.append(note("Left out as totals: {rows}.", rows=listed))
    if plan.operation != "show" and (by_chance := sheet.totals.by_chance.intersection(rows)):
        caveats.append(
            note("“{row}” equals the sum of rows above it, and was counted.", row=sheet.label(min(by_chance)))
        )
    column = sheet.column(plan.columns[0]) if plan.columns else None
    is_computed = plan.order if plan.operation == "show" else plan.operation != "count"
    if column and column.is_numeric and is_computed and (empty := len(rows) - len(column.amounts(rows))):
        caveats.append(note("Rows with no number in {column} left out: {count:,}.", column=column.name, count=empty))
    quantity = next((each for each in sheet.measures if each.is_quantity), None)
    if plan.operation == "sum" and column and quantity and _UNIT_PRICE.search(column.title):
        caveats.append(note("{column} was not multiplied by {quantity}.", column=column.name, quantity=quantity.name))
    first = sheet.columns[0]
    if (
        plan.operation == "count"
        and not (column or plan.group)
        and first.variety > 0.75
        and first.holds_names
        and (count := len(first.grouped(rows))) < len(rows)
    ):
        caveats.append(note("These rows have {count:,} different values of {column}.", count=count, column=first.name))
    if near := _near_spellings(plan, sheet):
        caveats.append(note("Taken as different values: {values}.", values=", ".join(f"“{each}”" for each in near[:6])))
    return caveats


def _near_spellings(plan: Plan, sheet: Sheet) -> list[str]:
    """Rare values that may be a misspelling of one that is asked for or grouped by."""
    asked = {each.column: list(map(key_of, each.values)) for each in plan.where if each.relation in ("=", "!=")}
    if plan.group:
        asked[plan.group] = list(sheet.column(plan.group).values)
    found = []
    for name, keys in asked.items():
        column = sheet.column(name)
        if not column.holds_names or column.holds_codes or len(column.values) > _MOST_COMPARED:
            continue
        for key in (key for key in keys if key in column.values):
            rare = [each for each in column.values if 2 * len(column.groups[each]) <= len(column.groups[key])]
            for near in get_close_matches(key, rare, cutoff=0.8):
                found += [column.values[key], column.values[near]]
    return list(dict.fromkeys(found))
