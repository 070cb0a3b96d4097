"""Above the conversation, what can be done to the chat; below it, how the next question will be run."""

import streamlit as st

from pipeline.assistant import Assistant
from pipeline.chats.export import chat_as_markdown
from pipeline.chats.records import Chat
from pipeline.records import Scope
from pipeline.ui import text
from pipeline.ui.chat import session

_WEB_MODES = {"auto": "Auto", "ask": "Ask", "off": "Off"}


def show_chat_header(assistant: Assistant, chat: Chat) -> None:
    title_key = f"title_{chat.id}"

    def rename() -> None:
        assistant.chats.rename(chat.id, st.session_state[title_key])

    def delete() -> None:
        assistant.chats.delete(chat.id)
        session.open_chat(None)

    st.html(f'<h1 class="chat-title">{text.html(chat.title)}</h1>')
    with st.popover("Rename", icon=":material/edit:", type="tertiary", size="small"):
        st.text_input("Chat name", chat.title, key=title_key, on_change=rename, width=320)
    st.download_button(
        "Markdown",
        lambda: chat_as_markdown(chat, assistant.chats.turns(chat.id)),
        file_name=f"glassrag-chat-{chat.id}.md",
        mime="text/markdown",
        on_click="ignore",
        icon=":material/download:",
        type="tertiary",
        size="small",
    )
    with st.popover("Delete", icon=":material/delete:", type="tertiary", size="small"):
        st.markdown("Delete this chat and its traces for good?  \nYour documents stay.")
        st.button("Delete chat", type="primary", on_click=delete)


def show_options(assistant: Assistant, chat: Chat | None) -> None:
    _show_web_mode(assistant)
    st.space("stretch")
    _show_scope(assistant, chat.scope if chat else {})
    st.toggle("Step through", key="step_through", persist_state="session")


def _show_web_mode(assistant: Assistant) -> None:
    def choose() -> None:
        with session.noticing():
            assistant.choose(web=st.session_state["web_mode"])

    st.session_state["web_mode"] = assistant.settings.web  # a pause, or another tab, may have changed it
    st.caption(":material/language: Web", width="content")
    st.segmented_control(
        "Web search",
        list(_WEB_MODES),
        format_func=_WEB_MODES.__getitem__,
        key="web_mode",
        required=True,
        on_change=choose,
        label_visibility="collapsed",
        size="small",
    )


def _show_scope(assistant: Assistant, scope: Scope) -> None:
    def limit() -> None:
        chosen = Scope(collections=st.session_state["scope_collections"], documents=st.session_state["scope_documents"])
        assistant.chats.set_scope(session.current_or_new_chat(assistant).id, chosen if any(chosen.values()) else {})

    collections, documents = scope.get("collections", []), scope.get("documents", [])
    popover = st.popover(
        _scope_label(collections + documents),
        key="scope",
        on_change="rerun",
        icon=":material/filter_list:",
        type="tertiary",
        size="small",
    )
    if not popover.open:  # listing a large library on every redraw would be slow
        return
    known = assistant.library.documents()
    choices = {
        "collections": (collections, {document.collection for document in known if document.collection}),
        "documents": (documents, {document.name for document in known}),
    }
    popover.caption("Limit this chat to some collections or documents.")
    for kind, (chosen, names) in choices.items():
        st.session_state[f"scope_{kind}"] = chosen
        options = sorted(names.union(chosen), key=str.casefold)  # one that was removed stays, so the limit is seen
        popover.multiselect(
            kind.capitalize(), options, key=f"scope_{kind}", on_change=limit, width=320, select_all=False
        )


def _scope_label(names: list[str]) -> str:
    if not names:
        return "All documents"
    return f":primary[{text.label(names[0], 16)}{f' +{len(names) - 1}' if len(names) > 1 else ''}]"
