"""Turns the values, numbers and periods that a question mentions into conditions, and takes them out of the reading."""

import re
from dataclasses import replace
from decimal import Decimal
from itertools import pairwise
from typing import cast

from pipeline.tables.amounts import CURRENCIES
from pipeline.tables.choosing import Chooser, which_column
from pipeline.tables.columns import NO, YES, Column
from pipeline.tables.doubts import NotInTable
from pipeline.tables.grammar import terms_in
from pipeline.tables.mentions import Mention, Reading
from pipeline.tables.plan import Condition, Relation
from pipeline.tables.spelling import key_of

_SCALES = {
    3: r"thousands?|[$€£] ?k\b|000s?\b|천 ?[원명개]",
    4: r"(?<![백천])만 ?[원명개]",
    6: r"millions?|[$€£] ?mn?\b|백만",
    8: r"억",
    9: r"billions?|[$€£] ?bn?\b",
    12: r"trillions?|조 ?원",
}
_OPPOSITES: dict[str, Relation] = {"=": "!=", ">": "<=", ">=": "<", "<": ">=", "<=": ">"}


def take_conditions(reading: Reading, chooser: Chooser) -> list[Condition]:
    """Values of one column are alternatives. Conditions on different columns must all hold."""
    asked = reading.copy()
    found: list[tuple[Mention, Column, Relation, tuple[str, ...]]] = []
    for mention in asked.of("value", "period", "number"):
        relation, values = cast(Relation, mention.label or "="), mention.values
        if relation == "contains":
            column = mention.columns[0]
        elif mention.kind == "value":
            column, values = _place_of_value(mention, asked)
        elif mention.kind == "period":
            column = _column_of_period(mention, reading)
        else:
            column = _column_of_number(mention, reading, chooser, found[-1][1] if found else None)
            values = (_in_units_of(column, mention, reading),)
        if relation in _OPPOSITES and _is_denied(mention, reading):
            relation = _OPPOSITES[relation]
        found.append((mention, column, relation, values))
        reading.remove(mention)
    merged: dict[tuple[Column, Relation], list[str]] = {}
    for mention, column, relation, values in found:
        if relation == "=" and (column, "!=") in merged and (asked.neighbour(mention, -1) or mention).kind == "join":
            relation = "!="  # "except A and B"
        merged.setdefault((column, relation), []).extend(values)
    _check_alternatives(asked, found)
    is_worked_out = bool(reading.of("operation", "order"))
    for column, _ in merged:  # the name of a condition's column has no other role, unless it is also added or ranked
        if not (is_worked_out and column.is_measure):
            named = (each for each in reading.of("column") if column in each.columns)
            reading.remove(*(each for each in named if len(each.columns) == 1 or not column.is_measure))
    return [Condition(column=c.name, relation=r, values=list(dict.fromkeys(v))) for (c, r), v in merged.items()]


def take_states(reading: Reading) -> list[Condition]:
    """ "Remote" for a column of yes and no, "out of stock" for an amount of 0, and "no owner" for a blank."""
    found = []
    for mention in reading.of("column"):
        if mention not in reading.mentions:
            continue
        column, before, after = mention.columns[0], reading.neighbour(mention, -1), reading.neighbour(mention, 1)
        none = next((each for each in (before, after) if each and each.kind == "none"), None)
        if none and (none is before) != reading.text(none).isascii():
            none = None
        if len(mention.columns) == 1 and column.is_yes_or_no:
            if before and before.label == "sum":  # the total of ones and zeros
                reading.remove(before)
                reading.add(replace(before, label="count"))
            is_yes = not (none or _is_denied(mention, reading))
            values = [value for value in column.values.values() if value.casefold() in (YES if is_yes else NO)]
        elif none:
            column = _the_only(mention.columns)
            values = ["0" if column.is_measure else ""]
        else:
            continue
        if not values:
            raise NotInTable(f"No row is so in {column.name}.")
        found.append(Condition(column=column.name, values=values))
        reading.remove(
            *(each for each in reading.of("column") if each.columns == mention.columns), *filter(None, [none])
        )
    return found


def _check_alternatives(asked: Reading, found: list[tuple[Mention, Column, Relation, tuple[str, ...]]]) -> None:
    """ "Open or urgent" joins two columns, and "under 5 or over 9" two relations, which a plan cannot say."""
    for (first, *this, _), (second, *other, _) in pairwise(found):
        if this != other and re.search(r"(?i)\bor\b|또는|거나", asked.between(first, second)):
            raise NotInTable("Alternatives must be of one column.")


def _is_denied(mention: Mention, reading: Reading) -> bool:
    """Takes the "not" that belongs to it out of the reading."""
    for step in (-1, 1):
        near = reading.neighbour(mention, step)
        while near and near.kind in ("column", "word") and not (near.columns and near.columns[0].is_yes_or_no):
            near = reading.neighbour(near, step)
        if near and near.kind == "not" and (near.label == "after") == (step == 1):
            reading.remove(near)
            return True
    return False


