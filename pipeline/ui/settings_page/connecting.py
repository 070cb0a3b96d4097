"""Choosing a server and a model. Nothing is saved until the model has replied, so a working one is never lost."""

from dataclasses import dataclass, field, replace

import streamlit as st

from pipeline.errors import GlassragError, SettingError
from pipeline.llm import discovery
from pipeline.llm.address import AZURE, SERVICES, Address
from pipeline.llm.client import LanguageModel
from pipeline.llm.discovery import RECOMMENDED, RECOMMENDED_SIZE, Offer
from pipeline.llm.errors import RefusedError
from pipeline.llm.server import Server
from pipeline.llm.trial import forget_trial
from pipeline.notes import counted, note
from pipeline.session import Session
from pipeline.settings import Settings, parse
from pipeline.storage.keys import forget_key
from pipeline.ui import text
from pipeline.ui.language import _, said
from pipeline.ui.settings_page.fields import (
    address_field,
    is_fixed,
    key_fields,
    leave_problem,
    mark_if_fixed,
    save,
    show_problem,
    store_key,
)
from pipeline.ui.widgets import show_failure

_SERVICES = {service.name: service for service in SERVICES}


@dataclass(frozen=True)
class _Candidate:
    """A server that has answered, but is not yet in use."""

    offer: Offer
    key: str | None = field(default=None, repr=False)
    keep: bool = False


def is_locked() -> bool:
    """At the next start, a key from the environment would go to whatever address had been stored here."""
    return is_fixed("llm_url") or is_fixed("llm_key")


def show_connecting(session: Session) -> None:
    if not is_locked() and st.button(_("Find a server on this machine"), icon=":material/search:"):
        _find()
    found = st.container()
    _show_form(session)
    listed = st.container()
    with found if st.session_state.get("llm_was_found") else listed:
        show_problem("llm_url")
        if candidates := st.session_state.get("llm_candidates"):
            with st.container(border=True):
                name = (
                    st.radio(_("Server"), candidates, horizontal=True)
                    if len(candidates) > 1
                    else next(iter(candidates))
                )
                _show_candidate(session, name, candidates[name])


def warn_of_leaving(settings: Settings) -> None:
    llm, address = LanguageModel(settings), Address(settings.llm_url or "")
    if not llm.is_on_this_machine:
        server = address.service.name if address.service else address.host
        to = _("Ollama's cloud") if address.is_on_this_machine else text.label(server)
        st.warning(
            _("Your questions, the chat and passages of your documents leave this machine for {to}.", to=to),
            icon=":material/cloud_upload:",
        )


def _find() -> None:
    with st.spinner(_("Looking for Ollama, LM Studio and llama.cpp")):
        offers = discovery.find_servers()
    st.session_state["llm_was_found"] = True
    st.session_state["llm_candidates"] = {name: _Candidate(offer) for name, offer in offers.items()}
    if not offers:
        none = note(
            "No Ollama, LM Studio or llama.cpp server answers on its usual port. Start one, or give its address below."
        )
        leave_problem("llm_url", SettingError(none))


def _show_form(session: Session) -> None:
    choices = [_("A server of my own"), *_SERVICES]
    chosen = "" if is_locked() else st.selectbox(_("Or connect to"), choices, on_change=_start_afresh)
    if service := _SERVICES.get(chosen):
        warn_of_leaving(Settings(llm_url=service.url))
    # One form, so that an address and its key change together and neither meets the other's predecessor.
    with st.form("llm_server", border=False):
        if service is None:
            url = address_field(
                session, "llm_url", _("Server address"), "http://localhost:11434/v1", locked=is_locked()
            )
        elif service is AZURE:
            url = st.text_input(_("Your resource's address"), placeholder=service.url).strip()
        else:
            url = st.text_input(_("Service address"), service.url, disabled=True)
        if is_locked() and not is_fixed("llm_url"):
            st.caption(
                ":material/lock: "
                + _("The key was set when Glassrag was started. Its server must be set in the same place.")
            )
        key, keep = key_fields(session, "llm_key", _("Key") if service else _("Server key, if it needs one"))
        if st.form_submit_button(_("Connect and list models"), icon=":material/link:"):
            st.session_state["llm_was_found"], st.session_state["llm_candidates"] = False, {}
            try:
                _list_models(session, url, key, keep)
            except GlassragError as error:
                leave_problem("llm_url", error)


