"""An evaluation's questions one by one: the reply, a verdict that can be overruled, and the trace of a miss."""

import streamlit as st

from pipeline import notes
from pipeline.evaluation.lost.losses import STAGES
from pipeline.evaluation.results import Result
from pipeline.evaluation.store import Evaluation, Evaluations
from pipeline.session import Session
from pipeline.ui import text
from pipeline.ui.chat.closest import closest_html
from pipeline.ui.language import _, said
from pipeline.ui.trace.lost import expect_answers
from pipeline.ui.trace.panel import show_trace
from pipeline.ui.widgets import paged

PAGE = 6


def show_questions(session: Session, evaluation: Evaluation, results: list[Result]) -> None:
    st.subheader(_("Questions"), anchor=False)
    # One that has been overruled stays in its list, so that the verdict can be taken back.
    groups = {
        "misses": [each for each in results if each.is_miss or each.overruled is not None],
        "apart": [each for each in results if each.outage],
        "all": results,
    }
    labels = {"misses": _("Misses and overruled"), "apart": _("Set apart"), "all": _("All")}
    offered = [name for name, listed in groups.items() if listed]
    group = st.radio(
        _("Which questions"),
        offered,
        format_func=labels.__getitem__,
        key=f"evaluation_group_{evaluation.id}",
        horizontal=True,
        label_visibility="collapsed",
    )
    left, right = st.columns(2, gap="large")
    with left:
        result = _choose(groups[group], f"{evaluation.id}_{group}")
        with st.container(border=True, key="evaluation_result"):
            _show_result(session, result)
    if result.turn_id:
        with right, st.container(height=640):  # it scrolls to a running step, and must not take the page along
            expect_answers(session, result.turn_id, result.case.answers if result.lost_at else [])
            show_trace(session, result.turn_id)


def _choose(results: list[Result], key: str) -> Result:
    listed = dict(paged(list(enumerate(results, 1)), PAGE, f"evaluation_page_{key}"))
    erased = _("[erased]")
    chosen = st.radio(
        _("Question"),
        list(listed),
        format_func=lambda number: f"{number}\\. {text.label(listed[number].case.question or erased, 120)}",
        captions=list(map(_caption, listed.values())),
        key=f"evaluation_question_{key}_{min(listed)}",
        label_visibility="collapsed",
    )
    return listed[chosen]


def _caption(result: Result) -> str:
    return said(notes.listed([result.verdict, STAGES[result.lost_at] if result.lost_at else ""], " · "))


def _show_result(session: Session, result: Result) -> None:
    if result.is_erased:
        st.caption(_("This question and its reply were erased along with a document. Its verdict still counts."))
        return
    for name, words in ((_("Expected"), said(result.case.expectation)), (_("Reply"), result.response)):
        st.html(f'<b>{name}</b><div class="plain-text">{text.html(words)}</div>')
    for number, near in enumerate(result.closest, 1):
        st.html(closest_html(number, near))
    if result.overruled is not None:
        choices: dict[str, bool | None] = {_("Take back your verdict"): None}
    else:
        choices = {_("Count as right"): True} if result.judgement != "right" or result.is_misrouted else {}
        choices |= {_("Count as wrong"): False} if result.judgement in ("right", "unjudged") else {}
    with st.container(horizontal=True):
        for place, (label, is_right) in enumerate(choices.items()):
            # The key stays as the label changes, and so does the keyboard's focus.
            st.button(label, f"overrule_{place}", on_click=Evaluations(session).overrule, args=(result.id, is_right))
