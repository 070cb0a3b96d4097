"""Numbered articles and clauses, which open a paragraph instead of standing above it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise
from statistics import median
from typing import NamedTuple

from pipeline.readers.text.wrapping import is_caption
from pipeline.records import Block

_KOREAN = re.compile(r"제 ?(?P<number>\d{1,4}) ?(?P<unit>[편장절관조])(?:의 ?\d+)?(?=[\s(\[【]|$)")
_KOREAN_UNITS = "편장절관조"  # from the widest
_WORDED = re.compile(r"(?P<unit>[A-Z][A-Za-z]{2,11}|§) ?(?P<number>\d{1,3}(?:\.\d{1,3})*|(?<= )[IVXL]{1,7})(?:[.:]|\b)")
_BARE = re.compile(r"(?P<unit>)(?P<number>\d{1,2}(?:\.\d{1,2})+|\d{1,2}(?=[.)]))[.)]?(?=\s)")
_BRACKETED = re.compile(r"[(\[【](?:[^()\[\]【】]|\([^()]*\)){2,80}[)\]】]")
_RUN_IN = re.compile(r"([^.:!?]{2,70})[.:](?:\s|$)")
_AMENDED = re.compile(r"\s*<[^<>]*>$")  # a statute's note of when it was changed
_ROMAN = {"I": 1, "V": 5, "X": 10, "L": 50}
_LONGEST_TITLE = 70
_CLAUSE_LENGTH = 200  # characters; shorter numbered paragraphs are a list, titled or not


class Place(NamedTuple):
    """`opens` marks a titled clause's first block, and `alone` one that holds nothing but the title."""

    path: tuple[str, ...]
    opens: bool = False
    alone: bool = False


@dataclass(frozen=True)
class _Label:
    unit: str
    number: tuple[int, ...]
    name: str
    title: str
    alone: bool

    @property
    def series(self) -> tuple[str, int]:
        return self.unit, len(self.number)

    def __str__(self) -> str:
        return (
            self.name + self.title
            if self.unit == "조" and self.title[:1] == "("
            else f"{self.name} {self.title}".strip()
        )


def nests_under(heading: str, above: str) -> bool:
    """For headings that look alike, as 2.1 and 2 may."""
    inner, outer = _label(heading), _label(above)
    return bool(inner and outer and _is_within(inner, outer))


def clauses(blocks: list[Block], sections: list[range]) -> dict[int, Place]:
    """The place of each block that is in a clause, by its index."""
    labels = _confirmed(dict(_labels(blocks)), blocks)
    places: dict[int, Place] = {}
    for section in sections if labels else ():
        stack: list[tuple[_Label, int]] = []
        for index in section:
            if label := labels.get(index):
                if _starts_over(stack, label):
                    stack = _new_part(blocks, index, section, places)
                stack = [*_around(stack, label), (label, blocks[index].depth)]
            elif blocks[index].kind == "text":  # text after a list is no longer in its last item
                stack = [(each, depth) for each, depth in stack if depth <= blocks[index].depth or each.alone]
            if stack:
                path = tuple(str(each) for each, _ in stack)
                places[index] = Place(path, bool(label and label.title), bool(label and label.alone))
    return places


def _labels(blocks: list[Block]) -> Iterator[tuple[int, _Label]]:
    """An item of a numbered list within a numbered list takes both numbers, as references to it do."""
    outer: dict[int, _Label | None] = {}
    for index, block in enumerate(blocks):
        label = _label(block.text) if block.kind in ("text", "item") else None
        if block.depth and block.kind == "item":
            if label and label.series == ("", 1) and (parent := outer.get(block.depth - 1)) and not parent.unit:
                number = parent.number + label.number
                label = replace(label, number=number, name=".".join(map(str, number)))
            outer[block.depth] = label
        if label:
            yield index, label


def _label(text: str) -> _Label | None:
    found = _KOREAN.match(text) or _WORDED.match(text) or _BARE.match(text)
    if not found or is_caption(text):
        return None
    rest = _AMENDED.sub("", text[found.end() : found.end() + 300]).lstrip(" -–—:")
    if rest[:1].islower() or rest[:1] in (",", ";", "%"):  # "Section 5 applies", "2.5 million"
        return None
    title, alone = _title(rest)
    if found["unit"] == "조" and not (rest[:1] in "([【" or alone):  # a reference at the start of a line
        return None
    digits = found["number"]
    number = tuple(map(int, digits.split("."))) if digits[0].isdigit() else (_from_roman(digits),)
    return _Label(found["unit"].lower(), number, found[0].rstrip(".:)"), title, alone)


