"""What a language model is told of the tables, so that it can write a plan."""

from collections.abc import Sequence

from pipeline.language.passages import heading_of
from pipeline.library.library import Library
from pipeline.records import Passage, Scope
from pipeline.tables import loading
from pipeline.tables.sheets.columns import Column
from pipeline.tables.sheets.sheet import Sheet

_MOST_TABLES = 3
_MOST_COLUMNS = 40
_ALL_VALUES, _EXAMPLES = 12, 3
_LONGEST_EXAMPLE, _LONGEST_CAPTION = 40, 160  # characters


def describe_tables(
    question: str, found: Sequence[Passage], library: Library, scope: Scope | None
) -> list[tuple[str, Passage]]:
    """The likeliest tables, each with its number for `Plan.table`, and its first row. A search has `found` some."""
    hits = [*loading.keyword_hits(question, library, scope), *found]
    tables = loading.likeliest(question, [*found, *hits], loading.current(library, scope))[:_MOST_TABLES]
    sheets = (loading.glance(library, table, hits) for table in tables)
    return [(_described(sheet, hits), sheet.passages[0]) for sheet in sheets if sheet.passages]


def _described(sheet: Sheet, hits: list[Passage]) -> str:
    found = {hit["id"]: place for place, hit in reversed(list(enumerate(hits)))}
    rows = sorted(
        (row for row, each in enumerate(sheet.passages) if each["id"] in found),
        key=lambda row: found[sheet.passages[row]["id"]],
    )
    columns = (f"- {each.name} ({_kind(each)}): {_examples(each, rows)}" for each in sheet.columns[:_MOST_COLUMNS])
    caption = heading_of(sheet.passages[0])[:_LONGEST_CAPTION]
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
