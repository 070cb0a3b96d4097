"""Finds the cells that a question names: whole, in part, misspelt, or in the other language."""

import re
from collections.abc import Iterator
from difflib import get_close_matches
from itertools import combinations_with_replacement, islice

from pipeline.language.words import Word, stem, words
from pipeline.tables import grammar
from pipeline.tables.columns import Column
from pipeline.tables.meaning import Meaning
from pipeline.tables.mentions import Mention, Reading
from pipeline.tables.plan import MOST_RESULTS
from pipeline.tables.spelling import key_of, plain, sound_of

_LONGEST_NAME = 12  # words
_TYPO = 0.88
_PASSED_OVER = ("s", "and", "the")
_FEW_TO_LIST = 4
_FEW = 40  # values of a column of categories
_MOST_TRANSLATED, _MOST_SOUNDED = 700, 5000
_SYNONYM, _DERIVED, _TRANSLATED, _SAME_SOUND = 0.72, 0.6, 0.5, 0.25  # the likeness that each needs
_CLEAR = 0.1  # its lead over the next value


def spans_of(question: str) -> Iterator[tuple[int, int]]:
    """Every run of words, with and without a Korean ending or a trailing mark as in "C++"."""
    found = words(question)
    for first, last in combinations_with_replacement(range(len(found)), 2):
        if last - first < _LONGEST_NAME:
            start, word = found[first].start, found[last]
            if marks := re.compile(r"[+#]+|-(?!\w)").match(question, word.end):
                yield start, marks.end()
            yield from ((start, end) for end in range(word.end, word.start, -1) if _may_end(question, end, word))


def _may_end(question: str, end: int, word: Word) -> bool:
    return bool(grammar.ENDING.fullmatch(question, end, word.end))


def whole_values(reading: Reading, meaning: Meaning) -> Iterator[Mention]:
    columns = [each for each in reading.sheet.columns if each.holds_names]
    for start, end in spans_of(reading.question):
        typed = reading.question[start:end]
        key = key_of(typed)
        for spelled in (key, key.removesuffix("s"), key.removesuffix("es")) if len(key) > 3 else (key,):
            holding = [each for each in columns if spelled in each.values and _is_meant(typed, each, spelled, meaning)]
            if holding:
                yield Mention("value", start, end, columns=tuple(holding), values=(holding[0].values[spelled],))
                break
        else:
            yield from islice(_items(reading, start, end, meaning), 1)


def _items(reading: Reading, start: int, end: int, meaning: Meaning) -> Iterator[Mention]:
    """ "Texas" as an item of "Austin, Texas"."""
    typed = reading.question[start:end]
    if not any(map(grammar.is_telling, words(typed))) or typed.isdigit():
        return
    columns = [each for each in reading.sheet.columns if each.holds_names and key_of(typed) in each.values_by_part]
    for column in sorted(columns, key=lambda each: each not in reading.sheet.labels[:1]):
        values = tuple(column.containing(typed))
        is_sure = not (typed.islower() and meaning.is_everyday(typed))
        if len(values) > _FEW_TO_LIST:
            yield Mention("value", start, end, "contains", columns=(column,), values=(typed,), exact=is_sure)
        else:
            yield Mention("value", start, end, columns=(column,), values=values, exact=is_sure)


def _is_meant(typed: str, column: Column, key: str, meaning: Meaning) -> bool:
    """ "It" is not the department IT, nor "cost" the code COST, nor "top 5" the item 5."""
    value = column.values[key]
    if typed.isdigit():
        return len(typed) > 2
    if typed == value and value.isupper() and len(value) > 1:
        return True
    if not any(map(grammar.is_telling, words(typed))):
        return typed == value and typed not in ("I", "A") and (" " in typed or column.holds_codes)
    is_code = value.isupper() and column.holds_codes and column.names_rows
    return not (is_code and typed != value and meaning.is_everyday(typed))


def partial_values(reading: Reading, meaning: Meaning, shortest: int) -> Iterator[Mention]:
    """ "Goldman" for "Goldman Sachs Group", where it has at least `shortest` telling words."""
    found = words(reading.question)
    columns = sorted((each for each in reading.sheet.columns if each.holds_names), key=lambda each: not each.names_rows)
    for first, last in combinations_with_replacement(range(len(found)), 2):
        run = found[first : last + 1]
        telling = [word for word in run if grammar.is_telling(word)]
        if len(telling) < shortest or run[0] not in telling or run[-1] not in telling or run[0].text.isdigit():
            continue
        if len(run) <= _LONGEST_NAME and reading.is_free(run[0].start, run[-1].end):
            holding = [(column, values) for column in columns if (values := _holding(column, run, meaning))]
            # A word that several names share, and that a category has too, means the category.
            holding.sort(key=lambda each: each[0].names_rows and len(each[1]) > 1)
            for column, values in holding[:1]:
                end = run[-1].end if run[-1].text.isascii() else run[-1].start + len(run[-1].stem)
                yield Mention("value", run[0].start, end, columns=(column,), values=values, exact=False)


