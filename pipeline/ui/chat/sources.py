"""An answer's citations: the buttons that open them, and saving a cited web page."""

from urllib.parse import urlsplit

import streamlit as st

from pipeline.chats.records import Turn
from pipeline.errors import LibraryError
from pipeline.notes import note
from pipeline.records import Citation
from pipeline.session import Session
from pipeline.ui import text
from pipeline.ui.chat import this_tab
from pipeline.ui.language import _, said
from pipeline.ui.locations import located


def show_sources(session: Session, turn: Turn) -> None:
    last_of_page = {citation["source"]: number for number, citation in enumerate(turn.citations, 1)}
    with st.container(key=f"sources_{turn.id}", horizontal=True, vertical_alignment="center", gap="xsmall"):
        for number, citation in enumerate(turn.citations, 1):
            st.button(
                text.label(f"[{number}] {_name(citation)}"),
                key=f"source_{turn.id}_{number}",
                size="small",
                on_click=this_tab.read,
                args=(this_tab.Reading(turn.id, number - 1),),
            )
            if citation["passage"]["origin"] == "web" and last_of_page[citation["source"]] == number:
                st.button(
                    _("Save to library"),
                    key=f"save_{turn.id}_{number}",
                    icon=":material/library_add:",
                    type="tertiary",
                    size="small",
                    on_click=_save_page,
                    args=(session, citation["source"], turn.id),
                )
    if saved := st.session_state.get(f"saved_{turn.id}"):
        st.caption(text.markdown(said(saved)))


def _save_page(session: Session, url: str, turn_id: int) -> None:
    with this_tab.noticing():
        result = session.save_page(url)
        if result.status == "failed":
            raise LibraryError(note("The page was not saved. {why}", why=result.message))
        # Not a toast, which the redraw at the start of indexing can swallow.
        st.session_state[f"saved_{turn_id}"] = (
            note("{name} is already in your library.", name=result.name)
            if result.status == "unchanged"
            else note("{name} is in your library, at low trust.", name=result.name)
        )


def _name(citation: Citation) -> str:
    passage = citation["passage"]
    if passage["origin"] == "web":
        parts = urlsplit(citation["source"]).hostname or "", passage["title"]
    else:
        parts = citation["source"], located(citation["location"])
    return " · ".join(text.one_line(part, 36) for part in parts if part)
