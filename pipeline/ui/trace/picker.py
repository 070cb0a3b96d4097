"""Overrules a search and its grade by hand: which passages are kept, and whether they answer."""

from collections.abc import Collection
from dataclasses import dataclass

import streamlit as st

from pipeline.chats.records import Turn
from pipeline.graph.steps import SEARCH_LOCAL, SEARCH_WEB
from pipeline.library.library import Library
from pipeline.records import Candidate, Passage, Scope, passage_key
from pipeline.search.ranking import ranked
from pipeline.ui import locations, text
from pipeline.ui.language import _, said
from pipeline.ui.trace import choice_words

_UNKEPT_OFFERED = 20  # each is a stop for the Tab key
_UNSCROLLED = 4


@dataclass(frozen=True)
class Line:
    """`number` is what a pick holds: a document passage's id, or a web passage's position."""

    number: int
    passage: Passage
    place: tuple[int, float | None] | None  # its rank and score, if it was a candidate
    was_kept: bool
    is_usable: bool = True


def document_lines(turn: Turn, library: Library, scope: Scope) -> list[Line]:
    """Read from the library as it is now, so that a passage which has since gone cannot be picked."""
    searches = [step.update for step in turn.steps if step.node == SEARCH_LOCAL and step.status == "done"]
    kept = {each["id"] for update in searches[-1:] for each in update.get("passages", [])}
    places = _places(turn.found_by(SEARCH_LOCAL))
    passages = {each["id"]: each for each in choice_words.local_passages(turn)}
    usable = {each["id"] for each in library.current(library.passages(passages), scope)}
    return [
        Line(number, each, places.get(passage_key(each)), number in kept, number in usable)
        for number, each in passages.items()
    ]


def web_lines(turn: Turn) -> list[Line]:
    found = turn.found_by(SEARCH_WEB)
    places = _places(found)
    return [
        Line(at, each["passage"], places[passage_key(each["passage"])], not each["dropped"])
        for at, each in enumerate(found)
    ]


def pick_passages(lines: list[Line], picked: Collection[int] | None, label: str, key: str) -> list[int] | None:
    ways = {False: said(choice_words.SEARCH_KEEPS), True: _("Pick by hand")}
    if not st.radio(label, list(ways), int(picked is not None), ways.__getitem__, key=key, horizontal=True):
        return None
    ticked = {each.number for each in lines if each.was_kept} if picked is None else set(picked)
    by_rank = sorted(lines, key=lambda each: each.place[0] if each.place else len(lines) + 1)
    offered = [each for at, each in enumerate(by_rank) if at < _UNKEPT_OFFERED or each.number in ticked]
    if ticked - {each.number for each in lines if each.is_usable}:
        st.caption(_("A passage whose document has changed, has expired or is not searched cannot be kept."))
    with st.container(height=240 if len(offered) > _UNSCROLLED else "content", border=True, gap="xsmall"):
        return sorted(each.number for each in offered if _checkbox(each, each.number in ticked, key))


def pick_flag(flag: int | None, label: str, key: str) -> int | None:
    flags = list(choice_words.FLAGS)
    names = [text.label(said(each)) for each in choice_words.FLAGS.values()]
    return flags[st.radio(label, range(len(flags)), flags.index(flag), names.__getitem__, key=key, horizontal=True)]


def _checkbox(line: Line, is_ticked: bool, key: str) -> bool:
    rank, score = line.place or (None, None)
    title = text.label(f"{rank}. {locations.place(line.passage)}" if rank else locations.place(line.passage), 60)
    scored = "" if score is None else " · " + _("score {score:.2f}", score=score)
    label = f"**{title}**{scored}  \n{text.label(line.passage['text'], 110)}"
    own_key = f"{key}_{line.number}_{line.is_usable}"
    return st.checkbox(label, is_ticked and line.is_usable, key=own_key, disabled=not line.is_usable)


def _places(found: list[Candidate]) -> dict[tuple[str, int], tuple[int, float | None]]:
    return {passage_key(each["passage"]): (rank, each["score"]) for rank, each in enumerate(ranked(found), 1)}
