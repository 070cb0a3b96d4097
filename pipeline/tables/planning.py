"""Gives every mention of a question a role in one computation, or refuses."""

import re
from dataclasses import dataclass, replace
from functools import cached_property

from pipeline.language.words import content_stems
from pipeline.tables import vocabulary
from pipeline.tables.conditions import Condition, Conditions, cannot_place, only_one
from pipeline.tables.mentions import Mention, Reading, operation_of
from pipeline.tables.refusal import Refusal
from pipeline.tables.sheet import Column, Sheet
from pipeline.tables.vocabulary import EXTREMES, Operation

_AFTER_THE_NOUN = re.compile(r"(?i) (?:are|is|were|was|do|does|did|have|has|had|in|with|for|from|by)\b")


@dataclass(frozen=True)
class Plan:
    """`operation` over `column` in the rows that meet the conditions, for each value of `group` if there is one.

    A count with a column counts its different values. `pick` keeps only the highest or lowest group. With "highest"
    or "lowest" as the operation, `label` is the column that names the row.
    """

    sheet: Sheet
    conditions: list[Condition]
    operation: Operation
    column: Column | None = None
    group: Column | None = None
    pick: Operation | None = None
    label: Column | None = None

    @cached_property
    def rows(self) -> list[int]:
        return sorted(set(range(len(self.sheet.passages))).intersection(*(each.rows for each in self.conditions)))


class NotComputed(Exception):
    """The question only looks like arithmetic. A search answers it better."""


def make_plan(reading: Reading) -> Plan:
    if left := reading.unknown + reading.unsupported:
        raise cannot_place(" ".join(word.text for word in sorted(left, key=lambda word: word.start)[:4]))
    if unclear := next(filter(vocabulary.UNCLEAR_EXTREME.fullmatch, map(reading.text, reading.operations)), None):
        raise cannot_place(unclear)
    conditions = Conditions(reading)
    spare = conditions.spare
    group = _take_group(reading, spare)
    if marker := next((each for each in spare if each.kind == "marker" and each.label != "distinct"), None):
        raise cannot_place(reading.text(marker))
    named = [each for each in spare if each.names_a_column]
    measure = _measure(reading, [each for each in named if all(column.is_measure for column in each.columns)])
    labels = [each for each in named if not all(column.is_measure for column in each.columns)]
    operations = _operations(reading, measure)
    measured = only_one(list(measure.columns), measure.label) if measure else None
    plan = Plan(reading.sheet, conditions.found, "count", measured, group)
    extremes = [operation for operation in operations if operation in EXTREMES]
    others = [operation for operation in operations if operation not in EXTREMES]
    if len(extremes) > 1 or len(others) > 1 or not operations:
        raise Refusal("it asks for more than one figure", "한 번에 한 가지만 계산할 수 있습니다")
    if extremes:
        return _extreme(reading, replace(plan, operation=extremes[0]), others[0] if others else None, labels)
    if others == ["count"]:
        return _count(reading, plan, labels)
    if stray := next((each for each in labels if not _is_the_subject(each, reading)), None):
        raise cannot_place(stray.label)
    if others == ["sum"] and not plan.column and content_stems(reading.question) & vocabulary.PEOPLE:
        return plan  # "total staff" counts them
    return replace(plan, operation=others[0], column=plan.column or _implied_measure(reading, plan))


def _take_group(reading: Reading, spare: list[Mention]) -> Column | None:
    """The column in "by region" or "지역별". "By" before a value or an amount groups nothing."""
    groups = []
    for marker in reading.marked("each"):
        follows = reading.text(marker).startswith(("별", "마다"))
        beside = [each for each in reading.mentions if reading.adjoin(*((each, marker) if follows else (marker, each)))]
        nearest = beside[-1 if follows else 0] if beside else None
        if nearest and nearest in spare and nearest.names_a_column and not nearest.columns[0].is_measure:
            groups.append(_label_column(nearest))
            spare.remove(nearest)
        elif reading.text(marker).lower() != "by":
            continue
        spare.remove(marker)
    if len(set(groups)) > 1:
        raise Refusal("it groups by more than one column", "한 번에 한 열로만 묶을 수 있습니다")
    return groups[0] if groups else None


def _measure(reading: Reading, mentions: list[Mention]) -> Mention | None:
    """Where several amounts are named, a hint or a word like "total" yields to a column's own name."""
    table_words = content_stems(reading.sheet.table.document)
    for weak in (
        lambda each: each.kind == "hint" and each.label.lower() in ("value", "amount", "worth"),
        lambda each: each.kind != "hint" and each.label.lower() in ("total", "합계", "총액"),
        lambda each: content_stems(each.label) <= table_words,
    ):
        mentions = [each for each in mentions if not weak(each)] or mentions
    if shared := [column for column in reading.sheet.columns if all(column in each.columns for each in mentions)]:
        mentions = [replace(each, columns=tuple(shared)) for each in mentions]  # "days … taken"
    if len({each.columns for each in mentions}) > 1:
        names = ", ".join(dict.fromkeys(column.name for each in mentions for column in each.columns))
        raise Refusal(f"it names more than one amount ({names})", f"숫자 열이 여럿 언급되었습니다({names})")
    counts_rows = any(each.label == "count" for each in reading.operations)
    if mentions and counts_rows and mentions[0].label.lower() == "total":
        return None
    return mentions[0] if mentions else None


