"""From plans to a reply, whoever wrote them: the ranker, a language model, a program or the user."""

import csv
import io
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from pydantic import ValidationError

from pipeline.language.passages import heading_of
from pipeline.library.library import Library
from pipeline.library.records import Table
from pipeline.notes import Language, Note, listed, note, say
from pipeline.records import Citation, Scope, TableReading
from pipeline.tables import loading
from pipeline.tables.computing import Result, compute
from pipeline.tables.doubts import Doubt, NotInTable, Stop
from pipeline.tables.plan import Plan
from pipeline.tables.sheets.columns import is_number
from pipeline.tables.sheets.sheet import Sheet
from pipeline.tables.wording import Reply, reading_of

Written = dict[str, Any]  # a plan as JSON


@dataclass(frozen=True)
class Outcome:
    """Without citations it declines, and `reason` names the cause."""

    response: str
    reason: Note
    document_ids: list[int]
    citations: list[Citation] = field(default_factory=list)
    value: str = ""


def checked_plan(written: Written, library: Library, scope: Scope | None) -> tuple[Plan, Sheet]:
    """With its table. Raises NotInTable."""
    try:
        plan = Plan.model_validate(written)
    except ValidationError as error:
        first = error.errors()[0]
        fault = f"{'.'.join(map(str, first['loc']))}: {first['msg']}"
        raise NotInTable(note("It is not a plan. {fault}", fault=fault)) from None
    table = next((each for each in library.tables(scope) if each.id == plan.table), None)
    if not table or not (sheet := loading.whole(library, table)).passages:
        raise NotInTable(note("There is no table {number}.", number=plan.table))
    return plan, sheet


def carried_out(plan: Plan, sheet: Sheet, library: Library) -> Result:
    """Raises NotInTable or Doubt."""
    scope = Scope(documents=[sheet.table.document])
    for document in library.documents(scope):
        if document.expired:
            raise Doubt(note("It expired on {day}.", day=document.valid_until))
    result = compute(plan, sheet)
    if not result.is_by_name and _goes_on(sheet.table, library.tables(scope)):
        raise Doubt(note("The table seems to go on without its header."))
    return result


def answer_from_plans(written: Sequence[Written], library: Library, scope: Scope | None, language: Language) -> Outcome:
    sheets, results = [], []
    try:
        for each in written:
            plan, sheet = checked_plan(each, library, scope)
            sheets.append(sheet)
            results.append(carried_out(plan, sheet, library))
    except Stop as stop:
        why = stop.why
        if isinstance(stop, Doubt):
            why = note("{why} I do not guess, so nothing was computed from {table}.", why=why, table=_place_of(sheet))
        return Outcome(say(why, language), why, _documents(sheets))
    reply = Reply(results, language)
    return Outcome(reply.response, listed(map(reading_of, results)), _documents(sheets), reply.citations, reply.value)


def offer(readings: Sequence[TableReading], language: Language) -> str:
    opening = say(note("Your tables might answer it in one of these ways, but I am not sure of any:"), language)
    lines = (f"{number}. {each['reading']} → {_start_of(each['value'])}" for number, each in enumerate(readings, 1))
    return "\n".join([opening, *lines])


def rows_behind(result: Result) -> list[list[str]]:
    """Those that the figure rests on, or that are shown, in the table's order."""
    rows = sorted({row for each in result.entries for row in each.rows})
    return [[column.cells[row] for column in result.sheet.columns] for row in rows]


def as_csv(result: Result) -> bytes:
    """A cell that a spreadsheet program would run as a formula gets an apostrophe."""
    file = io.StringIO()
    for row in (result.sheet.table.columns, *rows_behind(result)):
        csv.writer(file).writerow(
            "'" * (cell.startswith(tuple("=+-@\t\r")) and not is_number(cell)) + cell for cell in row
        )
    return file.getvalue().encode("utf-8-sig")  # the mark tells Excel the encoding


def _start_of(value: str) -> str:
    return value if len(value) <= 200 else f"{value[:200].rpartition(' ')[0]} …"


def _goes_on(table: Table, tables: list[Table]) -> bool:
    following = next((each for each in tables if each.id > table.id), None)
    return bool(following and following.columns == [f"Column {n}" for n in range(1, len(table.columns) + 1)])


def _documents(sheets: Sequence[Sheet]) -> list[int]:
    return sorted({each.table.document_id for each in sheets})


def _place_of(sheet: Sheet) -> str:
    """Nobody counts the tables of a printed document, so one is told by its page and what it stands under."""
    first = sheet.passages[0]
    if not first["page"]:
        return sheet.title
    return ", ".join(filter(None, (first["source"], first["location"], heading_of(first))))
