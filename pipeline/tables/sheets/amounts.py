"""Numbers as cells spell them: "1,200.50", "1.200,50 €", "(40)", "12 kg", "$5.6M", "3만원"."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property, lru_cache

from pipeline.language.quantities import quantities, unit_at

CURRENCIES = frozenset({"dollar", "euro", "pound", "won", "yen"})
BLANK = re.compile(r"(?i)|[-–—?.*]+|#?n/?a|null|nan|none|없음")

_CELL = re.compile(
    r"(?P<minus>[-−△(])?\+?(?P<before>[A-Z]{0,2}[$€£₩¥₹] ?|[A-Z]{3} )?(?P<late_minus>[-−(])?"
    r"(?P<digits>\d(?:[\d,.' ’]{0,30}\d)?|\.\d{1,20})(?P<exponent>[eE][-+]?\d{1,2})?"
    r"(?P<after> ?(?:[%$€£₩¥]|°?[^\W\d]{1,10}))?\)?(?P<last_minus>-)?"
)
_SCALES = {"k": 3, "m": 6, "mn": 6, "b": 9, "bn": 9, "thousand": 3, "million": 6, "billion": 9, "trillion": 12}
_KOREAN_SCALED = re.compile(r"(?:[\d,.]{1,12}[십백천만억조]{1,2} ?){1,4}[\d,]{0,6} ?(원|명|개)?")
_SPELLINGS = {
    ".": re.compile(r"\d*(?:\.\d+)?|[1-9]\d{0,2}(?:(?:[,' ’]\d{3})+|(?:,\d\d)+,\d{3})(?:\.\d+)?"),
    ",": re.compile(r"\d+(?:,\d+)?|[1-9]\d{0,2}(?:[.' ’]\d{3})+(?:,\d+)?"),
}


@dataclass(frozen=True)
class Amount:
    """`before` and `after` are the unit as it is written."""

    value: Decimal
    before: str = ""
    after: str = ""

    @cached_property
    def unit(self) -> str:
        written = (self.before + self.after).strip()
        if written in ("st", "nd", "rd", "th"):
            return ""
        return unit_at(written, whole=True) or written.casefold().removesuffix("s")


@lru_cache(maxsize=8192)
def read_amount(cell: str, decimal_mark: str) -> Amount | None:
    text = unicodedata.normalize("NFKC", cell)
    if scaled := _KOREAN_SCALED.fullmatch(text):
        found = quantities(text)
        return Amount(found[0].value, after=scaled[1] or "") if len(found) == 1 else None
    parts = _CELL.fullmatch(text)
    if not parts or not _SPELLINGS[decimal_mark].fullmatch(parts["digits"]):
        return None
    digits = re.sub(rf"[^\d{decimal_mark}]", "", parts["digits"]).replace(",", ".")
    value = Decimal(digits + (parts["exponent"] or ""))
    negative = parts["minus"] or parts["late_minus"] or parts["last_minus"]
    before, after = parts["before"] or "", parts["after"] or ""
    if after.strip().lower() in _SCALES and (before or len(after) > 2 or after in ("k", "K", "M")):  # "5 m" is metres
        value, after = value.scaleb(_SCALES[after.strip().lower()]), ""
    return Amount(-value if negative else value, before, after)


def read_loosely(cell: str) -> Amount | None:
    """With whichever decimal mark fits, so its unit can be relied on but not its value."""
    return read_amount(cell, ".") or read_amount(cell, ",")


def read_number(text: str) -> Decimal | None:
    """A number in a plan, where the decimal mark is a point."""
    return amount.value if (amount := read_amount(text.strip(), ".")) else None


def read_range(cell: str) -> tuple[Decimal, Decimal] | None:
    """The lower and the upper end of a cell such as "89∼87" or "0 - 100 g"."""
    ends = [read_number(each) for each in re.split(r"(?<=.)(?:[-–~∼～]| to )", cell)]
    numbers = sorted(each for each in ends if each is not None)
    return (numbers[0], numbers[1]) if len(numbers) == len(ends) == 2 else None


def decimal_marks_proved(cells: Iterable[str]) -> set[str]:
    """The marks that some cell can only be read with. "1.200" and "1,200" prove nothing."""
    proved = set()
    for cell in cells:
        if ("." in cell or "," in cell) and (parts := _CELL.fullmatch(unicodedata.normalize("NFKC", cell))):
            fitting = [mark for mark, spelling in _SPELLINGS.items() if spelling.fullmatch(parts["digits"])]
            proved.update(fitting if len(fitting) == 1 else [])
    return proved


def show_amount(value: Decimal, like: Amount | None = None, places: int = 0) -> str:
    """With a decimal point and thousands commas, at least `places` decimals, and the unit of `like`."""
    places = max(places, -int(value.normalize().as_tuple().exponent))
    before, after = (like.before, like.after) if like else ("", "")
    return f"{'-' * (value < 0)}{before}{abs(value):,.{places}f}{after}"
