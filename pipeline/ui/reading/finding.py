"""The reader's find box."""

import streamlit as st

from pipeline.across.finding import LONGEST, checked_words, excerpt, find_all, phrase
from pipeline.library.records import Document
from pipeline.library.view import LibraryView
from pipeline.records import Passage
from pipeline.ui.language import _

_MARKED = 20  # characters on either side, which tell a hit from others on its page


def show_find_box(library: LibraryView, document: Document, key: str) -> tuple[Passage, str] | None:
    """The passage and the words to show, while something is found."""

    def move(by: int) -> None:
        st.session_state[f"{key}_at"] = by and st.session_state.get(f"{key}_at", 0) + by

    name = _("Find in this document")
    query = st.text_input(
        name,
        max_chars=LONGEST,
        key=key,
        placeholder=name,
        icon=":material/search:",
        label_visibility="collapsed",
        on_change=move,
        args=[0],
    )
    if not query.strip():
        return None
    found = find_all([phrase(checked_words(query), whole_words=False)], library, {"documents": [document.name]})
    hits = [(hit.passage_id, span) for each in found for hit in each.hits for span in hit.spans]
    at = st.session_state.get(f"{key}_at", 0) % max(len(hits), 1)
    count = f"{at + 1:,} / {len(hits):,}" if hits else _("No results")
    st.html(f'<span class="muted" role="status">{count}</span>', width="content")
    for label, icon, by in ((_("Previous"), "expand_less", -1), (_("Next"), "expand_more", 1)) if hits else ():
        st.button(
            label, f"{key}_{icon}", icon=f":material/{icon}:", type="tertiary", size="small", on_click=move, args=[by]
        )
    for passage in library.passages([hits[at][0]] if hits else []):
        return passage, passage["text"][slice(*excerpt(passage, hits[at][1], _MARKED))]
    return None
