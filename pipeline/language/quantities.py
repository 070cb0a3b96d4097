"""Numbers in prose with their units, however they are spelled: "1,200", "twelve hundred", "1천200", "March"."""

import re
from dataclasses import dataclass
from decimal import Decimal

from pipeline.language.dates import MONTHS, month_number
from pipeline.scripts import HANGUL

CODE = re.compile(r"(?<![A-Za-z0-9])(?=[A-Za-z]{1,12}[-_]?\d)[A-Za-z0-9]+(?:[-_.][A-Z0-9]+)*")

_SMALL = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen
seventeen eighteen nineteen""".split()  # noqa: SIM905
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety".split()  # noqa: SIM905
_ORDINALS = "third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth".split()  # noqa: SIM905
_NATIVE = "한 두 세 네 다섯 여섯 일곱 여덟 아홉 열".split()  # noqa: SIM905
_VALUES = {
    **dict.fromkeys(("a", "an"), 1),
    **{word: value for value, word in enumerate(_SMALL)},
    **{word: 10 * value for value, word in enumerate(_TENS, 2)},
    **{word: value for value, word in enumerate(_ORDINALS, 3)},
    **{word: value for value, word in enumerate(_NATIVE, 1)},
}
_SCALES = {"hundred": 2, "thousand": 3, "million": 6, "billion": 9, "bn": 9, "trillion": 12}
_SCALES |= {"십": 1, "백": 2, "천": 3, "만": 4, "억": 8, "조": 12}
_UNITS = {
    "second": "seconds? secs? 초",
    "minute": "minutes? mins? 분",
    "hour": "hours? hrs? 시간",
    "day": "days? 일",
    "week": "weeks? 주",
    "month": "months? 개월 달(?!러)",
    "year": "years? 년 살 세(?![기대])",
    "month of the year": "월",
    "am": r"a\.?m",
    "pm": r"p\.?m",
    "percent": "% percent per.cent 퍼센트",
    "dollar": r"\$ dollars? usd 달러",
    "euro": "€ euros? eur 유로",
    "pound": "£ pounds? gbp lbs? 파운드",
    "won": "₩ won krw 원",
    "yen": "¥ yen jpy 엔",
    "kilometre": "km kilomet(?:re|er)s? 킬로미터",
    "centimetre": "cm centimet(?:re|er)s? 센티미터",
    "millimetre": "mm millimet(?:re|er)s? 밀리미터",
    "metre": "m met(?:re|er)s? 미터",
    "mile": "miles? 마일",
    "foot": "ft feet foot 피트",
    "inch": "inch(?:es)? 인치",
    "kilogram": "kg kilograms? 킬로그램",
    "milligram": "mg milligrams? 밀리그램",
    "gram": "g grams? 그램",
    "tonne": "tonnes? tons? 톤",
    "millilitre": "ml millilit(?:re|er)s? 밀리리터",
    "litre": "l lit(?:re|er)s? 리터",
    "celsius": "°c ℃ degrees.celsius",
    "fahrenheit": "°f ℉ degrees.fahrenheit",
    **{unit: unit for unit in ("kb", "mb", "gb", "tb", "kw", "mw", "kwh", "mhz", "ghz")},
}
_UNIT = re.compile("(?i)(?:{})(?![a-z])".format("|".join(f"({each.replace(' ', '|')})" for each in _UNITS.values())))
_BEFORE_A_UNIT = re.compile(r"(?i)[ -]?(?:(?:business|working|calendar|full) |영업)?")
_DIGITS = r"(?:\d{1,3}(?:,\d{3}){1,6}(?!\d)|\d{1,24})(?:\.\d{1,12})?"
_SPELLED = "|".join(sorted(_SMALL + _TENS + _ORDINALS, key=len, reverse=True))
_LARGE = "hundred|thousand|million|billion|trillion|bn"
_NUMBER = re.compile(
    rf"(?P<currency>[$€£₩¥] ?|\b(?:USD|EUR|GBP|KRW|JPY) ?)?(?P<sign>(?<![^\s(])[-−])?(?P<amount>"
    rf"(?:{_DIGITS}[십백천만억조]{{1,2}} ?){{1,5}}(?:{_DIGITS})?(?<! )"
    rf"|{_DIGITS}(?: ?(?i:{_LARGE})\b)?"
    rf"|(?i:\b(?:{'|'.join(_TENS)})[ -](?:{'|'.join(_SMALL[1:10])})\b|\b(?:{_SPELLED})\b)(?: (?:{_LARGE})\b){{0,2}}"
    rf"|(?<![{HANGUL}])(?:{'|'.join(_NATIVE)})(?= )"
    r"|(?:(?<=in )|(?<=for )|(?<=after )|(?<=lasts )|(?<=takes ))an?(?= (?:hour|day|week|month|year)\b)"
    rf")(?::00|st\b|nd\b|rd\b|th\b)?"
    rf"|\b(?P<month>(?!May)(?:{'|'.join(f'{m}|{m[:3]}' for m in MONTHS)})|(?<=\w )May|May(?= \d))(?![A-Za-z])"
)
_PART = re.compile(rf"(?i){_DIGITS}|[a-z]+|[십백천만억조]|[{HANGUL}]+")
_RANGE = re.compile(r" ?(?:to|and|or|[-–~]) ?")


@dataclass(frozen=True)
class Quantity:
    """`unit` is "" where there is none that is known. `start` and `end` take in the unit."""

    value: Decimal
    unit: str
    start: int
    end: int

    def agrees_with(self, other: "Quantity") -> bool:
        return self.value == other.value and (self.unit == other.unit or not (self.unit and other.unit))


def quantities(text: str) -> list[Quantity]:
    """Digits inside a code such as X-204 are no quantity."""
    text = CODE.sub(lambda code: "_" * len(code[0]), text)
    found: list[Quantity] = []
    for number in _NUMBER.finditer(text):
        quantity = _quantity(text, number)
        if quantity is None:
            continue
        before = found[-1] if found else None
        if before and not before.unit and _RANGE.fullmatch(text, before.end, quantity.start):  # "3 to 5 days"
            found[-1] = Quantity(before.value, quantity.unit, before.start, before.end)
        found.append(quantity)
    return found


def unit_at(text: str, whole: bool = False) -> str:
    """The name of the unit that the text starts with, or ""."""
    unit = (_UNIT.fullmatch if whole else _UNIT.match)(text)
    return list(_UNITS)[unit.lastindex - 1] if unit and unit.lastindex else ""


def units_named(text: str) -> set[str]:
    """Units that stand anywhere, as in the column name "Weight (kg)"."""
    return {unit_at(piece, whole=True) for piece in re.findall(r"°?[^\W\d_]+|\S", text)} - {""}


def _quantity(text: str, number: re.Match[str]) -> Quantity | None:
    if number["month"]:
        return Quantity(Decimal(month_number(number["month"])), "month of the year", *number.span())
    gap = _BEFORE_A_UNIT.match(text, number.end())
    following = _UNIT.match(text, gap.end() if gap else number.end())
    unit = unit_at(number["currency"] or (following[0] if following else ""))
    if not unit and number["amount"].lower() in ("one", *_NATIVE):  # mostly a pronoun or another word
        return None
    value = _value(number["amount"]) * (-1 if number["sign"] else 1)
    return Quantity(value, unit, number.start(), following.end() if following else number.end())


def _value(amount: str) -> Decimal:
    total = group = latest = Decimal(0)
    for part in _PART.findall(amount.lower()):
        if part not in _SCALES:
            latest += _VALUES[part] if part in _VALUES else Decimal(part.replace(",", ""))
        elif part in ("십", "백", "천", "hundred"):
            group, latest = group + latest.scaleb(_SCALES[part]), Decimal(0)
        else:
            total, group, latest = total + (group + latest).scaleb(_SCALES[part]), Decimal(0), Decimal(0)
    return total + group + latest
