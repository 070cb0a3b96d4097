"""A finished evaluation: its figures, the trade-off across thresholds, and each miss with its trace."""

from typing import Any

import streamlit as st

from pipeline.assistant import Assistant
from pipeline.evaluation import figures
from pipeline.evaluation.job import Job
from pipeline.evaluation.running import Result
from pipeline.ui import text
from pipeline.ui.settings_fields import is_fixed, mark_if_fixed
from pipeline.ui.trace.panel import show_trace

_MEANINGS = {
    "routing": "The mean of stayed and left. Always or never falling back scores 50%.",
    "right": "The reply holds an expected answer, or rightly gives none.",
    "wrong": "It answered, and was not right.",
    "stayed": "Of the questions that your documents answer, those answered from them.",
    "left": "Of the other questions, those not answered from your documents.",
}
_PLOTTED = {"right": "#0d9488", "routing": "#3b74e8", "wrong": "#dc4444"}


def show_results(assistant: Assistant, job: Job) -> None:
    if job.problem:
        st.error(text.markdown(job.problem), icon=":material/error:")
    results = job.results
    if not results:
        return
    st.subheader(f"Results for {text.label(job.name, 60)}", anchor=False)
    asked = f"{len(results):,}" if len(results) == job.total else f"Only {len(results):,} of {job.total:,}"
    st.caption(" ".join([f"{asked} asked, at threshold {job.threshold:g}.", *figures.cautions(results)]))
    measured = figures.measured(results)
    with st.container(horizontal=True):
        for name, meaning in _MEANINGS.items():
            st.metric(name.capitalize(), figures.percent(getattr(measured, name)), help=meaning, border=True)
    with st.container(border=True):
        _show_trade_off(assistant, job)
    _show_misses(assistant, [each for each in results if each.turn])


def _show_trade_off(assistant: Assistant, job: Job) -> None:
    current = assistant.settings.threshold
    curve = figures.trade_off(job.results, current)
    best = figures.best_threshold(job.results, current)
    st.subheader("Stricter or looser", anchor=False)
    st.caption("From your documents alone. A higher threshold falls back more often, and gives fewer wrong answers.")
    plot, choice = st.columns([2, 1], gap="large")
    with choice:
        chosen = st.select_slider("Threshold", list(curve), best, format_func="{:g}".format)
        there = curve[chosen]
        st.markdown(", ".join(f"{name} **{figures.percent(getattr(there, name))}**" for name in _PLOTTED))
        advice = "None does clearly better" if best == current else f"{best:g} does best"
        st.caption(f"The threshold in use is {current:g}. {advice} on these questions.")
        if st.button(f"Adopt {chosen:g}", icon=":material/check:", disabled=chosen == current or is_fixed("threshold")):
            assistant.choose(threshold=chosen)
            st.rerun()
        mark_if_fixed("threshold")
    plot.vega_lite_chart(_chart(curve, chosen), width="stretch", height=260)


def _chart(curve: dict[float, figures.Figures], chosen: float) -> dict[str, Any]:
    points = [
        {"threshold": threshold, "figure": name, "percent": getattr(each, name)}
        for threshold, each in curve.items()
        for name in _PLOTTED
    ]
    x = {"field": "threshold", "type": "quantitative", "scale": {"domain": [0, 1]}, "axis": {"tickCount": 10}}
    colours = {"domain": list(_PLOTTED), "range": list(_PLOTTED.values())}
    lines = {
        "data": {"values": points},
        "mark": {"type": "line", "point": True, "tooltip": True},
        "encoding": {
            "x": x,
            "y": {"field": "percent", "type": "quantitative", "scale": {"domain": [0, 100]}},
            "color": {"field": "figure", "scale": colours, "legend": {"title": None, "orient": "top"}},
        },
    }
    rule = {
        "data": {"values": [{"threshold": chosen}]},
        "mark": {"type": "rule", "strokeDash": [4, 4], "color": "gray"},
        "encoding": {"x": x},
    }
    return {"layer": [lines, rule]}


def _show_misses(assistant: Assistant, misses: list[Result]) -> None:
    st.subheader(f"Misses: {len(misses):,}", anchor=False)
    if not misses:
        return
    left, right = st.columns(2, gap="large")
    with left, st.container(height="content" if len(misses) < 8 else 320, border=False):
        index = st.radio(
            "Miss",
            range(len(misses)),
            format_func=lambda index: f"{index + 1}\\. {text.label(misses[index].case.question, 120)}",
            captions=[each.fault for each in misses],
            label_visibility="collapsed",
        )
    miss = misses[index]
    # Read again from the record, where a removed document's text has been erased.
    turn = assistant.chats.turn(miss.turn.id, trace=False) if miss.turn else None
    if turn is None:
        return
    with left, st.container(border=True):
        if not turn.removal:
            st.markdown(f"**Expected** {text.markdown(miss.case.expectation)}")
        st.markdown(f"**Got** {text.markdown(turn.response)}")
    with right:
        show_trace(assistant, turn.id)
