"""What a reader knows of a piece of text from the rest of its document."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import groupby

from pipeline.language.dates import date_stated
from pipeline.language.sentences import sentences
from pipeline.language.words import words
from pipeline.records import PATH_SEPARATOR, Block, Extraction

_LONGEST_LEAD_IN = 140  # characters
_MARK = re.compile(r"\W*\w{0,3}[^\w\s]*(?=\s)|\W")

_LONG_DOCUMENT = 60  # blocks
_COVER = 400  # characters
_SAMPLE = 400  # blocks
_RECURS = 3
_SUBJECT_WORDS = 3

_FEWEST_ENTRIES = 5
_LONGEST_ENTRY = 160
_LONGEST_TITLE = 20  # as in "Table of contents:"


def lead_ins(blocks: Sequence[Block]) -> Iterator[str]:
    """For each block, what governs it: the sentence before its list, and the item that it is nested in."""
    above: list[tuple[object, str]] = []  # each with its level: its depth, and the shape of its mark
    for block, before in zip(blocks, [None, *blocks], strict=False):
        if block.kind == "heading" or block.row or (before and before.heading != block.heading):
            above = []
        level = (block.depth, _shape_of_mark(block.text)) if block.kind == "item" else None
        is_within = block.kind == "code" or (level is None and block.depth > 0)
        if not is_within:
            levels = [each for each, _ in above]
            if level in levels:
                above = above[: levels.index(level)]
            elif level is None:
                above = []
        yield " ".join(text for _, text in above[-2:])
        if not is_within and block.kind in ("text", "item"):
            above.append((level, _clipped(block.text, is_item=bool(level))))


def _shape_of_mark(text: str) -> str:
    mark = found[0] if (found := _MARK.match(text)) else ""
    return re.sub(r"[①-⑳]", "①", re.sub(r"[가-힣]", "가", re.sub(r"[a-z]+", "a", re.sub(r"[0-9]+", "1", mark))))


def _clipped(text: str, *, is_item: bool) -> str:
    """An item's start says what it is about, and a paragraph's end what follows."""
    if is_item:
        line = " ".join(text[: 2 * _LONGEST_LEAD_IN].split())
        return line if len(line) <= _LONGEST_LEAD_IN else line[:_LONGEST_LEAD_IN].rpartition(" ")[0]
    line = " ".join(text[-2 * _LONGEST_LEAD_IN :].split())
    last = "".join(sentences(line)[-1:])
    return last if len(last) <= _LONGEST_LEAD_IN else last[-_LONGEST_LEAD_IN:].partition(" ")[2]


def date_of(block: Block) -> str | None:
    """Its own, as a message has, or that of the nearest heading with a date."""
    return block.date or _date_in_path(block.heading)


@lru_cache(maxsize=16)  # a long table asks once for each row
def _date_in_path(heading: str) -> str | None:
    return date_stated(*reversed(heading.split(PATH_SEPARATOR)))


def subject_of(extraction: Extraction) -> str:
    """What a long printed or untitled document is about, in case its name and title are codes.

    These are the words of its cover that it goes on using, and the word that it uses most.
    """
    blocks = extraction.blocks
    if len(blocks) < _LONG_DOCUMENT or (extraction.title and not blocks[0].page) or blocks[0].row:
        return ""
    counts = Counter(word for block in blocks[:: max(1, len(blocks) // _SAMPLE)] for word in set(_nouns(block.text)))
    cover = list(dict.fromkeys(_nouns(" ".join(block.text for block in blocks[:_LONG_DOCUMENT])[:_COVER])))
    recurring = sorted((each for each in cover if counts[each] >= _RECURS), key=lambda each: -len(each))
    chosen = [each for each in cover if each in recurring[:_SUBJECT_WORDS]]
    return " ".join(dict.fromkeys([*chosen, *(word for word, _ in counts.most_common(1))]))


def _nouns(text: str) -> list[str]:
    """Roughly: the longer words that say something, without Korean particles."""
    found = (each.text.lower() if each.text.isascii() else each.stem for each in words(text) if each.is_content)
    return [each for each in found if each.isalpha() and len(each.encode()) > 3]


def contents_entries(blocks: Sequence[Block]) -> set[int]:
    """The blocks of a table of contents that no reader marked: a run that repeats most of the later headings.

    A list that a sentence announces is none, even if each of its items has a section.
    """
    headings = {_bare(block.text): at for at, block in enumerate(blocks) if block.kind == "heading"}
    if len(headings) < _FEWEST_ENTRIES:
        return set()
    entries: set[int] = set()
    for is_short, group in groupby(range(len(blocks)), key=lambda at: _may_be_an_entry(blocks[at])):
        run = list(group)
        named = [at for at in run if headings.get(_bare(blocks[at].text), -1) > run[-1]] if is_short else []
        if len(named) < max(_FEWEST_ENTRIES, len(headings) / 4) or 2 * len(named) <= named[-1] - named[0]:
            continue
        before = blocks[named[0] - 1].text if named[0] else ""
        if not (before.endswith((".", ":")) and len(before) > _LONGEST_TITLE):
            entries.update(range(named[0], named[-1] + 1))
    return entries


def _may_be_an_entry(block: Block) -> bool:
    return block.kind in ("text", "item", "row") and len(block.text) <= _LONGEST_ENTRY


def _bare(text: str) -> str:
    """Without numbering, leaders and page numbers."""
    return re.sub(r"[\W\d_]", "", text.casefold())
