"""The language model's part of the settings page."""

import streamlit as st

from pipeline.assistant import Assistant
from pipeline.errors import ModelError
from pipeline.models.llm import LanguageModel
from pipeline.ui import text
from pipeline.ui.settings_fields import address_field, bound, is_fixed, key_field, save, show_problem


def show_language_model(assistant: Assistant) -> None:
    st.subheader("Language model", anchor=False)
    st.caption(
        "Optional. Without one, answers quote their sources. With an OpenAI-compatible server (Ollama, llama.cpp, "
        "vLLM, OpenAI), its model writes them and Glassrag checks each sentence."
    )
    _show_server(assistant)
    if llm := assistant.llm:
        if not llm.is_on_this_machine:
            st.warning(
                f"Questions, chat history and passages of your documents are sent to {text.label(llm.host)}.",
                icon=":material/cloud_upload:",
            )
        _show_model(assistant, llm)


def _show_server(assistant: Assistant) -> None:
    # At the next start, a key from the environment would go to whatever address had been stored here.
    locked = is_fixed("llm_url") or is_fixed("llm_key")
    # One form, so that an address and its key change together and neither meets the other's predecessor.
    with st.form("llm_server", border=False):
        url = address_field(assistant, "llm_url", "Server address", "http://localhost:11434/v1", locked=locked)
        if locked and not is_fixed("llm_url"):
            st.caption(":material/lock: The key is in the environment, so set its server there: `GLASSRAG_LLM_URL`.")
        key = key_field(assistant, "llm_key", "Server key, if it needs one")
        with st.container(horizontal=True):
            connect = st.form_submit_button("Connect and list models", icon=":material/link:")
            disconnect = assistant.llm and not locked and st.form_submit_button("Disconnect", type="tertiary")
    if disconnect and save(assistant, "llm_url", llm_url=None, llm_key=None):
        st.rerun()
    if connect and not url:
        st.error("Give the server's address first. Ollama's is `http://localhost:11434/v1`.", icon=":material/error:")
    elif connect:
        chosen: dict[str, str | None] = {"llm_key": key} if key else {}
        if not locked and url.rstrip("/") != assistant.settings.llm_url:
            chosen |= {"llm_url": url} if is_fixed("llm_model") else {"llm_url": url, "llm_model": None}
        if save(assistant, "llm_url", **chosen):
            _list_models(assistant)
            st.rerun()
    show_problem("llm_url")


def _list_models(assistant: Assistant) -> None:
    try:
        with st.spinner("Asking the server for its models"):
            models = assistant.llm.list_models() if assistant.llm else []
    except ModelError as error:
        st.session_state["problem_llm_url"] = str(error)
        return
    st.session_state["llm_models"] = {assistant.settings.llm_url: models}
    if not models:
        st.session_state["problem_llm_url"] = "The server answers, but has no model. Load one there and connect again."
    elif len(models) == 1 and not is_fixed("llm_model"):
        save(assistant, "llm_model", llm_model=models[0])


def _show_model(assistant: Assistant, llm: LanguageModel) -> None:
    listed = st.session_state.get("llm_models", {}).get(assistant.settings.llm_url, [])
    models = list(dict.fromkeys(filter(None, [*listed, llm.model])))
    if listed:
        st.caption(f":material/check: The server offers {len(listed)} model{'s' * (len(listed) > 1)}.")
    bound(
        assistant,
        "llm_model",
        st.selectbox,
        "Model",
        options=models,
        index=None,
        accept_new_options=True,
        placeholder="Choose a model, or type its name",
    )
    if not llm.model:
        st.warning("Answers are quoted until a model is chosen.", icon=":material/warning:")
    bound(assistant, "llm_context", st.number_input, "Context size in tokens", min_value=512, step=512)
    st.caption("No more than the server's own. Ollama's is often 4,096, and it cuts a longer prompt silently.")
    if st.button("Test the connection", icon=":material/network_check:"):
        try:
            with st.spinner("Waiting for the model to reply"):
                st.success(text.markdown(llm.test_connection()), icon=":material/check_circle:")
        except ModelError as error:
            st.error(text.markdown(str(error)), icon=":material/error:")
