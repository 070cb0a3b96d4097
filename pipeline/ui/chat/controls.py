"""Above the conversation, what can be done to the chat; below it, how the next question will be run."""

import uuid
from collections.abc import Sequence
from functools import partial, reduce
from typing import cast

import streamlit as st

from pipeline.chats.export import chat_as_markdown
from pipeline.chats.records import Chat
from pipeline.chats.store import NEW_CHAT
from pipeline.notes import listed
from pipeline.records import Scope
from pipeline.session import Session
from pipeline.ui import language, text
from pipeline.ui.chat import this_tab
from pipeline.ui.inputs import bound
from pipeline.ui.language import _, said
from pipeline.ui.names import WEB_MODES
from pipeline.ui.settings_page.fields import FIXED, is_fixed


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
    def delete() -> None:
        this_tab.open_chat(None)
        session.chats.delete(chat.id)

    st.html(f'<h1 class="chat-title">{text.html(title_of(chat))}</h1>')
    with st.popover(_("Rename"), icon=":material/edit:", type="tertiary", size="small"):
        renaming = bound(f"title_{chat.id}", title_of(chat), partial(session.chats.rename, chat.id))
        st.text_input(_("Chat name"), title_of(chat), width=320, **renaming)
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
    def choose(mode: str) -> None:
        with this_tab.noticing():
            session.choose(web=mode)

    mode = session.settings.web
    about = listed([when_the_web_is_used(session), FIXED if is_fixed("web") else ""])
    st.caption(_("Web search"), width="content", help=text.markdown(said(about)))
    st.segmented_control(
        _("Web search"),
        list(WEB_MODES),
        default=mode,
        format_func={each: said(name) for each, name in WEB_MODES.items()}.__getitem__,
        required=True,
        disabled=is_fixed("web"),
        label_visibility="collapsed",
        size="small",
        **bound(f"web_mode_{language.current()}", mode, choose),
    )


def _show_scope(session: Session, scope: Scope) -> None:
    chosen = {"collections": scope.get("collections", []), "documents": scope.get("documents", [])}

    def limit(kind: str, names: list[str]) -> None:
        with this_tab.noticing():
            chat = this_tab.current_or_new_chat(session)
            new = cast(Scope, {"collections": [], "documents": [], **chat.scope, kind: names})
            session.chats.set_scope(chat.id, new if any(new.values()) else {})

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
        limiting = bound(f"scope_{kind}", names, partial(limit, kind))
        popover.multiselect(labels[kind], options, names, width=320, select_all=False, **limiting)


def _scope_label(names: list[str]) -> str:
    if not names:
        return _("All documents")
    return f":primary[{text.label(names[0], 16)}{f' +{len(names) - 1}' if len(names) > 1 else ''}]"
