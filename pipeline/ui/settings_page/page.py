"""The page's frame, and its sections on the language, the web, the search and export."""

from dataclasses import replace
from typing import Any

import streamlit as st

from pipeline.chats.spans import collector
from pipeline.errors import ModelError
from pipeline.models.local import Models
from pipeline.session import Session
from pipeline.settings import Settings
from pipeline.storage.keys import forget_key
from pipeline.ui import text
from pipeline.ui.language import _, said
from pipeline.ui.names import WEB_MODES
from pipeline.ui.settings_page.fields import (
    address_field,
    is_fixed,
    key_fields,
    mark_if_fixed,
    save,
    setting_field,
    show_problem,
    store_key,
    warn_of_lost_key,
)
from pipeline.ui.settings_page.llm import show_language_model
from pipeline.ui.settings_page.tuning import show_tuning
from pipeline.ui.widgets import show_failure


def show(session: Session) -> None:
    st.title(_("Settings"), anchor=False)
    st.caption(_("Changes are remembered, and apply from the next question."))
    left, right = st.columns(2)
    on_the_right = (
        (show_language_model, show_tuning, _show_export)
        if session.is_operator
        else (show_tuning, _show_operators_choices)
    )
    for column, section in (
        (left, _show_language),
        (left, _show_web),
        (left, _show_search),
        *((right, each) for each in on_the_right),
    ):
        with column.container(border=True):
            section(session)


def _show_language(session: Session) -> None:
    st.subheader(_("Language"), anchor=False)
    # Each language goes by its own name, so that it can be found from any other.
    names = {"": _("Same as the browser"), "en": "English", "ko": "한국어"}
    setting_field(
        session,
        "language",
        st.radio,
        _("Language of the page"),
        "",
        options=list(names),
        format_func=names.get,
        horizontal=True,
    )
    st.caption(_("Answers are always in the language of the question."))


def _show_web(session: Session) -> None:
    st.subheader(_("Web search"), anchor=False)
    modes = {mode: said(WEB_MODES[mode]) for mode in ("ask", "auto", "off")}
    meanings = [
        _("Shows each query first, for you to edit, send or skip."),
        _("Searches by itself, but still asks if a query looks private or holds words that you did not type."),
        _("Never searches the web."),
    ]
    label = _("When your documents have no answer")
    setting_field(session, "web", st.radio, label, options=list(modes), format_func=modes.get, captions=meanings)
    if session.is_operator:
        _show_provider(session)


def _show_provider(session: Session) -> None:
    names = {
        "": _("DuckDuckGo, then Wikipedia (no key)"),
        "duckduckgo": _("DuckDuckGo only"),
        "wikipedia": _("Wikipedia only"),
        "searxng": _("SearXNG (your own server)"),
        "tavily": _("Tavily (needs a key)"),
        "brave": _("Brave (needs a key)"),
    }
    setting_field(session, "web_provider", st.selectbox, _("Provider"), "", options=list(names), format_func=names.get)
    first, *others = session.web_providers
    if others:
        route = _(
            "The query goes to {first}, and to {second} if that fails or finds nothing.", first=first, second=others[0]
        )
    else:
        route = _("The query goes to {first} and no other provider.", first=first)
    st.caption(_("{route} The top pages are then downloaded. Your documents are never sent.", route=route))
    provider = session.settings.web_provider
    if provider in (None, "wikipedia"):
        about = _("An e-mail or web address. Only Wikipedia is told it, and allows more searches in return.")
        setting_field(session, "web_contact", st.text_input, _("Contact for Wikipedia (optional)"), "", help=about)
    elif provider == "searxng":
        _show_searxng(session)
    elif provider in ("tavily", "brave"):
        _show_provider_key(session, f"{provider}_key", _("{provider} key", provider=first))


def _show_searxng(session: Session) -> None:
    with st.form("searxng", border=False):
        url = address_field(session, "searxng_url", _("SearXNG address"), "http://localhost:8888")
        st.caption(_("Its `settings.yml` must list `json` under `search.formats`."))
        if st.form_submit_button(_("Save address"), disabled=is_fixed("searxng_url")):
            save(session, "searxng_url", searxng_url=url)
    show_problem("searxng_url")
    if not session.settings.searxng_url:
        st.warning(_("The web cannot be searched until SearXNG has an address."), icon=":material/warning:")


