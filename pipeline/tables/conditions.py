"""Turns the values, periods and comparisons of a question into conditions on rows."""

import operator
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from pipeline.tables import vocabulary
from pipeline.tables.amounts import BLANK, CURRENCIES
from pipeline.tables.dates import Date
from pipeline.tables.mentions import Mention, Reading
from pipeline.tables.refusal import Refusal
from pipeline.tables.sheet import Column
from pipeline.tables.vocabulary import EXTREMES, Relation

_TESTS: dict[Relation, Callable[[Any, Any], bool]] = {
    "=": operator.eq,
    ">": operator.gt,
    "≥": operator.ge,
    "<": operator.lt,
    "≤": operator.le,
}


@dataclass(frozen=True)
class Condition:
    """`text` reads the same in both languages: "Region = North". `near` are like values that it does not take in."""

    column: Column
    text: str
    rows: frozenset[int]
    near: tuple[str, ...] = ()


class Conditions:
    """`found` are the conditions, and `spare` the mentions that none of them took."""

    def __init__(self, reading: Reading) -> None:
        self._reading = reading
        self._all_rows = range(len(reading.sheet.passages))
        self.spare = list(reading.mentions)
        self.found = self._on_values()
        self.found += [self._on_period(mention) for mention in reading.of_kind("period")]
        for mention in reading.of_kind("number"):  # one at a time: the end of a range looks back at its start
            self.found.append(self._on_number(mention))
        self.found += [condition for mention in list(self.spare) if (condition := self._on_presence(mention))]

    def _take(self, *mentions: Mention | None) -> None:
        self.spare = [each for each in self.spare if each not in mentions]

    def _neighbours(self, mention: Mention) -> list[Mention]:
        """The mentions right before and after it, nearest first."""
        reading, index = self._reading, self._reading.mentions.index(mention)
        before = [each for each in reading.mentions[max(0, index - 1) : index] if reading.adjoin(each, mention)]
        after = [each for each in reading.mentions[index + 1 : index + 2] if reading.adjoin(mention, each)]
        return sorted(before + after, key=lambda each: max(each.start - mention.end, mention.start - each.end))

    def _is_negated(self, mention: Mention) -> bool:
        for marker in self._neighbours(mention):
            if marker.kind == "marker" and marker.label == ("not" if marker.start < mention.start else "not (after)"):
                self._take(marker)
                return True
        return False

    def _on_values(self) -> list[Condition]:
        """Values of one column are alternatives, and a negation of one of them holds for all."""
        chosen: dict[Column, list[Mention]] = {}
        for mention in self._reading.of_kind("value"):
            beside = [each for each in self._neighbours(mention) if each.names_a_column]
            named = {column: each for each in reversed(beside) for column in each.columns if column in mention.columns}
            column = only_one(list(named or mention.columns), mention.label)
            chosen.setdefault(column, []).append(mention)
            self._take(mention, named.get(column))
        conditions = []
        for column, mentions in chosen.items():
            negations = [self._is_negated(mention) for mention in mentions]
            if any(negations[1:-1]) or (len(mentions) > 1 and negations[-1] and self._reading.marked("not")):
                raise cannot_place(mentions[-1].label)
            self._take(*(m for m in self._reading.marked("or") if mentions[0].end <= m.start <= mentions[-1].start))
            conditions.append(_equal_to(column, [mention.label for mention in mentions], any(negations)))
        return conditions

    def _on_period(self, mention: Mention) -> Condition:
        assert mention.period
        first, last = mention.period.first, mention.period.last
        column = self._date_column(mention)
        dates = column.dates(self._all_rows)
        parts = [index for index in range(3) if first[index]]
        if any(not date[index] for date in dates.values() for index in parts):
            raise Refusal(
                f"the dates in {column.name} do not tell whether a row is in {mention.label}",
                f"{column.name} 열의 날짜로는 {mention.label}에 해당하는지 알 수 없습니다",
            )
        if not first[0] and len({date[0] for date in dates.values()}) > 1:
            raise Refusal(
                f"{column.name} spans several years, so {mention.label} needs its year",
                f"{column.name} 열에 여러 해가 있으니 {mention.label}의 연도를 알려 주세요",
            )

        def cut(date: Date) -> list[int]:
            return [date[index] for index in parts]

        def passes(date: Date) -> bool:
            if mention.relation == "=":
                return cut(first) <= cut(date) <= cut(last)
            return _TESTS[mention.relation](cut(date), cut(last if mention.relation in ">≤" else first))

        rows = frozenset(row for row, date in dates.items() if passes(date))
        return Condition(column, f"{column.name} {mention.relation} {mention.label}", rows)

    def _date_column(self, mention: Mention) -> Column:
        assert mention.period
        self._take(mention)
        reading = self._reading
        naming = [each for each in reading.mentions if each.names_a_column and any(c.is_date for c in each.columns)]
        naming = [each for each in naming if not any(reading.adjoin(by, each) for by in reading.marked("each"))]
        naming = [each for each in naming if not re.search(r"(?i)(?:which|what) $", reading.question[: each.start])]
        self._take(*naming)
        dated = [column for each in naming for column in each.columns if column.is_date]
        columns = list(dict.fromkeys(dated)) or [column for column in reading.sheet.columns if column.is_date]
        finest = max(index for index in range(3) if mention.period.first[index])
        fitting = [each for each in columns if any(date[finest] for date in each.dates(self._all_rows).values())]
        column = only_one(fitting or columns, mention.label)
        # "Closed in March" asks when it was closed, which a column of opening dates does not say.
        events = [each for each in self._neighbours(mention) if each.kind == "value" and each.start < mention.start]
        if not dated and any(re.search(r"(?i)(?:ed|paid|won|lost)$", each.label) for each in events):
            raise cannot_place(f"{reading.text(events[0])} … {mention.label}")
        return column

    def _on_number(self, mention: Mention) -> Condition:
        assert mention.number
        column, wanted = self._number_column(mention), mention.number
        units = column.units or (CURRENCIES if column.is_money else {"year"} if _is_age(column) else set())
        if (wanted.unit and wanted.unit not in units) or vocabulary.SCALED.search(column.name):
            raise Refusal(
                f"“{mention.label}” may not be in the unit of {column.name}",
                f"“{mention.label}”의 단위가 {column.name} 열과 다를 수 있습니다",
            )
        test = _TESTS[mention.relation]
        rows = frozenset(
            row for row, amount in column.amounts(self._all_rows).items() if test(amount.value, wanted.value)
        )
        return Condition(column, f"{column.name} {mention.relation} {mention.label}", rows)

    def _number_column(self, mention: Mention) -> Column:
        assert mention.number
        self._take(mention)
        text, unit = self._reading.text(mention).lower(), mention.number.unit
        if any(each.end + 1 == mention.start and each.label in EXTREMES for each in self._reading.operations):
            raise cannot_place(mention.label)  # "the top 3"
        if text.startswith(("and ", "to ")) and self.found:
            return self.found[-1].column
        numeric = [column for column in self._reading.sheet.columns if column.is_numeric]
        if re.search("older|younger", text):
            return only_one([column for column in numeric if _is_age(column)], mention.label)
        for neighbour in self._neighbours(mention):
            named = [column for column in neighbour.columns if column.is_numeric]
            named = [each for each in named if mention.relation == "=" or each.is_measure]
            if neighbour.names_a_column and named and (unit not in CURRENCIES or any(c.is_money for c in named)):
                self._take(neighbour)
                return only_one(named, neighbour.label)
        if mention.relation == "=":
            raise cannot_place(mention.label)
        measures = [column for column in numeric if column.is_measure]
        fitting = [each for each in measures if unit in each.units or (unit in CURRENCIES and each.is_money)]
        return only_one(fitting or measures, mention.label)

    def _on_presence(self, mention: Mention) -> Condition | None:
        """ "Are remote", of a column of yes and no, and "have no e-mail", of any column."""
        if not mention.names_a_column or len(mention.columns) > 1:
            return None
        column = mention.columns[0]
        missing = next((each for each in self._neighbours(mention) if each.label == "missing"), None)
        if column.is_yes_or_no:
            negated = self._is_negated(mention) or bool(missing)
            self._take(mention, missing)
            rows = frozenset(n for n, cell in enumerate(column.cells) if (cell.casefold() in vocabulary.YES) != negated)
            return Condition(column, f"{column.name} {'≠' if negated else '='} yes", rows)
        if missing and not column.is_measure:
            self._take(mention, missing)
            rows = frozenset(row for row, cell in enumerate(column.cells) if BLANK.fullmatch(cell))
            return Condition(column, f"{column.name} = “”", rows)
        return None


