"""What a reader of a figure should know: what was left out, and what might be read otherwise."""

import re
from difflib import get_close_matches

from pipeline.notes import Note, counted, note
from pipeline.tables.computing import Result
from pipeline.tables.plan import Plan
from pipeline.tables.sheets.sheet import Sheet
from pipeline.tables.sheets.spelling import key_of

_UNIT_PRICE = re.compile(r"(?i)^(?:unit )?price|^unit cost|^rate|단가|가격")
_MOST_COMPARED = 300  # values whose spellings are compared


def caveats_of(result: Result) -> list[Note]:
    plan, sheet, rows, caveats = result.plan, result.sheet, result.rows, []
    if sheet.hidden_rows:
        caveats.append(
            counted("Left out: {count:,} hidden row.", "Left out: {count:,} hidden rows.", sheet.hidden_rows)
        )
    if result.is_by_name:
        return caveats
    if totals := sorted(sheet.totals.sure):
        listed = ", ".join(f"“{sheet.label(row)}”" for row in totals[:3]) + ", …" * (len(totals) > 3)
        caveats.append(note("Left out as totals: {rows}.", rows=listed))
    if plan.operation != "show" and (by_chance := sheet.totals.by_chance.intersection(rows)):
        caveats.append(
            note("“{row}” equals the sum of rows above it, and was counted.", row=sheet.label(min(by_chance)))
        )
    column = sheet.column(plan.columns[0]) if plan.columns else None
    is_computed = plan.is_ranked if plan.operation == "show" else plan.operation != "count"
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
                if abs(len(near) - len(key)) < 2:  # "Unpaid" is no slip for "Paid"
                    found += [column.values[key], column.values[near]]
    return list(dict.fromkeys(found))
