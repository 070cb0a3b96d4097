"""The conversation on the left and the trace, or a source, on the right, each scrolling by itself."""

from collections.abc import Callable

import streamlit as st

from pipeline.chats.records import Chat, Turn
from pipeline.evaluation.marks import marks_of
from pipeline.session import Session
from pipeline.ui import browser, sending, startup, text
from pipeline.ui.chat import this_tab
from pipeline.ui.chat.controls import show_chat_header, show_options
from pipeline.ui.chat.reader import citation_being_read, show_reader
from pipeline.ui.chat.sidebar import show_sidebar
from pipeline.ui.chat.turns import show_turn
from pipeline.ui.chat.welcome import show_welcome
from pipeline.ui.fragments import fragment
from pipeline.ui.language import _, said
from pipeline.ui.trace.panel import show_trace
from pipeline.ui.uploads import show_uploader


def show(session: Session) -> None:
    chat = this_tab.current_chat(session)
    turns = session.chats.turns(chat.id, this_tab.turns_shown()) if chat else []
    traced = this_tab.traced_turn_id(turns[: this_tab.MOST_TURNS])
    citation = citation_being_read(session)
    with st.sidebar:  # first, so that an upload which ends while the rest is drawn still redraws it
        show_sidebar(session, chat)
    with st.container(key="workspace"):
        left, right = st.columns([1, 1] if citation else [11, 9], gap="medium")
    with left.container(key="conversation", gap="xsmall"):
        with st.container(key="page_uploader", gap="xsmall"):
            if browser.is_narrow():
                show_uploader(session)
        _show_conversation(session, chat, turns, None if citation else traced)
    # Side by side in the tree, so that neither is drawn over what is left of the other.
    with right.container(key="side", gap=None):
        with st.container(key="reader_place"):
            if citation:
                with st.container(key="reader", gap="xsmall"):
                    show_reader(session, citation)
        if not citation:
            with st.container(key="trace_pane"):
                fragment(show_trace)(session, traced)


def _show_conversation(session: Session, chat: Chat | None, turns: list[Turn], traced: int | None) -> None:
    # Each part always has its container, so the input keeps its place, and with it the focus and what is being typed.
    with st.container(key="chat_header", horizontal=True, wrap=False, vertical_alignment="center", gap="xsmall"):
        if chat:
            show_chat_header(session, chat)
    # chat.css stretches this to the window, and chat.js scrolls it.
    with st.container(key=f"messages_{chat and chat.id}", height=400, border=False, autoscroll=False):
        if chat and turns:
            _show_turns(session, chat, turns, traced)
        else:
            show_welcome(session, chat.scope if chat else {})
    with st.container(key="notices", gap="xsmall"):
        _show_notices()
        sending.show_ticked(session)
    st.chat_input(
        _("Ask about your documents"),
        key=this_tab.QUESTION,
        on_submit=lambda: this_tab.ask(session, st.session_state[this_tab.QUESTION]),
    )
    with st.container(key="chat_options", horizontal=True, vertical_alignment="center", gap="xsmall"):
        show_options(session, chat)


def _show_turns(session: Session, chat: Chat, turns: list[Turn], traced: int | None) -> None:
    def more(label: str, icon: str, key: str, on_click: Callable[[], None]) -> None:
        st.button(label, key=key, on_click=on_click, type="tertiary", size="small", icon=f":material/{icon}:")

    drawn = turns[: this_tab.MOST_TURNS]
    with st.container(key=f"newest_{turns[-1].id}"):  # a new key takes chat.js to the end
        skip = _("Skip to the question box")
        st.html(f'<button class="skip-to-question">{skip}</button>')
    with st.container(horizontal_alignment="center"):
        if (earlier := session.chats.turn_count(chat.id) - len(turns)) > 0:
            more(_("Show earlier questions ({count})", count=earlier), "history", "earlier", this_tab.show_earlier)
    marks = marks_of(session, [turn.id for turn in drawn])
    for turn in drawn:
        with st.container(key=f"turn_{turn.id}", gap="xsmall"):
            show_turn(session, turn, traced=turn.id == traced, mark=marks.get(turn.id))
    if later := len(turns) - len(drawn):
        with st.container(horizontal_alignment="center"):
            more(_("Show later questions ({count})", count=later), "update", "later", this_tab.show_later)


def _show_notices() -> None:
    if notice := this_tab.notice():
        st.warning(text.markdown(said(notice)), icon=":material/error:")
    if problem := startup.warm_up.problem:
        st.warning(text.markdown(said(problem)), icon=":material/cloud_off:")
        st.button(_("Try loading the models again"), on_click=startup.warm_up.start, icon=":material/refresh:")
