"""A table's records, without its total rows and notes, and what kind of value each column holds."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, chain, pairwise, product

from pipeline.answers.checks.quantities import units_named
from pipeline.library.records import Table
from pipeline.records import Passage
from pipeline.tables import vocabulary
from pipeline.tables.amounts import BLANK, CURRENCIES, Amount, decimal_marks_proved, read_amount
from pipeline.tables.dates import Date, looks_like_a_date, puts_day_first, read_date
from pipeline.tables.refusal import Refusal

_SAMPLE = 30  # cells that decide a column's kind
_TOTAL = r"(?:(?:grand|sub)[ -]?)?totals?|sum|average|합 ?계|소 ?계|총 ?계|누 ?계|총합계?|평 ?균"
_TOTAL_LABEL = re.compile(rf"(?i)(?:{_TOTAL}|계|전체|overall)(?: ?\([^)]*\))?:?")
# These sum up only in a row that is partly empty, since they are also ordinary values.
_STATISTIC = re.compile(
    r"(?i)(?:highest|lowest|max(?:imum)?|min(?:imum)?|mean|median|avg|count|world|all(?: \w+)?"
    r"|최[고저대소댓솟][값점]?|전국|세계)\W?"
)
_DERIVED = re.compile(r"(?i)(?:gross|net|operating) (?:profit|income|margin)|ebitda?|(?:영업|당기순|순|매출총) ?이익")
_TOTAL_WITHIN = re.compile(rf"(?i)^(?:{_TOTAL})\b|(?<![a-z])(?:{_TOTAL}):?$")


@dataclass(frozen=True, eq=False)
class Column:
    name: str
    cells: list[str]
    marks_in_table: frozenset[str] = frozenset()

    @cached_property
    def _sample(self) -> list[str]:
        filled = [cell for cell in self.cells if not BLANK.fullmatch(cell)]
        return filled[:: max(1, len(filled) // _SAMPLE)]

    def _mostly(self, flags: Iterable[object]) -> bool:
        return 2 * sum(map(bool, flags)) > len(self._sample)

    @cached_property
    def is_identifier(self) -> bool:
        return bool(vocabulary.IDENTIFIER.search(self.name))

    @cached_property
    def is_date(self) -> bool:
        if all(cell.isdigit() for cell in self._sample) and not vocabulary.YEAR.search(self.name):
            return False
        return self._mostly(map(looks_like_a_date, self._sample))

    @cached_property
    def is_numeric(self) -> bool:
        return not self.is_date and self._mostly(read_amount(c, ".") or read_amount(c, ",") for c in self._sample)

    @property
    def is_measure(self) -> bool:
        return self.is_numeric and not self.is_identifier

    @property
    def is_quantity(self) -> bool:
        return self.is_measure and bool(vocabulary.QUANTITY.search(self.name)) and not self.is_money

    @cached_property
    def is_money(self) -> bool:
        return self.is_measure and bool(self.units & CURRENCIES or vocabulary.MONEY.search(self.name))

    @cached_property
    def is_yes_or_no(self) -> bool:
        return bool(self._sample) and all(cell.casefold() in vocabulary.YES | vocabulary.NO for cell in self._sample)

    @cached_property
    def repeats(self) -> bool:
        filled = [cell.casefold() for cell in self.cells if cell]
        return len(set(filled)) < len(filled)

    @cached_property
    def units(self) -> set[str]:
        """As the cells have them, or else the column's name."""
        amounts = (read_amount(cell, ".") or read_amount(cell, ",") for cell in self._sample)
        return {amount.unit for amount in amounts if amount and amount.unit} or units_named(self.name)

    @cached_property
    def _decimal_mark(self) -> str:
        proved = decimal_marks_proved(self.cells) or set(self.marks_in_table)
        if len(proved) == 1:
            return proved.pop()
        marked = next((cell for cell in self.cells if re.search(r"\d[.,]\d" if proved else r"\d\.\d", cell)), None)
        if marked:
            raise Refusal(
                f"“{marked}” in {self.name} can be read with a decimal point or a decimal comma",
                f"{self.name} 열의 “{marked}”에서 소수점과 천 단위 구분을 가릴 수 없습니다",
            )
        return "."

    @cached_property
    def _amounts(self) -> dict[str, Amount | None]:
        return {cell: read_amount(cell, self._decimal_mark) for cell in set(self.cells)}

    @cached_property
    def _dates(self) -> dict[str, Date | None]:
        day_first = puts_day_first(cells := set(self.cells))
        return {cell: read_date(cell, day_first) for cell in cells if not BLANK.fullmatch(cell)}

    def amounts(self, rows: Iterable[int]) -> dict[int, Amount]:
        """Leaves out cells with no digit. Refuses a digit that cannot be read, and a mix of units."""
        found: dict[int, Amount] = {}
        for row in rows:
            cell = self.cells[row]
            if amount := self._amounts[cell]:
                found[row] = amount
            elif any(map(str.isdigit, cell)) and not cell.startswith("#"):
                raise Refusal(
                    f"“{cell}” in {self.name} is not a plain number", f"{self.name} 열의 “{cell}” 값은 숫자가 아닙니다"
                )
        by_unit = {amount.unit: self.cells[row] for row, amount in found.items()}
        if len(by_unit) > 1 and by_unit.keys() - {""} <= CURRENCIES:
            by_unit.pop("", None)  # a sign on the first row only is an accountant's habit
        if len(by_unit) > 1:
            first, second, *_ = by_unit.values()
            raise Refusal(
                f"{self.name} mixes units or currencies, as in “{first}” and “{second}”",
                f"{self.name} 열에 단위나 통화가 섞여 있습니다(“{first}”, “{second}”)",
            )
        return found

    def dates(self, rows: Iterable[int]) -> dict[int, Date]:
        found: dict[int, Date] = {}
        for row in (row for row in rows if self.cells[row] in self._dates):
            if (date := self._dates[cell := self.cells[row]]) is None:
                raise Refusal(
                    f"“{cell}” in {self.name} is not a date that can be read in only one way",
                    f"{self.name} 열의 “{cell}” 값은 날짜로 확실하게 읽을 수 없습니다",
                )
            found[row] = date
        return found


