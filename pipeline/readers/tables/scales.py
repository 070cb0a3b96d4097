"""The scale or unit that a document states once for a whole table, such as "(In thousands of dollars)"."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby, takewhile

from pipeline.language.sentences import sentences
from pipeline.records import PATH_SEPARATOR, Block, Row

_CODE = r"(?-i:USD|EUR|GBP|KRW|JPY|CNY|RMB|CHF|CAD|AUD|NZD|HKD|SGD|INR|SEK|NOK|DKK|PLN|ZAR|BRL|MXN)"
_SIGN = rf"(?:(?:US|[ACS]|HK|NZ)?[$€£₩¥₹]|\b{_CODE}|\bRs\.?)"
_MONEY = rf"(?:{_SIGN}|(?:[\w.]+ ){{0,2}}(?:dollars?|euros?|pounds|sterling|won|yen|yuan|francs|rupees)\b)"
_MEASURE = (
    r"(?:(?:metric )?tonn?e?s|kg|kilograms|grams|lit(?:re|er)s|[kMGT]Wh|[cmk]m|(?:milli|centi|kilo)?met(?:re|er)s)\b"
)
_POWER = r"(?:thousand|million|billion|trillion|lakh|crore)s?\b"
_ZEROS = r"(?:['’]000s?|(?<![\d,.])000['’]?s)(?!\d)"
_SCALE = (
    rf"(?:{_SIGN} ?(?:in )?(?:{_POWER}|{_ZEROS}|000(?!\d)|(?:m|mn|mm|bn|k)\b)|\b(?-i:[kKM](?:EUR|USD|CHF)|TEUR)\b"
    rf"|(?<![\d.] )(?<![\d$€£])(?:\b{_POWER}|{_ZEROS})(?: (?:of )?(?:{_MONEY}|{_MEASURE}))?)"
)
_UNIT = rf"(?:{_SCALE}|{_MONEY}|{_MEASURE})"
_FIGURES = r"(?:figures|amounts|numbers|values|prices|costs|sums|data|dimensions|measurements|weights)"
_KOREAN_SCALE = r"(?:천|만|백만|천만|억|십억|조) ?(?:원|달러|명|톤|개|건|주)"

_NAMED = re.compile(r"(?:^|[(\[<※*] ?|(?<=\s))((?:금액 ?)?단 ?위 ?[:：;] ?[^()\[\]<>|]{1,40})")
_BRACKETED = re.compile(r"[(\[]([^()\[\]|]{1,140})[)\]]")
# What may stand in brackets, alone on a line, or at the end of a caption.
_STATED = re.compile(
    rf"(?i)(?:[^\d:]{{0,40}}\bin |units? ?: ?|(?:unaudited|audited)[,;] )?{_SCALE}(?:(?:[,;]| except| unless)\D*)?"
    rf"|(?:(?:all )?(?:{_FIGURES} )?in |units? ?: ?){_UNIT}(?:[,;]\D*)?|in {_POWER} of \w+|{_KOREAN_SCALE}(?:, ?\S+)*"
)
_SENTENCE = re.compile(
    rf"(?i)\b(?:all )?(?:\w+ )?{_FIGURES}\b[^.\d]{{0,40}}? in {_UNIT}(?! of )(?:[^.\d]|(?-i:(?<=[A-Z]))\.){{0,80}}"
    rf"|(?:모든 )?(?:금액|수치|숫자)[은는의] [^.\d]{{0,12}}{_KOREAN_SCALE}[^.\d]{{0,16}}"
)
_FOR_ALL = re.compile(r"[Aa]ll |ALL |모든 ")
_ENDS_A_CAPTION = re.compile(r"(?:, | [-–—] |: | (?=in ))(?=(.{1,80})$)")
_ABOVE, _BELOW = 4, 2  # blocks
_LONGEST_CAPTION = 200


def with_scales(blocks: list[Block]) -> list[Block]:
    """Each row that has a figure ends with its table's scale, in the document's own words."""
    if not any(block.row for block in blocks):
        return blocks
    scaled: list[Block] = []
    general: dict[str, str] = {}  # "All amounts are in thousands" holds for the rest of its section
    for key, group in groupby(blocks, key=lambda block: block.row and block.row["table"]):
        run = list(group)
        if key is None:
            general |= {each.heading: unit for each in run if (unit := _for_all(each))}
        elif unit := next(filter(None, _units(blocks, len(scaled), len(scaled) + len(run), general)), ""):
            run = [_scaled(block, unit) for block in run]
        scaled += run
    return scaled


def stated_unit(text: str) -> str:
    """Not the "in thousands" of "used in thousands of homes"."""
    if found := _NAMED.search(text) or _SENTENCE.search(text):
        return found[found.lastindex or 0].strip(" :")
    parts = _BRACKETED.findall(text)
    if len(text) <= _LONGEST_CAPTION and (bare := text.strip(" *※:.")):
        is_prose = text.endswith(".") and len(bare.split()) > 6
        parts += [] if is_prose else [bare, *reversed(_ENDS_A_CAPTION.findall(bare))]
    return next((part for part in parts if _STATED.fullmatch(part)), "")


def _units(blocks: list[Block], start: int, end: int, general: dict[str, str]) -> Iterator[str]:
    """The nearest statement first."""
    first = blocks[start]
    assert first.row
    yield stated_unit(first.row["columns"][0]) if not _has_figure(first.row["cells"][0]) else ""
    for row in (each.row for each in blocks[start : min(end, start + _BELOW)] if each.row):
        if not any(map(_has_figure, row["cells"])):  # a line of its own under the column names
            yield from (stated_unit(cell) for cell in row["cells"] if cell.startswith("("))
    for block in takewhile(lambda each: not each.row, reversed(blocks[max(0, start - _ABOVE) : start])):
        if block.kind not in ("aside", "code"):
            yield stated_unit("".join(sentences(block.text[-2 * _LONGEST_CAPTION :])[-1:]))
        if block.kind == "heading":
            break
    below = blocks[end : end + _BELOW + 1]
    if not any(each.row or each.kind == "aside" for each in below):  # or it would be the next table's
        notes = takewhile(lambda each: each.kind != "heading" and each.heading in first.heading, below[:_BELOW])
        yield from (stated_unit(each.text) for each in notes if _is_a_note(each.text))
    names = first.heading.split(PATH_SEPARATOR)
    for depth in range(len(names), -1, -1):
        yield general.get(PATH_SEPARATOR.join(names[:depth]), "")
        yield stated_unit(names[depth - 1]) if depth else ""


def _is_a_note(text: str) -> bool:
    return len(text) <= _LONGEST_CAPTION and bool(_SENTENCE.search(text) or _NAMED.search(text) or text[0] in "(*※")


def _for_all(block: Block) -> str:
    starts = _FOR_ALL.finditer(block.text) if block.kind == "text" else ()
    return next((found[0].strip(" :") for each in starts if (found := _SENTENCE.match(block.text, each.start()))), "")


def _scaled(block: Block, unit: str) -> Block:
    assert block.row
    if not any(map(_has_figure, block.row["cells"])):
        return block
    row = block.row.copy()
    if not _holds_whole_amounts(row):
        row["unit"] = unit
    return replace(block, text=block.text if unit in block.text else f"{block.text} | {unit}", row=row)


def _has_figure(cell: str) -> bool:
    return len(cell) < 30 and sum(map(str.isdigit, cell)) > sum(map(str.isalpha, cell))


def _holds_whole_amounts(row: Row) -> bool:
    """A number format can show 8,412,000 as 8,412. A total is then of the whole amounts, and has no scale."""
    for cell, exact in zip(row["cells"], row.get("values", ()), strict=False):
        shown = re.search(r"\d[\d,]*", cell)
        if shown and exact and abs(float(exact)) > 100 * (int(shown[0].replace(",", "")) + 1):
            return True
    return False
