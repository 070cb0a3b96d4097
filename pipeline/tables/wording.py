"""Puts a result into words: the value first, then how the question was read."""

import re
from collections.abc import Sequence
from decimal import Decimal

from pipeline.language.passages import cite
from pipeline.language.quantities import unit_at
from pipeline.notes import Language, Note, note, say
from pipeline.records import Citation
from pipeline.tables.caveats import caveats_of
from pipeline.tables.computing import Entry, Result
from pipeline.tables.plan import MOST_RESULTS, ranges_in, spelled
from pipeline.tables.sheets.amounts import read_loosely, show_amount
from pipeline.tables.sheets.columns import Column

_MOST_LINES = 12  # more entries run on in one line
_UNIT = re.compile(r"\(([^()]+)\)\Z")
_LARGE = re.compile(r"-?\d{7,20}(?:\.\d{1,2})?")
_SPANS = {"month": note("month"), "quarter": note("quarter"), "year": note("year")}


class Reply:
    """The answers to a question's parts, with their citations numbered."""

    def __init__(self, results: Sequence[Result], language: Language) -> None:
        self.citations: list[Citation] = []
        self._language = language
        self.value = "\n".join(value_of(each, language) for each in results)
        answers = [f"{self._answer(each)} {say(_scale_of(each), language)}".rstrip() for each in results]
        said = (say(each, language) for result in results for each in (reading_of(result), *caveats_of(result)))
        self.response = "\n\n".join([*answers, "\n".join(dict.fromkeys(said))])

    def _answer(self, result: Result) -> str:
        plan, lines = result.plan, _lines(result, self._language)
        subject = say(subject_of(result), self._language)
        if len(lines) > _MOST_LINES:
            return f"{subject}: {_run_on(lines, self._language)} {self._cite(result, [rows[0] for _, rows in lines])}"
        said = [f"{text} {self._cite(result, rows[: 1 if len(lines) > 1 else None])}" for text, rows in lines]
        if len(said) > 1:
            return "\n".join([f"{subject}:", *(f"• {each}" for each in said)])
        return said[0] if plan.is_plain and len(plan.columns) != 1 else f"{subject}: {said[0]}"

    def _cite(self, result: Result, rows: Sequence[int]) -> str:
        rows = rows or result.sheet.records[:1] or [0]
        marks = []
        for row in dict.fromkeys((rows[0], rows[len(rows) // 2], rows[-1])):
            passage = result.sheet.passages[row]
            cells = [f"{name}: {result.sheet.column(name).cells[row]}" for name in result.plan.columns]
            quote = cells[0] if len(cells) == 1 and cells[0] in passage["text"] else passage["text"]
            citation = cite(passage, quote)
            if citation not in self.citations:
                self.citations.append(citation)
            marks.append(f"[{self.citations.index(citation) + 1}]")
        return " ".join(marks)


def value_of(result: Result, language: Language) -> str:
    """The figure, cells or rows alone."""
    lines = _lines(result, language)
    is_a_list = len(lines) > 1 and result.plan.operation == "show" and not (result.plan.order or result.plan.columns)
    count = say(subject_of(result), language) + ": " if is_a_list else ""
    return f"{count}{_run_on(lines, language)} {say(_scale_of(result), language)}".rstrip()


def _run_on(lines: list[tuple[str, list[int]]], language: Language) -> str:
    more = [say(note("and {count:,} more", count=len(lines) - MOST_RESULTS), language)] * (len(lines) > MOST_RESULTS)
    return "; ".join([*(text for text, _ in lines[:MOST_RESULTS]), *more])


def _scale_of(result: Result) -> Note | str:
    """Given as the table's words, since they need not hold for every column."""
    sheet, plan = result.sheet, result.plan
    if plan.operation in ("count", "share") or not any(sheet.column(name).is_measure for name in plan.columns):
        return ""
    units = (row.get("unit") for number in result.rows if (row := sheet.passages[number]["row"]))
    return note("(The table says “{unit}”.)", unit=unit) if (unit := next(filter(None, units), "")) else ""


def _lines(result: Result, language: Language) -> list[tuple[str, list[int]]]:
    """Each with the rows that it rests on."""
    plan, sheet, entries = result.plan, result.sheet, result.entries
    if result.compared:
        return [(say(_comparison(result, result.compared), language), result.compared.rows)]
    if plan.operation != "show":
        return [(f"{each.name}: {each.text}" if plan.group else each.text, each.rows) for each in entries]
    rows = [each.rows[0] for each in entries]
    if len(rows) > 1 and len(plan.columns) == 1 and not plan.order:
        column = sheet.column(plan.columns[0])
        values = column.grouped(rows)  # a value that many rows share is said once
        if len(values) == 1 or (len(rows) > max(_MOST_LINES, len(values)) and not column.is_numeric):
            return [(_cell(column, each[0]), each) for each in values.values()]
    lines = [(_row(result, row) if place < MOST_RESULTS else "", [row]) for place, row in enumerate(rows)]
    return lines or [(say(note("No row matches."), language), [])]


def _comparison(result: Result, compared: Entry) -> Note:
    first, second = result.entries
    figure = note("{count} days", count=compared.text) if compared.name else compared.text
    sides = {"figure": figure, "first": f"{first.name}: {first.text}", "second": f"{second.name}: {second.text}"}
    columns = map(result.sheet.column, result.plan.columns)
    if result.plan.compare == "ratio" or min(first.value, second.value) <= 0 or any(each.is_date for each in columns):
        return note("{figure} ({first}; {second})", **sides)
    return note(
        "{figure} ({first}; {second}, which is {change:+.1%})", change=float(second.value / first.value - 1), **sides
    )


def _row(result: Result, row: int) -> str:
    """One cell leads its line. Several follow their row's name, and the empty ones are left out."""
    plan, sheet = result.plan, result.sheet
    asked = [each for each in map(sheet.column, plan.columns) if each.cells[row]]
    if len(result.entries) == 1 and not plan.order and len(plan.columns) == 1:
        naming = dict.fromkeys([*sheet.labels, *ranges_in(plan, sheet)])
        others = ", ".join(each.cells[row] for each in naming if each not in asked and each.cells[row])
        return " — ".join(filter(None, (*(_cell(each, row) for each in asked), others)))
    asked = [each for each in asked if each not in sheet.labels or (plan.is_ranked and each.name == plan.columns[0])]
    are_named = len(set(plan.columns) - {each.name for each in sheet.labels}) > 1 or len(asked) > 1
    cells = ", ".join(f"{each.name} " * are_named + _cell(each, row) for each in asked)
    return f"{sheet.label(row)}: {cells}" if cells else sheet.label(row)


def _cell(column: Column, row: int) -> str:
    """A long run of digits gets its commas. A bare number takes the unit of its column's name, as in "Weight (kg)"."""
    cell, unit = column.cells[row], _UNIT.search(column.name)
    if column.is_measure and _LARGE.fullmatch(cell):
        cell = show_amount(Decimal(cell), places=len(cell.partition(".")[2]))
    amount = read_loosely(cell) if unit and column.is_measure and unit_at(unit[1], whole=True) else None
    return f"{cell} {unit[1]}" if unit and amount and not amount.unit else cell or "–"


def subject_of(result: Result) -> Note | str:
    """What is given, such as "Highest Price" or "Sum of Amount by Region"."""
    plan = result.plan
    column = ", ".join(plan.columns[: 1 if plan.is_ranked else None])
    subject: Note | str = {
        "show": column
        or (note("row") if plan.order or plan.step else note("Matching rows ({count:,})", count=len(result.rows))),
        "count": note("Count of different {column}", column=column) if column else note("Count"),
        "sum": note("Sum of {column}", column=column),
        "average": note("Average of {column}", column=column),
        "median": note("Median of {column}", column=column),
        "share": note("Share of {column}", column=column) if column else note("Share of rows"),
    }[plan.operation]
    if plan.compare == "ratio":
        return note("Ratio of {subject}", subject=subject)
    if plan.compare:
        return note("Difference in {subject}", subject=subject)
    if plan.step:
        return note("Next {subject}", subject=subject) if plan.step > 0 else note("Previous {subject}", subject=subject)
    if plan.group:
        group = note("{span} of {column}", span=_SPANS[plan.per], column=plan.group) if plan.per else plan.group
        subject = note("{subject} by {group}", subject=subject, group=group)
    if not plan.order:
        return subject
    if plan.operation != "show" and not plan.group:
        rows = note("{count:,} rows", count=plan.limit) if plan.limit else note("rows")
        return note("{subject} ({rows})", subject=subject, rows=_ordered(rows, plan.order))
    is_by_date = plan.operation == "show" and plan.is_ranked and result.sheet.column(plan.columns[0]).is_date
    return _ordered(subject, {"highest": "latest", "lowest": "earliest"}[plan.order] if is_by_date else plan.order)


def _ordered(subject: Note | str, order: str) -> Note:
    return {
        "highest": note("Highest {subject}", subject=subject),
        "lowest": note("Lowest {subject}", subject=subject),
        "latest": note("Latest {subject}", subject=subject),
        "earliest": note("Earliest {subject}", subject=subject),
        "first": note("First {subject}", subject=subject),
        "last": note("Last {subject}", subject=subject),
    }[order]


def reading_of(result: Result) -> Note:
    return note("Read as: {reading}.", reading=described(result))


def described(result: Result) -> Note:
    plan, sheet = result.plan, result.sheet
    subject = subject_of(result)
    if plan.is_ranked and (shown := [each for each in plan.columns[1:] if sheet.column(each) not in sheet.labels]):
        subject = note("{subject} with its {columns}", subject=subject, columns=", ".join(shown))
    if plan.within:
        whole = ", ".join(map(spelled, plan.within))
        subject = note("{subject} among those with {whole}", subject=subject, whole=whole)
    size = len(sheet.passages if result.is_by_name else sheet.records)
    values = {"subject": subject, "table": sheet.title, "size": size}
    if not plan.where:
        return note("{subject}, over all {size:,} rows of {table}", **values)
    return note(
        "{subject}, where {conditions}, which is {count:,} of the {size:,} rows of {table}",
        conditions=", ".join(map(spelled, plan.where)),
        count=len(result.rows),
        **values,
    )
