"""An empty chat says what to do, offers questions for both routes, and says what goes to the web."""

import streamlit as st

from pipeline.assistant import Assistant
from pipeline.samples import sample_documents, sample_questions
from pipeline.ui import text
from pipeline.ui.chat import session
from pipeline.ui.uploads import load_samples

_WHEN_SENT = {
    "ask": "When your documents have no answer, Glassrag asks you before it sends the question to {providers}.",
    "auto": "When your documents have no answer, the question goes to {providers}. If it looks private, you are asked first.",
    "off": "Web search is off. When it is on, a question that your documents cannot answer may go to {providers}.",
}


def show_welcome(assistant: Assistant) -> None:
    names = {document.name for document in assistant.library.documents()}
    has_samples = all(path.name in names for path in sample_documents())
    questions = sample_questions()
    with st.container(key="welcome"):
        st.title("Ask your documents", anchor=False)
        st.markdown(_what_to_do(len(names)))
        if not has_samples:
            st.button(
                "Load sample documents",
                icon=":material/library_add:",
                type="secondary" if names else "primary",
                on_click=load_samples,
                args=(assistant,),
            )
        local = "Answered by the samples" if has_samples else "Answered by the samples, once they are loaded"
        _show_questions(assistant, local, questions["local"], ":material/description:", disabled=not has_samples)
        _show_questions(assistant, "Answered by the web", questions["web"], ":material/language:")
        st.caption(f":material/lock: {text.markdown(_what_is_sent(assistant))}")


def _what_to_do(documents: int) -> str:
    if not documents:
        return "Your library is empty. Drop files into the sidebar, or try the samples, then ask in English or Korean."
    count = "1 document" if documents == 1 else f"{documents:,} documents"
    return f"Your library has {count}. Ask in English or Korean: answers cite their sources, and the trace shows why."


def _what_is_sent(assistant: Assistant) -> str:
    providers = " or, failing that, ".join(assistant.web.providers)
    when = _WHEN_SENT[assistant.settings.web].format(providers=providers)
    sent = f"{when} The top result pages are then downloaded. Your documents never go to a search provider."
    if assistant.llm:
        sent += " Your questions and the passages found go to the language model chosen in Settings."
    return sent


def _show_questions(
    assistant: Assistant, heading: str, questions: list[str], icon: str, disabled: bool = False
) -> None:
    with st.container(gap="xxsmall"):
        st.caption(heading)
        with st.container(horizontal=True, gap="xsmall"):
            for question in questions:
                st.button(
                    text.label(question),
                    icon=icon,
                    size="small",
                    wrap=True,
                    disabled=disabled,
                    on_click=session.ask,
                    args=(assistant, question),
                )
