"""What to compute, as plain data. It is checked against its table in the same way whoever wrote it."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

from pipeline.notes import Note, note
from pipeline.tables.doubts import NotInTable
from pipeline.tables.sheets.amounts import read_number
from pipeline.tables.sheets.columns import Column
from pipeline.tables.sheets.dates import read_period
from pipeline.tables.sheets.sheet import Sheet
from pipeline.tables.sheets.spelling import key_of

Operation = Literal["show", "count", "sum", "average", "median", "share"]
Relation = Literal["=", "!=", ">", ">=", "<", "<=", "contains"]
Order = Literal["highest", "lowest", "first", "last"]
Span = Literal["month", "quarter", "year"]
Comparison = Literal["difference", "ratio"]
MOST_RESULTS = 60


class Condition(BaseModel):
    """The cell stands in the relation to one of the values; for "!=", to all of them."""

    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True)

    column: str
    relation: Relation = "="
    values: list[str] = Field(
        default=[],
        max_length=MOST_RESULTS,
        description='Cells, numbers, or periods such as "2024-03", "March" and "2024-01..2024-06". "" is blank.',
    )
    other: str | None = Field(default=None, description="In place of values: another column of the same row.")


class Plan(BaseModel):
    """One question about one table."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    table: int
    operation: Operation = Field(
        default="show",
        description='"show" gives cells or lists rows. "share" is the matching rows\' part of the whole.',
    )
    columns: list[str] = Field(
        default=[],
        max_length=12,
        description="What to show, or the column to compute on. A count with a column counts its different values.",
    )
    where: list[Condition] = Field(default=[], max_length=12, description="All must hold.")
    within: list[Condition] = Field(default=[], max_length=12, description="The rows that a share is a part of.")
    group: str | None = Field(default=None, description="Computes a figure for each value of this column.")
    per: Span | None = Field(default=None, description="Gathers a group of dates into months, quarters or years.")
    order: Order | None = Field(
        default=None, description='Ranks rows by the first column, or groups by their figure. "first" goes by place.'
    )
    limit: int | None = Field(default=None, ge=1, le=MOST_RESULTS, description="How many of the ranking to take.")
    step: Literal[-1, 0, 1] = Field(default=0, description="Shows the row before or after the matching rows.")
    compare: Comparison | None = Field(
        default=None, description="Of two columns, of a condition's two values, or of the two ends of a ranking."
    )

    @property
    def is_ranked(self) -> bool:
        return self.order in ("highest", "lowest")

    @property
    def is_plain(self) -> bool:
        """It only shows the matching rows."""
        return self.operation == "show" and not (self.order or self.step or self.compare)

    @property
    def sides(self) -> Condition | None:
        """The condition whose two values are compared."""
        pairs = (each for each in self.where if len(each.values) == 2 and each.relation in ("=", "contains"))
        return next(pairs, None)


def validate(plan: Plan, sheet: Sheet) -> None:
    """Raises NotInTable, with the reason."""
    conditions = [*plan.where, *plan.within]
    names = [*plan.columns, plan.group, *(name for each in conditions for name in (each.column, each.other))]
    if missing := [name for name in names if name is not None and name not in sheet.table.columns]:
        raise NotInTable(note("The table has no column “{column}”.", column=missing[0]))
    for condition in conditions:
        if not _fits(condition, sheet):
            raise NotInTable(note("{condition} fits nothing in the table.", condition=spelled(condition)))
    if fault := _fault_of_columns(plan, list(map(sheet.column, plan.columns))) or _fault_of_form(plan, sheet):
        raise NotInTable(fault)


def ranges_in(plan: Plan, sheet: Sheet) -> list[Column]:
    """The columns of ranges, such as "87-89", by which it picks its rows."""
    return [column for each in plan.where if (column := sheet.column(each.column)).holds_ranges]


def spelled(condition: Condition) -> str:
    values = " / ".join(f"“{value}”" if not value[:1].isdigit() else value for value in condition.values[:6])
    sign = {">=": "≥", "<=": "≤", "!=": "≠", "contains": "∋"}.get(condition.relation, condition.relation)
    return f"{condition.column} {sign} {condition.other or values}{' / …' * (len(condition.values) > 6)}"


def _fault_of_columns(plan: Plan, columns: list[Column]) -> Note | None:
    are_ordered = bool(columns) and all(each.is_numeric or each.is_date for each in columns[: 2 if plan.compare else 1])
    needs_amounts = plan.operation in ("sum", "average", "median") or (plan.operation == "share" and columns)
    if needs_amounts and not (columns and all(each.is_measure for each in columns)):
        return note("That needs a column of amounts.")
    if not are_ordered and ((plan.is_ranked and not plan.group) or (plan.compare and plan.operation == "show")):
        return note("That needs a column of numbers or dates first.")
    if len(columns) > (2 if plan.compare else 12 if plan.operation == "show" else 1):
        return note("A figure has one column, or two to compare.")
    return None


def _fault_of_form(plan: Plan, sheet: Sheet) -> Note | None:
    if plan.group and (plan.operation == "show" or plan.compare):
        return note("Only a count, a total, an average or a share can be grouped.")
    if plan.per and not (plan.group and sheet.column(plan.group).is_date):
        return note("Only dates can be gathered into months, quarters or years.")
    if plan.within and plan.operation != "share":
        return note("Only a share has a whole.")
    if plan.step and not (plan.where and plan.operation == "show"):
        return note("The row before or after needs a filter, and can only be shown.")
    if plan.compare and not (len(plan.columns) == 2 or plan.sides or (plan.is_ranked and plan.operation == "show")):
        return note("A comparison needs two columns, a filter with two values, or a ranking.")
    return None


def _fits(condition: Condition, sheet: Sheet) -> bool:
    column, relation = sheet.column(condition.column), condition.relation
    if condition.other is None:
        return bool(condition.values) and all(_value_fits(column, relation, each) for each in condition.values)
    other = sheet.column(condition.other)
    are_alike = (column.is_numeric and other.is_numeric) or (column.is_date and other.is_date)
    return are_alike and relation != "contains" and not condition.values


def _value_fits(column: Column, relation: Relation, value: str) -> bool:
    is_equality = relation in ("=", "!=")
    if relation == "contains":
        return bool(column.containing(value))
    if is_equality and (not value or key_of(value) in column.values):
        return True
    if column.is_date:
        return read_period(value) is not None
    takes_numbers = column.is_measure or (column.holds_ranges if is_equality else column.is_numeric)
    return takes_numbers and read_number(value) is not None
