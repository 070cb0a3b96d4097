"""Whether two sentences say different things about the same matter."""

from pipeline.answers.checks.statements import Statement
from pipeline.answers.checks.vocabulary import OPPOSITES
from pipeline.answers.flag.gaps import Text, telling_words


def same_matter(question: str, first: str, second: str) -> bool:
    """The second has nearly all of the question's words that the first has, or most of the first's own."""
    one, other = Text(first), Text(second)
    shared = [word for word in telling_words(question) if one.holds(word)]
    own = [word for word in telling_words(first) if not word.text[0].isdigit()]
    return any(
        words and sum(map(other.holds, words)) >= share * len(words) for words, share in ((shared, 0.75), (own, 0.6))
    )


def contradict(question: str, first: str, second: str) -> bool:
    """They differ in a figure of one unit or, being otherwise alike, in a name, a "not" or an opposite word."""
    asked, one, other = Statement(question), Statement(first), Statement(second)
    mine, theirs = (
        [each for each in a.quantities if not any(map(each.agrees_with, b.quantities + asked.quantities))]
        for a, b in ((one, other), (other, one))
    )
    if any(_measure(a.unit) == _measure(b.unit) for a in mine for b in theirs):
        return True
    if 2 * len(one.telling & other.telling) < min(len(one.telling), len(other.telling)):
        return False
    only_mine, only_theirs = (
        {word.stem for word in a.words if not b.holds(word.stem) and not asked.holds(word.stem)}
        for a, b in ((one, other), (other, one))
    )
    return (
        one.is_negated != other.is_negated
        or any(a in only_mine and b in only_theirs for a, b in OPPOSITES)
        or (_names(one, only_mine) and _names(other, only_theirs))
    )


def _measure(unit: str) -> str:
    return (
        "time"
        if unit in ("minute", "hour", "day", "week", "month", "year")
        else "clock"
        if unit in ("am", "pm")
        else unit
    )


def _names(statement: Statement, stems: set[str]) -> bool:
    return any(word.stem in stems for word in statement.actors)
