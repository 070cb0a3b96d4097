"""Keeps the passages that the user picked, in place of those that the search would keep."""

from collections.abc import Sequence
from dataclasses import replace

from pipeline.library.library import Library
from pipeline.notes import counted
from pipeline.records import Scope
from pipeline.search.ranking import Ranking, unsearched

NOT_PICKED = "not picked"


def with_picked(ranking: Ranking, picked: Sequence[int] | None, library: Library, scope: Scope | None) -> Ranking:
    """A picked passage counts even if this search did not find it, but not once it is out of scope or expired."""
    if picked is None:
        return ranking
    usable = {each["id"]: each for each in library.current(library.passages(picked), scope)}
    found = {each["passage"]["id"] for each in ranking.candidates}
    unfound = [unsearched(each) for number, each in usable.items() if number not in found]
    candidates = [each.copy() for each in ranking.candidates + unfound]
    for each in candidates:
        each["dropped"] = None if each["passage"]["id"] in usable else each["dropped"] or NOT_PICKED
    kept = sorted((each for each in candidates if not each["dropped"]), key=lambda each: -(each["score"] or 0))
    notes = list(ranking.notes)
    if gone := len(set(picked)) - len(usable):
        notes.append(
            counted(
                "{count} passage that you picked was left out: its document has changed, expired or is not searched.",
                "{count} passages that you picked were left out: their documents have changed, expired or are not "
                "searched.",
                gone,
            )
        )
    return replace(ranking, kept=[each["passage"] for each in kept], candidates=candidates, notes=notes)
