"""What the ranker is shown of a question and a table, as numbers. No feature stands for a word."""

import datetime
import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np

from pipeline.language.words import words
from pipeline.models.protocols import Vectors
from pipeline.tables.doubts import Stop
from pipeline.tables.ranker.candidates import Filters, Head, needs_of
from pipeline.tables.ranker.linking import Linking
from pipeline.tables.ranker.parts import ROLES, Earlier, Part, parts_of
from pipeline.tables.sheets.amounts import CURRENCIES, read_loosely
from pipeline.tables.sheets.columns import Column
from pipeline.tables.sheets.sheet import Sheet
from pipeline.tables.sheets.spelling import key_of, plain

Arrays = dict[str, Any]

REACH = 4  # words; a word's place is told up to this far from where a part is said
_MOST_COLUMNS = 20
_EVIDENCE = (
    *("whole", "partial", "by meaning", "by sound", "covered", "likeness", "lead", "as written", "clean", "inside"),
    *("leading", "item", "values", "like a row", "number", "month", "in range", "a cell", "same unit", "other unit"),
    *("period", "day", "zero", "mean", "unsaid", "earlier", "earlier answer", "as the whole"),
)


@dataclass(frozen=True)
class Scene:
    """A question on a table. In `arrays`, the last two columns stand for the table itself and for no column."""

    sheet: Sheet
    columns: list[Column]
    parts: list[Part]
    arrays: Arrays


def scene_of(question: Linking, earlier: Earlier | None, today: datetime.date) -> Scene:
    """`earlier` may be of another table, which is a sign too."""
    sheet, own = question.sheet, earlier if earlier and earlier.plan.table == question.sheet.table.id else None
    titles = [*(each.title for each in sheet.columns), sheet.subject]
    examples = [*map(_examples, sheet.columns), ", ".join(titles[:12])]
    vectors = question.meaning.vectors([*titles, *examples]).reshape(2, len(titles), -1)
    links = _links(question, titles, vectors)
    fit = {each: (links[n, :, 1] + links[n, :, 2] + links[n, :, 5]).max() for n, each in enumerate(sheet.columns)}
    needed = {
        *sheet.labels,
        *(each for each in sheet.columns if own and each.name in (*own.plan.columns, own.plan.group)),
    }
    likely = sorted(sheet.columns, key=lambda each: -fit[each])
    likely = [each for place, each in enumerate(likely) if place < _MOST_COLUMNS or each in needed]
    parts = parts_of(question, likely, own, today)
    columns = list(dict.fromkeys([*likely, *(each for part in parts for each in (part.column, part.second) if each)]))
    kept = [*map(sheet.columns.index, columns), len(sheet.columns)]
    links = np.pad(links[kept], [(0, 1), (0, 0), (0, 0)])
    index = {column: number for number, column in enumerate(columns)}
    of_parts = np.array([index[p.column] if p.column else len(columns) + (p.role != "table") for p in parts])
    filtered = {each.column for each in (*own.plan.where, *own.plan.within)} if own else set()
    described = [_of_column(each, sheet) for each in columns]
    arrays = {
        "word vectors": question.vectors,
        "words": _of_words(question, parts, [bool(earlier), bool(own)]),
        "column vectors": np.pad(np.concatenate(vectors[:, kept], axis=-1), [(0, 1), (0, 0)]),
        "columns": np.pad(
            np.array([[*each, 0] for each in described] + [[0] * len(described[0]) + [1]]), [(0, 1), (0, 0)]
        ),
        "links": links,
        "parts": np.array([_of_part(each, sheet, filtered) for each in parts]),
    }
    places = {
        "role": np.array([ROLES.index(each.role) for each in parts]),
        "column": of_parts,
        "second": np.array([index[each.second] if each.second else len(columns) + 1 for each in parts]),
        "place": _places(question, parts, links[of_parts]),
    }
    return Scene(sheet, columns, parts, {name: each.astype(np.float32) for name, each in arrays.items()} | places)


def _examples(column: Column) -> str:
    if column.is_measure or (column.is_date and column.variety > 0.2):
        return "amount" if column.is_measure else "date"
    return ", ".join(each[:24] for each in list(dict.fromkeys(column.sample))[:4]) or "-"


