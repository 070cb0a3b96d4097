"""A spreadsheet's number as its format code shows it."""

import datetime
import re
from decimal import ROUND_HALF_UP, Context, Decimal
from fractions import Fraction
from functools import lru_cache

from pipeline.language.dates import MONTHS

# The formats that files name only by number. The currency sign of 5 to 8 depends on the computer, so it is left out.
BUILT_IN = {
    **{1: "0", 2: "0.00", 3: "#,##0", 4: "#,##0.00", 9: "0%", 10: "0.00%", 11: "0.00E+00", 12: "# ?/?", 13: "# ??/??"},
    **{15: "d-mmm-yyyy", 16: "d-mmm", 17: "mmm yyyy", 18: "h:mm AM/PM", 19: "h:mm:ss AM/PM", 20: "h:mm", 21: "h:mm:ss"},
    **{22: "yyyy-mm-dd hh:mm", 32: "h:mm", 33: "h:mm:ss", 45: "mm:ss", 46: "[h]:mm:ss", 47: "mm:ss", 48: "##0.0E+0"},
    **dict.fromkeys((5, 6, 37, 38, 41, 42), "#,##0"),
    **dict.fromkeys((7, 8, 39, 40, 43, 44), "#,##0.00"),
    **dict.fromkeys((14, *range(27, 32), *range(34, 37), *range(50, 59)), "yyyy-mm-dd"),
}

_TOKEN = re.compile(r'(?is)"[^"]*"|[\\_*].|\[[^\]]*\]|general|am/pm|e[+-]0+|y+|m+|d+|h+|s+|a{3,}|.')
_DIGITS = ("0", "#", "?")
_TIME_UNIT = re.compile(r"(?i)[ymdhs]+|\[[hms]+\]")
_DAYS = "Monday Tuesday Wednesday Thursday Friday Saturday Sunday"
_LAST_SERIAL = 2_957_000  # the year 9995
_EXACT = Context(prec=400, rounding=ROUND_HALF_UP)


def shown(value: float, code: str, from_1904: bool = False) -> str:
    """Two departures keep values unambiguous: a date in figures is year first, and a negative always has a minus."""
    sections = _sections(code)
    tokens = sections[1] if value < 0 and len(sections) > 1 and sections[1] else sections[0]
    if any(map(_TIME_UNIT.fullmatch, tokens)):
        return _moment(value, tokens, from_1904) if 0 <= value < _LAST_SERIAL else _general(value)
    if value < 0:
        tokens = tuple(token for token in tokens if _literal(token) not in ("(", ")", "-", "△", "▲"))
    text = _number(abs(value), tokens).strip()
    return f"-{text}" if value < 0 else text


@lru_cache(maxsize=1024)
def is_time(code: str) -> bool:
    return any(map(_TIME_UNIT.fullmatch, _sections(code)[0]))


@lru_cache(maxsize=1024)
def _sections(code: str) -> list[tuple[str, ...]]:
    sections: list[list[str]] = [[]]
    for token in _TOKEN.findall(code):
        if token == ";":
            sections.append([])
        elif token[:2] in ("[<", "[>", "[="):  # conditions choose among scales, so show the plain value
            return [()]
        else:
            sections[-1].append(token)
    return list(map(tuple, sections))


def _general(value: float) -> str:
    return format(Decimal(f"{value:.15g}"), "f") if 1e-10 < abs(value) < 1e21 else f"{value:.15g}"


def _literal(token: str) -> str:
    if token.startswith("[$"):
        return token[2:-1].partition("-")[0]
    return {'"': token[1:-1], "\\": token[1:], "_": "", "*": "", "[": "", "@": ""}.get(token[0], token)


