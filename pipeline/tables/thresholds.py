"""Numbers and periods in a question, each with its relation: "over $5m", "before June 2024", "12일 이상"."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

from pipeline.answers.checks.quantities import quantities
from pipeline.tables import grammar
from pipeline.tables.dates import periods
from pipeline.tables.mentions import Mention
from pipeline.tables.sheet import Sheet

_SCALE = re.compile(r"(?i)(?:k|m|b|t|mn|mil)(?![a-z])")
_SCALES = {"k": 3, "m": 6, "b": 9, "t": 12}
_BEFORE = {name: re.compile(rf"(?i)(?<![a-z])(?:{each}) ?$") for name, each in grammar.RELATIONS_BEFORE.items()}
_AFTER = {name: re.compile(rf"(?i) ?(?:{each})(?![a-z])") for name, each in grammar.RELATIONS_AFTER.items()}
_OF_AMOUNTS = re.compile(r"(?i)than|over|above|under|below|exceed|least|most|이상|이하|초과|미만|넘")
_TO = re.compile(r"(?i) ?(?:and|to|[-–~]|에서) ?")


def thresholds_in(question: str, sheet: Sheet) -> list[Mention]:
    """A number's `quality` is its unit. One that stands alone has no `label`."""
    found: list[Mention] = []
    dated = _periods(question) if any(each.is_date for each in sheet.columns) else ()
    for mention in sorted((*dated, *_numbers(question)), key=lambda each: each.start - each.end):
        related = _with_relation(mention, question)
        if not related.label and mention.quality and not any(map(str.isdigit, question[mention.start : mention.end])):
            continue  # "a day" and "한 달" are rates more often than amounts
        is_amount = mention.kind == "period" and _OF_AMOUNTS.search(question, related.start, related.end)
        if not (is_amount and mention.values[0].isdigit()) and not any(
            each.start < mention.end and mention.start < each.end for each in found
        ):
            found.append(related)
    return _with_ranges(sorted(found, key=lambda each: each.start), question)


def _periods(question: str) -> Iterator[Mention]:
    for period in periods(question):
        yield Mention("period", period.start, period.end, values=(question[period.start : period.end],))


def _numbers(question: str) -> Iterator[Mention]:
    for found in re.finditer(r"(?i)\b(?:second|2nd)\b|두 ?번째로?", question):
        yield Mention("number", *found.span(), values=("2",))
    for found in re.finditer(r"(?i)\ba (?:hundred|thousand|[mb]illion|trillion)\b", question):
        yield Mention("number", *found.span(), values=(f"{quantities('1' + found[0][1:])[0].value:f}",))
    for each in quantities(question):
        digits = re.compile(r"[^\d]*[\d,.]+").match(question, each.start, each.end)
        scale = _SCALE.match(question, digits.end()) if digits else None
        if scale and (each.unit != "metre" or scale[0] == "M"):
            value, unit = each.value.scaleb(_SCALES[scale[0][0].lower()]), each.unit.replace("metre", "")
            yield Mention("number", each.start, scale.end(), quality=unit, values=(f"{value:f}",))
        else:
            yield Mention("number", each.start, each.end, quality=each.unit, values=(f"{each.value:f}",))


def _with_relation(mention: Mention, question: str) -> Mention:
    for relation, pattern in _BEFORE.items():
        if found := pattern.search(question, 0, mention.start):
            return replace(mention, start=found.start(), label=relation)
    counter = re.compile("[개명건곳점대살]?").match(question, mention.end)
    for relation, pattern in _AFTER.items():
        if counter and (found := pattern.match(question, counter.end())):
            return replace(mention, end=found.end(), label=relation)
    return mention


def _with_ranges(found: list[Mention], question: str) -> list[Mention]:
    """ "Between 10 and 20" is a lower and an upper bound."""
    for index, (first, second) in enumerate(pairwise(list(found))):
        link = _TO.fullmatch(question, first.end, second.start)
        opens = link and (first.label == ">=" or (not first.label and "and" not in link[0]))
        if opens and not second.label and (first.kind == second.kind or second.values[0].isdigit()):
            upper = replace(second, kind=first.kind, start=first.end, label="<=")
            found[index : index + 2] = replace(first, label=">="), upper
    return found
