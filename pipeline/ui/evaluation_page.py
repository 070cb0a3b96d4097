"""The page on which users measure Glassrag on their own questions."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

import streamlit as st

from pipeline.errors import GlassragError
from pipeline.evaluation.cases import MOST_BYTES, Case, cases_as_csv, read_cases
from pipeline.evaluation.drafting import TRIES_EACH, draft_cases
from pipeline.evaluation.job import Job, evaluate_and_keep
from pipeline.evaluation.marks import clear_marks, marked_cases
from pipeline.evaluation.store import Evaluations
from pipeline.notes import Note, counted, note
from pipeline.session import Session
from pipeline.ui import text
from pipeline.ui.evaluation_results import CHOSEN, show_evaluations
from pipeline.ui.evaluation_tables import show_table
from pipeline.ui.language import _, said

_WITH_MODEL = "evaluate_with_model"


@dataclass
class _Work:
    asking: Job[Any] | None = None
    drafting: Job[Case] | None = None

    @property
    def busy(self) -> bool:
        return any(job and job.running for job in (self.asking, self.drafting))


@cache
def _work(_session: Session) -> _Work:
    """Shared by one library's tabs, and kept over a reload."""
    return _Work()


def show(session: Session) -> None:
    st.title(_("Evaluate"), anchor=False)
    web = (
        _("The web mode is auto, so questions that your documents do not answer are searched for on the web.")
        if session.settings.web == "auto"
        else _("No question is sent to the web, since the web mode is not auto.")
    )
    st.caption(" ".join([_("Measure Glassrag on questions whose answers you know."), web]))
    work, evaluations = _work(session), Evaluations(session).all()
    under_way = next((job for job in (work.asking, work.drafting) if job and job.running), None)
    with st.expander(_("New evaluation"), expanded=not evaluations, icon=":material/quiz:"):
        _show_sources(session, under_way is not None)
    if session.llm:
        st.toggle(_("Answer with the language model, {model}", model=text.label(session.llm.model)), True, _WITH_MODEL)
    for job in (work.asking, work.drafting):
        if job and job.problem:
            st.error(text.markdown(said(job.problem)), icon=":material/error:")
    if under_way:
        _show_progress(under_way, is_drafting=under_way is work.drafting)
        return
    _show_drafted(session)
    if evaluations:
        show_evaluations(session, evaluations, lambda name, cases: _ask(session, name, cases))


def _show_sources(session: Session, busy: bool) -> None:
    sections = (_show_upload, _show_marked, _show_drafting)
    for column, section in zip(st.columns(len(sections), gap="medium"), sections, strict=True):
        with column:
            section(session, busy)


def _show_upload(session: Session, busy: bool) -> None:
    st.subheader(_("From a file"), anchor=False)
    file = st.file_uploader(
        _("CSV or JSON Lines with a `question`, and an `answer` or a `route` (local, web or none)"),
        max_upload_size=MOST_BYTES // 2**20,
    )
    cases: list[Case] = []
    try:
        cases = read_cases(file.getvalue()) if file else []
    except GlassragError as error:
        st.error(text.markdown(said(error)), icon=":material/error:")
    example = [
        Case(_("How long is the warranty?"), "local", [_("24 months"), _("two years")]),
        Case(_("What is the capital of Peru?"), "web", [_("Lima")]),
        Case(_("How long is the warranty on parts that we do not sell?"), "none"),
    ]
    with st.container(horizontal=True):
        label = _ask_label(cases) if cases else _("Ask the questions")
        if st.button(label, type="primary", icon=":material/play_arrow:", disabled=busy or not cases) and file:
            _ask(session, file.name, cases)
        _download(_("An example file"), example, "questions.csv")


def _show_marked(session: Session, busy: bool) -> None:
    st.subheader(_("From your chats"), anchor=False)
    cases = marked_cases(session)
    if not cases:
        st.caption(_("Mark an answer right or wrong in a chat, and its question is collected here."))
        return
    st.caption(
        _("Marked questions: {count:,}. Download them to fill in the answers that were wrong.", count=len(cases))
    )
    with st.container(horizontal=True):
        if st.button(_("Ask the marked questions"), icon=":material/play_arrow:", disabled=busy):
            _ask(session, note("Marked answers"), cases)
        _download(_("Download"), cases, "marked-answers.csv")
        with st.popover(_("Forget"), icon=":material/delete:", type="tertiary"):
            st.button(_("Forget all marks"), on_click=clear_marks, args=[session])


def _show_drafting(session: Session, busy: bool) -> None:
    st.subheader(_("From your documents"), anchor=False)
    if session.llm is None or not session.library.passage_count():
        st.caption(_("With documents in the library and a language model in Settings, questions can be drafted here."))
        return
    wanted = st.number_input(_("Questions to draft"), 3, 300, 30, 10)
    if not session.llm.is_on_this_machine:
        sent = _(
            "Up to {count:,} passages picked at random go to {host}, and search results for some of the questions.",
            count=TRIES_EACH * wanted,
            host=text.label(session.llm.host),
        )
        st.caption(sent)
    if st.button(_("Draft questions"), icon=":material/edit_note:", disabled=busy) and not _work(session).busy:
        _work(session).asking, _work(session).drafting = None, Job(draft_cases(session, wanted), wanted)
        st.rerun()


def _show_drafted(session: Session) -> None:
    job = _work(session).drafting
    cases = list(filter(Evaluations(session).can_be_asked, job.done)) if job else []
    if not cases:
        return
    with st.container(border=True, key="drafted"):
        st.subheader(_("Drafted questions"), anchor=False)
        st.caption(_("A model wrote these and their answers, so read them first. They are never sent to the web."))
        show_table([_("Question"), _("Expected")], [[case.question, said(case.expectation)] for case in cases])
        with st.container(horizontal=True):
            if st.button(_ask_label(cases), "ask_drafted", type="primary", icon=":material/play_arrow:"):
                _ask(session, note("Drafted questions"), cases)
            _download(_("Download"), cases, "drafted-questions.csv")


def _ask_label(cases: Sequence[Case]) -> str:
    return said(counted("Ask {count:,} question", "Ask {count:,} questions", len(cases)))


def _download(label: str, cases: list[Case], name: str) -> None:
    data = cases_as_csv(cases)
    st.download_button(
        label, data, name, "text/csv", key=name, icon=":material/download:", type="tertiary", on_click="ignore"
    )


def _ask(session: Session, name: Note | str, cases: Sequence[Case]) -> None:
    def results() -> Iterator[None]:
        for _result in evaluate_and_keep(asked, name, cases):
            yield None  # they are read from the record, where a removal erases them

    asked = session if st.session_state.get(_WITH_MODEL, True) else session.without_language_model()
    if not (work := _work(session)).busy:
        is_drafted = name == note("Drafted questions")
        work.asking, work.drafting = Job(results(), len(cases)), None if is_drafted else work.drafting
        st.session_state.pop(CHOSEN, None)
    st.rerun()


@st.fragment(run_every=0.5)
def _show_progress(job: Job[Any], is_drafting: bool) -> None:
    if not job.running:
        st.rerun()
    counts = {"done": len(job.done), "total": job.total}
    if is_drafting:
        doing = _("Drafted {done:,} of {total:,}. You can leave this page meanwhile.", **counts)
    else:
        doing = _("Asked {done:,} of {total:,}. You can leave this page meanwhile.", **counts)
    with st.container(border=True):
        st.progress(len(job.done) / job.total, doing)
        st.button(_("Stop"), icon=":material/stop:", on_click=job.stop)