def _number(value: float, tokens: tuple[str, ...]) -> str:
    places = [index for index, token in enumerate(tokens) if token in _DIGITS]
    if not places:
        general = any(token.lower() == "general" for token in tokens)
        parts = (_general(value) if token.lower() == "general" else _literal(token) for token in tokens)
        return "".join(parts) if general else _general(value)
    start, end = places[0] - (tokens[places[0] - 1 : places[0]] == (".",)), places[-1] + 1
    while tokens[end : end + 1] == (",",):
        end += 1
    prefix, pattern, suffix = (
        "".join(map(_literal, part)) for part in (tokens[:start], tokens[start:end], tokens[end:])
    )
    number = Decimal(f"{value:.15g}").scaleb(2 * tokens.count("%") - 3 * (len(pattern) - len(pattern.rstrip(","))))
    if "/" in tokens:
        whole, rest = divmod(Fraction(number).limit_denominator(99), 1)
        return " ".join(str(part) for part in (whole, rest) if part) or "0"
    whole_pattern, _, decimals = pattern.rstrip(",").partition(".")
    if any(token[:2].upper() in ("E+", "E-") for token in tokens):
        return f"{value:.{len(decimals)}E}"
    count = sum(map(decimals.count, _DIGITS))
    digits, _, fraction = format(number.quantize(Decimal(1).scaleb(-count), context=_EXACT), "f").partition(".")
    fraction = fraction.rstrip("0").ljust(decimals.count("0"), "0")
    return f"{prefix}{_whole(digits, whole_pattern)}{'.' * bool(fraction)}{fraction}{suffix}"


def _whole(digits: str, pattern: str) -> str:
    if "," in pattern:
        return f"{int(digits):,}"
    remaining, shown_digits = list(digits.zfill(pattern.count("0"))), []
    for mark in reversed(pattern):  # other marks stand between the digits, as in 000-0000
        if mark not in _DIGITS:
            shown_digits.append(mark)
        elif remaining:
            shown_digits.append(remaining.pop())
    return "".join([*remaining, *reversed(shown_digits)])


def _moment(serial: float, tokens: tuple[str, ...], from_1904: bool) -> str:
    elapsed = datetime.timedelta(seconds=round(serial * 86_400))
    # Excel counts a 29 February 1900 that never was.
    epoch = datetime.datetime(1904, 1, 1) if from_1904 else datetime.datetime(1899, 12, 31 if serial < 60 else 30)
    moment = epoch + elapsed
    units = {index: token.lower() for index, token in enumerate(tokens) if _TIME_UNIT.fullmatch(token)}
    letters = ["", *(unit.strip("[]")[0] for unit in units.values()), ""]
    for position, (index, unit) in enumerate(units.items(), 1):
        if unit in ("m", "mm") and (letters[position - 1] == "h" or letters[position + 1] == "s"):
            units[index] = unit.replace("m", "n")
    hour = (moment.hour - 1) % 12 + 1 if any(token.upper() == "AM/PM" for token in tokens) else moment.hour
    parts = [_unit(units[n], moment, hour, elapsed) if n in units else _mark(t, moment) for n, t in enumerate(tokens)]
    dated = [index for index, unit in units.items() if unit[0] in "ymd"]
    if len(dated) == 3 and not any(map(str.isalpha, "".join(parts[dated[0] : dated[-1] + 1]))):
        parts[dated[0] : dated[-1] + 1] = [moment.date().isoformat()]
    return "".join(parts).strip()


def _mark(token: str, moment: datetime.datetime) -> str:
    if token.upper() == "AM/PM":
        return "AM" if moment.hour < 12 else "PM"
    if token.startswith("aaa"):
        return "월화수목금토일"[moment.weekday()] + "요일" * (len(token) > 3)
    return _literal(token)


def _unit(unit: str, moment: datetime.datetime, hour: int, elapsed: datetime.timedelta) -> str:
    if unit[0] == "[":
        return str(int(elapsed.total_seconds()) // {"h": 3600, "m": 60, "s": 1}[unit[1]])
    if unit[0] in "md" and len(unit) > 2:
        name = MONTHS[moment.month - 1] if unit[0] == "m" else _DAYS.split()[moment.weekday()]
        return name if len(unit) == 4 else name[:3]
    values = {"y": moment.year, "m": moment.month, "d": moment.day, "h": hour, "n": moment.minute, "s": moment.second}
    return str(values[unit[0]]).zfill(min(len(unit), 2))
