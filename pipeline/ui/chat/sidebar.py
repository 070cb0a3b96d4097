"""Adding documents, the list of chats, and the questions that other programs have asked."""

import streamlit as st

from pipeline.chats.programs import RUNS_KEPT
from pipeline.chats.records import Chat
from pipeline.session import Session
from pipeline.ui import browser, text
from pipeline.ui.chat import this_tab
from pipeline.ui.chat.controls import title_of
from pipeline.ui.language import _
from pipeline.ui.uploads import show_uploader

CHATS_AT_A_TIME = 15


def show_sidebar(session: Session, current: Chat | None) -> None:
    st.button(_("New chat"), icon=":material/edit_square:", width="stretch", on_click=this_tab.open_chat, args=(None,))
    with st.container(key="sidebar_uploader"):
        if not browser.is_narrow():
            show_uploader(session, in_sidebar=True)
    if session.chats.recent(1):
        with st.container(key="chat_list", gap="xxsmall"):
            st.caption(_("Chats"))
            _show_chats(session, current, _("Older chats"), of_programs=False)
    if session.chats.recent(1, of_programs=True):
        listing = st.expander(_("From other programs"), key="program_runs", on_change="rerun")
        if listing.open:
            with listing, st.container(key="program_list", gap="xxsmall"):
                _show_chats(session, current, _("Older runs"), of_programs=True)
                st.caption(_("The latest {count} are kept, and any that you continue here.", count=RUNS_KEPT))


def _show_chats(session: Session, current: Chat | None, older: str, *, of_programs: bool) -> None:
    shown = f"chats_shown_{of_programs}"
    limit = st.session_state.get(shown, CHATS_AT_A_TIME)
    chats = session.chats.recent(limit + 1, of_programs=of_programs)
    for chat in chats[:limit]:
        st.button(
            (f":gray[{chat.client}] " if chat.client else "") + text.label(title_of(chat)),
            key=f"chat_{chat.id}",
            type="secondary" if current and chat.id == current.id else "tertiary",
            width="stretch",
            size="small",
            wrap=False,
            on_click=this_tab.open_chat,
            args=(chat.id,),
        )
    if len(chats) > limit:
        more = ({shown: 2 * limit},)
        st.button(older, icon=":material/expand_more:", type="tertiary", on_click=st.session_state.update, args=more)