def _links(question: Linking, titles: list[str], vectors: Vectors) -> Vectors:
    """By column and word: how the word stands to the column's name and to its values."""
    asked, columns = question.words, question.sheet.columns
    own = [[word for word in words(plain(title)) if word.is_content][:12] or words(title) for title in titles]
    keys, everything = [key_of(word.text) for word in asked], key_of(question.text)
    of_title = vectors[0] @ question.vectors.T
    of_pairs = vectors[0] @ question.pairs.T
    found = np.zeros((len(titles), len(asked), 16), dtype=np.float32)
    for number, (title, parts) in enumerate(zip(titles, own, strict=True)):
        key, stems = key_of(title), {word.stem for word in parts}
        shared = np.array([word.stem in stems for word in asked])
        is_inside = np.array([len(each) > 1 + each.isascii() and (each in key or key in each) for each in keys])
        starts = [
            any(len(s) > 2 and (w.stem.startswith(s) or s.startswith(w.stem[:5])) for s in stems) and len(w.stem) > 2
            for w in asked
        ]
        covered = len(stems & {word.stem for word in asked}) / max(1, len(stems))
        of_words = (question.meaning.vectors([word.text for word in parts] or [title]) @ question.vectors.T).max(axis=0)
        is_whole = len(key) > 1 and key in everything
        found[number, :, :9] = np.transpose(
            [shared, shared * covered, is_inside * (0.5 + 0.5 * is_whole), starts, of_words, of_title[number],
             of_pairs[number], np.roll(of_pairs[number], 1), vectors[1, number] @ question.vectors.T]
        )  # fmt: skip
    found[..., 9] = found[..., 0] / np.maximum(1, found[..., 0].sum(axis=0))
    found[..., 10] = of_title - of_title.max(axis=0)
    found[..., 11] = found[..., 1].max(axis=1, keepdims=True)
    found[..., 12] = of_title.max(axis=1, keepdims=True)
    for link in question.links:
        inside = [link.start < word.end and word.start < link.end for word in asked]
        if "whole" in link.evidence:
            kind, strength = 13, 1.0
        elif "partial" in link.evidence:
            kind, strength = 14, link.evidence["covered"]
        else:
            kind, strength = 15, link.evidence["likeness"]
        row = found[columns.index(link.column), :, kind]
        row[inside] = np.maximum(row[inside], strength)
    return found


def _of_words(question: Linking, parts: Sequence[Part], chat: list[bool]) -> Vectors:
    found, rows = question.words, []
    spans = [{part.span for part in parts if part.span and kind in part.evidence} for kind in ("number", "period")]
    are_everyday = question.meaning.are_everyday([word.text for word in found])
    for number, (word, is_everyday) in enumerate(zip(found, are_everyday, strict=True)):
        text = word.text
        rows.append(
            [
                *(text.isdigit(), text.isdigit() and len(text) == 4, any(map(str.isdigit, text)), not text.isascii()),
                *(word.is_content, is_everyday, number > 0 and text.istitle(), text.isupper(), min(len(text), 10) / 10),
                *(number == 0, number == len(found) - 1, number > 0 and found[number - 1].end == word.start),
                *(any(start < word.end and word.start < end for start, end in each) for each in spans),
                *chat,
                math.log(len(found)) / 3,
            ]
        )
    return np.array(rows)


def _of_column(column: Column, sheet: Sheet) -> list[float]:
    amounts = [each.value for each in map(read_loosely, column.sample[:12]) if each and column.is_numeric]
    sizes = {each: _size(each) for each in sheet.measures}
    rising = falling = 0.0
    with suppress(Stop):
        if column.is_numeric or column.is_date:
            steps = np.diff(column.scale[:200])
            rising, falling = (steps >= 0).mean(), (steps <= 0).mean()
    return [
        *(column.is_measure, column.is_numeric, column.is_date, column.is_years, column.holds_names),
        *(column.holds_codes, column.is_yes_or_no, column.is_identifier, column.holds_ranges, column.is_quantity),
        *(
            column is sheet.labels[0],
            column in sheet.labels,
            column is sheet.columns[0],
            column.name.startswith("Column "),
        ),
        *(column.variety, column.variety == 1, math.log1p(len(column.values)) / 6, len(column.values) < 2),
        *(len(column.groups.get("", ())) / len(column.cells), min(60, sum(map(len, column.sample[:5])) / 5) / 30),
        *(
            bool(column.units & CURRENCIES),
            "percent" in column.units,
            any(each % 1 for each in amounts if abs(each) < 1e15),
        ),
        *(sizes.get(column, 0) / 6, column in sizes and sizes[column] == max(sizes.values())),
        *(column in sheet.measures[-1:], column.is_measure / max(1, len(sizes)), rising, falling),
    ]