def _title(rest: str) -> tuple[str, bool]:
    """The title, if the text starts with one, and whether that is all."""
    if found := _BRACKETED.match(rest):
        return found[0], found.end() == len(rest)
    if (found := _RUN_IN.match(rest)) and _is_capitalised(found[1]):
        return found[1], found.end() == len(rest)
    short = len(rest.split()) <= (3 if rest.isascii() else 6) and not re.search(r"[.,;:!?]", rest)
    return (rest, True) if len(rest) <= _LONGEST_TITLE and (short or _is_capitalised(rest)) else ("", False)


def _is_capitalised(text: str) -> bool:
    words = text.split()
    minor = all(len(word) <= 4 for word in words if word[0].islower())
    return text[:1].isupper() and minor and not words[-1].islower()


def _from_roman(numeral: str) -> int:
    values = [_ROMAN[letter] for letter in numeral]
    return sum(-value if value < after else value for value, after in zip(values, [*values[1:], 0], strict=True))


def _confirmed(labels: dict[int, _Label], blocks: list[Block]) -> dict[int, _Label]:
    """The labels that count on from one another, and are not merely a list's."""
    runs: list[list[int]] = []
    open_runs: dict[tuple[str, int], list[int]] = {}
    for index, label in labels.items():
        run = open_runs.get(label.series)
        if not run or not (label.unit or _follows(label.number, labels[run[-1]].number)):
            runs.append(run := [])
            open_runs[label.series] = run
        run.append(index)
    kept: dict[int, _Label] = {}
    for run in runs:
        heads = {index for index in run if labels[index].alone and _has_a_body(index, labels, blocks)}
        if _are_clauses(run, heads, labels, blocks):
            for index in run:
                label = labels[index]
                kept[index] = replace(label, title="", alone=False) if label.alone and index not in heads else label
    return kept


def _follows(number: tuple[int, ...], last: tuple[int, ...]) -> bool:
    next_part = number[:-1] > last[:-1] and number[-1] == 1
    return next_part or number == (*last[:-1], last[-1] + 1)


def _has_a_body(index: int, labels: dict[int, _Label], blocks: list[Block]) -> bool:
    if index + 1 == len(blocks) or blocks[index + 1].kind in ("code", "heading"):
        return False
    following = labels.get(index + 1)
    return not following or (following.series != labels[index].series and not _is_within(labels[index], following))


def _are_clauses(run: list[int], heads: set[int], labels: dict[int, _Label], blocks: list[Block]) -> bool:
    first = labels[run[0]]
    if first.unit and first.unit in _KOREAN_UNITS:
        return True
    if first.unit:
        counted = sum(_follows(labels[b].number, labels[a].number) for a, b in pairwise(run))
        return counted >= len(run) / 2
    if len(run) < 2 or len(first.number) > 1:
        return len(run) > 1
    titled = [len(blocks[index].text) for index in run if labels[index].title and not labels[index].alone]
    long = len(titled) if titled and median(titled) > _CLAUSE_LENGTH else 0
    return len(heads) + long > len(run) * 0.6


def _is_within(inner: _Label, outer: _Label) -> bool:
    if inner.unit and outer.unit and inner.unit in _KOREAN_UNITS and outer.unit in _KOREAN_UNITS:
        return _KOREAN_UNITS.index(inner.unit) > _KOREAN_UNITS.index(outer.unit)
    return len(inner.number) > len(outer.number) > 0 and inner.number[: len(outer.number)] == outer.number


def _around(stack: list[tuple[_Label, int]], label: _Label) -> list[tuple[_Label, int]]:
    """The open clauses that a new one does not close."""
    for position, (each, _) in enumerate(stack):
        if not _is_within(label, each) and (each.unit == label.unit or _is_within(each, label)):
            return stack[:position]
    return stack


def _starts_over(stack: list[tuple[_Label, int]], label: _Label) -> bool:
    """As the articles do in a statute's addenda, which belong to none of its chapters."""
    return label.unit == "조" and any(each.unit == "조" and label.number < each.number for each, _ in stack)


def _new_part(blocks: list[Block], index: int, section: range, places: dict[int, Place]) -> list[tuple[_Label, int]]:
    name = _AMENDED.sub("", blocks[index - 1].text) if index - 1 in section else ""
    if not name or len(name) > _LONGEST_TITLE or name.endswith("."):
        return []
    places[index - 1] = Place((name,), opens=True, alone=True)
    return [(_Label("part", (), name, "", True), 0)]
