"""A table of contents, which has the words of every question and the answer to none."""

from collections.abc import Set
from dataclasses import replace
from itertools import groupby

from pipeline.records import Block

_FEWEST_LINES = 2  # one link alone is a cross-reference, or a question that unfolds its answer


def set_aside(blocks: list[Block], entries: Set[int]) -> list[Block]:
    """`entries` are the indexes of the blocks that do nothing but point to another part of the document."""
    aside: set[int] = set()
    for _, group in groupby(enumerate(sorted(entries)), key=lambda each: each[1] - each[0]):
        run = [index for _, index in group]
        if sum(blocks[index].text.count("\n") + 1 for index in run) >= _FEWEST_LINES:
            aside.update(run)
            title, following = run[0] - 1, blocks[run[-1] + 1 : run[-1] + 2]
            if title > 0 and all(each.kind == "heading" for each in (blocks[title], *following)):
                aside.add(title)
    if not aside or len(aside) == len(blocks):
        return blocks
    return [replace(block, kind="aside") if index in aside else block for index, block in enumerate(blocks)]
