"""Whether sentences from two sources are about the same matter, and whether they then say different things."""

from dataclasses import replace

from pipeline.answers.checks.quantities import Quantity
from pipeline.answers.checks.statements import Statement
from pipeline.answers.checks.vocabulary import OPPOSITES
from pipeline.answers.flag.gaps import Text, other_code, other_sort, telling_words
from pipeline.answers.flag.kinds import kind_asked_for
from pipeline.language.words import Word

_MEASURES = dict.fromkeys(("minute", "hour", "day", "week", "month", "year"), "time") | {"am": "clock", "pm": "clock"}
_SMALLER_UNITS = {"year": (12, "month"), "week": (7, "day"), "hour": (60, "minute")}
_SMALLER_UNITS |= {"kilometre": (1000, "metre"), "kilogram": (1000, "gram"), "litre": (1000, "millilitre")}


def restates(first: str, second: str) -> bool:
    """Apart from figures and names, each has most of the other's words."""
    least, most = sorted(_share_held(_wording(one), other) for one, other in ((first, second), (second, first)))
    return least >= 0.6 or (least >= 0.5 and most == 1)


def is_about_another(question: str, first: str, second: str) -> bool:
    """The second has another code, or another word in place of one that was asked about."""
    one, other = Text(first), Text(second)
    lost = [word for word in telling_words(question) if one.holds(word) and not other.holds(word)]
    if other_code(first, other) or (other_sort(question, other, other) and not other_sort(question, one, one)):
        return True
    if any(word.start and word.text[0].isupper() for word in lost):
        return any(not one.holds(word) for word in Statement(second).names)
    return bool(lost) and restates(first, second) and any(not one.holds(word) for word in _wording(second))


def contradict(question: str, first: str, second: str) -> bool:
    """They give different figures for what was asked or, being otherwise alike, differ in one telling word."""
    asked, one, other = Statement(question), Statement(first), Statement(second)
    wanted = telling_words(question)
    if is_about_another(question, first, second):
        return False
    if measures := _differing_measures(asked, one, other):
        shared = [word for word in wanted if Text(first).holds(word)]
        is_asked = kind_asked_for(question) or any(measures)
        if restates(first, second) or (
            is_asked and 2 * len(shared) >= len(wanted) and _share_held(shared, second) >= (0.5 if any(measures) else 1)
        ):
            return True
    if not restates(first, second):
        return False
    mine, theirs = (
        {word.stem for word in a.words if not b.holds(word.stem) and not asked.holds(word.stem)}
        for a, b in ((one, other), (other, one))
    )
    return (
        one.is_negated != other.is_negated
        or _end_differently(one, other, mine, theirs)
        or any(a in mine and b in theirs for a, b in OPPOSITES)
        or (any(word.stem in mine for word in one.actors) and any(word.stem in theirs for word in other.actors))
    )


def _end_differently(one: Statement, other: Statement, mine: set[str], theirs: set[str]) -> bool:
    """ "The dress code is casual", and "The dress code is formal"."""
    if not (one.words and other.words and one.text.isascii()):
        return False
    last, others_last = one.words[-1], other.words[-1]
    return (mine, theirs) == ({last.stem}, {others_last.stem}) and not Text(other.text).holds(last)


def _differing_measures(asked: Statement, one: Statement, other: Statement) -> set[str]:
    """The units in which each has a figure of its own; "" stands for a bare number."""
    mine, theirs = (
        {
            _MEASURES.get(each.unit, each.unit)
            for each in a.quantities
            if not any(map(_converted(each).agrees_with, map(_converted, b.quantities + asked.quantities)))
        }
        for a, b in ((one, other), (other, one))
    )
    return mine & theirs


def _converted(quantity: Quantity) -> Quantity:
    """Two years are 24 months."""
    factor, unit = _SMALLER_UNITS.get(quantity.unit, (1, quantity.unit))
    return replace(quantity, value=quantity.value * factor, unit=unit)


def _wording(sentence: str) -> list[Word]:
    """Without its names, unless it has nothing else."""
    words = [word for word in Statement(sentence).words if word.text.isalpha()]
    return [word for word in words if not word.text.istitle()] or words


def _share_held(words: list[Word], text: str) -> float:
    return sum(map(Text(text).holds, words)) / len(words) if words else 0.0
