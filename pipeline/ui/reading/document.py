"""A window onto a document: a few pages or passages around one of them, so the cost does not grow with its length."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import streamlit as st

from pipeline.errors import ReadError
from pipeline.library.records import Document
from pipeline.library.view import LibraryView
from pipeline.ui import language, text
from pipeline.ui.inputs import bound
from pipeline.ui.language import _
from pipeline.ui.reading import pages
from pipeline.ui.reading.finding import show_find_box
from pipeline.ui.reading.prose import passages_html

PAGES_AROUND = 1
PASSAGES_AROUND = 30


@dataclass(frozen=True)
class Place:
    """Where to open a document, and what to highlight there."""

    passage_id: int | None = None
    page: int | None = None
    quote: str = ""
    as_text: bool = False  # also a PDF


def show_document(library: LibraryView, document: Document, place: Place | None = None) -> None:
    place = place or Place()
    key = f"reading_{document.id}_{abs(hash((document.stored_at, place)))}"
    original = library.original_path(document.id)
    pdf = original if original and original.suffix == ".pdf" else None
    with st.container(key="reading_frame", gap="xsmall"):
        with st.container(key="reading_find", horizontal=True, wrap=False, vertical_alignment="center", gap="xsmall"):
            if found := show_find_box(library, document, f"{key}_find"):
                place = Place(found[0]["id"], found[0]["page"], found[1])
        tools = st.container(key="reading_tools", horizontal=True, vertical_alignment="center", gap="xsmall")
        with tools:
            as_pages = pdf and _wants_pages(key, at_first=not place.as_text)
        window = _Window(f"{key}_{bool(as_pages)}_{abs(hash(place))}", tools)
        if pdf and as_pages:
            try:
                _show_pages(window, pdf, place)
            except ReadError as error:
                pages.show_problem(pdf, error)
        else:
            _show_passages(window, library, document, place)


@dataclass(frozen=True)
class _Window:
    key: str
    tools: st.delta_generator.DeltaGenerator

    def show(self, unit: str, start: int, count: int, around: int, draw: Callable[[int], None]) -> None:
        """`draw` gets the number, from 1, that the reader has moved to."""
        at = st.session_state.get(self._place, start)
        with self.tools:
            st.space("stretch")
            st.caption(unit, width="content")
            moving = bound(self.key, at, self._move)
            st.number_input(unit, 1, count, at, 1, width=130, label_visibility="collapsed", **moving)
            st.caption(f"/ {count:,}", width="content")
        with st.container(key="reading_body", gap="xsmall"):
            st.html(f'<span data-reading="{self.key}_{at}"></span>')  # reading.js scrolls whenever this changes
            self._show_step("reading_before", _("Read what comes before"), "expand_less", at - around - 1, count)
            draw(at)
            self._show_step("reading_on", _("Read on"), "expand_more", at + around + 1, count)

    def _show_step(self, key: str, label: str, icon: str, to: int, count: int) -> None:
        with st.container(horizontal_alignment="center"):
            if 1 <= to <= count:
                st.button(label, key, icon=f":material/{icon}:", size="small", on_click=self._move, args=[to])

    def _move(self, to: int) -> None:
        st.session_state[self._place] = to

    @property
    def _place(self) -> str:
        return f"{self.key} at"


def _wants_pages(key: str, *, at_first: bool) -> bool:
    as_pages, as_text = _("Pages"), _("Text")
    chosen = st.segmented_control(
        _("Show as"),
        [as_pages, as_text],
        default=as_pages if at_first else as_text,
        required=True,
        key=f"{key}_{language.current()}",
        size="small",
        label_visibility="collapsed",
    )
    return chosen == as_pages


def _show_pages(window: _Window, pdf: Path, place: Place) -> None:
    start = place.page or 1

    def quote_on(page: int) -> str:
        return place.quote if page == start else ""

    def draw(at: int) -> None:
        slots = {page: st.container() for page in range(max(1, at - PAGES_AROUND), min(count, at + PAGES_AROUND) + 1)}
        for page in sorted(slots, key=lambda page: page != at):  # the one that was asked for comes first
            with slots[page]:
                pages.show_page(pdf, page, quote_on(page), is_target=page == at)

    if place.quote:  # a page's own print is small in a pane
        st.html(f'<div class="plain-text reading-quote" tabindex="0"><mark>{text.html(place.quote)}</mark></div>')
    count = pages.picture(pdf, start, place.quote).page_count
    window.show(_("Page"), start, count, PAGES_AROUND, draw)


def _show_passages(window: _Window, library: LibraryView, document: Document, place: Place) -> None:
    first = library.first_passage_id(document.id)
    if first is None:
        st.caption(_("This document has no text."))
        return

    def draw(at: int) -> None:
        near = library.passages_around(first + at - 1, PASSAGES_AROUND, PASSAGES_AROUND)
        st.html(passages_html(list(near.values()), first + at - 1, place.passage_id, place.quote))

    window.show(_("Passage"), (place.passage_id or first) - first + 1, document.passages, PASSAGES_AROUND, draw)