def _holding(column: Column, run: list[Word], meaning: Meaning) -> tuple[str, ...]:
    if column.holds_codes and len(run) == 1:  # a code is named whole
        return ()
    stems = [_known_stem(column, word, meaning) for word in run if word.text not in _PASSED_OVER]
    values = column.values_by_stem.get(stems[0], [])
    if len(stems) > 1:
        others = [set(column.values_by_stem.get(each, ())) for each in stems[1:]]
        values = [value for value in values if all(value in each for each in others)]
    elif not values and not run[0].text.isascii() and len(stems[0]) > 1:  # "송파" for "송파구"
        values = [value for key, value in column.values.items() if key[:-1] == stems[0] and len(column.values) <= _FEW]
    elif not values and run[0].text.isupper() and len(run[0].text) > 1 and len(column.values) <= _MOST_SOUNDED:
        return tuple(value for value in column.values.values() if _initials(value) == run[0].text)[:MOST_RESULTS]
    if len(values) > MOST_RESULTS:
        return ()
    if len(run) == 1 and run[0].text.islower() and run[0].text.isascii():
        values = [value for value in values if value.count(" ") < 5]
    leading = [value for value in values if _stems_of(value)[:1] == stems[:1]]
    whole = [value for value in leading if _stems_of(re.sub(r"\(.*?\)", "", value)) == stems]
    if len(run) == 1 and column.names_rows and run[0].text.islower():
        is_as_written = all(plain(run[0].text) in plain(value) for value in values) or stems[0] != run[0].stem
        if not is_as_written or (meaning.is_everyday(run[0].text) and not (whole or len(values) in (1, len(leading)))):
            return ()
    elif len(run) == 1 and run[0].text.islower() and meaning.is_everyday(run[0].text):
        values = [value for value in values if value in leading or len(_stems_of(value)) < 3]  # not by a passing word
    return tuple(whole or (leading if column.names_rows else ()) or values)


def _initials(name: str) -> str:
    return "".join(word[0] for word in name.split() if word[0].isupper() and not word.endswith("."))


def _stems_of(value: str) -> list[str]:
    return [word.stem for word in words(plain(value)) if word.text not in _PASSED_OVER]


def _known_stem(column: Column, word: Word, meaning: Meaning) -> str:
    own = stem(plain(word.text))
    if own in column.values_by_stem or len(own) < 6 or not own.isalpha() or meaning.is_everyday(word.text):
        return own
    alike = [each for each in column.values_by_stem if each[0] == own[0] and abs(len(each) - len(own)) < 2]
    return next(iter(get_close_matches(own, alike, 1, _TYPO)), own)


def value_by_meaning(reading: Reading, run: list[Mention], meaning: Meaning) -> Mention | None:
    """ "Japanese" for "Japan", "독일" for "Germany" and "넷플릭스" for "Netflix Inc."."""
    phrase = reading.wording(run)
    candidates = {
        (value, column): least
        for column in reading.sheet.columns
        if column.holds_names and not (column.holds_codes and column.names_rows)
        for value, least in _candidates(phrase, column, translating=not reading.of("value"))
    }
    if not candidates:
        return None
    likeness = meaning.likeness(phrase, [value for value, _ in candidates])
    ranked = sorted(zip(likeness, candidates, strict=True), key=lambda pair: candidates[pair[1]] - pair[0])
    best, (value, column) = ranked[0]
    lead = [score - candidates[each] for score, each in ranked if each[0] != value][:1]
    as_column = max(meaning.likeness(phrase, [each.title for each in reading.sheet.columns]))
    if best - candidates[value, column] < max([0, *(each + _CLEAR for each in lead)]) or best < as_column:
        return None
    return Mention("value", run[0].start, run[-1].end, columns=(column,), values=(value,), exact=False)


def _candidates(phrase: str, column: Column, translating: bool) -> Iterator[tuple[str, float]]:
    """Each with the likeness that it needs. Only so many can be embedded."""
    is_foreign = bool(column.sample) and phrase.isascii() != (not re.search("[가-힣]", column.sample[0]))
    is_label = column.names_rows and len(column.values) <= _MOST_TRANSLATED
    is_few = len(column.values) <= _FEW and (is_foreign or not column.names_rows)
    key, sound = key_of(phrase), sound_of(phrase)
    for other, value in column.values.items():
        if is_foreign and len(sound) > 1 and len(column.values) <= _MOST_SOUNDED and sound in _sounds_of(value):
            yield value, _SAME_SOUND
        elif is_foreign and (is_few or (translating and is_label)):
            yield value, _TRANSLATED
        elif _is_derived(key, other):
            yield value, _DERIVED
        elif is_few:
            yield value, _SYNONYM


def _is_derived(word: str, name: str) -> bool:
    """ "Canadians" and "Canada", but not "Austria" and "Australia"."""
    return len(word) > 4 and (
        name.startswith(word) or (len(name) > 4 and word.startswith(name[: max(4, len(name) - 2)]))
    )


def _sounds_of(value: str) -> set[str]:
    """Of its first words, since "Inc." is seldom said, and nor is the 구 of "송파구"."""
    parts = value.split()
    names = [" ".join(parts[:count]) for count in range(1, min(4, len(parts)) + 1)]
    return set(map(sound_of, names if value.isascii() else [*names, value[:-1]]))
