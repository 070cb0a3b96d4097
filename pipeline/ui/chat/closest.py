"""The passages that came closest, to read and perhaps to accept as the answer."""

import streamlit as st

from pipeline.assistant import Assistant
from pipeline.chats import words
from pipeline.chats.records import Turn
from pipeline.ui import text
from pipeline.ui.chat import session
from pipeline.ui.language import _


def show_closest(assistant: Assistant, turn: Turn) -> None:
    def accept(number: int) -> None:
        with session.noticing():
            session.open_chat(assistant.accept(turn.id, number).chat_id)

    for number, near in enumerate(turn.closest):
        before, found, after = near["quote"].partition(near["passage"]["text"])
        with st.container(key=f"closest_{turn.id}_{number}", gap=None):
            # Closed, it shows the start of the passage that was judged. Open, it shows the text around it too.
            st.html(
                f'<details class="closest"><summary><b>{number + 1}. {text.html(words.place(near["passage"]))}</b>'
                f"<span>{text.html(text.one_line(near['passage']['text'], 400))}</span></summary>"
                f'<div class="plain-text"><span class="muted">{text.html(before if found else "")}</span>'
                f'{text.html(found or before)}<span class="muted">{text.html(after)}</span></div></details>'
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
