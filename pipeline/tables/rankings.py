"""Plans a ranking, of rows or of groups."""

import re

from pipeline.tables.columns import Column
from pipeline.tables.doubts import NotInTable
from pipeline.tables.figures import Draft
from pipeline.tables.mentions import Mention
from pipeline.tables.plan import Operation, Order, Plan
from pipeline.tables.selecting import matching

_SEVERAL = 5  # places of a ranking that is asked for without a number
_OF_SEVERAL = re.compile(r"(?i)top|bottom|rank|[상하]위|.* 순")


def rankings(draft: Draft, limit: int | None) -> list[Plan]:
    """Whether "the worst" is the highest or the lowest is left to the reader, who is given both."""
    reading = draft.reading
    term = max(reading.of("order"), key=lambda each: (bool(each.quality), each.label != "either"))
    plans = _unordered(draft, term)
    labels = {each.label for each in reading.of("order")} - {"either"} if reading.of("join") else {term.label}
    orders: list[Order] = [each for each in ("highest", "lowest") if each in labels or labels <= {"either"}]
    if term.quality == "age" and plans[0].columns and draft.sheet.column(plans[0].columns[0]).is_date:
        orders = ["lowest" if each == "highest" else "highest" for each in orders]
    limit = limit or (_SEVERAL if _OF_SEVERAL.match(reading.text(term)) else 1)
    return [plan.model_copy(update={"order": order, "limit": limit}) for order in orders for plan in plans]


def _unordered(draft: Draft, term: Mention) -> list[Plan]:
    operation = next((each for each in draft.operations if each != "count"), None)
    others = draft.others()
    named = next((each for each in others if not each.tells_rows_apart and each not in draft.sheet.labels[:1]), None)
    named = named or next((each for each in others if each.holds_names and not each.names_rows), None)
    group = draft.group or named or _group_asked_for(draft, term, operation)
    is_of_an_amount = operation or term.quality or term.label == "either" or draft.amounts()
    if group and not (is_of_an_amount or draft.chooser.means_one_of(draft.measures)):
        return [draft.plan("count", group=group)]
    column = _dated_column(draft, term) or draft.measure(term.quality)
    if operation and group:
        return [draft.plan(operation, column, group=group)]
    if draft.group or operation not in (None, "sum"):
        raise NotInTable("A ranking within each group is not offered.")
    plans = [draft.plan("show", column, *(each for each in others if each not in draft.sheet.labels))]
    if group and column.is_measure and not term.quality and _repeats(group, draft):
        # "Which region sold the most" may ask for a row or for a total.
        plans.insert(draft.reading.text(term).lower().endswith("est"), draft.plan("sum", column, group=group))
    return plans


def _group_asked_for(draft: Draft, term: Mention, operation: Operation | None) -> Column | None:
    """ "Who has the most tickets" and "which team spent most in total" rank the values of some column."""
    reading, sheet = draft.reading, draft.sheet
    asks, after = next(iter(reading.of("asks")), None), reading.neighbour(term, 1)
    counts_rows = after and (after.kind in ("table", "rows") or sheet.labels[0] in after.columns)
    repeating = [each for each in sheet.columns if (each.holds_names or each.is_years) and each.variety < 0.8]
    if not (asks and repeating and (operation or (counts_rows and term.label != "either" and not term.quality))):
        return None
    subject = reading.neighbour(asks, 1)
    if asks.quality:
        return draft.chooser.choose(repeating, asks.quality, among=[])
    if subject and subject.kind == "word":
        return draft.chooser.choose(repeating, reading.text(subject), among=[subject])
    return None


def _repeats(column: Column, draft: Draft) -> bool:
    return any(len(rows) > 1 for rows in column.grouped(matching(draft.sheet, draft.where)).values())


def _dated_column(draft: Draft, term: Mention) -> Column | None:
    """The oldest is so by an age, or else by a date."""
    if term.quality not in ("age", "date") or draft.amounts():
        return None
    named = [each for each in draft.others() if each.is_date]
    ages = [each for each in draft.measures if term.quality == "age" and draft.chooser.is_like("age", each)]
    return draft.chooser.narrow(named or ages or [each for each in draft.sheet.columns if each.is_date])
