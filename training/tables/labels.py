"""Model-labelled table questions, and an independent check of a result against its label.

Under "# NAME", a line is `LABEL|question`, with ">" before a follow-up to the line above. A label is an operation,
columns, "/group" ("^" for the top group only), then conditions such as "@region=North;South", "@price>5" or
"@date~2024-03". Operations are get, list, count, distinct, sum, avg, med, max and min, or max3 for the top three.
"-" needs a column that the table lacks, and "x" a row or a period.
"""

import operator
import re
import statistics
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from pipeline.tables.computing import Result

_RELATIONS = {">=": operator.ge, "<=": operator.le, ">": operator.gt, "<": operator.lt}


@dataclass(frozen=True)
class Case:
    table: str
    label: str
    question: str
    follows_up: bool

    @property
    def kind(self) -> str:
        return {"-": "near miss", "x": "near miss", "get": "cell"}.get(self.label.split()[0], "figure")


def cases_in(path: Path) -> Iterator[Case]:
    table = ""
    for line in path.read_text(encoding="utf-8").splitlines():
        if line.startswith("# "):
            table = line[2:]
        else:
            label, question = line.split("|")
            yield Case(table, label, question.removeprefix(">"), question.startswith(">"))


def is_right(case: Case, results: Sequence[Result]) -> bool:
    if case.kind == "near miss":
        return False
    expected = _Expected(case.label, {each.name: each.cells for each in results[0].sheet.columns})
    if case.kind == "cell":
        shown = {
            (name, entry.rows[0])
            for result in results
            for name in (*result.plan.columns, *(each.name for each in result.sheet.labels))
            for entry in result.entries[:4]
            if entry.rows
        }
        return {(name, row) for name in expected.columns for row in expected.rows} <= shown
    return any(map(expected.is_met_by, results))


class _Expected:
    def __init__(self, label: str, cells: dict[str, list[str]]) -> None:
        head, *conditions = label.split(" @")
        self.cells, (self.operation, *rest) = cells, head.split()
        self.columns = [self._column(name) for each in rest if each[0] not in "/^" for name in each.split(",")]
        self.group = next((self._column(each[1:]) for each in rest if each[0] == "/"), None)
        self.is_top = "^" in rest
        self.rows = list(range(len(next(iter(cells.values())))))
        for condition in conditions:
            name, relation, value = re.split(r"(>=|<=|!=|=|>|<|~)", condition, maxsplit=1)
            self.rows = [row for row in self.rows if _holds(cells[self._column(name)][row], relation, value)]

    def _column(self, start: str) -> str:
        names = {re.sub(r"[\W_]", "", name.lower()): name for name in reversed(self.cells)}
        return names.get(start) or next(name for key, name in reversed(names.items()) if key.startswith(start))

    def _values(self, rows: Sequence[int]) -> list[float]:
        return [value for row in rows if (value := _number(self.cells[self.columns[0]][row])) is not None]

    def _figure(self, rows: Sequence[int]) -> float:
        if self.operation == "count":
            return len(rows)
        if self.operation == "distinct":
            return len({self.cells[self.columns[0]][row] for row in rows})
        work_out = {"sum": sum, "avg": statistics.mean, "med": statistics.median}[self.operation]
        return work_out(self._values(rows) or [0])

    def is_met_by(self, result: Result) -> bool:
        plan, rows = result.plan, [entry.rows[0] for entry in result.entries if entry.rows]
        if self.operation == "list":
            return plan.operation == "show" and sorted(rows) == self.rows
        if self.operation[:3] in ("max", "min"):
            best = sorted(self._values(self.rows), reverse=self.operation[:3] == "max")[: int(self.operation[3:] or 1)]
            is_ranked = plan.operation == "show" and plan.columns[:1] == self.columns
            return is_ranked and self._values(rows[: len(best)]) == best
        groups = defaultdict(list)
        for row in self.rows:
            groups[self.cells[self.group][row] if self.group else ""].append(row)
        figures = {name: round(self._figure(members), 4) for name, members in groups.items()}
        given = {entry.name: round(float(entry.value), 4) for entry in result.entries if entry.name != "–"}
        has_top = not self.is_top or max(figures.values()) in given.values()
        return plan.operation != "show" and given.items() <= figures.items() and has_top


def _holds(cell: str, relation: str, value: str) -> bool:
    if relation == "~":
        return cell.startswith(value)
    if relation in _RELATIONS:
        return (number := _number(cell)) is not None and _RELATIONS[relation](number, float(value))
    is_equal = cell in value.split(";") or (_number(value) is not None and _number(value) == _number(cell))
    return is_equal == (relation == "=")


def _number(cell: str) -> float | None:
    """A date counts as its digits."""
    if date := re.match(r"(\d{4})-(\d\d)-(\d\d)", cell):
        return float("".join(date.groups()))
    found = re.fullmatch(r"\$?([-+]?[\d,]*\.?\d+)([MK%]?)", cell.strip())
    return float(found[1].replace(",", "")) * {"M": 1e6, "K": 1e3}.get(found[2], 1) if found else None
