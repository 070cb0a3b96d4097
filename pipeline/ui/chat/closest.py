"""The passages that came closest, to read and perhaps to accept as the answer."""

import streamlit as st

from pipeline.chats.records import Turn
from pipeline.records import Citation
from pipeline.session import Session
from pipeline.ui import text
from pipeline.ui.chat import this_tab
from pipeline.ui.language import _
from pipeline.ui.locations import place


def show_closest(session: Session, turn: Turn) -> None:
    def accept(number: int) -> None:
        with this_tab.noticing():
            this_tab.open_chat(session.accept(turn.id, number).chat_id)

    for number, near in enumerate(turn.closest):
        with st.container(key=f"closest_{turn.id}_{number}", gap=None):
            st.html(closest_html(number + 1, near))
            with st.container(horizontal=True):
                st.button(
                    _("Read in the document"),
                    key=f"read_{turn.id}_{number}",
                    icon=":material/menu_book:",
                    type="tertiary",
                    size="small",
                    on_click=this_tab.read,
                    args=(this_tab.Reading(turn.id, number, is_closest=True),),
                )
                st.button(
                    _("Use as the answer"),
                    key=f"accept_{turn.id}_{number}",
                    icon=":material/check:",
                    type="tertiary",
                    size="small",
                    on_click=accept,
                    args=(number,),
                )


def closest_html(number: int, near: Citation) -> str:
    return (
        f'<div class="closest"><b>{number}. {text.html(place(near["passage"]))}</b>'
        f'<div class="plain-text" tabindex="0">{_quotation(near)}</div></div>'
    )


def _quotation(near: Citation) -> str:
    """All of the quotation, without blank lines. The text around the passage is paler, and chat.js scrolls past it."""
    pieces = near["quote"].partition(near["passage"]["text"])
    before, own, after = (text.html(each.replace("\n\n", "\n")) for each in pieces)
    if not own:
        return before
    return f'<span class="muted">{before}</span><span class="own">{own}</span><span class="muted">{after}</span>'
