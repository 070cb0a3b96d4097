"""Refuses arithmetic that can be done, but whose result would mislead."""

import re

from pipeline.tables import vocabulary
from pipeline.tables.conditions import cannot_place
from pipeline.tables.mentions import Reading
from pipeline.tables.planning import Plan, subject_column
from pipeline.tables.refusal import Refusal
from pipeline.tables.sheet import Column


def check_sense(reading: Reading, plan: Plan) -> None:
    for column in (*(each.column for each in plan.conditions), plan.group, plan.label):
        if column and plan.sheet.names_groups_once(column):
            raise Refusal(
                f"a blank in {column.name} may or may not stand for the value above it",
                f"{column.name} 열의 빈칸이 위의 값과 같다는 뜻인지 알 수 없습니다",
            )
    subject = subject_column(reading)
    if subject and plan.operation == "count" and any(each.column.is_measure for each in plan.conditions):
        raise _spans_rows(subject)  # "orders over $20": one line's amount, or the order's?
    if plan.column is None or len(rows := plan.rows) == 1:
        return
    asks_for_a_total = any(each.label == "sum" for each in reading.operations)
    if plan.operation == "count":  # "how many donors gave over $100 in total"
        if asks_for_a_total and plan.column.repeats and any(each.column.is_measure for each in plan.conditions):
            raise _spans_rows(plan.column)
        return
    if line := plan.sheet.derived_row(rows):
        raise Refusal(f"the row “{line}” is worked out from other rows", f"“{line}” 행은 다른 행에서 계산된 값입니다")
    if plan.operation == "sum":
        _check_adds_up(reading, plan.column)
    elif subject:  # "the average order", where an order has several lines
        raise _spans_rows(subject)


def _check_adds_up(reading: Reading, column: Column) -> None:
    columns = reading.sheet.columns
    is_running = vocabulary.BALANCE.search(column.name) and any(each.is_date for each in columns)
    is_rate = vocabulary.RATE.search(column.name) or (
        vocabulary.PRICE.search(column.name) and any(each.is_quantity for each in columns)
    )
    insists = re.search(r"(?i)\bsum\b|합계", reading.question) and reading.of_kind("column")
    if (is_running or is_rate) and not insists:
        raise Refusal(f"adding up {column.name} gives no total", f"{column.name} 열은 더해도 총액이 되지 않습니다")
    if column.is_quantity and (worth := re.search(r"(?i)\b(?:value|worth)\b|총액|금액", reading.question)):
        raise cannot_place(worth[0])


def _spans_rows(column: Column) -> Refusal:
    return Refusal(f"one {column.name} has several rows", f"한 {column.name}에 여러 행이 있습니다")
