"""Finds what a question names in one table, and which of its words are left over."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from decimal import Decimal
from pathlib import PurePosixPath
from typing import Literal

from pipeline.answers.checks.quantities import Quantity, quantities, unit_at
from pipeline.language.terms import STOP_WORDS
from pipeline.language.words import Word, content_stems, words
from pipeline.library.records import Table
from pipeline.tables import vocabulary
from pipeline.tables.dates import Period, periods
from pipeline.tables.sheet import Column, Sheet
from pipeline.tables.vocabulary import Operation, Relation

Kind = Literal["column", "value", "period", "number", "part", "table", "hint", "rows", "operation", "marker"]
_PRECEDENCE = "column value period number table part hint rows operation marker".split()  # noqa: SIM905
_LONGEST_VALUE = 80  # characters
_TIMES = {"", "second", "minute", "hour", "day", "week", "month", "year"}
_HIDING = ("value", "number", "period")  # the "Max" of a name is no operation
_MARKERS = {
    "not": vocabulary.NOT_BEFORE,
    "not (after)": vocabulary.NOT_AFTER,
    "missing": vocabulary.MISSING,
    "each": vocabulary.EACH,
    "distinct": vocabulary.DISTINCT,
    "or": vocabulary.OR,
}


@dataclass(frozen=True)
class Mention:
    """A stretch of the question. `columns` are those that it may name, or that hold `label` as a value.

    A "part" is a part of a column's name, and a "hint" a word such as "cheapest" that points to one.
    """

    kind: Kind
    start: int
    end: int
    label: str = ""
    columns: tuple[Column, ...] = ()
    relation: Relation = "="
    period: Period | None = None
    number: Quantity | None = None

    @property
    def names_a_column(self) -> bool:
        return self.kind in ("column", "part", "hint")

    def overlaps(self, other: "Mention | Word") -> bool:
        return self.start < other.end and other.start < self.end


@dataclass(frozen=True)
class Reading:
    """`unknown` are words that the table cannot account for; `unsupported` ask for what is not computed."""

    question: str
    sheet: Sheet
    mentions: list[Mention]
    operations: list[Mention]
    unknown: list[Word]
    unsupported: list[Word]

    def of_kind(self, *kinds: Kind) -> list[Mention]:
        return [mention for mention in self.mentions if mention.kind in kinds]

    def marked(self, label: str) -> list[Mention]:
        return [mention for mention in self.of_kind("marker") if mention.label == label]

    def text(self, mention: Mention) -> str:
        return self.question[mention.start : mention.end]

    def adjoin(self, first: Mention, second: Mention) -> bool:
        """In that order, with nothing between them but small words."""
        between = self.question[first.end : second.start]
        return first.end <= second.start and not content_stems(between) - vocabulary.FILLER - vocabulary.LINKING


def operations_in(question: str) -> list[Mention]:
    found = [
        Mention("operation", *match.span(), label=operation)
        for operation, pattern in vocabulary.OPERATIONS.items()
        for match in pattern.finditer(question)
    ]
    return sorted(found, key=lambda mention: mention.start)


def operation_of(mention: Mention) -> Operation:
    return next(operation for operation in vocabulary.OPERATIONS if operation == mention.label)


def table_names(table: Table) -> list[str]:
    path = PurePosixPath(table.document)
    return [table.document, path.name, path.stem, *([] if re.match(r"(?i)table \d", table.key) else [table.key])]


def read_question(question: str, sheet: Sheet) -> Reading:
    """Longer mentions win over those that they overlap."""
    operations = operations_in(question)
    candidates = [
        *_columns(question, sheet),
        *_values(question, sheet),
        *_comparisons(question, sheet),
        *_table(question, sheet.table),
        *(Mention("rows", *found.span()) for found in vocabulary.ROWS.finditer(question)),
        *(
            Mention("marker", *found.span(), label)
            for label, each in _MARKERS.items()
            for found in each.finditer(question)
        ),
    ]
    mentions: list[Mention] = []
    for candidate in sorted(candidates, key=lambda each: (each.start - each.end, _PRECEDENCE.index(each.kind))):
        rival = next((each for each in mentions if each.overlaps(candidate)), None)
        inside_an_operation = any(
            each.start <= candidate.start and candidate.end <= each.end and each.end - each.start > len(candidate.label)
            for each in operations
            if candidate.kind not in ("hint", "rows")
        )
        if rival is None and not inside_an_operation:
            mentions.append(candidate)
        elif rival and (rival.start, rival.end) == (candidate.start, candidate.end):
            mentions[mentions.index(rival)] = _merged(rival, candidate, question, sheet)
    mentions.sort(key=lambda mention: mention.start)
    operations = [each for each in operations if not any(m.overlaps(each) and m.kind in _HIDING for m in mentions)]
    return Reading(question, sheet, mentions, operations, *_left_over(question, mentions, operations, sheet))


def _merged(kept: Mention, other: Mention, question: str, sheet: Sheet) -> Mention:
    if kept.kind == other.kind:
        return replace(kept, columns=tuple(dict.fromkeys(kept.columns + other.columns)))
    if (kept.kind, other.kind) == ("column", "value"):  # "in Sales" is the department, "total sales" the column
        before, after = question[: kept.start], content_stems(question[kept.end :][:20])
        is_value = re.search(r"(?i)\b(?:in|from|are|is) (?:the )?$", before) or after & content_stems(
            other.columns[0].name
        )
        return other if is_value else kept
    return kept


def _occurrences(phrase: str, question: str) -> Iterator[re.Match[str]]:
    """Whole words, in the singular or the plural. Korean may have anything joined on, which is then left over."""
    pieces = re.findall(r"[^\W_]+|[#%+]", phrase)
    if not pieces:
        return
    *leading, last = map(re.escape, pieces)
    if last.isascii() and last.isalpha() and len(last) > 2:
        root = re.sub(r"(?i)(?:ies|y|(?<=[sxh])es|(?<!s)s)$", "", last)
        last = root + ("(?:ys?|ies)" if re.search("(?i)(?:y|ies)$", last) else "(?:e?s)?")
    korean_start, korean_end = (not phrase[index].isascii() and len(phrase) > 1 for index in (0, -1))
    start = "" if korean_start else r"(?<![^\W_])(?<![A-Za-z]['’])"
    end = "" if korean_end else r"(?![A-Za-z\d])(?![-.]\d)" if phrase.isascii() else r"(?=[은는이가을를의에별]|\W|$)"
    body = r"[\W_]{0,3}".join([*leading, last])
    yield from re.finditer(f"(?i){start}{body}{end}", question)


def _columns(question: str, sheet: Sheet) -> Iterator[Mention]:
    asked = words(question)
    for column in sheet.columns:
        spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", column.name)
        bare = re.sub(r"\s*[(\[].*", "", spaced) or spaced
        for phrase in {spaced, bare} if content_stems(bare) else ():
            yield from (Mention("column", *each.span(), each[0], (column,)) for each in _occurrences(phrase, question))
        named = [word.stem for word in words(bare) if word.is_content]
        telling = [stem for stem in named if stem not in vocabulary.GENERIC]
        parts = {*named[-1:], *(telling if len(telling) == 1 else [])} - {"no", "number", "total", "count"}
        parts |= set(named) if {word.stem for word in asked} >= set(named) else set()
        for word in asked:
            joined = (
                not word.text.isascii() and len(word.stem) > 1 and re.fullmatch(f".+{word.stem}|{word.stem}.", bare)
            )
            if word.is_content and (word.stem in parts or joined):
                yield Mention("part", word.start, word.end, word.text, (column,))
    measures = [column for column in sheet.columns if column.is_measure]
    for hint, names in vocabulary.HINTS.items():
        meant = (tuple(each for each in measures if re.search(name, each.name, re.IGNORECASE)) for name in names)
        if columns := next(filter(None, meant), None):
            yield from (Mention("hint", *found.span(), found[0], columns) for found in hint.finditer(question))
    for word in asked:  # "how many km"
        unit = unit_at(word.text, whole=True)
        if word.is_content and (columns := tuple(each for each in measures if unit in each.units - _TIMES)):
            yield Mention("hint", word.start, word.end, word.text, columns)


def _values(question: str, sheet: Sheet) -> Iterator[Mention]:
    squeezed = _squeezed(question)
    for column in sheet.columns:
        if column.is_measure or column.is_date or column.is_yes_or_no:
            continue
        for cell in dict.fromkeys(column.cells):
            short = re.sub(r"(?<=[가-힣]{2})[팀부]$", "", cell)
            if not 0 < len(cell) <= _LONGEST_VALUE or _squeezed(short).rstrip("eisy") not in squeezed:
                continue
            for found in (found for phrase in {cell, short} for found in _occurrences(phrase, question)):
                # "IT", "US" and "A" are values only when written so, and a bare number only beside its column.
                is_small_word = found[0].casefold() in STOP_WORDS and (found[0] != cell or found.start() == 0)
                if not is_small_word and not cell.isdigit():
                    yield Mention("value", *found.span(), cell, (column,))


def _squeezed(text: str) -> str:
    return re.sub(r"[\W_]", "", text.casefold())


def _comparisons(question: str, sheet: Sheet) -> Iterator[Mention]:
    if any(column.is_date for column in sheet.columns):
        for period in periods(question):
            label = question[period.start : period.end]
            yield _with_relation(Mention("period", period.start, period.end, label, period=period), question)
    if none_left := re.search(r"(?i)out of(?= stock)", question):
        yield Mention("number", *none_left.span(), "0", number=Quantity(Decimal(0), "", *none_left.span()))
    for number in quantities(question):
        if number.unit != "month of the year":
            start = number.start - (question[: number.start][-1:] == "#")
            counter = re.match("[개명건점]?", question[number.end :])
            end = number.end + (counter.end() if counter else 0)
            yield _with_relation(Mention("number", start, end, question[start:end], number=number), question)


def _with_relation(mention: Mention, question: str) -> Mention:
    before, after = question[: mention.start], question[mention.end :]
    if closing := re.search(r"(?i)\b(?:between|from) \S+(?: \S+){0,2} ((?:and|to) )$", before):
        return replace(mention, start=closing.start(1), relation="≤")
    for relation, pattern in vocabulary.RELATIONS_BEFORE.items():
        if found := re.search(rf"(?i)(?<![a-z])(?:{pattern}) ?$", before):
            opens_nothing = found[0].lower() == "from " and not re.match(r"(?i) (?:to|until|through|on)", after)
            return replace(mention, start=found.start(), relation="=" if opens_nothing else relation)
    for relation, pattern in vocabulary.RELATIONS_AFTER.items():
        if found := re.match(rf"(?i) ?(?:{pattern})", after):
            return replace(mention, end=mention.end + found.end(), relation=relation)
    return mention


def _table(question: str, table: Table) -> Iterator[Mention]:
    names = table_names(table)
    for name in names:
        yield from (Mention("table", *found.span(), found[0]) for found in _occurrences(name, question))
    stems = content_stems(" ".join(names[2:]))
    for word in words(question):
        joined = not word.text.isascii() and len(word.stem) > 1 and word.stem in "".join(names[2:])
        if word.is_content and (word.stem in stems or joined):
            yield Mention("table", word.start, word.end, word.text)


def _left_over(
    question: str, mentions: list[Mention], operations: list[Mention], sheet: Sheet
) -> tuple[list[Word], list[Word]]:
    rest = question
    for mention in mentions + operations:
        rest = rest[: mention.start] + " " * (mention.end - mention.start) + rest[mention.end :]
    blocked = [found.span() for found in vocabulary.UNSUPPORTED.finditer(rest)]
    about_people = vocabulary.ABOUT_PEOPLE.search(" ".join([*table_names(sheet.table), *sheet.table.columns]))
    harmless = vocabulary.FILLER | vocabulary.THINGS | (vocabulary.PEOPLE if about_people else frozenset())
    unknown, unsupported = [], []
    for word in words(rest):
        if any(start < word.end and word.start < end for start, end in blocked):
            unsupported.append(word)
        elif word.is_content and word.stem not in harmless and not _links(word, question, mentions):
            unknown.append(word)
    return unknown, unsupported


def _links(word: Word, question: str, mentions: list[Mention]) -> bool:
    """A verb that ties a named value or amount to the rows: "work in Sales", "did Ann sell", "units sold"."""
    values = [mention for mention in mentions if mention.kind == "value"]
    has_amount = any(each.names_a_column and each.columns[0].is_measure for each in mentions)
    if vocabulary.KOREAN_LINKING.fullmatch(word.text):
        return bool(values or has_amount)
    if word.stem not in vocabulary.LINKING:
        return False
    leads_to_a_value = any(
        re.fullmatch(r"(?i) (?:in|at|for|by|to|on) (?:the )?", question[word.end : v.start]) for v in values
    )
    is_active = re.search(r"(?i)\b(?:did|do|does|has|who|which)\b", question[: word.start])
    is_plain = word.stem in content_stems("make place") or (has_amount and word.stem in content_stems("sell"))
    return bool(
        leads_to_a_value or is_plain or (is_active and word.stem not in ("ship", "pay") and (values or has_amount))
    )