def _size(column: Column) -> float:
    amounts = [abs(float(each.value)) for each in map(read_loosely, column.sample[:12]) if each]
    return min(12, math.log10(1 + sum(amounts) / max(1, len(amounts))))


def _of_part(part: Part, sheet: Sheet, filtered_earlier: set[str]) -> list[float]:
    is_filter, runs_backwards = bool(part.conditions), False
    if part.role in ("first", "last", "next", "previous"):
        dates = next((each for each in sheet.columns if each.is_date), None)
        with suppress(Stop):
            runs_backwards = bool(dates and np.nansum(np.sign(np.diff(dates.scale))) < -len(dates.cells) / 3)
    return [
        *(part.evidence.get(each, 0) for each in _EVIDENCE),
        *(is_filter * each for each in _of_rows(part.rows, sheet)),
        bool(part.span),
        min(20, part.span[1] - part.span[0]) / 10 if part.span else 0,
        bool(part.column and part.column.name in filtered_earlier),
        runs_backwards,
    ]


def _of_rows(rows: int, sheet: Sheet) -> list[float]:
    count, size = rows.bit_count(), len(sheet.passages)
    return [count == 0, count == 1, count == 2, count == size, count / size, math.log1p(count) / 5]


def _places(question: Linking, parts: Sequence[Part], links: Vectors) -> Any:
    """By part and word: how far the word is from the part's own words, or else from its column's."""
    starts, ends = (np.array([getattr(word, end) for word in question.words]) for end in ("start", "end"))
    numbers, found = np.arange(len(starts)), []
    for part, strength in zip(parts, links[..., 1] + links[..., 2] + links[..., 5], strict=True):
        own = (
            numbers[(starts < part.span[1]) & (ends > part.span[0])]
            if part.span
            else numbers[strength >= max(0.35, strength.max() - 0.3)]
        )
        if len(own):
            away = numbers - own[np.abs(numbers[:, None] - own).argmin(axis=1)]
            found.append(1 + REACH + away.clip(-REACH, REACH) + (2 * REACH + 1) * bool(part.span))
        else:
            found.append(0 * numbers)
    return np.array(found)


def of_plans(scene: Scene, filters: Sequence[Filters], heads: Sequence[Head]) -> Arrays:
    """Which parts each has, which columns they share, and which can go together."""
    sheet, index = scene.sheet, {column: number for number, column in enumerate(scene.columns)}
    filtered, given = np.zeros((3, len(filters), len(index))), np.zeros((2, len(heads), len(index)))
    for row, each in enumerate(filters):
        for first, *others in each.groups:
            filtered[2 if first.role != "=" else int(bool(others)), row, index[first.column]] = 1  # type: ignore[index]
    for row, head in enumerate(heads):
        for part in (each for each in head if each.column):
            given[int(part.role == "group"), row, index[part.column]] = 1  # type: ignore[index]
    sides, filtering, whole = np.array(
        [(f.has_sides, any(g[0].role != "within" for g in f.groups), f.has_a_whole) for f in filters]
    ).T[..., None]
    needs_sides, needs_filter, takes_whole = np.array(list(map(needs_of, heads))).T
    arrays = {
        "of filters": membership(scene, [each.parts for each in filters]),
        "of heads": membership(scene, [(scene.parts[0], *each) for each in heads]),
        "filters": np.array(
            [[*_of_rows(each.rows, sheet), len(each.groups) / 2, each.has_sides, _is_idle(each)] for each in filters]
        ),
        "shared": np.einsum("afc,bhc->fhab", filtered, given).reshape(len(filters), len(heads), -1),
        "barred": (needs_sides & ~sides) | (needs_filter & ~filtering) | (whole & ~takes_whole),
    }
    return {name: each.astype(np.float32) for name, each in arrays.items()}


def _is_idle(filters: Filters) -> bool:
    """Whether one filter alone keeps the same rows."""
    return len(filters.groups) > 1 and any(part.rows == filters.rows for part in filters.parts)


def membership(scene: Scene, sets: Sequence[Sequence[Part]]) -> Vectors:
    index = {part: number for number, part in enumerate(scene.parts)}
    found = np.zeros((len(sets), len(scene.parts)), np.float32)
    found[[row for row, each in enumerate(sets) for _ in each], [index[part] for each in sets for part in each]] = 1
    return found
