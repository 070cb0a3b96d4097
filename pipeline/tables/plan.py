"""What to compute, as plain data. It is checked against its table in the same way whoever wrote it."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

from pipeline.tables.amounts import read_number
from pipeline.tables.columns import Column
from pipeline.tables.dates import read_period
from pipeline.tables.doubts import NotInTable
from pipeline.tables.sheet import Sheet
from pipeline.tables.spelling import key_of

Operation = Literal["show", "count", "sum", "average", "median", "share"]
Relation = Literal["=", "!=", ">", ">=", "<", "<=", "contains"]
Order = Literal["highest", "lowest"]
MOST_RESULTS = 60


class Condition(BaseModel):
    """The cell stands in the relation to one of the values; for "!=", to all of them."""

    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True)

    column: str
    relation: Relation = "="
    values: list[str] = Field(
        min_length=1,
        max_length=MOST_RESULTS,
        description='Cells, numbers, or periods such as "2024", "2024-03", "2024-03-15" and "March". "" is blank.',
    )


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
        description="What to show, or the one column to compute on. A count with a column counts its different values.",
    )
    where: list[Condition] = Field(default=[], max_length=12, description="All must hold.")
    group: str | None = Field(default=None, description="Computes a figure for each value of this column.")
    order: Order | None = Field(default=None, description="Ranks rows by the first column, or groups by their figure.")
    limit: int | None = Field(default=None, ge=1, le=MOST_RESULTS, description="How many of the ranking to give.")


def validate(plan: Plan, sheet: Sheet) -> None:
    """Raises NotInTable, with the reason."""
    names = [*plan.columns, *(each.column for each in plan.where), *filter(None, [plan.group])]
    if missing := [name for name in names if name not in sheet.table.columns]:
        raise NotInTable(f"The table has no column {missing[0]!r}.")
    for condition in plan.where:
        _validate_condition(condition, sheet.column(condition.column))
    first = sheet.column(plan.columns[0]) if plan.columns else None
    if plan.operation == "show":
        if plan.group:
            raise NotInTable("Only a figure can be grouped.")
        if plan.order and not (first and (first.is_numeric or first.is_date)):
            raise NotInTable("A ranking needs a column of numbers or dates first.")
        return
    if len(plan.columns) > 1 or (plan.order and not plan.group):
        raise NotInTable("A figure has one column, and only groups of figures are ranked.")
    needs_numbers = plan.operation != "count" and (first or plan.operation != "share")
    if needs_numbers and not (first and first.is_measure):
        raise NotInTable(f"The {plan.operation} needs a column of amounts.")


def _validate_condition(condition: Condition, column: Column) -> None:
    is_equality = condition.relation in ("=", "!=")
    for value in condition.values:
        if condition.relation == "contains":
            fits = bool(value and column.containing(value))
        elif not value:
            fits = is_equality
        elif column.is_date:
            fits = read_period(value) is not None
        elif column.is_measure or (column.is_numeric and not is_equality):
            fits = read_number(value) is not None
        else:
            fits = is_equality and key_of(value) in column.values
        if not fits:
            raise NotInTable(f"{column.name} {condition.relation} {value!r} fits nothing in the table.")
