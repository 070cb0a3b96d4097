"""Where the questions come from, the settings to try on them, and the progress of asking."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, partial
from typing import Any

import streamlit as st

from pipeline.errors import GlassragError
from pipeline.evaluation.cases import MOST_BYTES, Case, cases_as_csv, read_cases
from pipeline.evaluation.drafting import TRIES_EACH, draft_cases
from pipeline.evaluation.job import Job
from pipeline.evaluation.marks import clear_marks, marked_cases
from pipeline.evaluation.running import evaluate
from pipeline.evaluation.store import LONGEST_NAME, Evaluations
from pipeline.evaluation.trials import Trial
from pipeline.notes import Note, counted, note
from pipeline.session import Session
from pipeline.settings import tuning_of
from pipeline.ui import text
from pipeline.ui.evaluation_page.comparison import setting_name
from pipeline.ui.evaluation_page.results import CHOSEN, Ask, show_evaluations
from pipeline.ui.fragments import fragment
from pipeline.ui.inputs import bound
from pipeline.ui.language import _, said
from pipeline.ui.tuning import ask_for_tuning
from pipeline.ui.widgets import show_failure, show_table

_NAME = "evaluation name"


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
    sources = st.expander(_("New evaluation"), expanded=not evaluations, icon=":material/quiz:")
    ask = partial(_ask, session, _ask_for_trial(session))
    with sources:
        _show_sources(session, under_way is not None, ask)
    for job in (work.asking, work.drafting):
        if job and job.problem:
            show_failure(job.problem)
    if under_way:
        _show_progress(under_way, is_drafting=under_way is work.drafting)
        return
    _show_drafted(session, ask)
    if evaluations:
        show_evaluations(session, evaluations, ask)


def _ask_for_trial(session: Session) -> Trial:
    settings = session.settings
    name = st.session_state.get(_NAME, "")
    with st.expander(_("Name and settings for the next evaluation"), icon=":material/tune:"):
        st.caption(_("They count for evaluations that you start here. Your settings and library stay as they are."))
        left, right = st.columns([2, 1])
        naming = bound("evaluation_name", name, lambda typed: st.session_state.update({_NAME: typed}))
        left.text_input(_("Name"), name, LONGEST_NAME, placeholder=_("By default, the name of the file"), **naming)
        # A field starts again from its setting whenever that changes, as when a threshold is adopted.
        key = f"trial_{settings.threshold}"
        threshold = right.number_input(_("Threshold"), 0.0, 1.0, float(settings.threshold), 0.05, "%g", key)
        tuning = ask_for_tuning(session, f"trial_{abs(hash(tuple(tuning_of(settings).values())))}")
        stays_in = settings.web == "auto" and not st.toggle(_("Search the web where needed"), True, "trial_web")
    changed = [*["threshold"] * (threshold != settings.threshold), *tuning, *["web"] * stays_in]
    if changed:
        st.caption(_("The next evaluation changes: {names}.", names=", ".join(map(setting_name, changed))))
    return Trial(tuning, round(threshold, 4), "off" if stays_in else None)


def _show_sources(session: Session, busy: bool, ask: Ask) -> None:
    upload, marked, drafting = st.columns(3, gap="medium")
    with upload:
        _show_upload(busy, ask)
    with marked:
        _show_marked(session, busy, ask)
    with drafting:
        _show_drafting(session, busy)


def _show_upload(busy: bool, ask: Ask) -> None:
    st.subheader(_("From a file"), anchor=False)
    file = st.file_uploader(
        _("CSV, Excel or JSON Lines with a `question`, and an `answer` or a `route` (local, web or none)"),
        max_upload_size=MOST_BYTES // 2**20,
    )
    cases: list[Case] = []
    try:
        cases = read_cases(file.getvalue()) if file else []
    except GlassragError as error:
        show_failure(error)
    example = [
        Case(_("How long is the warranty?"), "local", [_("24 months"), _("two years")]),
        Case(_("What is the capital of Peru?"), "web", [_("Lima")]),
        Case(_("How long is the warranty on parts that we do not sell?"), "none"),
    ]
    with st.container(horizontal=True):
        label = _ask_label(cases) if cases else _("Ask the questions")
        if st.button(label, type="primary", icon=":material/play_arrow:", disabled=busy or not cases) and file:
            ask(file.name, cases)
        _download(_("An example file"), example, "questions.csv")


def _show_marked(session: Session, busy: bool, ask: Ask) -> None:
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
            ask(note("Marked answers"), cases)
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
        _work(session).asking, _work(session).drafting = None, Job(lambda _tell: draft_cases(session, wanted), wanted)
        st.rerun()


def _show_drafted(session: Session, ask: Ask) -> None:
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
                ask(note("Drafted questions"), cases)
            _download(_("Download"), cases, "drafted-questions.csv")


def _ask_label(cases: Sequence[Case]) -> str:
    return said(counted("Ask {count:,} question", "Ask {count:,} questions", len(cases)))


def _download(label: str, cases: list[Case], name: str) -> None:
    data = cases_as_csv(cases)
    st.download_button(
        label, data, name, "text/csv", key=name, icon=":material/download:", type="tertiary", on_click="ignore"
    )


def _ask(session: Session, trial: Trial, source: Note | str, cases: Sequence[Case]) -> None:
    name = st.session_state.get(_NAME, "").strip() or source
    if not (work := _work(session)).busy:
        # The results are read from the record, where a removal erases them.
        work.asking = Job(lambda tell: (None for _result in evaluate(session, cases, trial, name, tell)), len(cases))
        work.drafting = None if source == note("Drafted questions") else work.drafting
        st.session_state.pop(CHOSEN, None)
        st.session_state.pop(_NAME, None)
    st.rerun()


@partial(fragment, run_every=0.5)
def _show_progress(job: Job[Any], is_drafting: bool) -> None:
    if not job.running:
        st.rerun()
    counts, part = {"done": len(job.done), "total": job.total}, len(job.done) / job.total
    if job.stopping:
        doing = _("Stopping after this question.")
    elif is_drafting:
        doing = _("Drafted {done:,} of {total:,}. You can leave this page meanwhile.", **counts)
    elif job.preparing and not job.done:
        doing, part = (
            _("Making a copy of the library at that passage size. {step}", step=said(job.preparing[0])),
            job.preparing[1],
        )
    else:
        doing = _("Asked {done:,} of {total:,}. You can leave this page meanwhile.", **counts)
    with st.container(border=True):
        st.progress(part, doing)
        st.button(_("Stop"), icon=":material/stop:", on_click=job.stop)
