"""Whether a plan answers the question, though some words were guessed at or passed by.

"Which firms are based in Ohio" loses nothing without "firms" and "based"; "which banks failed in Ohio" does. A logistic
model weighs the judge's verdict with where each such word stands and what it is like. `training/tables` fits it.
"""

import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from pipeline.language.words import stem, words
from pipeline.tables.columns import Column
from pipeline.tables.meaning import Meaning, Verdict
from pipeline.tables.mentions import Mention, Reading

WEIGHTS = Path(__file__).with_name("vouching.json")

Signals = dict[str, float]


@dataclass(frozen=True)
class Guess:
    """A column that was chosen by meaning, and its lead over the next."""

    column: Column
    likeness: float
    lead: float


def log_odds(signals: Signals) -> float:
    weights = _weights()
    return sum(weights.get(name, 0) * value for name, value in signals.items())


@cache
def _weights() -> Signals:
    return json.loads(WEIGHTS.read_bytes())


def signals_of(
    asked: Reading,
    left: Sequence[Mention],
    guesses: Sequence[Guess],
    verdict: Verdict,
    meaning: Meaning,
    *,
    of_a_row: bool,
) -> Signals:
    """`left` are the words without a role. Each signal counts once in general and once for its sort of question."""
    used = [*(column for each in asked.of("column") for column in each.columns), *(each.column for each in guesses)]
    found: Signals = defaultdict(float)
    pairs = [*_of_question(asked, guesses, verdict, meaning), ("words are left", float(bool(left)))]
    for name, value in [*pairs, *(pair for word in left for pair in _of_word(word, asked, used, meaning))]:
        found[name] += value
        found[f"{'cell' if of_a_row else 'figure'}: {name}"] += value
    return found


def _of_question(
    asked: Reading, guesses: Sequence[Guess], verdict: Verdict, meaning: Meaning
) -> Iterator[tuple[str, float]]:
    yield "base", 1
    yield "judge", max(-6, min(6, verdict.log_odds)) / 2
    yield "names a value", bool(asked.of("value", "period", "number"))
    yield "names an amount", any(each.columns[0].is_measure for each in asked.of("column"))
    yield (
        "names the rows",
        bool(asked.of("table", "rows")) or any(asked.sheet.labels[0] in m.columns for m in asked.of("column")),
    )
    yield "has one amount", len(asked.sheet.measures) == 1
    yield from (
        (f"asks for {each}", 1)
        for each in {m.label if m.kind == "operation" else m.kind for m in asked.of("operation", "order")}
    )
    yield "no unknown word", not asked.of("word")
    for guess in guesses:
        yield "guess", 1
        yield "guess: likeness", 4 * guess.likeness
        yield "guess: lead", min(guess.lead, 4) / 2
        yield "guess: judge", 2 * verdict.direct.get(guess.column, 0)
    for columns in {each.columns for each in asked.of("column") if not each.exact}:
        typed = asked.wording(each for each in asked.of("column") if each.columns == columns)
        yield "loose column", 1
        yield "loose column: likeness", 2 * max(meaning.likeness(typed, [each.title for each in columns]))
    if named := {column for each in asked.of("column") for column in each.columns}:
        yield "column: judge", 2 * sum(verdict.direct.get(each, 0) for each in named) - 1
    for value in (each for each in asked.of("value") if not each.exact):
        column = value.columns[0]
        yield (
            f"loose value: {'label' if column in asked.sheet.labels else 'name' if column.names_rows else 'category'}",
            1,
        )
        yield "loose value: everyday", meaning.is_everyday(asked.text(value))
        yield "loose value: likeness", 2 * meaning.likeness(asked.text(value), value.values[:1])[0] - 1.4


def _of_word(word: Mention, asked: Reading, used: list[Column], meaning: Meaning) -> Iterator[tuple[str, float]]:
    typed = asked.text(word)
    script = "en" if typed.isascii() else "ko"
    before, after = _place(word, asked.neighbour(word, -1), asked), _place(word, asked.neighbour(word, 1), asked)
    yield from (
        (f"{script} {name}", 1)
        for name in ("word", f"after {before}", f"before {after}", f"ends in {_ending(typed, word)}")
    )
    earlier = words(asked.question[: word.start])[-1:]
    if earlier and not earlier[0].is_content and script == "en":
        yield f"follows “{earlier[0].text.lower()}”", 1
    yield f"is “{stem(word.label)}”", 1.5
    yield "capital", typed[0].isupper() and word.start > 0
    yield "everyday", meaning.is_everyday(word.label)
    yield "like the rows", 4 * meaning.likeness_to_rows(word.label, asked.sheet)
    yield "like a used column", 4 * max(meaning.likeness(word.label, [each.title for each in used]), default=0)
    for side in (asked.neighbour(word, -1), asked.neighbour(word, 1)):
        if side and side.kind == "column" and asked.touch(word, side):
            both = asked.wording(sorted((word, side), key=lambda each: each.start))
            together, alone = meaning.likeness(side.columns[0].title, [both, asked.text(side)])
            yield "changes a column's sense", 4 * (alone - together)
            yield "beside a loose column", not side.exact


def _place(word: Mention, other: Mention | None, asked: Reading) -> str:
    if other is None:
        return "nothing"
    kind = other.label if other.kind in ("operation", "asks") else other.kind
    if other.kind == "column":
        kind = "amount" if other.columns[0].is_measure else "column"
    if other.kind == "order" and other.quality:
        kind = "quality"
    return f"{kind}{'' if asked.touch(word, other) else ', apart'}"


def _ending(typed: str, word: Mention) -> str:
    if typed.isascii():
        return next((each for each in ("ed", "ing", "s") if typed.endswith(each)), "")
    ending = typed.removeprefix(word.label)[-1:]
    return next(
        (each for each in ("은는", "이가", "을를", "의", "에서로") if ending and ending in each),
        "a verb" if ending else "",
    )
