"""Reads a question against one table: exact matches first, the longest winning, then partial ones, then meaning."""

from collections.abc import Iterator
from pathlib import PurePath

from pipeline.language.terms import STOP_WORDS
from pipeline.language.words import content_stems, words
from pipeline.tables import grammar
from pipeline.tables.column_names import find_columns, keys_of
from pipeline.tables.meaning import Meaning
from pipeline.tables.mentions import Mention, Reading, unknown
from pipeline.tables.sheet import Sheet
from pipeline.tables.spelling import key_of
from pipeline.tables.thresholds import thresholds_in
from pipeline.tables.values import partial_values, spans_of, value_by_meaning, whole_values

_SAME, _CLEAR = 0.6, 0.1  # the likeness of a synonym or a translation, and its lead over the next column
_MOST_UNKNOWN = 6  # words; with more, the question is about something else


def read_question(question: str, sheet: Sheet, meaning: Meaning) -> Reading:
    reading = Reading(question, sheet)
    terms = [Mention(term.kind, *at.span(), term.label, term.quality) for term, at in grammar.terms_in(question)]
    thresholds = thresholds_in(question, sheet)
    grammatical = _longest_first([*thresholds, *terms])
    names = _longest_first([*_file_names(reading), *_whole_columns(reading), *whole_values(reading, meaning)])
    names += partial_values(reading, meaning, shortest=2)
    exact = Reading(question, sheet)
    exact.add_where_free(sorted([*grammatical, *names], key=lambda each: _precedence(each, question)))

    reading.add(
        *exact.of("table", "value", "period"), *(each for each in exact.of("number") if _is_a_bound(each, reading))
    )
    reading.add(*(each for each in exact.of("column") if _is_written_together(each, question)))
    find_columns(reading, [each for each in exact.mentions if each in grammatical])
    reading.add_where_free([*exact.of("column"), *grammatical])
    reading.add_where_free(_longest_first(list(partial_values(reading, meaning, shortest=1))))
    _doubt_chance_matches(reading, meaning)
    _add_other_words(reading)
    if len(reading.of("word")) <= _MOST_UNKNOWN:
        _match_by_meaning(reading, meaning)
        _doubt_chance_matches(reading, meaning)
        _add_other_words(reading)
    return reading


def _longest_first(mentions: list[Mention]) -> list[Mention]:
    return sorted(mentions, key=lambda each: each.start - each.end)


def _precedence(mention: Mention, question: str) -> tuple[int, int]:
    """The longer wins. Of equals the grammar does, except over a cell that is typed in its capitals, as "IT" is."""
    typed = question[mention.start : mention.end]
    is_in_capitals = typed in mention.values and typed.isupper()
    place = {"period": 0, "value": 1 if is_in_capitals else 3, "number": 4}.get(mention.kind, 2)
    return mention.start - mention.end, place


def _is_a_bound(number: Mention, reading: Reading) -> bool:
    """The "2000 to 2014" of a column "deaths_00_14" is none."""
    digits = {word.text for each in reading.sheet.columns for word in words(each.title) if word.text.isdigit()}
    is_range = (
        not reading.text(number).lstrip(" -–~").removeprefix("to ")[:1].isalpha() and reading.text(number)[-1].isdigit()
    )
    return bool(number.label) and not (is_range and {reading.text(number)[-4:], reading.text(number)[-2:]} & digits)


def _file_names(reading: Reading) -> Iterator[Mention]:
    table = reading.sheet.table
    names = {key_of(table.document), key_of(table.key)}
    stem = PurePath(table.document).stem
    for start, end in spans_of(reading.question):
        key = key_of(reading.question[start:end])
        if key in names or (key == key_of(stem) and len(words(stem)) > 1):
            yield Mention("table", start, end, "name")


def _whole_columns(reading: Reading) -> Iterator[Mention]:
    for start, end in spans_of(reading.question):
        typed = reading.question[start:end]
        key = key_of(typed)
        columns = tuple(each for each in reading.sheet.columns if key in keys_of(each.name))
        is_the_name = start > 0 and any(
            key == key_of(each.name) and each.name.lower() not in STOP_WORDS for each in columns
        )
        if columns and (is_the_name or typed.isupper() or any(map(grammar.is_telling, words(typed)))):
            yield Mention("column", start, end, columns=columns)


def _is_written_together(mention: Mention, question: str) -> bool:
    """Such as "touch screen" for "Touchscreen" or "P/E", which a match word by word would miss."""
    typed = question[mention.start : mention.end]
    return not content_stems(typed) <= content_stems(mention.columns[0].title)