class Sheet:
    """`passages[n]` is record n, and `left_out` counts the rows that are totals or notes."""

    def __init__(self, table: Table, rows: list[Passage]) -> None:
        self.table = table
        grid = [passage["row"]["cells"] if passage["row"] else [] for passage in rows]
        numeric = [column.is_measure for column in self._columns(grid, frozenset())]
        records = [index for index, cells in enumerate(grid) if not _is_summary_or_note(cells, numeric)]
        bare = _bare_totals([grid[index] for index in records], numeric)
        records = [index for position, index in enumerate(records) if position not in bare]
        self.passages = [rows[index] for index in records]
        self.left_out = len(rows) - len(records)
        figures = (cell for index in records[:500] for cell, kept in zip(grid[index], numeric, strict=False) if kept)
        self.columns = self._columns([grid[index] for index in records], frozenset(decimal_marks_proved(figures)))

    def derived_row(self, rows: list[int]) -> str | None:
        """A line such as "Net profit", which is worked out from other rows and cannot be added to them."""
        return next(filter(_DERIVED.fullmatch, (self.columns[0].cells[row] for row in rows)), None)

    def _columns(self, grid: list[list[str]], marks: frozenset[str]) -> list[Column]:
        return [
            Column(name, [cells[index] if index < len(cells) else "" for cells in grid], marks)
            for index, name in enumerate(self.table.columns)
        ]

    def names_groups_once(self, column: Column) -> bool:
        """People often write a group's name in its first row only, but a blank may also be just that."""
        is_leading = column in self.columns[:2] and column is not self.columns[-1] and not column.is_numeric
        return (
            is_leading
            and bool(column.cells[0])
            and 5 * column.cells.count("") > len(column.cells) > 2
            and (not column.repeats or column is self.columns[0])
        )


def _is_summary_or_note(cells: list[str], numeric: list[bool]) -> bool:
    labels = [cell for cell, is_figure in zip(cells, numeric, strict=False) if not is_figure]
    filled = [cell for cell in labels if cell]
    if not filled:
        return any(map(_TOTAL_LABEL.fullmatch, cells))
    if len(cells) > 2 and sum(map(bool, cells)) == 1 and re.match(r"[*※]|\S+:|(?:\S+ ){4}", filled[0]):
        return True
    # "Average" may be a rating and "Total" a customer, but then the rest of the row is filled in.
    sparse = len(filled) < len(labels) or len(labels) == 1
    if _TOTAL_LABEL.fullmatch(filled[0]) or (len(filled) <= 2 and re.search(r"(?i)total|계", filled[-1])):
        return any(map(_TOTAL_LABEL.fullmatch, filled)) or (sparse and any(map(_TOTAL_WITHIN.search, filled)))
    is_statistic = len(labels) > 1 and _STATISTIC.fullmatch(filled[0])
    return sparse and len(filled) == 1 and bool(is_statistic or _TOTAL_WITHIN.search(filled[0]))


def _bare_totals(grid: list[list[str]], numeric: list[bool]) -> set[int]:
    """Rows that do not say "total", yet are one: a figure is the sum of all other rows, or of the run above it."""
    labels = [[cell for cell, is_figure in zip(cells, numeric, strict=False) if not is_figure] for cells in grid]
    if len(grid) < 4 or all(numeric):
        return set()
    # A row with a label may equal a sum by chance, so that counts only at either end.
    ends = {row for row in (0, len(grid) - 1) if _may_name_a_total(labels[row])}
    suspects = sorted(ends | {row for row, cells in enumerate(labels) if not any(cells)})
    totals: set[int] = set()
    figures = [index for index, is_figure in enumerate(numeric) if is_figure] if suspects else []
    for index, mark in product(figures, ".,"):
        values = [amount.value if (amount := read_amount(cells[index], mark)) else 0 for cells in grid]
        runs = [values[start + 1 : end] for start, end in pairwise([-1, *suspects, len(grid)])]
        whole = sum(chain(*runs)) if sum(map(bool, chain(*runs))) > 1 else None
        for row, run in zip(suspects, runs, strict=False):
            # A subtotal that said so has been left out already, so an unlabelled row may sum only the run's end.
            sums = list(accumulate(filter(None, reversed(run))))[1:]
            if values[row] in (whole, *(sums[-1:] if any(labels[row]) else sums)):
                totals.add(row)
    return totals


def _may_name_a_total(labels: list[str]) -> bool:
    filled = [cell for cell in labels if cell]
    return len(filled) == 1 and (len(labels) > 1 or bool(_STATISTIC.fullmatch(filled[0])))
