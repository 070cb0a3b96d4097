"""An empty chat says what to do, offers questions, and says what goes to the web. Samples are for newcomers alone."""

import streamlit as st

from pipeline.library.records import Document
from pipeline.notes import counted, language_of
from pipeline.records import Scope
from pipeline.samples import sample_documents, sample_questions
from pipeline.session import Session
from pipeline.ui import language, text
from pipeline.ui.chat import examples, this_tab
from pipeline.ui.chat.controls import when_the_web_is_used
from pipeline.ui.language import _, said
from pipeline.ui.uploads import jobs_of, load_samples
from pipeline.ui.widgets import page_at


def show_welcome(session: Session, scope: Scope) -> None:
    # In this order, so that a file which is stored between the two is in one of them.
    arriving = jobs_of(session).arriving
    documents = session.library.documents()
    samples = {path.name for path in sample_documents()}
    has_samples = samples <= {document.name for document in documents}
    loads_samples = not has_samples and bool(samples & arriving)
    own = [each for each in documents if each.name not in samples] if has_samples or loads_samples else documents
    with st.container(key="welcome"):
        st.title(_("Ask your documents"), anchor=False)
        st.markdown(_("Reading the samples. Ask in English or Korean.") if loads_samples else _what_to_do(documents))
        with st.container():  # always there, or what follows would move up, and show twice until the redraw ends
            if not (has_samples or own):
                st.button(
                    _("Load sample documents"),
                    icon=":material/library_add:",
                    type="primary",
                    disabled=loads_samples,
                    on_click=load_samples,
                    args=(session,),
                )
        with st.container(key="examples", horizontal=True, gap="xsmall"):
            with st.container(key="examples_local", gap=None):
                if own:
                    _show_own_questions(session, own, scope)
                else:
                    heading = _("From your documents") if has_samples else _("From the samples, once loaded")
                    _show_questions(session, "local", heading, _samples("local"), disabled=not has_samples)
            if not own and session.settings.web != "off":
                with st.container(key="examples_web", gap=None):
                    _show_questions(session, "web", _("From the web"), _samples("web"))
        st.caption(f":material/lock: {text.markdown(_what_is_sent(session))}")
        if not session.llm:
            _offer_a_model()


def _samples(route: str) -> list[str]:
    return sorted(sample_questions()[route], key=lambda question: language_of(question) != language.current())


def _show_own_questions(session: Session, documents: list[Document], scope: Scope) -> None:
    in_scope = {each.id for each in (session.library.documents(scope) if scope else documents) if not each.expired}
    usable = sorted(
        (each for each in documents if each.id in in_scope), key=lambda each: (each.stored_at, each.id), reverse=True
    )
    questions = [_("Summarise {name}", name=each.name) for each in usable[:1]]
    found = examples.answered_questions(session, usable, scope)
    _show_questions(
        session, "local", _("From your documents"), questions + (found or [_("Which documents do I have?")])
    )
    if found is None:
        examples.show_looking(session, usable, scope)


def _offer_a_model() -> None:
    with st.container(gap="xsmall"):
        st.caption(
            _(
                "Answers now quote your documents. A language model, on this machine or hosted, writes them instead: "
                "in your language, drawn from several passages, with every sentence checked."
            )
        )
        st.page_link(page_at("settings"), label=_("Connect a language model"), icon=":material/link:")


def _what_to_do(documents: list[Document]) -> str:
    if not documents:
        return _("Your library is empty. Add your files, or try the samples. Ask in English or Korean.")
    return said(
        counted(
            "Your library has {count} document. Ask in English or Korean: answers cite their sources.",
            "Your library has {count:,} documents. Ask in English or Korean: answers cite their sources.",
            len(documents),
        )
    )


def _what_is_sent(session: Session) -> str:
    if session.settings.web == "off":
        sentences = [_("Web search is off.")]
    else:
        pages = _("The top result pages are then downloaded. Your documents never go to a search provider.")
        sentences = [when_the_web_is_used(session), pages]
    if session.llm:
        sentences.append(_("Your questions and the passages found go to the language model chosen in Settings."))
    return " ".join(sentences)


def _show_questions(session: Session, route: str, heading: str, questions: list[str], disabled: bool = False) -> None:
    st.html(f'<span class="origin {route}">{heading}</span>')
    for question in questions:
        st.button(
            text.label(question, 100),
            type="tertiary",
            width="stretch",
            wrap=True,
            disabled=disabled,
            on_click=this_tab.ask,
            args=(session, question),
        )
