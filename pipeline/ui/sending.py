"""Copying an answer, and ticking results for one Word document.

A tick holds no text, only what to look up at the download. So what has been erased meanwhile stays erased.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from urllib.parse import quote

import streamlit as st

from pipeline.chats.records import Turn
from pipeline.errors import GlassragError
from pipeline.export.pictures import pictures_of
from pipeline.export.text import with_sources
from pipeline.export.word import MEDIA_TYPE, Answered, Result, word_document
from pipeline.notes import counted, language_of
from pipeline.session import Session
from pipeline.ui import language
from pipeline.ui.inputs import bound
from pipeline.ui.language import _, said
from pipeline.ui.locations import located

_TICKED = "ticked for Word"


@dataclass(frozen=True)
class AnswerTick:
    turn_id: int

    def is_there(self, session: Session) -> bool:
        turn = session.chats.turn(self.turn_id, trace=False)
        return bool(turn and turn.citations)

    def result(self, session: Session) -> Result | None:
        turn = session.chats.turn(self.turn_id)
        return Answered(turn, list(pictures_of(turn.citations, session.library))) if turn else None


@dataclass(frozen=True)
class ComparisonTick:
    old: str
    new: str

    def is_there(self, session: Session) -> bool:
        return len(session.library.documents({"documents": [self.old, self.new]})) == 2

    def result(self, session: Session) -> Result | None:
        return session.compare(self.old, self.new)


@dataclass(frozen=True)
class GridTick:
    grid_id: int

    def is_there(self, session: Session) -> bool:
        return any(each.id == self.grid_id for each in session.grids.all())

    def result(self, session: Session) -> Result | None:
        return session.grids.get(self.grid_id)


Tick = AnswerTick | GridTick | ComparisonTick


def show_copy(turn: Turn) -> None:
    """sending.js does the copying."""
    copied = quote(with_sources(turn, partial(located, language=language_of(turn.query))), errors="replace")
    label, done, about = _("Copy"), _("Copied"), _("Copy the answer with its sources")
    st.html(
        f'<button class="copy" title="{about}" aria-live="polite" data-done="{done}" data-text="{copied}">'
        f"{label}</button>",
        width="content",
    )


def show_tick(tick: Tick, where: str = "") -> None:
    """`where` tells apart two boxes for one result."""
    ticked, name = _ticked(), f"for_word_{abs(hash(tick))}_{where}"

    def change(wanted: bool) -> None:
        ticked[:] = [each for each in ticked if each != tick] + [tick] * wanted

    st.checkbox(_("For Word"), tick in ticked, **bound(name, tick in ticked, change))


def show_ticked(session: Session) -> None:
    """Nothing, until something is ticked."""
    ticked = _ticked()
    ticked[:] = [each for each in ticked if each.is_there(session)]
    if not ticked:
        return
    with st.container(key="ticked_results", horizontal=True, vertical_alignment="center", gap="xsmall"):
        st.caption(said(counted("{count:,} result is ticked.", "{count:,} results are ticked.", len(ticked))))
        show_download(partial(_results, session, list(ticked)), "download_ticked")
        st.button(_("Clear all"), key="clear_ticked", type="tertiary", size="small", on_click=ticked.clear)


def show_download(results: Callable[[], Iterable[Result]], key: str) -> None:
    """The document is made at the click, on a thread that cannot tell the page's language."""
    chosen = language.current()
    st.download_button(
        _("Download as Word"),
        lambda: word_document(list(results()), chosen, partial(located, language=chosen)),
        file_name="glassrag.docx",
        mime=MEDIA_TYPE,
        key=key,
        icon=":material/download:",
        size="small",
        on_click="ignore",
    )


def _results(session: Session, ticked: Sequence[Tick]) -> Iterator[Result]:
    for tick in ticked:
        with suppress(GlassragError):  # removed in another tab since this one was drawn
            if result := tick.result(session):
                yield result


def _ticked() -> list[Tick]:
    return st.session_state.setdefault(_TICKED, [])
