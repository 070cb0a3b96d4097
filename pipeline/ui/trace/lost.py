"""The trace's tab that tells where some words were lost, and offers the rerun that would test that."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import streamlit as st

from pipeline.chats.records import Turn
from pipeline.errors import GlassragError
from pipeline.evaluation.job import Job
from pipeline.evaluation.lost.diagnosis import diagnose, diagnose_answers
from pipeline.evaluation.lost.losses import Loss
from pipeline.evaluation.lost.places import LONGEST
from pipeline.evaluation.trials import rerun_at_size
from pipeline.notes import note
from pipeline.session import Session
from pipeline.ui import text
from pipeline.ui.fragments import fragment
from pipeline.ui.language import _, said
from pipeline.ui.reading import Place, show_document
from pipeline.ui.trace.loss_view import loss_html
from pipeline.ui.trace.rerun_form import follow_rerun, start_rerun, tab_key
from pipeline.ui.widgets import show_failure

TITLE = note("Where was it lost?")


@dataclass
class _Sought:
    """A run shares it with its reruns. `expected` are an evaluation's answers, which count until words are given."""

    words: str = ""
    expected: Sequence[str] = ()
    selections: int = 0  # each gets a new field, since setting a field's value could be undone by a late report
    recutting: Job[int] | None = None


def expect_answers(session: Session, turn_id: int, answers: Sequence[str]) -> None:
    _sought(session, turn_id).expected = answers


def take_selection(session: Session, turn_id: int) -> bool:
    """Puts a button beside words that are selected in a trace or a source. True once that has been clicked."""
    listener = st.components.v2.component("lost_selection", js=_script())
    within = f'.st-key-trace, .st-key-reader, [class*="st-key-closest_{turn_id:d}_"], .st-key-evaluation_result'
    with st.container(key="lost_selection"):
        data = {"label": said(TITLE), "within": within}
        words = listener(key="lost_listener", data=data, on_words_change=lambda: None).get("words")
    if words:
        sought = _sought(session, turn_id)
        sought.words, sought.selections = str(words)[:LONGEST], sought.selections + 1
        st.session_state[tab_key(turn_id)] = said(TITLE)
    return bool(words)


def show_lost(session: Session, turn: Turn) -> None:
    sought = _sought(session, turn.id)
    of_expected = None if sought.words or turn.active else diagnose_answers(turn, sought.expected, session.library)
    with st.form(f"lost_form_{turn.id}_{sought.selections}", border=False):
        label = _("The words that should have been the answer")
        hint = _("Paste them from your file, or select them in a passage or an open document.")
        given = of_expected[0] if of_expected else sought.words
        typed = st.text_area(label, given, "content", LONGEST, f"lost_{turn.id}_{sought.selections}", placeholder=hint)
        if st.form_submit_button(_("Find where they were lost"), icon=":material/search:"):
            sought.words, of_expected = typed.strip(), None
    if turn.active:
        st.caption(_("The words are looked for once this run has ended or paused."))
    elif of_expected or sought.words:
        try:
            is_expected = sought.words in sought.expected
            loss = of_expected[1] if of_expected else diagnose(turn, sought.words, session.library, loosely=is_expected)
        except GlassragError as error:
            show_failure(error)
            return
        st.html(loss_html(loss))
        _show_reruns(session, turn, loss, sought)
        _show_source(session, turn, loss)


def _sought(session: Session, turn_id: int) -> _Sought:
    return st.session_state.setdefault(f"lost_words_{session.chats.family(turn_id)[0]}", _Sought())


def _show_reruns(session: Session, turn: Turn, loss: Loss, sought: _Sought) -> None:
    if (job := sought.recutting) and not job.problem:
        fragment(_show_recutting, run_every=0.5)(turn, sought, job)
        return
    if job and job.problem:
        show_failure(job.problem)
    with st.container(key="lost_reruns", horizontal=True, gap="xsmall"):
        if size := loss.passage_size:
            label = _("Rerun at passage size {size}", size=size)
            about = _("It asks a copy of the library, which takes about as long to make as adding your documents did.")
            if st.button(label, f"lost_size_{turn.id}", about, type="primary", icon=":material/replay:"):
                sought.recutting = Job(lambda tell: (rerun_at_size(session, turn, size, tell).id for _once in [0]), 1)
                st.rerun()
        for number, rerun in enumerate(loss.reruns, bool(size)):
            key, icon = f"lost_rerun_{turn.id}_{number}", ":material/replay:"
            if st.button(said(rerun.label), key, type="secondary" if number else "primary", icon=icon):
                position = 0 if rerun.is_afresh else max(len(turn.steps) - 1, 0)
                start_rerun(session, turn, position, rerun.changes, said(TITLE))


def _show_recutting(turn: Turn, sought: _Sought, job: Job[int]) -> None:
    if not job.running:
        sought.recutting = job if job.problem else None
        if job.done:
            follow_rerun(turn, job.done[0], said(TITLE))
        st.rerun()
    doing, part = job.preparing or (note("Copying the library"), 0.0)
    st.progress(part, text.label(said(doing)))
    st.button(_("Stop"), "lost_stop", icon=":material/stop:", on_click=job.stop)


def _show_source(session: Session, turn: Turn, loss: Loss) -> None:
    """The text as it was read, in which other words can be selected."""
    piece = loss.pieces[0][0] if loss.pieces else None
    if loss.stage != "not_read" and not (piece and piece.passage["origin"] == "local"):
        return
    fold = st.expander(_("Open what was read"), icon=":material/menu_book:", key="lost_source", on_change="rerun")
    if not fold.open or not (documents := {each.name: each for each in session.library.documents()}):
        return
    likeliest = [piece.passage] if piece else turn.state.get("documents", [])
    name = next((each["source"] for each in likeliest if each["source"] in documents), next(iter(documents)))
    with fold:
        if loss.stage == "not_read":
            name = st.selectbox(_("Document"), list(documents), list(documents).index(name), key=f"lost_in_{name}")
        for warning in documents[name].warnings:
            st.warning(text.markdown(said(warning)))
        place = Place(as_text=True)
        if piece and piece.passage["source"] == name:
            passage = piece.passage
            stored = session.library.passages_around(passage["id"], 0, 0).get(0)
            quote = passage["text"][slice(*piece.span)] if piece.span else ""
            place = Place(stored["id"] if stored else None, passage["page"], quote, as_text=True)
        show_document(session.library, documents[name], place)


@cache
def _script() -> str:
    return Path(__file__).with_name("lost.js").read_text(encoding="utf-8")
