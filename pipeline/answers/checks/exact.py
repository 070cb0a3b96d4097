"""What must stand in the sources exactly: numbers with their units, codes and addresses."""

import re
from decimal import Decimal

from pipeline.language.quantities import CODE, Quantity, quantities

_ADDRESS = re.compile(
    r"(?i)https?://[^\s()\[\]<>]*[a-z0-9/]|(?<![\w.@+-])[\w.@+-]{2,80}\.[a-z]{2,12}(?![a-z])", re.ASCII
)
_IN_SMALLER_UNITS = {"year": ("month", 12), "week": ("day", 7), "day": ("hour", 24), "hour": ("minute", 60)}
_SCALED = re.compile(r"(\d[\d,]*(?:\.\d+)?) ?([a-z]+illion|thousand|백만|[천만억조])")
_LARGEST_COUNT = 12


def missing_code(claim: str, source: str) -> str | None:
    """Case does not matter, nor whether a code's parts are joined by a hyphen, a space or nothing."""
    for code in CODE.findall(claim):
        parts = "[-_ ]?".join(map(re.escape, re.findall(r"[A-Za-z]+|\d+|\.", code)))
        if not re.search(rf"(?<![a-z0-9]){parts}(?![a-z0-9])", source, re.IGNORECASE):
            return code
    for address in _ADDRESS.findall(claim):
        bare = re.escape(re.sub(r"(?i)\Ahttps?://|/\Z", "", address))
        if not re.search(rf"(?<![a-z0-9-]){bare}(?![a-z0-9]|\.[a-z])", source, re.IGNORECASE):
            return address
    return None


def missing_numbers(claim: str, source: str) -> list[Quantity]:
    given = [same for each in quantities(source) for same in _equals(each)]
    given += [
        Quantity(Decimal(digits), "", 0, 0) for code in CODE.findall(source) for digits in re.findall(r"\d+", code)
    ]
    return [
        number
        for number in quantities(claim)
        if not any(mine.agrees_with(other) for mine in _equals(number) for other in given)
    ]


def may_be_implied(number: Quantity, claim: str, source: str, question: str) -> bool:
    """Whether a faithful sentence can have this number though its source lacks it.

    It may repeat the question, count what the source lists, say "1" for "each", or take its scale from a table's title.
    """
    written = claim[number.start : number.end]
    is_count = not number.unit and number.value <= _LARGEST_COUNT and not re.search(r"\d", written)
    scaled = _SCALED.search(written)
    is_scaled = bool(scaled and scaled[2] in source.lower() and not missing_numbers(scaled[1], source))
    return is_count or is_scaled or number.value == 1 or any(map(number.agrees_with, quantities(question)))


def with_numbers_as_in(claim: str, source: str) -> str:
    """The entailment model cannot tell that $1.2 million is $1,200,000, so it is given the source's spelling."""
    given = quantities(source)
    for number in reversed(quantities(claim)):
        spellings = [source[each.start : each.end] for each in given if each.agrees_with(number)]
        digits = re.findall(r"\d+", claim[number.start : number.end])
        if number.value >= 1000 and spellings and all(re.findall(r"\d+", each) != digits for each in spellings):
            claim = claim[: number.start] + spellings[0] + claim[number.end :]
    return claim


def _equals(number: Quantity) -> list[Quantity]:
    """The number as it stands, and in another unit: 2 years are 24 months, and 6 pm is 18:00."""
    if number.unit == "pm" and number.value < 12:
        return [number, Quantity(number.value + 12, "pm", number.start, number.end)]
    if number.unit in _IN_SMALLER_UNITS:
        unit, factor = _IN_SMALLER_UNITS[number.unit]
        return [number, Quantity(number.value * factor, unit, number.start, number.end)]
    return [number]
