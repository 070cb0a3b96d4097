"""Above the conversation, what can be done to the chat; below it, how the next question will be run.

A widget that shows a stored value has that value in its key. So it follows a change made in another tab or by a pause,
and a poll that was already under way cannot put the old value back.
"""

import uuid
from collections.abc import Sequence
from functools import reduce

import streamlit as st

from pipeline.chats.export import chat_as_markdown
from pipeline.chats.records import Chat
from pipeline.chats.store import NEW_CHAT
from pipeline.notes import listed
from pipeline.records import Scope
from pipeline.session import Session
from pipeline.ui import language, text
from pipeline.ui.chat import this_tab
from pipeline.ui.language import _, said
from pipeline.ui.names import WEB_MODES
from pipeline.ui.settings_fields import FIXED, is_fixed


def provider_names(providers: Sequence[str]) -> str:
    return reduce(lambda rest, first: _("{first} or, failing that, {rest}", first=first, rest=rest), providers[::-1])


def when_the_web_is_used(session: Session) -> str:
    names = provider_names(session.web_providers)
    if session.settings.web == "auto":
        return _(
            "When your documents have no answer, the question goes to {names}. "
            "If it looks private, you are asked first.",
            names=names,
        )
    if session.settings.web == "ask":
        return _("When your documents have no answer, you are asked before the question goes to {names}.", names=names)
    return _(
        "Web search is off. When it is on, a question that your documents cannot answer may go to {names}.", names=names
    )


def title_of(chat: Chat) -> str:
    return _("New chat") if chat.title == NEW_CHAT else chat.title


def show_chat_header(session: Session, chat: Chat) -> None:
    title_key = f"title_{chat.id}_{hash(chat.title)}"

    def rename() -> None:
        session.chats.rename(chat.id, st.session_state[title_key])

    def delete() -> None:
        this_tab.open_chat(None)
        session.chats.delete(chat.id)

    st.html(f'<h1 class="chat-title">{text.html(title_of(chat))}</h1>')
    with st.popover(_("Rename"), icon=":material/edit:", type="tertiary", size="small"):
        st.text_input(_("Chat name"), title_of(chat), key=title_key, on_change=rename, width=320)
    _show_download(session, chat)
    with st.popover(_("Delete"), icon=":material/delete:", type="tertiary", size="small"):
        st.markdown(_("Delete this chat and its traces for good? Your documents stay."))
        st.button(_("Delete chat"), type="primary", on_click=delete)


def _show_download(session: Session, chat: Chat) -> None:
    """The click redraws the page first, so a chat that was deleted elsewhere gives a notice and no file."""
    st.button(
        _("Download"),
        icon=":material/download:",
        type="tertiary",
        size="small",
        on_click=lambda: st.session_state.update(download=uuid.uuid4().hex),
    )
    with st.container(key="delivery"):
        if click := st.session_state.get("download"):
            st.download_button(  # chat.js presses it
                ":material/download:",
                lambda: chat_as_markdown(chat, session.chats.turns(chat.id)),
                file_name=f"glassrag-chat-{chat.id}.md",
                mime="text/markdown",
                key=f"deliver_{click}",
                on_click="ignore",
            )


def show_options(session: Session, chat: Chat | None) -> None:
    _show_web_mode(session)
    st.space("stretch")
    _show_scope(session, chat.scope if chat else {})
    st.toggle(_("Step through"), key="step_through", bind="query-params")


def _show_web_mode(session: Session) -> None:
    drawn = session.settings.web
    key = f"web_mode_{drawn}_{language.current()}"

    def choose() -> None:
        # A late report of the value that it was drawn with is no choice, and must not undo "Always" or "Never".
        if (chosen := st.session_state.get(key)) not in (None, drawn):
            with this_tab.noticing():
                session.choose(web=chosen)

    about = listed([when_the_web_is_used(session), FIXED if is_fixed("web") else ""])
    st.caption(_("Web search"), width="content", help=text.markdown(said(about)))
    st.segmented_control(
        _("Web search"),
        list(WEB_MODES),
        default=session.settings.web,
        format_func={mode: said(name) for mode, name in WEB_MODES.items()}.__getitem__,
        key=key,
        required=True,
        disabled=is_fixed("web"),
        on_change=choose,
        label_visibility="collapsed",
        size="small",
    )


def _show_scope(session: Session, scope: Scope) -> None:
    chosen = {"collections": scope.get("collections", []), "documents": scope.get("documents", [])}
    keys = {kind: f"scope_{kind}" for kind in chosen}

    def limit() -> None:
        new = Scope(collections=st.session_state[keys["collections"]], documents=st.session_state[keys["documents"]])
        with this_tab.noticing():
            session.chats.set_scope(this_tab.current_or_new_chat(session).id, new if any(new.values()) else {})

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
    documents = session.library.documents()
    known = {
        "collections": {document.collection for document in documents if document.collection},
        "documents": {document.name for document in documents},
    }
    popover.caption(_("Limit this chat to some collections or documents."))
    labels = {"collections": _("Collections"), "documents": _("Documents")}
    for kind, names in chosen.items():
        options = sorted(known[kind].union(names), key=str.casefold)  # one that was removed stays, so the limit is seen
        st.session_state[keys[kind]] = names  # the chat's own record counts, also after a change of chat
        popover.multiselect(labels[kind], options, key=keys[kind], on_change=limit, width=320, select_all=False)


def _scope_label(names: list[str]) -> str:
    if not names:
        return _("All documents")
    return f":primary[{text.label(names[0], 16)}{f' +{len(names) - 1}' if len(names) > 1 else ''}]"
