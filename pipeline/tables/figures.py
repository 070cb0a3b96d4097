"""Plans a count, a total, an average, a share or a list of the rows that meet the conditions."""

from typing import cast

from pipeline.tables.choosing import Chooser
from pipeline.tables.columns import Column
from pipeline.tables.doubts import NotInTable
from pipeline.tables.plan import Condition, Operation, Plan


class Draft:
    """A question whose conditions have been taken out, and the column that it groups by."""

    def __init__(self, chooser: Chooser, where: list[Condition]) -> None:
        self.chooser, self.reading, self.sheet, self.where = chooser, chooser.reading, chooser.reading.sheet, where
        labels = (each.label for each in self.reading.of("operation"))
        self.operations = cast(list[Operation], list(dict.fromkeys(labels)))
        self.measures = [each for each in self.sheet.measures if not each.is_yes_or_no]
        self.group = self._take_group()

    def plan(self, operation: Operation, *columns: Column, group: Column | None = None) -> Plan:
        group = group or (None if operation == "show" else self.group)
        names = [each.name for each in dict.fromkeys(columns)]
        return Plan(
            table=self.sheet.table.id,
            operation=operation,
            columns=names,
            where=self.where,
            group=group.name if group else None,
        )

    def amounts(self) -> list[tuple[Column, ...]]:
        """For each amount that is named, the columns that it may mean."""
        named = (tuple(each for each in mention.columns if each.is_measure) for mention in self.reading.amounts())
        return list(dict.fromkeys(named))

    def others(self) -> list[Column]:
        """The named columns that are no amounts."""
        named = (each for each in self.reading.of("column") if each not in self.reading.amounts())
        return list(dict.fromkeys(max(each.columns, key=lambda column: column.variety) for each in named))

    def measure(self, quality: str = "") -> Column:
        """The one amount that is named or meant."""
        if any(each.exact for each in self.reading.amounts()):
            self.chooser.doubt(*(each for each in self.reading.amounts() if not each.exact))
        if len(named := self.amounts()) > 1:
            raise NotInTable("Several amounts are named.")
        if named:
            return self.chooser.narrow(named[0])
        if len(self.measures) == 1 and not (quality or self.chooser.means_one_of(self.measures)):
            return self.measures[0]
        # In sales.csv, "sales" may be the table or its revenue.
        tables = [each for each in self.reading.of("table") if self.chooser.is_related(each, self.measures)]
        self.chooser.doubt(*tables if not quality else ())
        return self.chooser.narrow(self.measures, quality, always=bool(quality))

    def _take_group(self) -> Column | None:
        reading = self.reading
        for term in reading.of("group"):
            near = reading.neighbour(term, -1 if reading.text(term)[0] in "별마" else 1)
            if near and near.kind == "column" and not near.columns[0].is_measure:
                reading.remove(*(each for each in reading.of("column") if each.columns == near.columns))
                return self.chooser.narrow(near.columns)
            if near and near.kind == "word" and self.operations and not reading.of("order"):
                return self.chooser.choose([each for each in self.sheet.columns if not each.is_measure], among=[near])
        compared = [each for each in self.where if each.relation == "=" and len(each.values) > 1]
        if compared and any(each.label == "against" for each in reading.of("join")):
            return self.sheet.column(compared[0].column)  # "north vs south"
        return None


def figures(draft: Draft) -> list[Plan]:
    operations: list[Operation] = [each for each in draft.operations if each != "count"] or ["sum"]
    is_listed = bool(draft.reading.of("join"))
    if "share" in operations:
        if not (draft.where or draft.group):
            raise NotInTable("A share needs a part.")
        return [draft.plan("share", *([draft.measure()] if draft.amounts() else []))]
    if "count" not in draft.operations and not draft.amounts():  # the "pay" of "what did we pay" is no "Payment method"
        draft.chooser.doubt(
            *(each for each in draft.reading.of("column") if not (each.exact or each.columns[0].is_identifier))
        )
    if operations == ["sum"] and ("count" in draft.operations or _totals_things(draft)):
        return [_count(draft)]
    if len(operations) > 1 and not is_listed:
        operations = sorted(operations, key=lambda each: each == "sum")[:1]  # "the average total"
    _check_no_other_columns(draft)
    if operations != ["sum"] and any(each.is_identifier and each.variety < 1 for each in draft.others()):
        raise NotInTable("What is averaged has several rows, as an order has lines.")
    if len(draft.amounts()) > 1 and is_listed:
        columns = [draft.chooser.narrow(each) for each in draft.amounts()]
    else:
        columns = [draft.measure("price" if draft.reading.of("asks") and len(draft.measures) > 1 else "")]
    return [draft.plan(operation, column) for operation in operations for column in columns]


def _totals_things(draft: Draft) -> bool:
    """ "Total employees" is a count."""
    for column in [] if draft.amounts() else draft.others():
        if not column.is_identifier and all(cell[0].isdigit() for cell in column.sample):
            column.amounts(draft.sheet.records)  # raises the doubt about cells such as "3 or 4"
    return not draft.amounts() and bool(draft.others() or draft.reading.of("rows"))


def _check_no_other_columns(draft: Draft) -> None:
    """In "how many have shipped", the column is a condition that was not understood."""
    if any(not (each.names_rows or each.is_numeric) for each in draft.others()):
        raise NotInTable("A column is named without a value.")


def _count(draft: Draft) -> Plan:
    """ "How many units" adds up a column, "how many cities" counts its values, and "how many orders" counts rows."""
    if draft.amounts():
        return draft.plan("sum", draft.measure())
    asked, chooser = draft.chooser.asked, draft.chooser
    counted, *rest = [*asked.of("column", "word", "table", "rows", "value", "period", "number"), None]
    if counted is None:
        raise NotInTable("It names nothing in the table.")
    free = [each for each in draft.measures if all(each.name != condition.column for condition in draft.where)]
    if counted.kind == "word" and chooser.means_one_of(free, among=[counted]):
        return draft.plan("sum", chooser.choose(free, among=[counted]))
    quantities = [each for each in free if each.is_quantity]
    is_an_adjective = rest[0] and rest[0].kind != "value" and asked.touch(counted, rest[0])
    if counted.kind == "value" and len(quantities) == 1 and asked.text(counted).endswith("s") and not is_an_adjective:
        return draft.plan("sum", quantities[0])  # "how many pens", where a row has several
    distinct = [each for each in draft.others()[:1] if each in counted.columns or not asked.question.isascii()]
    draft.reading.remove(*(each for each in draft.reading.of("column") if set(distinct) & set(each.columns)))
    _check_no_other_columns(draft)
    if distinct and distinct[0].is_date:
        raise NotInTable("A date is named without a period.")
    return draft.plan("count", *(each for each in distinct if each.variety < 1))


def listing(draft: Draft) -> Plan:
    reading = draft.reading
    if not draft.where:
        raise NotInTable("It asks for nothing to be worked out.")
    shown = [*(each[0] for each in draft.amounts()), *draft.others()]
    compared = [draft.sheet.column(each.column) for each in draft.where if each.relation not in ("=", "!=")]
    asks_the_price = any(each.label == "amount" for each in reading.of("asks"))
    if not (shown or compared) and (asks_the_price or draft.chooser.means_one_of(draft.measures)):
        shown = [draft.chooser.choose(draft.measures, "price" if asks_the_price else "")]
    if not (shown or compared or reading.of("asks", "word", "table", "rows")):
        raise NotInTable("It only names a value.")
    return draft.plan("show", *(each for each in shown if each not in draft.sheet.labels), *compared)