def _operations(reading: Reading, measure: Mention | None) -> list[Operation]:
    """A word inside the amount's name ("Max speed") is an operation only where there is no other."""
    free = [
        each for each in reading.operations if not (measure and measure.kind == "column" and measure.overlaps(each))
    ]
    found = list(dict.fromkeys(map(operation_of, free or reading.operations)))
    if "count" in found and len(found) > 1:
        if set(found) <= {"count", "sum"} and not measure:
            return ["count"]
        if measure:  # "the average number of units"
            found.remove("count")
    return found


def _label_column(mention: Mention) -> Column:
    """ "Customer" is its name rather than its number, where a table has both."""
    columns = [column for column in mention.columns if not column.is_measure]
    undated = [column for column in columns if not column.is_date] or columns
    return only_one([column for column in undated if not column.is_identifier] or undated, mention.label)


def _is_the_subject(mention: Mention, reading: Reading) -> bool:
    """It names what a row is, as "orders" does by the column "Order ID", and so sets no condition."""
    column = mention.columns[0]
    is_plural_or_korean = mention.label.endswith("s") or not mention.label.isascii()
    named_for_it = content_stems(mention.label) <= content_stems(reading.sheet.table.document)
    return (
        named_for_it
        or any(each.is_identifier for each in mention.columns)
        or (is_plural_or_korean and all(column.cells))
    )


def _implied_measure(reading: Reading, plan: Plan) -> Column:
    """The amount of "the total for North" is the only one that there is, or the only sum of money."""
    compared = [each.column for each in plan.conditions if each.column.is_measure]
    measures = [column for column in reading.sheet.columns if column.is_measure]
    money = [column for column in measures if column.is_money and not vocabulary.RATE.search(column.name)]
    options = compared or (measures if len(measures) == 1 else money if reading.of_kind("table") else [])
    # "Total tickets" is not the total of their hours, as "total donations" is of their amounts.
    if reading.of_kind("table") and any(each.label == "sum" for each in reading.operations):
        options = [column for column in options if column.is_money]
    if len(set(options)) != 1:
        names = ", ".join(column.name for column in measures)
        raise Refusal(
            "it does not say which amount to use" + f" ({names})" * bool(names), "어느 숫자 열인지 알 수 없습니다"
        )
    return options[0]


def _count(reading: Reading, plan: Plan, labels: list[Mention]) -> Plan:
    """What is counted may be rows, the values of a column, or the things that a column of amounts counts."""
    asking = next(each for each in reading.operations if each.label == "count")
    english = reading.text(asking).isascii()
    following = [each for each in reading.mentions if each.start >= asking.end and each.kind != "marker"]
    counted = next((each for each in following[:1] if reading.adjoin(asking, each)), None) if english else None
    if plan.column:
        if english and not (counted and plan.column in counted.columns) and not _counts_stock(reading, plan, counted):
            raise cannot_place(plan.column.name)
        if stray := next((each for each in labels if not _is_the_subject(each, reading)), None):
            raise cannot_place(stray.label)
        return _count_of_amounts(reading, plan)
    quantities = [column for column in reading.sheet.columns if column.is_quantity]
    if quantities and re.search(r"(?i)how many items\b", reading.question):
        raise Refusal(
            f"“items” may mean rows or the total of {quantities[0].name}", "행 수인지 수량인지 알 수 없습니다"
        )
    # What is counted stands before the first verb or preposition: "open tickets", but not "pens were ordered".
    noun_ends = asking.end + len(_AFTER_THE_NOUN.split(reading.question[asking.end :])[0])
    if labels:
        if len(labels) > 1 or (english and following and labels[0].start > noun_ends):
            raise cannot_place(labels[-1].label)
        return _count_of_values(reading, plan, labels[0])
    if english:
        nouns = [each for each in following if each.kind in ("table", "rows") and each.start < noun_ends]
        about_people = content_stems(reading.question) & vocabulary.PEOPLE
        of_goods = counted is not None and counted.kind == "value" and not (nouns or about_people)
    else:
        of_goods = (
            bool(reading.of_kind("value")) and not _has_a_noun(reading) and not re.search("건|명", reading.text(asking))
        )
    if of_goods and quantities:
        return replace(plan, operation="sum", column=only_one(quantities, reading.text(asking)))
    if of_goods and len(plan.rows) == 1:
        raise NotComputed
    if not reading.of_kind("value", "period", "number", "table", "rows") and not _has_a_noun(reading):
        raise NotComputed
    return plan if reading.of_kind("rows") else replace(plan, column=subject_column(reading))


