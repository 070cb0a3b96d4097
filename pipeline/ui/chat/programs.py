"""The questions that other programs have asked, below the list of chats."""

import streamlit as st

from pipeline.assistant import Assistant
from pipeline.chats.programs import RUNS_KEPT
from pipeline.chats.records import Chat
from pipeline.ui import text
from pipeline.ui.chat import session
from pipeline.ui.language import _

RUNS_AT_A_TIME = 15


def show_program_runs(assistant: Assistant, current: Chat | None) -> None:
    limit = st.session_state.get("program_runs_shown", RUNS_AT_A_TIME)
    chats = assistant.chats.recent(limit + 1, of_programs=True)
    if not chats:
        return
    listing = st.expander(_("From other programs"), key="program_runs", on_change="rerun")
    if not listing.open:
        return
    with listing, st.container(key="program_list", gap="xxsmall"):
        for chat in chats[:limit]:
            st.button(
                f":gray[{chat.door}] {text.label(chat.title)}",
                key=f"chat_{chat.id}",
                type="secondary" if current and chat.id == current.id else "tertiary",
                width="stretch",
                size="small",
                wrap=False,
                on_click=session.open_chat,
                args=(chat.id,),
            )
        if len(chats) > limit:
            more = {"program_runs_shown": 2 * limit}
            st.button(_("Older runs"), type="tertiary", size="small", on_click=st.session_state.update, args=(more,))
        st.caption(_("The latest {count} are kept, and any that you continue here.", count=RUNS_KEPT))
