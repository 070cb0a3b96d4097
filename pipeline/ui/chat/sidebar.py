"""Adding documents, and the list of chats."""

import streamlit as st

from pipeline.assistant import Assistant
from pipeline.chats.records import Chat
from pipeline.ui import browser, text
from pipeline.ui.chat import session
from pipeline.ui.chat.controls import title_of
from pipeline.ui.chat.programs import show_program_runs
from pipeline.ui.language import _
from pipeline.ui.uploads import show_uploader

CHATS_AT_A_TIME = 15


def show_sidebar(assistant: Assistant, current: Chat | None) -> None:
    st.button(_("New chat"), icon=":material/edit_square:", width="stretch", on_click=session.open_chat, args=(None,))
    with st.container(key="sidebar_uploader"):
        if not browser.is_narrow():
            show_uploader(assistant)
    limit = st.session_state.get("chats_shown", CHATS_AT_A_TIME)
    chats = assistant.chats.recent(limit + 1)
    if chats:
        with st.container(key="chat_list", gap="xxsmall"):
            st.caption(_("Chats"))
            for chat in chats[:limit]:
                _show_chat(chat, is_open=current is not None and chat.id == current.id)
            if len(chats) > limit:
                more = {"chats_shown": 2 * limit}
                st.button(
                    _("Older chats"),
                    icon=":material/expand_more:",
                    type="tertiary",
                    on_click=st.session_state.update,
                    args=(more,),
                )
    show_program_runs(assistant, current)


def _show_chat(chat: Chat, *, is_open: bool) -> None:
    st.button(
        text.label(title_of(chat)),
        key=f"chat_{chat.id}",
        type="secondary" if is_open else "tertiary",
        width="stretch",
        size="small",
        wrap=False,
        on_click=session.open_chat,
        args=(chat.id,),
    )
