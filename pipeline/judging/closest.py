"""What to offer for reading when there is no clear answer."""

from collections.abc import Sequence

from pipeline.language.passages import cite
from pipeline.library.library import Library
from pipeline.records import Citation, Passage

MOST_OFFERED = 3
LONGEST = 1200  # characters
_REACH = (1, -1, 2, -2, 3)  # what follows a passage more often completes it than what goes before


def closest_passages(near: Sequence[Passage], library: Library) -> list[Citation]:
    """`near` comes best first. Each is offered with as much of the text around it as fits."""
    offered: list[Citation] = []
    shown: set[int] = set()
    for passage in near:
        if passage["id"] not in shown and len(offered) < MOST_OFFERED:
            around = _widened(passage, library, shown)
            shown |= {each["id"] for each in around}
            offered.append(cite(passage, "\n\n".join(each["text"] for each in around)[:LONGEST]))
    return offered


def _widened(passage: Passage, library: Library, shown: set[int]) -> list[Passage]:
    run, room = {passage["id"]: passage}, LONGEST - len(passage["text"])
    around = library.passages_around(passage["id"], -min(_REACH), max(_REACH))
    for each in (around[step] for step in _REACH if step in around):
        touches = each["id"] - 1 in run or each["id"] + 1 in run
        is_alike = bool(each["row"]) == bool(passage["row"])
        if touches and is_alike and each["id"] not in shown and len(each["text"]) + 2 <= room:
            run[each["id"]] = each
            room -= len(each["text"]) + 2
    return [run[number] for number in sorted(run)]
