"""Reads the model-written, model-labelled questions. README.md has the form of a label."""

import datetime
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from pipeline.tables.doubts import Doubt
from pipeline.tables.plan import Condition, Plan
from pipeline.tables.sheets.columns import NO, YES, Column
from pipeline.tables.sheets.dates import periods_from
from pipeline.tables.sheets.sheet import Sheet
from pipeline.tables.sheets.spelling import key_of

_OPERATIONS = {"count": "count", "distinct": "count", "sum": "sum", "avg": "average", "med": "median", "share": "share"}
_ORDERS = {"max": "highest", "min": "lowest", "first": "first", "last": "last", "^": "highest", "v": "lowest"}
_WORDS = {"next": {"step": 1}, "prev": {"step": -1}, "diff": {"compare": "difference"}, "ratio": {"compare": "ratio"}}


@dataclass(frozen=True, eq=False)
class Case:
    """`table` is the start of a file's name, perhaps with ":" and that of a sheet's."""

    library: str
    table: str
    label: str
    question: str
    follows: "Case | None"

    @property
    def is_answerable(self) -> bool:
        return self.label.split()[0] not in ("-", "x")


def cases_in(folder: Path) -> Iterator[Case]:
    for path in sorted(folder.glob("*.txt")):
        library, table, last = "", "", None
        for line in path.read_text(encoding="utf-8").splitlines():
            if line.startswith("# "):
                library, _, table = line[2:].partition("/")
                continue
            label, *questions = line.split("|")
            cases = [Case(library, table, label, q.removeprefix(">"), last if q[0] == ">" else None) for q in questions]
            yield from cases
            last = cases[0]


def today_of(sheet: Sheet) -> datetime.date:
    """The day on which its questions are asked: late in the run of its first dates."""
    for column in (each for each in sheet.columns if each.is_date):
        try:
            dates = sorted(column.dates(sheet.records).values())
            return datetime.date(*dates[len(dates) * 9 // 10])
        except (ValueError, IndexError, Doubt):
            continue
    return datetime.date(2026, 1, 15)


def plan_of(label: str, sheet: Sheet) -> Plan:
    """Raises LookupError where the table lacks what the label names."""
    head, *conditions = re.split(r" (?=[@%])", label)
    fields: dict[str, Any] = {"operation": _OPERATIONS.get(head.split()[0], "show")}
    for place, word in enumerate(head.split()):
        name, number = word.rstrip("0123456789"), re.sub(r"^\D*", "", word)
        if word in _WORDS:
            fields |= _WORDS[word] | {"limit": None}
        elif name in _ORDERS and (place == 0 or len(name) == 1):
            fields |= {"order": _ORDERS[name], "limit": int(number or 1)}
        elif word[0] == "/":
            group, _, per = word[1:].partition(":")
            fields |= {"group": _column(group, sheet).name, "per": per or None}
        elif place:
            fields["columns"] = [_column(each, sheet).name for each in word.split(",")]
    for mark, key in (("@", "where"), ("%", "within")):
        fields[key] = [made for each in conditions if each[0] == mark for made in _conditions(each[1:], sheet)]
    return Plan(table=sheet.table.id, **fields)


def key_of_column(column: Column) -> str:
    return re.sub(r"[\W_]", "", column.name.lower())


def _column(start: str, sheet: Sheet) -> Column:
    names = [(key_of_column(each), each) for each in sheet.columns]
    for test in (str.__eq__, str.startswith, str.__contains__):
        for name, column in names:
            if test(name, start):
                return column
    raise LookupError(f"no column {start}")


def _conditions(written: str, sheet: Sheet) -> Iterator[Condition]:
    name, relation, value = re.split(r"(>=|<=|!=|=|>|<|~)", written, maxsplit=1)
    column = _column(name, sheet)
    relation = relation if relation != "~" else "=" if column.is_date else "contains"
    fields: dict[str, Any] = {"column": column.name, "relation": relation}
    if value.startswith("$") and not value[1].isdigit():
        yield Condition(**fields, other=_column(value[1:], sheet).name)
    elif value == "mean":
        yield Condition(**fields, values=[f"{np.nanmean(column.scale):.8g}"])
    elif like := re.fullmatch(r"([a-z가-힣]+):(\S.*)", value):  # the cell of the row that is named
        naming = _column(like[1], sheet)
        own = _value(like[2], naming, sheet)
        yield Condition(**fields, values=[column.cells[naming.cells.index(own)]])
        yield Condition(column=naming.name, relation="!=", values=[own])
    else:
        values = [each if relation == "contains" else _value(each, column, sheet) for each in value.split(";")]
        yield Condition(**fields, values=values)


def _value(start: str, column: Column, sheet: Sheet) -> str:
    if column.is_date:
        moving = next(periods_from(today_of(sheet), start), None)
        return str(moving or re.sub(r"(\d{4})-([QH]\d)", r"\2 \1", start))
    if not start or key_of(start) in column.values or column.is_numeric or column.holds_ranges:
        return start
    spellings = YES if start.casefold() in YES else NO if start.casefold() in NO else ()
    for value in column.values.values():
        if value.casefold().startswith(start.casefold()) or value.casefold() in spellings:
            return value
    raise LookupError(f"no {start} in {column.name}")
