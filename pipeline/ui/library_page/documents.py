"""The list of documents. The selection is a set of ids, so it holds when the page or the list changes."""

import re
from collections.abc import Callable, Container
from typing import Any, NamedTuple

import streamlit as st

from pipeline.library import wording
from pipeline.library.labels import TRUSTS
from pipeline.library.names import clean_name
from pipeline.library.records import Document
from pipeline.notes import Note, note
from pipeline.ui import text
from pipeline.ui.inputs import bound
from pipeline.ui.language import _, said
from pipeline.ui.library_page.dialogs import open_dialog
from pipeline.ui.widgets import paged

PAGE_SIZE = 20


class _Order(NamedTuple):
    label: Note
    key: Callable[[Document], Any]
    descending: bool = False


_ORDERS = (
    _Order(note("By name"), lambda each: re.sub(r"\d+", lambda number: number[0].zfill(20), each.name.casefold())),
    _Order(note("Last added first"), lambda each: (each.stored_at, each.id), descending=True),
    _Order(note("Newest date first"), lambda each: each.date or "", descending=True),
    _Order(note("Oldest date first"), lambda each: each.date or "9"),
    _Order(note("First to expire"), lambda each: each.valid_until or "9"),
    _Order(note("Most trusted first"), lambda each: TRUSTS.index(each.trust)),
    _Order(note("Largest first"), lambda each: each.size, descending=True),
)


def show_documents(documents: list[Document], shared: Container[str]) -> None:
    """`shared` are the collections that others can read."""
    found, filters = _filtered(documents)
    if not found:
        st.caption(_("No document's name or title matches."))
        return
    ticked: set[int] = st.session_state.setdefault("ticked", set())
    with st.container(horizontal=True, horizontal_alignment="distribute", vertical_alignment="center", gap="xsmall"):
        if own := [each.id for each in found if not each.is_shared]:  # what a search has hidden is never acted on
            _show_actions(own, ticked)
        # Above the rows, or the keyboard would pass through all of them on the way to each next page.
        listed = paged(found, PAGE_SIZE, f"page_{hash(filters)}")
    with st.container(key="document_rows", gap=None):
        for document in listed:
            _show_row(document, ticked, shared)


def _filtered(documents: list[Document]) -> tuple[list[Document], tuple[object, ...]]:
    """In order, and with the choices that led to them."""
    collections = sorted({each.collection for each in documents if each.collection})
    with st.container(horizontal=True, gap="xsmall", key="document_filters"):
        typed = st.text_input(
            _("Search"),
            key="document_search",
            type="search",
            placeholder=_("Search names and titles"),
            live=True,
            label_visibility="collapsed",
        )
        collection = None
        if collections:
            collection = st.selectbox(
                _("Collection"),
                collections,
                None,
                placeholder=_("All collections"),
                label_visibility="collapsed",
                width=170,
            )
        orders = {said(each.label): each for each in _ORDERS}
        order = orders[st.selectbox(_("Sort"), orders, label_visibility="collapsed", width=180)]
    words = clean_name(typed).casefold().split()
    found = [
        each
        for each in documents
        if (not collection or each.collection == collection)
        and all(word in f"{each.name} {each.title}".casefold() for word in words)
    ]
    return sorted(found, key=order.key, reverse=order.descending), (*words, collection, order.key)


def _show_actions(found: list[int], ticked: set[int]) -> None:
    def act(action: str) -> None:
        open_dialog(action, list(ticked.intersection(found)))  # with the ticks made since this was drawn

    selected = ticked.intersection(found)
    with st.container(horizontal=True, gap="xsmall", vertical_alignment="center", width="content"):
        label, everything = _("Select all {count:,}", count=len(found)), len(selected) == len(found)
        _tick_box(label, "tick_all", found, everything, ticked)
        for action, label, icon in (
            ("Edit", _("Edit"), ":material/edit:"),
            ("Remove", _("Remove"), ":material/delete:"),
        ):
            st.button(label, icon=icon, size="small", disabled=not selected, on_click=act, args=(action,))
        if selected:
            st.caption(_("{count:,} selected", count=len(selected)), width="content")


def _show_row(document: Document, ticked: set[int], shared: Container[str]) -> None:
    name = text.label(document.name)
    with st.container(horizontal=True, wrap=False, vertical_alignment="center", key=f"document_row_{document.id}"):
        with st.container(gap=None):
            if document.is_shared:
                st.html(f'<div class="plain-text document-shared">{text.html(document.name)}</div>')
            else:
                _tick_box(name, f"tick_{document.id}", [document.id], document.id in ticked, ticked)
            st.html(f'<div class="muted document-facts">{_facts(document, shared)}</div>')
        for action, label in (("View", _("View")), ("Edit", _("Edit")))[: 1 if document.is_shared else 2]:
            key, chosen = f"{action}_{document.id}", (action, [document.id])
            st.button(label, key=key, type="tertiary", size="small", on_click=open_dialog, args=chosen)


def _tick_box(label: str, name: str, ids: list[int], is_ticked: bool, ticked: set[int]) -> None:
    def change(wanted: bool) -> None:
        (ticked.update if wanted else ticked.difference_update)(ids)

    st.checkbox(label, is_ticked, **bound(name, is_ticked, change))


def _facts(document: Document, shared: Container[str]) -> str:
    until = document.valid_until
    facts = [
        ("tag", document.collection),
        ("tag high", _("shared with you") if document.is_shared else document.collection in shared and _("shared")),
        (f"tag {document.trust}", document.trust != "normal" and said(wording.TRUST[document.trust])),
        ("tag expired", document.expired and _("expired after {date}", date=until)),
        *(("tag low", said(caution)) for caution in wording.cautions(document)),
        ("", document.date or _("no date")),
        ("", not document.expired and until and _("valid until {date}", date=until)),
        ("", said(wording.passages(document.passages))),
    ]
    return "".join(f'<span class="{kind}">{text.html(str(fact))}</span>' for kind, fact in facts if fact)