def only_one(columns: list[Column], label: str) -> Column:
    if not columns:
        raise cannot_place(label)
    if len(columns) > 1:
        names = ", ".join(column.name for column in columns)
        raise Refusal(
            f"“{label}” could refer to several columns ({names})", f"“{label}”에 맞는 열이 여럿입니다({names})"
        )
    return columns[0]


def cannot_place(text: str) -> Refusal:
    return Refusal(f"I cannot tell what “{text}” means in this table", f"이 표에서 “{text}”의 뜻을 알 수 없습니다")


def _is_age(column: Column) -> bool:
    return bool(re.search(r"(?i)\bage\b|나이|연령", column.name))


def _equal_to(column: Column, values: list[str], negated: bool) -> Condition:
    def key(cell: str) -> str:
        return re.sub(r"[\s_-]", "", cell.casefold()).removesuffix("s")

    keys = set(map(key, values))
    equal = {cell for cell in set(column.cells) if key(cell) in keys}
    rows = frozenset(row for row, cell in enumerate(column.cells) if (cell in equal) != negated)
    within = re.compile("(?i)" + "|".join(rf"(?<![a-z\d]){re.escape(value)}(?![a-z\d])" for value in values))
    near = [cell for cell in dict.fromkeys(column.cells) if cell not in equal and within.search(cell)]
    if listing := next((cell for cell in near if re.search("[,;/|]", cell)), None):
        raise Refusal(
            f"{column.name} holds several values in one cell, as in “{listing}”",
            f"{column.name} 열은 한 칸에 여러 값이 있습니다(“{listing}”)",
        )
    return Condition(column, f"{column.name} {'≠' if negated else '='} {' / '.join(values)}", rows, tuple(near[:3]))