def _show_provider_key(session: Session, name: str, label: str) -> None:
    with st.form(name, border=False):
        key, keep = key_fields(session, name, label)
        with st.container(horizontal=True):
            use = st.form_submit_button(_("Use this key"), disabled=is_fixed(name))
            can_forget = getattr(session.settings, name) and not is_fixed(name)
            forget = can_forget and st.form_submit_button(_("Forget the key"), type="tertiary")
    if forget or (use and key):
        _change_key(session, name, None if forget else key, keep)
    show_problem(name)
    if not getattr(session.settings, name):
        if getattr(session.settings, f"{name}_store"):
            warn_of_lost_key(session.settings, name)
        else:
            st.warning(_("The web cannot be searched until this provider has a key."), icon=":material/warning:")


def _change_key(session: Session, name: str, key: str | None, keep: bool) -> None:
    forget_key(session.settings, name)
    changes: dict[str, Any] = {name: key}
    changes[f"{name}_store"] = store_key(replace(session.settings, **changes), name, keep)
    if save(session, name, **changes):
        st.rerun()


def _show_search(session: Session) -> None:
    st.subheader(_("Your documents"), anchor=False)
    setting_field(
        session, "threshold", st.slider, _("Confidence needed to answer"), min_value=0.0, max_value=1.0, step=0.01
    )
    st.caption(
        _(
            "Higher gives fewer wrong answers, and more questions that go unanswered. The default is {default}.",
            default=Settings.threshold,
        )
    )
    if session.is_operator:
        _show_embedder(session)


def _show_embedder(session: Session) -> None:
    fixed, current = is_fixed("embedding_model"), session.settings.embedding_model
    with st.form("embedding_model", border=False):
        typed = st.text_input(_("Embedding model"), current, disabled=fixed)
        mark_if_fixed("embedding_model")
        st.caption(
            _(
                "A sentence-transformers name or folder; empty for the default. Changing it rebuilds the index in the "
                "background, and keyword search answers meanwhile."
            )
        )
        submitted = st.form_submit_button(_("Change and rebuild the index"), disabled=fixed)
    if submitted and (model := typed.strip() or Settings.embedding_model) != current:
        _change_embedder(session, model)
    show_problem("embedding_model")


def _change_embedder(session: Session, model: str) -> None:
    """Tries the model first, so that a mistyped name does not cost the index."""
    try:
        with st.spinner(_("Loading the model. A first download can take minutes."), show_time=True):
            Models(replace(session.settings, embedding_model=model)).embedder.embed_query("Does it work?")
    except ModelError as error:
        problem = _("{problem} The model in use and its index are unchanged.", problem=error.message)
        show_failure(problem)
        return
    if save(session, "embedding_model", embedding_model=model):
        st.rerun()


def _show_operators_choices(session: Session) -> None:
    """A person cannot change them, but should know where their words go."""
    st.subheader(_("Set by the operator"), anchor=False)
    lines = [_("Web searches go to {providers}.", providers=", ".join(session.web_providers))]
    if llm := session.llm:
        lines.append(_("Questions and passages go to {model} at {host}.", model=llm.model, host=llm.host))
    if session.settings.otel and (host := collector()):
        lines.append(_("Each run, with its passages, is also sent to {host}.", host=host))
    for line in lines:
        st.caption(text.markdown(line))


def _show_export(session: Session) -> None:
    st.subheader(_("Span export"), anchor=False)
    setting_field(session, "otel", st.toggle, _("Send each run to an OpenTelemetry collector"))
    host = collector()
    st.caption(
        _("For a tool such as Phoenix or Langfuse. Spans hold questions, answers and passages of your documents.")
    )
    if host:
        st.caption(_("They go to {host}.", host=text.label(host)))
    if session.settings.otel and not host:
        st.warning(
            _("No collector is set, so nothing is sent. The manual tells how to set one, under OpenTelemetry."),
            icon=":material/warning:",
        )
