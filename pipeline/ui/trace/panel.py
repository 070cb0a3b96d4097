"""The trace of one turn. The page around it redraws it whenever a step starts or ends."""

from functools import cache
from pathlib import Path

import streamlit as st

from pipeline.chats.export import trace_as_json
from pipeline.chats.records import Turn
from pipeline.notes import note
from pipeline.session import Session
from pipeline.ui import text
from pipeline.ui.chat.waiting import show_pause, show_running
from pipeline.ui.language import _, said
from pipeline.ui.trace import comparison, lessons, lost, overview, timeline
from pipeline.ui.trace.diagram import diagram
from pipeline.ui.trace.markup import Html, icon_button, joined, tag
from pipeline.ui.trace.node_card import show_node_card
from pipeline.ui.trace.rerun_form import show_rerun_form, tab_key
from pipeline.ui.trace.shape import Shape, purposes_of, shape_of

_REMOVED = {
    "kept": note("A document that this run saw has been removed since. Its text was kept here."),
    "erased": note("A document that this run saw has been removed, so parts of this trace are erased."),
}


def show_trace(session: Session, turn_id: int | None) -> None:
    """With no turn, or one that is gone, it shows the graph at rest and what each node does."""
    turn = session.chats.turn(turn_id) if turn_id else None
    with st.container(key="trace_opener"):
        st.html(icon_button("right_panel_open", _("Open the trace"), "t-pane reopen", _("Trace"), value="open"))
    with st.container(key="trace", gap="xsmall"):
        if turn and turn.chat_id is None:
            with st.container(gap="xsmall"):
                turn = _stand_in_for_a_chat(session, turn)
        _show_header(turn)
        if turn_id and turn is None:
            st.html(tag("p", "t-notice", _("That run is no longer stored.")))
        shape = shape_of(session)
        with st.container(key="trace_graph", gap=None):
            st.html(diagram(shape, turn))
        with st.container(key="trace_card", gap=None):
            show_node_card(shape, turn)
        if turn is None:
            st.html(_guide(purposes_of(shape)))
            return
        titles = [_("Steps"), _("Rerun"), _("Compare"), said(lost.TITLE)]
        lost.take_selection(session, turn.id)
        steps, rerun, compare, losses = st.tabs(titles, key=tab_key(turn.id), on_change="rerun")
        # Only the open tab is drawn.
        if rerun.open:
            with rerun, st.container(key="trace_form", gap="xsmall"):
                show_rerun_form(session, turn)
        elif losses.open:
            with losses, st.container(key="trace_lost", gap="xsmall"):
                lost.show_lost(session, turn)
        elif compare.open:
            with compare:
                _show_comparison(session, turn)
        else:
            with steps, st.container(gap=None):
                _show_steps(turn, shape)


def _stand_in_for_a_chat(session: Session, given: Turn) -> Turn:
    """No conversation shows this run or its reruns, so they are chosen, watched and answered here."""
    turn, family = given, session.chats.family(given.id)
    has_grown = len(family) > st.session_state.setdefault(f"runs_at_first_{given.id}", len(family))
    if len(family) > 1:
        names, first = comparison.run_names(family), family.index(family[-1] if has_grown else given.id)
        chosen = st.selectbox(_("Run shown"), family, first, names.__getitem__, key=f"run_{given.id}_{len(family)}")
        turn = session.chats.turn(chosen) or given
    if turn.active:
        show_running(session, turn)
    elif turn.pause:
        show_pause(session, turn, turn.pause)
    return turn


def _show_header(turn: Turn | None) -> None:
    with st.container(key="trace_header", horizontal=True, wrap=False, vertical_alignment="center"):
        about = text.one_line(turn.query, 200) if turn else _("how a question is answered")
        title = _("Rerun") if turn and turn.rerun_of else _("Trace")
        st.html(tag("h2", "t-title", tag("b", "", title), " ", about))
        if turn:
            st.download_button(
                "JSON",
                lambda: trace_as_json(turn),
                file_name=f"trace-{turn.id}.json",
                mime="application/json",
                icon=":material/download:",
                help=_("Download this trace"),
                type="tertiary",
                size="small",
                on_click="ignore",
            )
        sizes = [
            icon_button("open_in_full", _("Widen the trace"), "t-pane widen", value="wide"),
            icon_button("close_fullscreen", _("Narrow the trace"), "t-pane narrow", value="open"),
            icon_button("right_panel_close", _("Close the trace"), "t-pane", value="closed"),
        ]
        st.html(tag("div", "t-sizes", sizes), width="content")


def _show_steps(turn: Turn, shape: Shape) -> None:
    is_live = turn.active or turn.pause is not None
    notice = turn.removal and tag("p", "t-notice", said(_REMOVED[turn.removal]))
    st.html(tag("div", "", notice, None if is_live else overview.waterfall(turn), overview.disclosures(turn)))
    for entry in timeline.entries(turn, shape):
        st.html(entry)
    # Only numbers enter the script, and it runs again whenever they change.
    arguments = f"{turn.id:d}, {len(turn.steps):d}, {is_live:d}"
    st.html(f"<script>({_scrolling()})({arguments})</script>", unsafe_allow_javascript=True)


def _show_comparison(session: Session, turn: Turn) -> None:
    """By default with the run that it was made from, which leaves just the changes that made it."""
    names = comparison.run_names(session.chats.family(turn.id))
    if not (others := [each for each in names if each != turn.id]):
        st.caption(_("Rerun this question with something changed, and the two runs appear here side by side."))
        return
    chosen = turn.rerun_of or others[-1]
    if len(others) > 1:
        key = f"compare_{turn.id}_{len(others)}"
        chosen = st.selectbox(_("Compare with"), others, others.index(chosen), names.__getitem__, key=key)
    if other := session.chats.turn(chosen):
        earlier, later = sorted((turn, other), key=lambda each: each.id)
        st.html(comparison.compared(earlier, later, names))


def _guide(purposes: dict[str, str]) -> Html:
    rows = [[tag("code", "", name), tag("span", "", purpose)] for name, purpose in purposes.items()]
    return joined([lessons.lesson(lessons.GRAPH), tag("div", "t-guide", rows)])


@cache
def _scrolling() -> str:
    return Path(__file__).with_name("scrolling.js").read_text(encoding="utf-8")
