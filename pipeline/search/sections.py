"""Widens the passages that were found into whole sections, for a reader with room for many."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import replace
from itertools import chain, zip_longest

from pipeline.language.passages import section_of
from pipeline.library.library import Library
from pipeline.records import Passage, passage_key
from pipeline.search.ranking import Ranking, together

_WIDENED = 16  # passages found
_REACH = 12  # passages on either side

# A neighbour counts as a hit of a worse rank: this many times as far down, for each step away.
_STEP_AFTER = 0.8
_STEP_BEFORE = 1.2
_STEP_OUT = 5.0  # into another section


def widened(
    rankings: list[Ranking],
    library: Library,
    fitting: Callable[[list[Passage]], list[Passage]],
    read: Collection[int],
    rejected: Collection[int],
) -> Ranking:
    """Keeps as much as is `fitting`. The search left the `rejected` out, but they stand in their sections."""
    kept = fitting([each for each in _best_first(rankings, library, read) if each["id"] not in rejected])
    found, shown = together(rankings), set(map(passage_key, kept))
    for candidate in found.candidates:
        if passage_key(candidate["passage"]) in shown:
            candidate["dropped"] = None
        else:
            candidate["dropped"] = candidate["dropped"] or "no room in the language model's prompt"
    return replace(found, kept=kept) if kept or read else found


def _best_first(rankings: Sequence[Ranking], library: Library, read: Collection[int]) -> list[Passage]:
    """The searches take turns. A hit that has been `read` already is passed over."""
    found = {passage_key(each): each for each in chain(*zip_longest(*map(_in_order, rankings))) if each}
    hits = [each for each in found.values() if each["origin"] == "web" or each["id"] not in read]
    ranked = [(float(rank), each) for rank, each in enumerate(hits, 1)]
    for rank, hit in ranked[:_WIDENED]:
        ranked += [(rank * farness, found.get(passage_key(each), each)) for farness, each in _around(hit, library)]
    return list({passage_key(each): each for _, each in sorted(ranked, key=lambda each: each[0])}.values())


def _in_order(ranking: Ranking) -> list[Passage]:
    rest = (each["passage"] for each in ranking.candidates if each["dropped"] not in (None, "expired"))
    return [*ranking.kept, *rest]


def _around(hit: Passage, library: Library) -> Iterator[tuple[float, Passage]]:
    """A spreadsheet's row has no context in the rows beside it."""
    if hit["origin"] == "web" or (hit["row"] and not (hit["page"] or hit["heading"])):
        return
    stored = library.passages_around(hit["id"], _REACH, _REACH)
    for direction, step in ((1, _STEP_AFTER), (-1, _STEP_BEFORE)):
        farness, at = 1.0, direction
        while at in stored:
            is_alike = section_of(stored[at]) == section_of(stored.get(at - direction, hit))
            farness += step if is_alike else _STEP_OUT
            yield farness, stored[at]
            at += direction
