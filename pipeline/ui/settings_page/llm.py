"""The language model's part of the settings page: the model in use. `connecting` chooses another."""

import streamlit as st

from pipeline.errors import ModelError
from pipeline.llm.client import LanguageModel
from pipeline.llm.trial import may_judge
from pipeline.session import Session
from pipeline.storage.keys import forget_key
from pipeline.ui import text
from pipeline.ui.language import _, said
from pipeline.ui.settings_page.connecting import is_locked, show_connecting, warn_of_leaving
from pipeline.ui.settings_page.fields import is_fixed, save, setting_field, show_problem, warn_of_lost_key
from pipeline.ui.settings_page.tuning import show_prompts
from pipeline.ui.widgets import show_failure


def show_language_model(session: Session) -> None:
    st.subheader(_("Language model"), anchor=False)
    st.caption(
        _(
            "Optional. Without one, answers quote their sources. With one, they are written in your language, as steps "
            "or a table where that helps, and every sentence is checked against the sources."
        )
    )
    with st.container():
        show_problem("llm_key")
        if session.llm:
            _show_model_in_use(session, session.llm)
            st.divider()
    show_connecting(session)


def _show_model_in_use(session: Session, llm: LanguageModel) -> None:
    if llm.model:
        writes = _("**{model}** at {host} writes the answers.", model=text.label(llm.model), host=text.label(llm.host))
        st.markdown(f":material/check_circle: {writes}")
        st.caption(_role(session))
    else:
        st.warning(_("Answers are quoted until a model is chosen."), icon=":material/warning:")
    warn_of_leaving(session.settings)
    if session.settings.llm_key_store and not llm.key:
        warn_of_lost_key(session.settings, "llm_key")
    with st.expander(_("Context size, role, thinking and waiting")):
        _show_limits(session, llm)
    show_prompts(session)
    with st.container(horizontal=True):
        test = st.button(_("Test the connection"), icon=":material/network_check:")
        if not is_locked():
            st.button(_("Disconnect"), type="tertiary", on_click=_disconnect, args=(session,))
    if test:
        try:
            with st.spinner(_("Waiting for the model to reply")):
                st.success(text.markdown(said(llm.test_connection())), icon=":material/check_circle:")
        except ModelError as error:
            show_failure(error)


def _role(session: Session) -> str:
    return {
        None: _("With your next question it is tried on a few near misses, to see whether it can be left to judge."),
        True: _("It also plans the search, reads whole sections and decides whether they answer."),
        False: _("It only words what the local models find. A stronger model could also plan and judge."),
    }[may_judge(session.settings)]


def _show_limits(session: Session, llm: LanguageModel) -> None:
    label = _("Context size in tokens")
    setting_field(
        session,
        "llm_context",
        st.number_input,
        label,
        value=None,
        min_value=512,
        step=512,
        placeholder=_("Automatic"),
    )
    told = (
        _("The server holds {size:,}.", size=llm.server_context)
        if llm.server_context
        else _("The server does not give its size.")
    )
    st.caption(_("{size:,} tokens are used. {told}", size=llm.context, told=told))
    roles = {"": _("As its trial decides"), "judge": _("Plan, judge and write"), "writer": _("Only write")}
    setting_field(session, "llm_role", st.selectbox, _("What it does"), "", options=list(roles), format_func=roles.get)
    efforts = {"": _("Automatic"), "none": _("No thinking"), "low": _("Low"), "medium": _("Medium"), "high": _("High")}
    setting_field(
        session, "llm_thinking", st.selectbox, _("Thinking"), "", options=list(efforts), format_func=efforts.get
    )
    label, limits = _("Seconds to wait for a reply"), {"min_value": 1.0, "max_value": 3600.0, "step": 30.0}
    setting_field(session, "llm_timeout", st.number_input, label, None, value=None, format="%g", **limits)


def _disconnect(session: Session) -> None:
    before = session.settings
    forgotten = ("llm_url", "llm_key", "llm_key_store", "llm_model", "llm_context")
    if save(session, "llm_key", **{name: None for name in forgotten if not is_fixed(name)}):
        forget_key(before, "llm_key")
