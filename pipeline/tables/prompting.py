"""Lets a language model write the plan: what to tell it of the tables, and what to do with its reply."""

from collections.abc import Sequence
from typing import Any

from pydantic import ValidationError

from pipeline.library.library import Library
from pipeline.notes import language_of, note
from pipeline.records import PATH_SEPARATOR, Passage, Scope
from pipeline.tables import loading
from pipeline.tables.columns import Column
from pipeline.tables.computing import compute
from pipeline.tables.doubts import Doubt, NotInTable
from pipeline.tables.outcomes import Outcome, answered, declined
from pipeline.tables.plan import Plan
from pipeline.tables.sheet import Sheet

_MOST_TABLES = 3
_MOST_COLUMNS = 40
_ALL_VALUES, _EXAMPLES = 12, 3
_LONGEST_EXAMPLE, _LONGEST_CAPTION = 40, 160  # characters


def describe_tables(
    question: str, previous: str, found: Sequence[Passage], library: Library, scope: Scope | None
) -> list[tuple[str, Passage]]:
    """The likeliest tables, each with its number for `Plan.table`, and its first row. A search has `found` some."""
    tables, hits = loading.candidates(question, previous, library, scope)
    known = library.tables(scope)
    holding = (each for hit in found for each in known if each.row_count > 1 and loading.is_in(hit, each))
    likeliest = list({each.id: each for each in [*tables[:1], *holding, *tables]}.values())[:_MOST_TABLES]
    sheets = (loading.glance(library, table, hits) for table in likeliest)
    return [(_described(sheet, [*hits, *found]), sheet.passages[0]) for sheet in sheets if sheet.passages]


def answer_from_plans(
    written: Sequence[dict[str, Any]], question: str, library: Library, scope: Scope | None
) -> Outcome | None:
    """None where there are no plans. Raises NotInTable unless each is a `Plan` that fits its table."""
    tables, language = {each.id: each for each in library.tables(scope)} if written else {}, language_of(question)
    results = []
    try:
        for plan in map(Plan.model_validate, written):
            if plan.table not in tables or not (sheet := loading.whole(library, tables[plan.table])).passages:
                raise NotInTable(f"There is no table {plan.table}.")
            if until := loading.expired(library, scope).get(sheet.table.document_id):
                raise Doubt(note("It expired on {day}.", day=until))
            loading.check_is_whole(sheet.table, list(tables.values()))
            results.append(compute(plan, sheet))
    except ValidationError as error:
        first = error.errors()[0]
        raise NotInTable(f"It is not a plan. {'.'.join(map(str, first['loc']))}: {first['msg']}") from None
    except Doubt as doubt:
        return declined([sheet], doubt.why, question, language)
    return answered(results, question, library, language) if results else None


def _described(sheet: Sheet, hits: list[Passage]) -> str:
    found = {hit["id"]: place for place, hit in reversed(list(enumerate(hits)))}
    rows = sorted(
        (row for row, each in enumerate(sheet.passages) if each["id"] in found),
        key=lambda row: found[sheet.passages[row]["id"]],
    )
    columns = (f"- {each.name} ({_kind(each)}): {_examples(each, rows)}" for each in sheet.columns[:_MOST_COLUMNS])
    caption = sheet.passages[0]["heading"].rpartition(PATH_SEPARATOR)[2][:_LONGEST_CAPTION]
    about = ", ".join(filter(None, (sheet.title, caption and f"“{caption}”", f"{sheet.table.row_count:,} rows")))
    return "\n".join([f"Table number {sheet.table.id}: {about}", *columns])


def _kind(column: Column) -> str:
    return "dates" if column.is_date else "numbers" if column.is_measure else "text"


def _examples(column: Column, likely_rows: list[int]) -> str:
    """Every value of a column of categories. Otherwise a few, first from rows that share the question's words."""
    is_few = column.holds_names and len(column.values) <= _ALL_VALUES
    examples = [*filter(None, (column.cells[row] for row in likely_rows)), *column.sample]
    shown = list(column.values.values()) if is_few else list(dict.fromkeys(examples))[:_EXAMPLES]
    return " | ".join(each[:_LONGEST_EXAMPLE] for each in shown) + ("" if is_few else " | …")
