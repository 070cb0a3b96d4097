"""Whose form a block is on, where a file holds the same form filled in for several people."""

import re
from collections import Counter, defaultdict
from itertools import groupby

from pipeline.records import Block

_FIELD = re.compile(r"([^\W\d][^:|\n]{0,30}): ([^|\n]{1,80})")
_WORDS = re.compile(r"[^\W\d]+(?:[ .'’-]+[^\W\d]+){0,3}")
_FEWEST_FIELDS = 3
_MOST_NAMES = 4

Fields = dict[str, str]


def form_owners(blocks: list[Block]) -> dict[int, str]:
    """An owner has the form's page, and the sections that come again with each copy of the form."""
    copies = _copies(blocks)
    if len(copies) < 2:
        return {}
    starts = [_page_start(blocks, index, copies) for index in copies]
    spans = [range(start, end) for start, end in zip(starts, [*starts[1:], len(blocks)], strict=True)]
    paths = Counter(path for span in spans for path in {blocks[index].heading for index in span})
    owners: dict[int, str] = {}
    for (form, fields), span in zip(copies.items(), spans, strict=True):
        name, page = _owner(fields, list(copies.values())[:20]), blocks[form].page
        for index in span:
            block = blocks[index]
            if block.heading == blocks[form].heading or paths[block.heading] > 1 or (page and block.page == page):
                owners[index] = name
    return owners


def _copies(blocks: list[Block]) -> dict[int, Fields]:
    """The copies of the form that comes most often, by their first block."""
    forms: dict[tuple[str, ...], dict[int, Fields]] = defaultdict(dict)
    for filled, run in groupby(enumerate(map(_fields, blocks)), key=lambda each: bool(each[1])):
        found: list[tuple[int, Fields]] = []
        for index, fields in run if filled else ():
            if not found or fields.keys() & found[-1][1].keys():
                found.append((index, {}))
            found[-1][1].update(fields)
        for index, fields in found:
            if len(fields) >= _FEWEST_FIELDS:
                forms[tuple(fields)[:_FEWEST_FIELDS]][index] = fields
    return max(forms.values(), key=len, default={})


def _fields(block: Block) -> Fields:
    if block.row:
        cells = block.row["cells"]
        return {cells[0]: cells[1]} if len(cells) == 2 and all(cells) and block.text == " | ".join(cells) else {}
    found = [_FIELD.fullmatch(line) for line in block.text.split("\n", 40)] if block.kind == "text" else []
    return {each[1]: each[2] for each in found if each and each[2][-1] not in ".?!"} if all(found) else {}


def _page_start(blocks: list[Block], index: int, copies: dict[int, Fields]) -> int:
    """What stands above a form on its page is part of it, unless another copy does."""
    start = index
    while blocks[index].page and start and blocks[start - 1].page == blocks[index].page:
        start -= 1
        if start in copies:
            return index
    return start


def _owner(fields: Fields, copies: list[Fields]) -> str:
    """The first value that tells the copies apart, then the other names that do."""
    own = [value for label, value in fields.items() if any(copy.get(label) != value for copy in copies)]
    return ", ".join([*own[:1], *filter(_WORDS.fullmatch, own[1:])][:_MOST_NAMES])
