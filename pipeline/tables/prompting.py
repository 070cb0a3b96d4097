"""Lets a language model write the plan: what to tell it of the tables, and what to do with its reply."""

from pydantic import ValidationError

from pipeline.library.library import Library
from pipeline.notes import language_of, note
from pipeline.records import Passage, Scope
from pipeline.tables import loading
from pipeline.tables.columns import Column
from pipeline.tables.computing import compute
from pipeline.tables.doubts import Doubt, NotInTable
from pipeline.tables.outcomes import Outcome, answered, declined
from pipeline.tables.plan import Plan
from pipeline.tables.sheet import Sheet

_MOST_COLUMNS = 40
_ALL_VALUES, _EXAMPLES = 12, 3
_LONGEST_EXAMPLE = 40  # characters


def describe_tables(question: str, previous: str, library: Library, scope: Scope | None, most: int = 3) -> str:
    """The likeliest tables, each with its number for `Plan.table`, or "". It holds document text."""
    tables, hits = loading.candidates(question, previous, library, scope)
    sheets = (loading.glance(library, table, hits) for table in tables[:most])
    return "\n\n".join(_described(sheet, hits) for sheet in sheets if sheet.passages)


def answer_from_plan(plan_json: str, question: str, library: Library, scope: Scope | None) -> Outcome:
    """`Plan.model_json_schema()` describes the JSON. Raises NotInTable, with a reason that the model can act on."""
    try:
        plan = Plan.model_validate_json(plan_json)
    except ValidationError as error:
        first = error.errors()[0]
        raise NotInTable(f"It is not a plan. {'.'.join(map(str, first['loc']))}: {first['msg']}") from None
    tables = library.tables(scope)
    table = next((each for each in tables if each.id == plan.table), None)
    if table is None or not (sheet := loading.whole(library, table)).passages:
        raise NotInTable(f"There is no table {plan.table}.")
    language = language_of(question)
    try:
        if until := loading.expired(library, scope).get(table.document_id):
            raise Doubt(note("It expired on {day}.", day=until))
        loading.check_is_whole(table, tables)
        return answered([compute(plan, sheet)], question, language)
    except Doubt as doubt:
        return declined([sheet], doubt.why, question, language)


def _described(sheet: Sheet, hits: list[Passage]) -> str:
    found = {hit["id"]: place for place, hit in enumerate(hits)}
    rows = sorted(
        (row for row, each in enumerate(sheet.passages) if each["id"] in found),
        key=lambda row: found[sheet.passages[row]["id"]],
    )
    columns = (f"- {each.name} ({_kind(each)}): {_examples(each, rows)}" for each in sheet.columns[:_MOST_COLUMNS])
    return "\n".join([f"Table {sheet.table.id}: {sheet.title}, {sheet.table.row_count:,} rows", *columns])


def _kind(column: Column) -> str:
    return "dates" if column.is_date else "numbers" if column.is_measure else "text"


def _examples(column: Column, likely_rows: list[int]) -> str:
    """Every value of a column of categories. Otherwise a few, first from rows that share the question's words."""
    is_few = column.holds_names and len(column.values) <= _ALL_VALUES
    examples = [*filter(None, (column.cells[row] for row in likely_rows)), *column.sample]
    shown = list(column.values.values()) if is_few else list(dict.fromkeys(examples))[:_EXAMPLES]
    return " | ".join(each[:_LONGEST_EXAMPLE] for each in shown) + ("" if is_few else " | …")
