"""A column: what kind of value it holds, and its cells as numbers, dates or groups."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from decimal import Decimal
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from pipeline.language.quantities import units_named
from pipeline.language.words import Word, stems, words
from pipeline.notes import note
from pipeline.tables.doubts import Doubt
from pipeline.tables.sheets.amounts import (
    BLANK,
    CURRENCIES,
    Amount,
    decimal_marks_proved,
    read_amount,
    read_loosely,
    read_range,
)
from pipeline.tables.sheets.dates import UNPARTED, Date, looks_like_a_date, puts_day_first, read_date
from pipeline.tables.sheets.spelling import key_of, plain, sound_of, spaced

YES = frozenset({"yes", "y", "true", "1", "예", "o", "✓"})
NO = frozenset({"no", "n", "false", "0", "아니오", "아니요", "x"})
_SAMPLE = 60  # cells that decide a column's kind
_LONGEST_NAME = 80  # characters; a longer cell is prose
_IDENTIFIER = re.compile(
    r"(?i)\b(?:id|no\.?|code|sku|zip|postcode|phone|isbn|week)$|\w number$|#$|번호|코드|[사순연]번"
)
_CODE = re.compile(r"[A-Z][a-z]?|[A-Z._-]{2,5}|[A-Za-z._-]*\d[\w.-]*", re.ASCII)
_QUANTITY = re.compile(r"(?i)(?:qty|quantity|units)(?: sold)?|(?:판매 ?)?수량|개수")
_YEAR = re.compile(r"(?:1[6-9]|20)\d\d")
_OF_YEARS = re.compile(r"(?i)\b(?:year|yr|fy|date|\w+ed|built|born|since)\b|년|연도|연식")


@dataclass(frozen=True, eq=False)
class Column:
    """`exact` holds, by row, what a cell counts for where it shows otherwise: "" for a merged cell's repeat.

    `following` is the next column, if any.
    """

    name: str
    cells: list[str]
    exact: dict[int, str] = field(default_factory=dict)
    marks_in_table: frozenset[str] = frozenset()
    following: "Column | None" = field(default=None, repr=False)

    @cached_property
    def title(self) -> str:
        return spaced(self.name)

    @cached_property
    def sample(self) -> list[str]:
        step = max(1, len(self.cells) // (5 * _SAMPLE))
        filled = [cell for cell in self.cells[::step] if not BLANK.fullmatch(cell)]
        return filled[:: max(1, len(filled) // _SAMPLE)]

    def _mostly(self, test: Callable[[str], object]) -> bool:
        return 2 * sum(bool(test(cell)) for cell in self.sample) > len(self.sample)

    @cached_property
    def is_date(self) -> bool:
        if self._mostly(str.isdigit):
            are_days = len(self.sample) > 3 and all(map(UNPARTED.fullmatch, self.sample))
            return self.is_years or (are_days and not self.is_identifier)
        return self._mostly(looks_like_a_date)

    @cached_property
    def is_years(self) -> bool:
        """Amounts of four digits seldom keep within the last century."""
        is_recent = len(self.sample) > 5 and all("1920" <= cell <= "2035" and len(cell) == 4 for cell in self.sample)
        return self._mostly(_YEAR.fullmatch) and (is_recent or bool(_OF_YEARS.search(self.title)))

    @cached_property
    def is_numeric(self) -> bool:
        """A reader gives a figure that it cannot tell as "1.250 or 1250"."""
        is_lettered = self._mostly(re.compile(r"\d+[A-J]").fullmatch)  # classes and seats
        return not (self.is_date or is_lettered) and self._mostly(lambda cell: is_number(cell.partition(" or ")[0]))

    @cached_property
    def is_measure(self) -> bool:
        return self.is_numeric and not self.is_identifier

    @cached_property
    def is_identifier(self) -> bool:
        """Digits that stand for something: by the column's name, a leading zero, or a column that spells them out."""
        if _IDENTIFIER.search(self.title):
            return True
        if self.exact or not self.sample or not all(map(str.isdecimal, self.sample)):
            return False
        is_padded = any(len(cell) > 2 and cell[0] == "0" for cell in self.sample)
        return is_padded or self._is_spelled_out()

    def _is_spelled_out(self) -> bool:
        """As "Fund" is by "Fund name" beside it, with the same text wherever a code comes again."""
        other = self.following
        if not (other and other.holds_names and stems(self.title) & stems(other.title)) or other.is_numeric:
            return False
        codes = len(set(self.cells))
        return codes < len(self.cells) and len(set(zip(self.cells, other.cells, strict=True))) <= 1.1 * codes

    @property
    def is_quantity(self) -> bool:
        """It says how many things a row stands for."""
        return self.is_measure and bool(_QUANTITY.fullmatch(self.title))

    @cached_property
    def is_yes_or_no(self) -> bool:
        others = [cell for cell in self.sample if cell.casefold() not in YES | NO]
        if self.exact or (self._mostly(str.isdigit) and len(set(self.sample)) < 2):
            return False
        return 10 * len(others) < len(self.sample) and not any(map(is_number, others))

    @cached_property
    def holds_names(self) -> bool:
        """Short words or codes, which a question may quote."""
        is_short = self._mostly(lambda cell: len(cell) <= _LONGEST_NAME and "://" not in cell)
        return is_short and not (self.is_measure or self.is_date or self.is_yes_or_no)

    @cached_property
    def holds_codes(self) -> bool:
        return 5 * sum(bool(_CODE.fullmatch(cell)) for cell in self.sample) > 4 * len(self.sample)

    @cached_property
    def holds_ranges(self) -> bool:
        return not self.is_date and self._mostly(read_range)

    @cached_property
    def variety(self) -> float:
        """1 where every row has a value of its own."""
        return len(set(self.cells) - {""}) / len(self.cells)

    @property
    def names_rows(self) -> bool:
        return self.holds_names and self.variety > 0.7

    @cached_property
    def units(self) -> set[str]:
        """As the cells have them, or else the column's name."""
        amounts = map(read_loosely, self.sample)
        return {amount.unit for amount in amounts if amount and amount.unit} or units_named(self.title)

    @cached_property
    def groups(self) -> dict[str, list[int]]:
        """The rows of each value by its key, which spellings that are nearly identical share. Blanks are under ""."""
        keys = {cell: "" if BLANK.fullmatch(cell) else key_of(cell) for cell in set(self.cells)}
        found = defaultdict(list)
        for row, cell in enumerate(self.cells):
            found[keys[cell]].append(row)
        return dict(found)

    @cached_property
    def values(self) -> dict[str, str]:
        """Each value by its key, as it is first spelled."""
        return {key: self.cells[rows[0]] for key, rows in self.groups.items() if key}

    @cached_property
    def values_by_part(self) -> dict[str, list[str]]:
        """By the key of each item in a cell such as "Austin, Texas" or "Drama/Comedy"."""
        found = defaultdict(list)
        for value in self.values.values():
            for part in {key_of(each) for each in parts} if len(parts := re.split("[,;/]", value)) > 1 else ():
                found[part].append(value)
        return dict(found)

    def containing(self, text: str) -> list[str]:
        """The values that have it as an item or, if none does, that have all its words."""
        if (key := key_of(text)) in self.values_by_part:
            return [*self.values_by_part[key], *([self.values[key]] if key in self.values else [])]
        holding = [self.holding(word) for word in words(plain(text))]
        return sorted(set.intersection(*holding)) if holding else []

    def holding(self, word: Word) -> set[str]:
        """Korean joins its nouns, so a part of a word counts too."""
        found = set(self.values_by_stem.get(word.stem, ()))
        if len(word.stem) > 1 and not word.stem.isascii():
            found.update(value for value in self.values.values() if word.stem in value)
        return found

    @cached_property
    def values_by_stem(self) -> dict[str, list[str]]:
        found = defaultdict(list)
        for value in self.values.values():
            for stem in stems(plain(value)):
                found[stem].append(value)
        return dict(found)

    @cached_property
    def values_by_sound(self) -> dict[str, list[str]]:
        """Of their first words, since "Inc." is seldom said, and nor is the 구 of "송파구"."""
        found = defaultdict(list)
        for value in self.values.values():
            names = [" ".join(value.split()[:count]) for count in (1, 2, 3)]
            for sound in set(map(sound_of, names if value.isascii() else [*names, value[:-1]])):
                found[sound].append(value)
        return dict(found)

    def grouped(self, rows: Iterable[int]) -> dict[str, list[int]]:
        wanted = set(rows)
        found = {self.values.get(key, ""): [row for row in each if row in wanted] for key, each in self.groups.items()}
        return {value: members for value, members in found.items() if members}

    @cached_property
    def _decimal_mark(self) -> str:
        shown = {cell for row, cell in enumerate(self.cells) if row not in self.exact}
        proved = decimal_marks_proved(shown) or set(self.marks_in_table)
        if len(proved) == 1:
            return proved.pop()
        if not proved and self.units & CURRENCIES and any(re.fullmatch(r"\D*\d{3}\D*", cell) for cell in shown):
            return "," if any("." in cell for cell in shown) else "."  # "950 €" and "1.200 €"
        marked = re.compile(r"\d[.,]\d" if proved else r"\d\.\d")
        if cell := min((cell for cell in shown if marked.search(cell) and is_number(cell)), default=None):
            raise Doubt(
                note("“{cell}” in {column} can be read with a decimal point or a decimal comma.", **self._at(cell))
            )
        return "."

    @cached_property
    def numbers(self) -> list[Amount | None]:
        """By row. Raises Doubt where the decimal mark is not known."""
        read = {cell: read_amount(cell, self._decimal_mark) for cell in set(self.cells)}
        found = [read[cell] for cell in self.cells]
        for row, stored in self.exact.items():
            found[row] = _as_stored(Decimal(stored), self.cells[row]) if stored else found[row]
        return found

    def amounts(self, rows: Iterable[int]) -> dict[int, Amount]:
        """Leaves out cells with no digit. Raises Doubt for a digit that cannot be read, and for a mix of units."""
        found: dict[int, Amount] = {}
        for row in rows:
            if amount := self.numbers[row]:
                found[row] = amount
            elif any(map(str.isdigit, cell := self.cells[row])) and not cell.startswith("#"):
                raise Doubt(note("“{cell}” in {column} is not a plain number.", **self._at(cell)))
        by_unit = {amount.unit: self.cells[row] for row, amount in found.items()}
        if by_unit.keys() - {""} <= CURRENCIES:
            by_unit.pop("", None)  # a sign on the first row only is an accountant's habit
        if len(by_unit) > 1:
            cells = "”, “".join(list(by_unit.values())[:2])
            raise Doubt(note("{column} mixes units or currencies, as in “{cell}”.", **self._at(cells)))
        return found

    @cached_property
    def _dates(self) -> dict[str, Date | None]:
        day_first = puts_day_first(cells := set(self.cells))
        return {
            cell: read_date(cell, day_first) for cell in cells if any(map(str.isdigit, cell)) or read_date(cell, None)
        }

    def dates(self, rows: Iterable[int]) -> dict[int, Date]:
        found: dict[int, Date] = {}
        for row in (row for row in rows if self.cells[row] in self._dates):
            if (date := self._dates[cell := self.cells[row]]) is None:
                raise Doubt(note("“{cell}” in {column} cannot be read as one date.", **self._at(cell)))
            found[row] = date
        return found

    @cached_property
    def scale(self) -> NDArray[np.float64]:
        """Each row's number, or its date as the digits 20240315, to compare them all at once. NaN for neither."""
        if not self.is_date:
            return np.array([float(each.value) if each else np.nan for each in self.numbers])
        digits = {cell: 10_000 * date[0] + 100 * date[1] + date[2] for cell, date in self._dates.items() if date}
        if not digits:
            self.dates(range(len(self.cells)))  # raises the Doubt
        return np.array([digits.get(cell, np.nan) for cell in self.cells], dtype=np.float64)

    def told(self, row: int) -> Decimal | str:
        """The same for equal cells, and for a figure that equals the cell."""
        with suppress(Doubt):
            if self.is_measure and (amount := self.numbers[row]):
                return amount.value
        return key_of(self.cells[row])

    def _at(self, cell: str) -> dict[str, str]:
        return {"column": self.name, "cell": cell}


def is_number(cell: str) -> bool:
    return bool(read_loosely(cell))


def _as_stored(stored: Decimal, cell: str) -> Amount:
    """With the unit that the cell shows. A cell that shows 12% stores 0.12."""
    shown = read_loosely(cell) or Amount(stored)
    tolerance = max(abs(stored - shown.value), Decimal(1))
    is_fraction = shown.unit == "percent" and abs(100 * stored - shown.value) <= tolerance
    return replace(shown, value=stored.scaleb(2) if is_fraction else stored)