def _doubt_chance_matches(reading: Reading, meaning: Meaning) -> None:
    """A word may happen to be part of some name. It counts beside another name only if the two are listed."""
    for value in reading.of("value") if reading.of("order") and not reading.of("join") else ():
        typed = reading.text(value)
        is_a_word = not typed.isascii() or (typed.islower() and meaning.is_everyday(typed))
        if not value.exact and is_a_word and value.columns[0].names_rows:
            reading.remove(value)  # nobody ranks one row, so "the best movie" is not "The Lego Movie"
    values = sorted(
        reading.of("value"), key=lambda each: (not each.exact, not each.columns[0].names_rows, each.start - each.end)
    )
    for value in values[1:]:
        beside = (reading.neighbour(value, -1), reading.neighbour(value, 1))
        is_listed = any(each and each.kind == "join" for each in beside)
        is_a_rival = not value.exact or (values[0].columns[0].names_rows and value.columns[0].names_rows)
        is_far_fetched = values[0].columns[0].names_rows and key_of(reading.text(value))[:4] not in key_of(
            value.values[0]
        )
        if is_a_rival and not is_listed and (is_far_fetched or not _share_a_row(values[0], value)):
            reading.remove(value)


def _share_a_row(*values: Mention) -> bool:
    cells = ((m.columns[0], m.columns[0].containing(m.values[0]) if m.label else m.values) for m in values)
    rows = ({row for each in named for row in column.groups[key_of(each)]} for column, named in cells)
    return bool(set.intersection(*rows))


def _add_other_words(reading: Reading) -> None:
    own = content_stems(f"{reading.sheet.subject} {reading.sheet.passages[0]['heading']}")
    for mention in reading.of("number", "column", "value"):
        is_loose = mention.kind == "number" or not (mention.exact or _is_about_rows(mention))
        if is_loose and (stems := content_stems(reading.text(mention).removesuffix("년"))) and stems <= own:
            reading.remove(mention)  # the file's name has it
            reading.add(Mention("table", mention.start, mention.end))
    for word in filter(grammar.is_telling, reading.free_words()):
        is_own = word.stem in own or (len(word.stem) > 1 and not word.stem.isascii() and word.stem in " ".join(own))
        reading.add(Mention("table", word.start, word.end) if is_own else unknown(word))
    for each in reading.of("word"):
        if grammar.OTHER_SUPERLATIVE.fullmatch(each.label) and not reading.of("order"):
            reading.add(Mention("order", each.start, each.start, "either"))


def _is_about_rows(mention: Mention) -> bool:
    """ "Orders" in orders.csv still means "Order total", or the "Order ID" that several rows may share."""
    column = mention.columns[0]
    return mention.kind == "column" and (column.is_measure or (column.is_identifier and column.variety < 1))


def _match_by_meaning(reading: Reading, meaning: Meaning) -> None:
    for phrase in reading.phrases():
        parts = [phrase[start : start + size] for size in (3, 2, 1) for start in range(len(phrase) - size + 1)]
        for run in parts:
            if all(word in reading.mentions for word in run):
                found = _column_by_meaning(reading, run, meaning) or _table_by_meaning(reading, run, meaning)
                found = found or value_by_meaning(reading, run, meaning)
                # A longer run must mean more than each of its words does alone.
                if found and not (
                    len(run) > 1 and found.kind == "value" and _any_word_means(reading, run, found, meaning)
                ):
                    reading.remove(*run)
                    reading.add(found)


def _any_word_means(reading: Reading, run: list[Mention], found: Mention, meaning: Meaning) -> bool:
    whole, *each = meaning.likeness(found.values[0], [reading.wording(run), *(word.label for word in run)])
    return max(each) > whole


def _column_by_meaning(reading: Reading, run: list[Mention], meaning: Meaning) -> Mention | None:
    columns = reading.sheet.columns
    likeness = meaning.likeness(reading.wording(run), [each.title for each in columns])
    best, second = [*sorted(likeness, reverse=True), 0][:2]
    if best < _SAME or best - second < _CLEAR:
        return None
    column = columns[likeness.index(best)]
    if len(run) > 1 and max(meaning.likeness(column.title, [word.label for word in run])) > best:
        return None
    return Mention("column", run[0].start, run[-1].end, columns=(column,), exact=False)


def _table_by_meaning(reading: Reading, run: list[Mention], meaning: Meaning) -> Mention | None:
    """ "Movies" or "영화", of films.csv."""
    own = [word.text for word in words(reading.sheet.subject) if word.text.isalpha() and grammar.is_telling(word)]
    is_its_name = len(run) == 1 and max(meaning.likeness(run[0].label, own), default=0) >= _SAME
    return Mention("table", run[0].start, run[0].end) if is_its_name else None