def subject_column(reading: Reading) -> Column | None:
    """The "Order ID" of a question about the orders of orders.csv, where one order takes several rows."""
    named = content_stems(" ".join(each.label for each in reading.of_kind("table", "part")))
    identifiers = (each for each in reading.sheet.columns if each.is_identifier and each.repeats)
    return next((each for each in identifiers if named & content_stems(each.name)), None)


def _has_a_noun(reading: Reading) -> bool:
    named = any(each.names_a_column and each.columns[0].is_identifier for each in reading.mentions)
    return named or bool(reading.of_kind("table", "rows") or content_stems(reading.question) & vocabulary.PEOPLE)


def _counts_stock(reading: Reading, plan: Plan, counted: Mention | None) -> bool:
    """ "How many laptops are in stock?" """
    return bool(plan.column and plan.column.is_quantity and counted and counted.kind == "value")


def _count_of_amounts(reading: Reading, plan: Plan) -> Plan:
    """ "How many units" is a total, but "how many seats does a bus have" is not."""
    assert plan.column
    says_total = any(each.label == "sum" for each in reading.operations) or re.search(
        "모두|전체|전부", reading.question
    )
    happened = re.search(r"(?i)\b(?:did|were|been)\b", reading.question)
    if says_total or happened or plan.column.is_quantity or plan.group or (plan.conditions and len(plan.rows) == 1):
        return replace(plan, operation="sum")
    if not plan.conditions or len({plan.column.cells[row] for row in plan.rows}) == 1:
        raise NotComputed
    raise Refusal(
        f"{len(plan.rows):,} rows match, and it does not say whether to total or to average {plan.column.name}",
        f"{len(plan.rows):,}개 행이 해당하는데, {plan.column.name}의 합계인지 평균인지 알 수 없습니다",
    )


def _count_of_values(reading: Reading, plan: Plan, mention: Mention) -> Plan:
    identifiers = [column for column in mention.columns if column.is_identifier]
    column = identifiers[0] if len(identifiers) == 1 else _label_column(mention)
    named_for_it = content_stems(mention.label) <= content_stems(reading.sheet.table.document)
    if column.is_date and mention.kind == "part" and not named_for_it:
        raise cannot_place(mention.label)
    is_each_row = (
        named_for_it and not column.is_identifier and (mention.kind == "part" or not reading.marked("distinct"))
    )
    return plan if is_each_row and column.is_date else replace(plan, column=column)


def _extreme(reading: Reading, plan: Plan, inner: Operation | None, labels: list[Mention]) -> Plan:
    """The highest row, or the group with the highest total, average or count."""
    asked = [each for each in labels if not (len(labels) > 1 and _is_counted(each, reading))]
    if len(asked) > 1:
        raise cannot_place(asked[-1].label)
    label = _label_column(asked[0]) if asked else _person_column(reading)
    word = reading.text(next(each for each in reading.operations if each.label == plan.operation)).lower()
    by_number = re.search("most|fewest|least|많|적|최다", word) or inner == "count"
    if plan.column is None and by_number and label and not plan.group:
        counted = [each for each in labels if each not in asked]
        if not (counted or _has_a_noun(reading) or word.endswith(("common", "frequent"))):
            raise Refusal("it does not say what to count", "무엇을 세어야 할지 알 수 없습니다")
        column = next((each for each in counted[0].columns if not each.is_date), None) if counted else None
        column = column or subject_column(reading)
        return replace(plan, operation="count", column=column, group=label, pick=plan.operation)
    if plan.column is None and not reading.of_kind("table", "number"):
        raise NotComputed
    plan = replace(plan, column=plan.column or _implied_measure(reading, plan))
    if inner and label and not plan.group:
        return replace(plan, operation=inner, group=label, pick=plan.operation)
    if inner:
        raise Refusal("it does not say which rows belong together", "어느 열로 묶을지 알 수 없습니다")
    if plan.conditions and len(plan.rows) == 1:
        raise NotComputed
    return replace(plan, label=label)


def _is_counted(mention: Mention, reading: Reading) -> bool:
    """The "orders" of "the most orders", or the 주문 of "주문이 가장 많은"."""
    return any(
        reading.adjoin(each, mention) if mention.label.isascii() else reading.adjoin(mention, each)
        for each in reading.operations
        if each.label in EXTREMES
    )


def _person_column(reading: Reading) -> Column | None:
    if not re.search(r"(?i)\bwho\b|누구|누가|사람", reading.question):
        return None
    return only_one([each for each in reading.sheet.columns if vocabulary.PERSON.search(each.name)][:2], "who")
