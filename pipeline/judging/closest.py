"""What to offer for reading when there is no clear answer."""

from collections.abc import Sequence

from pipeline.language.passages import cite
from pipeline.library.library import Library
from pipeline.records import Citation, Passage

MOST_OFFERED = 3
LONGEST = 1200  # characters
_REACH = (1, -1, 2, 3, -2, 4, 5, -3)  # what follows a passage more often completes it than what goes before


def closest_passages(near: Sequence[Passage], library: Library) -> list[Citation]:
    """`near` comes best first. Each is offered with as much of the text around it as fits, in one piece."""
    offered: list[Citation] = []
    shown: set[int] = set()
    for passage in near:
        if passage["id"] not in shown and len(offered) < MOST_OFFERED:
            first, *rest = around = _widened(passage, library, shown)
            shown |= {each["id"] for each in around}
            quote = first["text"] + "".join(f"{each['gap']}{each['text']}" for each in rest)
            offered.append(cite(passage, quote[:LONGEST]))
    return offered


def _widened(passage: Passage, library: Library, shown: set[int]) -> list[Passage]:
    around = library.passages_around(passage["id"], -min(_REACH), max(_REACH))
    run, room = {0: around.get(0, passage)}, LONGEST - len(passage["text"])
    for step in (each for each in _REACH if each in around and (each - 1 in run or each + 1 in run)):
        each, later = around[step], around[step + (step < 0)]
        is_alike = bool(each["row"]) == bool(passage["row"]) or each["heading"] == passage["heading"] != ""
        if is_alike and later.get("gap") is not None and each["id"] not in shown and len(each["text"]) + 2 <= room:
            run[step] = each
            room -= len(each["text"]) + 2
    return [run[step] for step in sorted(run)]
