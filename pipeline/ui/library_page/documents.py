"""The list of documents. The selection is a set of ids, so it holds when the page or the list changes."""

import re
from collections.abc import Callable
from typing import Any

import streamlit as st

from pipeline.library.labels import TRUSTS
from pipeline.library.names import clean_name
from pipeline.library.records import Document
from pipeline.library.wording import cautions, counted
from pipeline.ui import text
from pipeline.ui.library_page.dialogs import open_dialog

PAGE_SIZE = 20

# Each order's key, and whether it runs from high to low.
_ORDERS: dict[str, tuple[Callable[[Document], Any], bool]] = {
    "Name": (lambda each: re.sub(r"\d+", lambda number: number[0].zfill(20), each.name.casefold()), False),
    "Last added": (lambda each: (each.stored_at, each.id), True),
    "Newest date": (lambda each: each.date or "", True),
    "Oldest date": (lambda each: each.date or "9", False),
    "First to expire": (lambda each: each.valid_until or "9", False),
    "Most trusted": (lambda each: TRUSTS.index(each.trust), False),
    "Largest": (lambda each: each.size, True),
}


def show_documents(documents: list[Document]) -> None:
    found = _filtered(documents)
    if not found:
        st.caption("No document's name or title matches.")
        return
    ticked: set[int] = st.session_state.setdefault("ticked", set())
    # What a search has hidden is never acted on.
    _show_actions(found, [each.id for each in found if each.id in ticked], ticked)
    rows = st.container(key="document_rows", gap=None)
    pages = -(-len(found) // PAGE_SIZE)
    page = st.pagination(pages, max_visible_pages=5, key=f"page_of_{len(found)}") if pages > 1 else 1
    with rows:
        for document in found[(page - 1) * PAGE_SIZE : page * PAGE_SIZE]:
            _show_row(document, ticked)


def _filtered(documents: list[Document]) -> list[Document]:
    collections = sorted({each.collection for each in documents if each.collection})
    with st.container(horizontal=True, gap="xsmall", key="document_filters"):
        typed = st.text_input(
            "Search",
            key="document_search",
            type="search",
            placeholder="Search names and titles",
            live=True,
            label_visibility="collapsed",
        )
        collection = None
        if collections:
            collection = st.selectbox(
                "Collection", collections, None, placeholder="All collections", label_visibility="collapsed", width=170
            )
        order = st.selectbox(
            "Sort", _ORDERS, format_func=lambda name: f"By {name.lower()}", label_visibility="collapsed", width=170
        )
    words = clean_name(typed).casefold().split()
    found = [
        each
        for each in documents
        if (not collection or each.collection == collection)
        and all(word in f"{each.name} {each.title}".casefold() for word in words)
    ]
    key, descending = _ORDERS[order]
    return sorted(found, key=key, reverse=descending)


def _show_actions(found: list[Document], selected: list[int], ticked: set[int]) -> None:
    with st.container(horizontal=True, gap="xsmall", vertical_alignment="center"):
        everything = len(selected) == len(found)
        _tick_box(f"Select all {len(found):,}", "tick_all", [each.id for each in found], everything, ticked)
        st.caption(f"{len(selected):,} selected" if selected else "")
        for action, icon in (("Edit", ":material/edit:"), ("Remove", ":material/delete:")):
            st.button(
                action, icon=icon, size="small", disabled=not selected, on_click=open_dialog, args=(action, selected)
            )


def _show_row(document: Document, ticked: set[int]) -> None:
    with st.container(horizontal=True, wrap=False, vertical_alignment="center", key=f"document_row_{document.id}"):
        with st.container(gap=None):
            _tick_box(text.label(document.name), f"tick_{document.id}", [document.id], document.id in ticked, ticked)
            st.html(f'<div class="muted document-facts">{_facts(document)}</div>')
        for action in ("View", "Edit"):
            key, chosen = f"{action}_{document.id}", (action, [document.id])
            st.button(action, key=key, type="tertiary", size="small", on_click=open_dialog, args=chosen)


def _tick_box(label: str, key: str, ids: list[int], is_ticked: bool, ticked: set[int]) -> None:
    st.session_state[key] = is_ticked
    st.checkbox(label, key=key, on_change=ticked.difference_update if is_ticked else ticked.update, args=(ids,))


def _facts(document: Document) -> str:
    facts = [
        ("tag", document.collection),
        (f"tag {document.trust}", document.trust != "normal" and f"{document.trust} trust"),
        ("tag expired", document.expired and f"expired after {document.valid_until}"),
        *(("tag low", caution) for caution in cautions(document)),
        ("", document.date or "no date"),
        ("", not document.expired and document.valid_until and f"valid until {document.valid_until}"),
        ("", counted(document.passages, "passage")),
    ]
    return "".join(f'<span class="{kind}">{text.html(str(fact))}</span>' for kind, fact in facts if fact)
