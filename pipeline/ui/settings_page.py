"""The settings page."""

from dataclasses import replace

import streamlit as st

from pipeline.assistant import Assistant
from pipeline.chats.spans import collector
from pipeline.errors import ModelError
from pipeline.models.local import Models
from pipeline.settings import Settings
from pipeline.ui import text
from pipeline.ui.settings_fields import address_field, bound, is_fixed, key_field, mark_if_fixed, save, show_problem
from pipeline.ui.settings_llm import show_language_model

_MODES = {
    "ask": "Shows each query first, for you to edit, send or skip.",
    "auto": "Searches by itself, but still asks if a query looks private or holds words that you did not type.",
    "off": "Never searches the web.",
}
_PROVIDERS = {
    "": "DuckDuckGo, then Wikipedia (no key)",
    "duckduckgo": "DuckDuckGo only",
    "wikipedia": "Wikipedia only",
    "searxng": "SearXNG (your own server)",
    "tavily": "Tavily (needs a key)",
    "brave": "Brave (needs a key)",
}


def show(assistant: Assistant) -> None:
    st.title("Settings", anchor=False)
    st.caption("Changes apply from the next question. They are remembered; keys only in the keyring.")
    left, right = st.columns(2)
    for column, section in (
        (left, _show_web),
        (left, _show_search),
        (right, show_language_model),
        (right, _show_export),
    ):
        with column.container(border=True):
            section(assistant)
    if st.session_state.pop("settings_saved", False):
        st.toast("Saved", icon=":material/check:", duration=2)


def _show_web(assistant: Assistant) -> None:
    st.subheader("Web search", anchor=False)
    bound(
        assistant,
        "web",
        st.radio,
        "When your documents have no answer",
        options=list(_MODES),
        format_func=str.capitalize,
        captions=list(_MODES.values()),
    )
    bound(assistant, "web_provider", st.selectbox, "Provider", unset="", options=_PROVIDERS, format_func=_PROVIDERS.get)
    first, *others = assistant.web.providers
    route = (
        f"{first}, and to {others[0]} if that fails or finds nothing" if others else f"{first} and no other provider"
    )
    st.caption(f"The query goes to {route}. The top pages are then downloaded. Your documents are never sent.")
    provider = assistant.settings.web_provider
    if provider == "searxng":
        _show_searxng(assistant)
    elif provider in ("tavily", "brave"):
        _show_provider_key(assistant, f"{provider}_key", f"{first} key")


def _show_searxng(assistant: Assistant) -> None:
    with st.form("searxng", border=False):
        url = address_field(assistant, "searxng_url", "SearXNG address", "http://localhost:8888")
        st.caption("Its `settings.yml` must list `json` under `search.formats`.")
        if st.form_submit_button("Save address", disabled=is_fixed("searxng_url")):
            save(assistant, "searxng_url", searxng_url=url)
    show_problem("searxng_url")
    if not assistant.settings.searxng_url:
        st.warning("The web cannot be searched until SearXNG has an address.", icon=":material/warning:")


def _show_provider_key(assistant: Assistant, name: str, label: str) -> None:
    with st.form(name, border=False):
        key = key_field(assistant, name, label)
        with st.container(horizontal=True):
            use = st.form_submit_button("Use this key", disabled=is_fixed(name))
            can_forget = getattr(assistant.settings, name) and not is_fixed(name)
            forget = can_forget and st.form_submit_button("Forget the key", type="tertiary")
    if (forget or (use and key)) and save(assistant, name, **{name: None if forget else key}):
        st.rerun()
    show_problem(name)
    if not getattr(assistant.settings, name):
        st.warning("The web cannot be searched until this provider has a key.", icon=":material/warning:")


def _show_search(assistant: Assistant) -> None:
    st.subheader("Your documents", anchor=False)
    bound(assistant, "threshold", st.slider, "Confidence needed to answer", min_value=0.0, max_value=1.0, step=0.01)
    st.caption(f"Higher gives fewer wrong answers and more fallbacks. The default is {Settings.threshold}.")
    fixed, current = is_fixed("embedding_model"), assistant.settings.embedding_model
    with st.form("embedding_model", border=False):
        typed = st.text_input("Embedding model", current, disabled=fixed)
        mark_if_fixed("embedding_model")
        st.caption(
            "A sentence-transformers name or folder; empty for the default. Changing it rebuilds the index in the "
            "background, and keyword search answers meanwhile."
        )
        submitted = st.form_submit_button("Change and rebuild the index", disabled=fixed)
    if submitted and (model := typed.strip() or Settings.embedding_model) != current:
        _change_embedder(assistant, model)
    show_problem("embedding_model")


def _change_embedder(assistant: Assistant, model: str) -> None:
    """Tries the model first, so that a mistyped name does not cost the index."""
    try:
        with st.spinner("Loading the model. A first download can take minutes.", show_time=True):
            Models(replace(assistant.settings, embedding_model=model)).embedder.embed_query("Does it work?")
    except ModelError as error:
        st.error(text.markdown(f"{error} The model in use and its index are unchanged."), icon=":material/error:")
        return
    if save(assistant, "embedding_model", embedding_model=model):
        st.rerun()


def _show_export(assistant: Assistant) -> None:
    st.subheader("Span export", anchor=False)
    bound(assistant, "otel", st.toggle, "Send each run to an OpenTelemetry collector")
    host = collector()
    st.caption(
        "For a tool such as Phoenix or Langfuse. Spans hold questions, answers and passages of your documents. "
        + (f"They go to {text.label(host)}." if host else "Name the collector in `OTEL_EXPORTER_OTLP_ENDPOINT`.")
    )
    if assistant.settings.otel and not host:
        st.warning("No collector is set, so nothing is sent.", icon=":material/warning:")
