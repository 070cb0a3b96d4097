"""Completes each block's path, once the whole document is known."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import pairwise

from pipeline.readers.owners.clauses import clauses
from pipeline.readers.owners.dialogue import questions, speakers
from pipeline.readers.owners.forms import form_owners
from pipeline.records import PATH_SEPARATOR, Block


def with_owners(
    blocks: list[Block], section_starts: list[int], labels: Mapping[int, tuple[str, ...]]
) -> Iterator[Block]:
    """No owner but a form's outlasts its section. `labels` end the paths of table rows, by the row's index."""
    edges = sorted({0, *section_starts, len(blocks)})
    sections = [range(start, end) for start, end in pairwise(edges)]
    numbered, asked = clauses(blocks, sections), questions(blocks, sections)
    owners, spoken = form_owners(blocks), speakers(blocks, sections)
    for index, block in enumerate(blocks):
        clause, question = numbered.get(index), asked.get(index)
        names = (
            *(clause.path if clause else ()),
            owners.get(index),
            question,
            spoken.get(index),
            *labels.get(index, ()),
        )
        if any(names):
            path = PATH_SEPARATOR.join(dict.fromkeys(filter(None, (*block.heading.split(PATH_SEPARATOR), *names))))
            opens = (
                bool(clause and clause.opens) or question == block.text or owners.get(index) != owners.get(index - 1)
            )
            block = replace(block, heading=path, opens=opens, kind="heading" if clause and clause.alone else block.kind)
        yield block
