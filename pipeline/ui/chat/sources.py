"""An answer's citations, and the dialog that opens one."""

from urllib.parse import urlsplit

import streamlit as st

from pipeline.assistant import Assistant
from pipeline.chats.records import Turn
from pipeline.errors import GlassragError
from pipeline.records import Citation
from pipeline.ui import text

_OPEN = "open_source"


def show_sources(turn: Turn) -> None:
    with st.container(key=f"sources_{turn.id}", horizontal=True, gap="xsmall"):
        for number, citation in enumerate(turn.citations, 1):
            st.button(
                text.label(f"[{number}] {_name(citation)}"),
                key=f"source_{turn.id}_{number}",
                size="small",
                on_click=st.session_state.update,
                args=({_OPEN: (turn.id, number)},),
            )


def show_open_source(assistant: Assistant) -> None:
    """Drawn on every rerun until it is dismissed, so an answer that arrives meanwhile does not close it."""
    if _OPEN not in st.session_state:
        return
    turn_id, number = st.session_state[_OPEN]
    turn = assistant.chats.turn(turn_id, trace=False)
    if turn and number <= len(turn.citations):
        dialog = st.dialog(f"Source {number}", width="medium", on_dismiss=lambda: st.session_state.pop(_OPEN, None))
        dialog(_show_source)(assistant, turn.citations[number - 1])


def _show_source(assistant: Assistant, citation: Citation) -> None:
    from pipeline.ui.citations import show_citation

    show_citation(assistant, citation)
    if citation["passage"]["origin"] == "web" and st.button("Save to library", icon=":material/library_add:"):
        try:
            with st.spinner("Saving the page"):
                assistant.library.add_page(assistant.web.page(citation["source"]))
        except GlassragError as error:
            st.error(text.markdown(str(error)))
        else:
            st.success("The page is in your library, at low trust.")


def _name(citation: Citation) -> str:
    passage = citation["passage"]
    if passage["origin"] == "web":
        parts = urlsplit(citation["source"]).hostname or "", passage["title"]
    else:
        parts = citation["source"], citation["location"]
    return " · ".join(text.one_line(part, 36) for part in parts if part)
