"""An empty chat says what to do, offers questions for both routes, and says what goes to the web."""

import streamlit as st

from pipeline.assistant import Assistant
from pipeline.samples import sample_documents, sample_questions
from pipeline.ui import text
from pipeline.ui.chat import session
from pipeline.ui.chat.controls import when_the_web_is_used
from pipeline.ui.uploads import load_samples


def show_welcome(assistant: Assistant) -> None:
    documents = assistant.library.documents()
    has_samples = {path.name for path in sample_documents()} <= {document.name for document in documents}
    questions = sample_questions()
    if documents and not has_samples:
        latest = max(documents, key=lambda document: document.id)
        questions["local"] = ["Which documents do I have?", f"Summarise {latest.name}"]
    with st.container(key="welcome"):
        st.title("Ask your documents", anchor=False)
        st.markdown(_what_to_do(len(documents)))
        if not has_samples:
            st.button(
                "Load sample documents",
                icon=":material/library_add:",
                type="secondary" if documents else "primary",
                on_click=load_samples,
                args=(assistant,),
            )
        with st.container(key="examples", horizontal=True, gap="xsmall"):
            local = "From your documents" if documents else "From the samples, once loaded"
            _show_questions(assistant, "local", local, questions["local"], disabled=not documents)
            _show_questions(assistant, "web", "From the web", questions["web"])
        if not assistant.llm:
            _offer_a_model()
        st.caption(f":material/lock: {text.markdown(_what_is_sent(assistant))}")


def _offer_a_model() -> None:
    with st.container(gap=None):
        st.caption(
            "Answers now quote your documents. A language model, on this machine or hosted, writes them instead: in "
            "your language, drawn from several passages, with every sentence checked."
        )
        settings = st.Page(lambda: None, title="Settings", url_path="settings")  # a page is known by its path
        st.page_link(settings, label="Connect a language model", icon=":material/link:")


def _what_to_do(documents: int) -> str:
    if not documents:
        return "Your library is empty. Drop your files onto this page, or try the samples. Ask in English or Korean."
    count = "1 document" if documents == 1 else f"{documents:,} documents"
    return f"Your library has {count}. Ask in English or Korean: answers cite their sources, and the trace shows why."


def _what_is_sent(assistant: Assistant) -> str:
    sent = when_the_web_is_used(assistant)
    sent += " The top result pages are then downloaded. Your documents never go to a search provider."
    if assistant.llm:
        sent += " Your questions and the passages found go to the language model chosen in Settings."
    return sent


def _show_questions(
    assistant: Assistant, route: str, heading: str, questions: list[str], disabled: bool = False
) -> None:
    with st.container(key=f"examples_{route}", gap=None):
        st.html(f'<span class="origin {route}">{heading}</span>')
        for question in questions:
            st.button(
                text.label(question, 80),
                type="tertiary",
                width="stretch",
                wrap=True,
                disabled=disabled,
                on_click=session.ask,
                args=(assistant, question),
            )