def _place_of_value(mention: Mention, asked: Reading) -> tuple[Column, tuple[str, ...]]:
    """A row that is named by its code is named by its label instead, so that it can be listed with others."""
    sheet = asked.sheet
    named = [
        each
        for each in mention.columns
        if any(each in m.columns for m in asked.of("column") if asked.touch(m, mention))
    ]
    if sheet.labels[0] in mention.columns and all(
        m.start > mention.start for m in asked.of("column", "operation", "asks")
    ):
        named = []  # in "Algebra prerequisites", the column is what is asked for
    spelled = [each for each in mention.columns if not each.holds_codes or asked.text(mention).isupper()]
    columns = (
        named
        or [each for each in spelled if each in sheet.labels and each.names_rows][:1]
        or spelled
        or list(mention.columns)
    )
    if len({tuple(each.groups[key_of(mention.values[0])]) for each in columns}) > 1:
        _the_only(tuple(columns))
    column, label = columns[0], sheet.labels[0]
    naming = {each.columns[0] for each in asked.of("value") if each.columns[0].names_rows}
    if column.names_rows and label.names_rows and len(naming) > 1 and asked.of("join"):
        return label, tuple(label.cells[row] for each in mention.values for row in column.groups[key_of(each)])
    return column, mention.values


def _column_of_period(mention: Mention, reading: Reading) -> Column:
    dated = tuple(each for each in reading.sheet.columns if each.is_date)
    named = sorted(
        (m for m in reading.of("column") if set(m.columns) & set(dated)), key=lambda m: abs(m.end - mention.start)
    )
    years = tuple(each for each in dated if each.is_years and mention.values[0][:4] == mention.values[0].rstrip("년도"))
    return _the_only(tuple(each for each in named[0].columns if each in dated) if named else years or dated, reading)


def _column_of_number(mention: Mention, reading: Reading, chooser: Chooser, earlier: Column | None) -> Column:
    """That which stands beside it, or else the one that has its unit, or that the words near it mean."""
    if mention.label == "<=" and earlier and earlier.is_numeric and reading.question[mention.start] in " -–~에":
        return earlier
    numeric = [each for each in reading.sheet.columns if each.is_numeric and _takes_unit(each, mention.quality)]
    before, after = reading.neighbour(mention, -1), reading.neighbour(mention, 1)
    if after and after.kind == "number":
        after = reading.neighbour(after, 1)
    beside = [m for m in (before, after) if m and m.kind == "column" and set(m.columns) & set(numeric)]
    beside.sort(key=lambda each: not reading.touch(each, mention) or (each is before and reading.question.isascii()))
    is_plain = beside and len(beside[0].columns) == 1 and len(reading.between(beside[0], mention)) < 4
    if beside and (mention.label or is_plain):
        column = _the_only(tuple(each for each in beside[0].columns if each in numeric), reading)
        if reading.of("operation", "order") and not any(m.kind == "number" and m.label == "<=" for m in [after] if m):
            reading.remove(*(each for each in reading.of("column") if each.columns == beside[0].columns))
        return column
    if not mention.label:
        raise NotInTable(f"{reading.text(mention)} is not in the table.")
    measures = [each for each in numeric if each.is_measure]
    with_unit = [each for each in measures if mention.quality in each.units]
    measures = [each for each in measures if _spans(each, mention, reading)] or measures
    if len(with_unit or measures) == 1 and (with_unit or not reading.of("word")):
        return (with_unit or measures)[0]
    qualities = (term.quality for term, _ in terms_in(reading.text(mention)))  # "cheaper than"
    return chooser.choose(
        with_unit or measures, "price" if mention.quality in CURRENCIES else max(qualities, default="")
    )


def _spans(column: Column, mention: Mention, reading: Reading) -> bool:
    values = [amount.value for amount in column.numbers if amount]
    return min(values, default=1) <= Decimal(_in_units_of(column, mention, reading)) <= max(values, default=0)


def _takes_unit(column: Column, unit: str) -> bool:
    return not (unit and column.units) or unit in column.units


def _in_units_of(column: Column, mention: Mention, reading: Reading) -> str:
    """ "9억" is 90,000 in a column of 만원, and 5% is 0.05 in a column of fractions."""
    value, typed = Decimal(mention.values[0]), reading.text(mention)
    largest = max((abs(amount.value) for amount in column.numbers if amount), default=0)
    if mention.quality == "percent" and not column.units and largest <= 1:
        value /= 100
    scale = next((power for power, name in _SCALES.items() if re.search(f"(?i)(?<!per )(?:{name})", column.title)), 0)
    if scale and (value > largest or re.search(r"(?i)illion|thousand|\d[kmb]|[천만억조]", typed)):
        value = value.scaleb(-scale)
    return f"{value.normalize():f}"


def _the_only(columns: tuple[Column, ...], reading: Reading | None = None) -> Column:
    if len(columns) == 1:
        return columns[0]
    if not columns or (reading and reading.of("word")):
        raise NotInTable("It is not clear which column is meant.")
    raise which_column(columns)