def _start_afresh() -> None:
    """One service's key must not stay in the field for the next."""
    st.session_state["llm_candidates"] = {}
    st.session_state["keys_taken"] = st.session_state.get("keys_taken", 0) + 1


def _list_models(session: Session, typed: str, key: str | None, keep: bool) -> None:
    url = (session.settings.llm_url or "") if is_locked() else _checked(typed)
    if not url:
        raise SettingError(note("Give the server's address first."))
    if not key and session.llm and url == session.settings.llm_url:
        key = session.llm.key
    try:
        with st.spinner(_("Asking the server for its models")):
            offer = discovery.offer_at(url, key)
    except RefusedError as error:
        if error.status == 404:  # some servers have no list, and their model can still be named
            st.session_state["llm_candidates"] = {Address(url).host: _Candidate(Offer(url, [], False), key, keep)}
        raise
    st.session_state["llm_candidates"] = {Address(url).host: _Candidate(offer, key, keep)}


def _checked(typed: str) -> str:
    if "@" in typed:
        raise SettingError(note("An address with a password is not stored. Give the key in its own field."))
    try:
        return parse({"llm_url": typed})["llm_url"] if typed else ""
    except SettingError as error:
        raise SettingError(note("The server must be an address that starts with http:// or https://.")) from error


def _show_candidate(session: Session, name: str, candidate: _Candidate) -> None:
    models, current = candidate.offer.models, session.settings.llm_model
    lists = counted(
        "**{server}** lists {count} model.", "**{server}** lists {count} models.", len(models), server=text.label(name)
    )
    st.markdown(said(lists))
    options = [current] if is_fixed("llm_model") else models
    likely = next((each for each in (current, RECOMMENDED) if each in options), None)
    model = st.selectbox(
        _("Model"),
        options,
        index=options.index(likely) if likely else 0 if len(options) == 1 else None,
        placeholder=_("Choose a model"),
        disabled=is_fixed("llm_model") or not options,
    )
    mark_if_fixed("llm_model")
    if not is_fixed("llm_model"):
        # A field of its own, since a select box drops what is typed into it unless Enter is pressed.
        model = st.text_input(_("Or type a model's name"), live=True).strip() or model
    settings = replace(session.settings, llm_url=candidate.offer.url, llm_model=model, llm_key=candidate.key)
    if not Address(candidate.offer.url).service:
        warn_of_leaving(settings)
    try:
        if st.button(_("Use this model"), type="primary", disabled=not model):
            _adopt(session, settings, candidate.keep)
        if candidate.offer.is_ollama and RECOMMENDED not in models:
            _offer_download(name, candidate)
    except GlassragError as error:
        show_failure(error)


def _offer_download(name: str, candidate: _Candidate) -> None:
    if not st.button(
        text.label(_("Download {model} ({size})", model=RECOMMENDED, size=RECOMMENDED_SIZE)), icon=":material/download:"
    ):
        st.caption(_("Recommended for a laptop: it is small, and writes English and Korean. Ollama downloads it."))
        return
    bar = st.progress(0.0, _("Starting the download"))
    for done, total in discovery.pull(Server(candidate.offer.url, candidate.key), RECOMMENDED):
        bar.progress(
            min(1.0, done / total), _("Downloaded {done:,.0f} of {total:,.0f} MB", done=done / 1e6, total=total / 1e6)
        )
    offer = discovery.offer_at(candidate.offer.url, candidate.key)
    st.session_state["llm_candidates"][name] = replace(candidate, offer=offer)
    st.rerun()


def _adopt(session: Session, settings: Settings, keep: bool) -> None:
    before = session.settings
    if settings.llm_url != before.llm_url and not is_fixed("llm_context"):
        settings = replace(settings, llm_context=None)
    if (settings.llm_url, settings.llm_model) != (before.llm_url, before.llm_model) and not is_fixed("llm_role"):
        settings = replace(settings, llm_role=None)  # trust in one model does not pass to the next
    with st.spinner(_("Waiting for the model to reply")):
        LanguageModel(settings).test_connection()
    forget_trial(settings)
    store = store_key(settings, "llm_key", keep)
    chosen = {name: getattr(settings, name) for name in ("llm_url", "llm_model", "llm_key", "llm_context", "llm_role")}
    chosen = {name: value for name, value in chosen.items() if not is_fixed(name)}
    if save(session, "llm_url", llm_key_store=store, **chosen):
        if (settings.llm_url, store) != (before.llm_url, "keyring"):
            forget_key(before, "llm_key")
        _start_afresh()
    st.rerun()
