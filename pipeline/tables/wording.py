"""Puts a result into words: the value first, then how the question was read."""

import re
from collections.abc import Sequence

from pipeline.answers.checks.quantities import unit_at
from pipeline.language.passages import cite
from pipeline.notes import Language, Note, note, say
from pipeline.records import Citation
from pipeline.tables.amounts import read_loosely
from pipeline.tables.columns import Column
from pipeline.tables.computing import Entry, Result
from pipeline.tables.plan import MOST_RESULTS, Condition

_MOST_LINES = 12  # more entries run on in one line
_UNIT = re.compile(r"\(([^()]+)\)\Z")
_SIGNS = {">=": "≥", "<=": "≤", "!=": "≠"}


class Reply:
    """Gathers the parts of one reply, and numbers their citations."""

    def __init__(self, language: Language) -> None:
        self.language = language
        self.citations: list[Citation] = []
        self._answers: list[str] = []
        self._readings: list[str] = []

    @property
    def response(self) -> str:
        return "\n\n".join([*self._answers, "\n".join(dict.fromkeys(self._readings))]).strip()

    def add(self, result: Result) -> None:
        self._answers.append(f"{self._answer(result)} {self._say(_scale_of(result))}".rstrip())
        self._readings += [self._say(each) for each in (reading_of(result), *result.caveats)]

    def remark(self, message: Note | str) -> None:
        self._readings.append(self._say(message))

    def _say(self, message: Note | str) -> str:
        return say(message, self.language)

    def _answer(self, result: Result) -> str:
        plan, entries = result.plan, result.entries
        subject = self._say(_subject_of(result))
        if plan.operation != "show" and not plan.group:
            return f"{subject}: {entries[0].text} {self._cite(result, entries[0].rows)}"
        if not entries:
            return " ".join([self._say(note("No row matches.")), self._cite(result, [])])
        if len(entries) > _MOST_LINES:
            shown = "; ".join(_line(result, entry) for entry in entries[:MOST_RESULTS])
            if more := max(0, len(entries) - MOST_RESULTS):
                shown += "; " + self._say(note("and {count:,} more", count=more))
            return f"{subject}: {shown} {self._cite(result, [entry.rows[0] for entry in entries])}"
        lines = [f"{_line(result, entry)} {self._cite(result, entry.rows[:1])}" for entry in entries]
        if len(lines) == 1:
            return f"{subject}: {lines[0]}" if plan.order or plan.group else lines[0]
        return "\n".join([f"{subject}:", *(f"• {line}" for line in lines)])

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


def _scale_of(result: Result) -> Note | str:
    """Given as the table's words, since they need not hold for every column."""
    sheet, plan = result.sheet, result.plan
    if plan.operation in ("count", "share") or not any(sheet.column(name).is_measure for name in plan.columns):
        return ""
    units = (row.get("unit") for number in result.rows if (row := sheet.passages[number]["row"]))
    return note("(The table says “{unit}”.)", unit=unit) if (unit := next(filter(None, units), "")) else ""


def _line(result: Result, entry: Entry) -> str:
    if result.plan.operation != "show":
        return f"{entry.name}: {entry.text}"
    sheet, row, columns = result.sheet, entry.rows[0], result.plan.columns
    if len(result.entries) == 1 and not result.plan.order and columns:
        asked = [name for name in columns if sheet.column(name) not in sheet.labels] or columns
        cells = "; ".join(f"{name}: {_cell(sheet.column(name), row)}" for name in asked)
        return f"{cells} — {_name_of(result, row)}"
    columns = [
        name for name in columns if sheet.column(name) not in sheet.labels or (name == columns[0] and result.plan.order)
    ]
    cells = ", ".join(f"{name} " * (len(columns) > 1) + _cell(sheet.column(name), row) for name in columns)
    return f"{_name_of(result, row)}: {cells}" if cells else _name_of(result, row)


def _cell(column: Column, row: int) -> str:
    """A bare number takes the unit that its column's name ends in, as in "Weight (kg)"."""
    cell, unit = column.cells[row], _UNIT.search(column.name)
    amount = read_loosely(cell) if unit and column.is_measure and unit_at(unit[1], whole=True) else None
    return f"{cell} {unit[1]}" if unit and amount and not amount.unit else cell or "–"


def _name_of(result: Result, row: int) -> str:
    """ "Audi 90" rather than the label "90", where the question used the fuller name."""
    label = result.sheet.label(row)
    asked = (result.sheet.column(each.column).cells[row] for each in result.plan.where)
    return next((name for name in asked if label in name), label)


def _subject_of(result: Result) -> Note | str:
    """What is given, such as "Highest Price" or "Sum of Amount by Region"."""
    plan = result.plan
    column = ", ".join(plan.columns[: 1 if plan.order else None])
    subject: Note | str = {
        "show": column or note("Matching rows ({count:,})", count=len(result.rows)),
        "count": note("Count of different {column}", column=column) if column else note("Count"),
        "sum": note("Sum of {column}", column=column),
        "average": note("Average of {column}", column=column),
        "median": note("Median of {column}", column=column),
        "share": note("Share of {column}", column=column) if column else note("Share of rows"),
    }[plan.operation]
    if plan.group:
        subject = note("{subject} by {group}", subject=subject, group=plan.group)
    if plan.order and plan.operation == "show" and result.sheet.column(plan.columns[0]).is_date:
        return (
            note("Latest {column}", column=column)
            if plan.order == "highest"
            else note("Earliest {column}", column=column)
        )
    if plan.order == "highest":
        return note("Highest {subject}", subject=subject)
    return note("Lowest {subject}", subject=subject) if plan.order else subject


def reading_of(result: Result) -> Note:
    values = {"subject": _subject_of(result), "table": result.sheet.title, "size": result.size}
    if not result.plan.where:
        return note("Read as: {subject}, over all {size:,} rows of {table}.", **values)
    return note(
        "Read as: {subject}, where {conditions}, which is {count:,} of the {size:,} rows of {table}.",
        conditions=", ".join(map(_condition, result.plan.where)),
        count=len(result.rows),
        **values,
    )


def _condition(condition: Condition) -> str:
    values = " / ".join(f"“{value}”" if not value[:1].isdigit() else value for value in condition.values[:6])
    sign = "∋" if condition.relation == "contains" else _SIGNS.get(condition.relation, condition.relation)
    return f"{condition.column} {sign} {values}{' / …' * (len(condition.values) > 6)}"
