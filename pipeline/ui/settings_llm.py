"""The language model's part of the settings page: the model in use. `settings_llm_connect` chooses another."""

import streamlit as st

from pipeline.assistant import Assistant
from pipeline.errors import ModelError
from pipeline.models.llm import LanguageModel
from pipeline.models.llm_keys import forget_key
from pipeline.ui import text
from pipeline.ui.settings_fields import bound, is_fixed, save, show_problem
from pipeline.ui.settings_llm_connect import is_locked, show_connecting, warn_of_leaving

_THINKING = {"": "Automatic", "none": "None", "low": "Low", "medium": "Medium", "high": "High"}


def show_language_model(assistant: Assistant) -> None:
    st.subheader("Language model", anchor=False)
    st.caption(
        "Optional. Without one, answers quote their sources. With one, they are written in your language, as steps "
        "or a table where that helps, and every sentence is checked against the sources."
    )
    with st.container():
        show_problem("llm_key")
        if assistant.llm:
            _show_model_in_use(assistant, assistant.llm)
            st.divider()
    show_connecting(assistant)


def _show_model_in_use(assistant: Assistant, llm: LanguageModel) -> None:
    if llm.model:
        st.markdown(
            f":material/check_circle: **{text.label(llm.model)}** at {text.label(llm.host)} writes the answers."
        )
    else:
        st.warning("Answers are quoted until a model is chosen.", icon=":material/warning:")
    warn_of_leaving(assistant.settings)
    if assistant.settings.llm_key_store and not llm.key:
        kept = assistant.settings.llm_key_store == "keyring"
        why = "could not be read from the keyring" if kept else "was kept only until Glassrag stopped"
        st.warning(f"This server's key {why}. Enter it again below.", icon=":material/key_off:")
    with st.expander("Context size, thinking and waiting"):
        _show_limits(assistant, llm)
    with st.container(horizontal=True):
        test = st.button("Test the connection", icon=":material/network_check:")
        if not is_locked():
            st.button("Disconnect", type="tertiary", on_click=_disconnect, args=(assistant,))
    if test:
        try:
            with st.spinner("Waiting for the model to reply"):
                st.success(text.markdown(llm.test_connection()), icon=":material/check_circle:")
        except ModelError as error:
            st.error(text.markdown(str(error)), icon=":material/error:")


def _show_limits(assistant: Assistant, llm: LanguageModel) -> None:
    label = "Context size in tokens"
    bound(
        assistant, "llm_context", st.number_input, label, value=None, min_value=512, step=512, placeholder="Automatic"
    )
    told = f"The server holds {llm.server_context:,}." if llm.server_context else "The server does not give its size."
    st.caption(f"{llm.context:,} tokens are used. {told}")
    bound(assistant, "llm_thinking", st.selectbox, "Thinking", "", options=list(_THINKING), format_func=_THINKING.get)
    label, limits = "Seconds to wait for a reply", {"min_value": 1.0, "max_value": 3600.0, "step": 30.0}
    bound(assistant, "llm_timeout", st.number_input, label, None, value=None, format="%g", **limits)


def _disconnect(assistant: Assistant) -> None:
    before = assistant.settings
    forgotten = ("llm_url", "llm_key", "llm_key_store", "llm_model", "llm_context")
    if save(assistant, "llm_key", **{name: None for name in forgotten if not is_fixed(name)}):
        forget_key(before)
