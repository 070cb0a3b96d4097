"""The trace of one turn. The page around it redraws it whenever a step starts or ends."""

from functools import cache
from pathlib import Path

import streamlit as st

from pipeline.assistant import Assistant
from pipeline.chats.export import trace_as_json
from pipeline.chats.records import Turn
from pipeline.ui import text
from pipeline.ui.trace import lessons, overview, timeline
from pipeline.ui.trace.diagram import Shape, as_dot, shape_of
from pipeline.ui.trace.markup import Html, joined, tag
from pipeline.ui.trace.rerun_form import show_rerun_form, tab_key

_REMOVED = {
    "kept": "A document that this run saw has been removed since. Its text was kept here.",
    "erased": "A document that this run saw has been removed, so parts of this trace are erased.",
}


def show_trace(assistant: Assistant, turn_id: int | None) -> None:
    """With no turn, or one that is gone, it shows the graph at rest and what each node does."""
    turn = assistant.chats.turn(turn_id) if turn_id else None
    with st.container(key="trace", gap="xsmall"):
        _show_header(turn)
        shape = shape_of(assistant)
        with st.container(key="trace_graph", gap=None):
            st.graphviz_chart(as_dot(shape, turn), width="stretch")
            st.html(_legend())
        if turn is None:
            st.html(_guide(shape))
            return
        steps, rerun, compare = st.tabs(["Steps", "Rerun", "Compare"], key=tab_key(turn.id), on_change="rerun")
        # Only the open tab is drawn.
        if rerun.open:
            with rerun:
                show_rerun_form(assistant, turn)
        elif compare.open:
            with compare:
                _show_comparison(assistant, turn)
        else:
            with steps, st.container(gap=None):
                _show_steps(turn, shape)


def _show_header(turn: Turn | None) -> None:
    with st.container(key="trace_header", horizontal=True, wrap=False, vertical_alignment="center"):
        about = text.one_line(turn.query, 200) if turn else "how a question is answered"
        st.html(tag("div", "t-title", tag("b", "", "Rerun" if turn and turn.rerun_of else "Trace"), " ", about))
        if turn:
            st.download_button(
                "JSON",
                lambda: trace_as_json(turn),
                file_name=f"trace-{turn.id}.json",
                mime="application/json",
                icon=":material/download:",
                help="Download this trace",
                type="tertiary",
                size="small",
                on_click="ignore",
            )


def _show_steps(turn: Turn, shape: Shape) -> None:
    is_live = turn.active or turn.pause is not None
    notice = turn.removal and tag("p", "t-notice", _REMOVED[turn.removal])
    st.html(tag("div", "", notice, None if is_live else overview.waterfall(turn), overview.disclosures(turn)))
    for entry in timeline.entries(turn, shape.purposes):
        st.html(entry)
    # Only numbers enter the script, and it runs again whenever they change.
    arguments = f"{turn.id:d}, {len(turn.steps):d}, {is_live:d}"
    st.html(f"<script>({_scrolling()})({arguments})</script>", unsafe_allow_javascript=True)


def _show_comparison(assistant: Assistant, turn: Turn) -> None:
    names = {turn.rerun_of: "The original"} if turn.rerun_of else {}
    names |= {rerun: f"Rerun {number}" for number, rerun in enumerate(assistant.chats.reruns(turn.id), 1)}
    if not names:
        st.caption("Rerun this question with something changed, and the two runs appear here side by side.")
        return
    chosen = max(names)
    if len(names) > 1:
        chosen = st.selectbox("Compare with", list(names), len(names) - 1, names.__getitem__)
    if other := assistant.chats.turn(chosen):
        st.html(overview.comparison(*sorted((turn, other), key=lambda each: each.id)))


def _legend() -> Html:
    lines = [tag("span", "t-line", "edge"), tag("span", "t-line dashed", "conditional edge")]
    return tag("div", "t-legend", lines, tag("span", "t-line taken", "path taken"))


def _guide(shape: Shape) -> Html:
    rows = [[tag("code", "", name), tag("span", "", purpose)] for name, purpose in shape.purposes.items()]
    return joined([lessons.GRAPH, tag("div", "t-guide", rows)])


@cache
def _scrolling() -> str:
    return Path(__file__).with_name("scrolling.js").read_text(encoding="utf-8")
