"""Above the conversation, what can be done to the chat; below it, how the next question will be run.

A widget that shows a stored value has that value in its key. So it follows a change made in another tab or by a pause,
and a poll that was already under way cannot put the old value back.
"""

from collections.abc import Sequence

import streamlit as st

from pipeline.assistant import Assistant
from pipeline.chats.export import chat_as_markdown
from pipeline.chats.records import Chat
from pipeline.records import Scope
from pipeline.ui import text
from pipeline.ui.chat import session

_WHEN_SENT = {
    "auto": "When your documents have no answer, the question goes to {}. If it looks private, you are asked first.",
    "ask": "When your documents have no answer, you are asked before the question goes to {}.",
    "off": "Web search is off. When it is on, a question that your documents cannot answer may go to {}.",
}


def provider_names(providers: Sequence[str]) -> str:
    return " or, failing that, ".join(providers)


def when_the_web_is_used(assistant: Assistant) -> str:
    return _WHEN_SENT[assistant.settings.web].format(provider_names(assistant.web.providers))


def show_chat_header(assistant: Assistant, chat: Chat) -> None:
    title_key = f"title_{chat.id}_{hash(chat.title)}"

    def rename() -> None:
        assistant.chats.rename(chat.id, st.session_state[title_key])

    st.html(f'<h1 class="chat-title">{text.html(chat.title)}</h1>')
    with st.popover("Rename", icon=":material/edit:", type="tertiary", size="small"):
        st.text_input("Chat name", chat.title, key=title_key, on_change=rename, width=320)
    st.download_button(
        "Download",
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
        st.button("Delete chat", type="primary", on_click=assistant.chats.delete, args=(chat.id,))


def show_options(assistant: Assistant, chat: Chat | None) -> None:
    _show_web_mode(assistant)
    st.space("stretch")
    _show_scope(assistant, chat.scope if chat else {})
    st.toggle("Step through", key="step_through", persist_state="session")


def _show_web_mode(assistant: Assistant) -> None:
    key = f"web_mode_{assistant.settings.web}"

    def choose() -> None:
        with session.noticing():
            assistant.choose(web=st.session_state[key])

    st.caption("Web search", width="content", help=text.markdown(when_the_web_is_used(assistant)))
    st.segmented_control(
        "Web search",
        list(_WHEN_SENT),
        default=assistant.settings.web,
        format_func=str.capitalize,
        key=key,
        required=True,
        on_change=choose,
        label_visibility="collapsed",
        size="small",
    )


def _show_scope(assistant: Assistant, scope: Scope) -> None:
    chosen = {"collections": scope.get("collections", []), "documents": scope.get("documents", [])}
    keys = {kind: f"scope_{kind}" for kind in chosen}

    def limit() -> None:
        new = Scope(collections=st.session_state[keys["collections"]], documents=st.session_state[keys["documents"]])
        assistant.chats.set_scope(session.current_or_new_chat(assistant).id, new if any(new.values()) else {})

    if not st.session_state.get("scope"):  # a new label would close it after every choice
        st.session_state["scope_label"] = _scope_label(chosen["collections"] + chosen["documents"])
    popover = st.popover(
        st.session_state["scope_label"],
        key="scope",
        on_change="rerun",
        icon=":material/filter_list:",
        type="tertiary",
        size="small",
    )
    if not popover.open:  # listing a large library on every redraw would be slow
        return
    documents = assistant.library.documents()
    known = {
        "collections": {document.collection for document in documents if document.collection},
        "documents": {document.name for document in documents},
    }
    popover.caption("Limit this chat to some collections or documents.")
    for kind, names in chosen.items():
        options = sorted(known[kind].union(names), key=str.casefold)  # one that was removed stays, so the limit is seen
        st.session_state[keys[kind]] = names  # the chat's own record counts, also after a change of chat
        popover.multiselect(kind.capitalize(), options, key=keys[kind], on_change=limit, width=320, select_all=False)


def _scope_label(names: list[str]) -> str:
    if not names:
        return "All documents"
    return f":primary[{text.label(names[0], 16)}{f' +{len(names) - 1}' if len(names) > 1 else ''}]"
