"""A kept evaluation: its figures, its comparison with another, and the trade-off across thresholds."""

from collections.abc import Callable, Sequence
from typing import Any

import streamlit as st

from pipeline.evaluation import figures
from pipeline.evaluation.cases import Case
from pipeline.evaluation.lost.losses import STAGES
from pipeline.evaluation.results import Result
from pipeline.evaluation.store import LONGEST_NAME, Evaluation, Evaluations
from pipeline.evaluation.workbook import as_workbook
from pipeline.notes import Note, note
from pipeline.session import Session
from pipeline.ui import language, text
from pipeline.ui.evaluation_page.comparison import show_comparison
from pipeline.ui.evaluation_page.questions import show_questions
from pipeline.ui.inputs import bound
from pipeline.ui.language import _, said
from pipeline.ui.settings_page.fields import is_fixed, mark_if_fixed
from pipeline.ui.trace.markup import tag
from pipeline.ui.widgets import local_time

CHOSEN = "evaluation_chosen"

_MEANINGS = {
    "right": note("The reply holds an expected answer, or rightly gives none."),
    "wrong": note("It answered, and was not right."),
    "declined": note("It gave no answer, though there is one."),
    "shown": note("Of the questions that your documents answer, those answered rightly or shown the right passage."),
    "routing": note("The mean of stayed and left. Always or never falling back scores 50%."),
    "stayed": note("Of the questions that your documents answer, those answered from them."),
    "left": note("Of the other questions, those not answered from your documents."),
}
_ADVICE = {
    "not_read": note("Check the expected words, and what was read of the file."),
    "cut": note("Try another passage size."),
    "not_found": note("Try another keyword weight or passage size."),
    "ranked_low": note("Try reading more candidates."),
    "under_threshold": note("Try a lower threshold, or a language model."),
    "left_out": note("The passage passed the grade, but other words were quoted."),
    "not_lost": note("The reply has the words, but too far down or beside a wrong answer."),
    "outside": note("The document has expired, or was not among those chosen."),
    "other_branch": note("No passage was graded, as for a question about a table."),
    "unknown": note("No answer was given to look for, or an earlier version made this evaluation."),
}
_PLOTTED = {"right": "#0d9488", "routing": "#3b74e8", "wrong": "#dc4444"}
_WORKBOOK = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"

Ask = Callable[[Note | str, Sequence[Case]], None]


def show_evaluations(session: Session, evaluations: Sequence[Evaluation], ask: Ask) -> None:
    kept, by_id = Evaluations(session), {each.id: each for each in evaluations}
    titles = {each.id: _title(each) for each in evaluations}
    left, right = st.columns(2)
    evaluation = by_id[left.selectbox(_("Evaluation"), list(titles), format_func=titles.__getitem__, key=CHOSEN)]
    others = [each for each in titles if each != evaluation.id]
    other = right.selectbox(
        _("Compare with"), others, None, titles.__getitem__, placeholder=_("Choose another"), disabled=not others
    )
    results = kept.results(evaluation.id)
    _show_actions(kept, evaluation, ask)
    counts = {"asked": len(results), "total": evaluation.total, "threshold": evaluation.threshold}
    about = _("{asked:,} of {total:,} asked, at threshold {threshold:g}.", **counts)
    web = _("The web was searched where needed.") if evaluation.uses_web else _("The web was not used.")
    st.caption(" ".join([about, web, *map(said, figures.cautions(results))]))
    if not results:
        return
    if other:
        with st.container(border=True, key="evaluation_comparison"):
            show_comparison(evaluation, results, by_id[other], kept.results(other))
    measured = figures.measured(results)
    with st.container(key="evaluation_tiles"):
        for name, meaning in _MEANINGS.items():
            label, share, count = said(figures.NAMES[name]), measured.percent(name), said(measured.out_of(name))
            st.metric(label, share, count, "off", help=said(meaning), border=True, height="stretch", delta_arrow="off")
    with st.container():  # also when empty, so that an overruled verdict's button keeps its place and the focus
        _show_losses(results)
    if any(each.outcome.confidence is not None for each in results):
        with st.container(border=True, key="evaluation_trade_off"):
            _show_trade_off(session, evaluation, results)
    show_questions(session, evaluation, results)


def _title(evaluation: Evaluation) -> str:
    name, model = text.one_line(said(evaluation.name), 40), evaluation.model or _("no language model")
    return f"#{evaluation.id} {name} · {model} · {local_time(evaluation.created_at)}"


def _show_actions(kept: Evaluations, evaluation: Evaluation, ask: Ask) -> None:
    def rename(typed: str) -> None:
        if name := typed.strip():
            kept.rename(evaluation.id, name)

    cases, spoken = kept.cases(evaluation.id), language.current()
    with st.container(horizontal=True, vertical_alignment="center"):
        if st.button(_("Ask these again"), icon=":material/replay:", disabled=not cases):
            ask(evaluation.name, cases)
        st.download_button(
            _("Download the results"),
            lambda: as_workbook(evaluation, kept.results(evaluation.id), spoken),
            f"evaluation-{evaluation.id}.xlsx",
            _WORKBOOK,
            icon=":material/download:",
            type="tertiary",
            on_click="ignore",
        )
        with st.popover(_("Rename"), icon=":material/edit:", type="tertiary", key=f"rename_{evaluation.id}"):
            name = said(evaluation.name)
            st.text_input(_("New name"), name, LONGEST_NAME, **bound(f"evaluation_name_{evaluation.id}", name, rename))
        with st.popover(_("Delete"), icon=":material/delete:", type="tertiary", key=f"delete_{evaluation.id}"):
            st.button(_("Delete this evaluation"), on_click=kept.delete, args=[evaluation.id])


def _show_losses(results: list[Result]) -> None:
    lost = figures.losses(results)
    if not (misses := sum(lost.values())):
        return
    with st.container(border=True, key="evaluation_losses"):
        st.subheader(_("Where it was lost"), anchor=False)
        st.caption(_("Misses on questions that your documents answer: {count:,}.", count=misses))
        rows = [
            tag(
                "tr",
                "" if count else "none",
                tag("th", "", said(STAGES[stage]), scope="row"),
                tag("td", "count", f"{count:,}"),
                tag("td", "bar", tag("span", "", style=f"width: {count / max(lost.values()):.0%}")),
                tag("td", "advice", said(_ADVICE[stage]) if count else ""),
            )
            for stage, count in lost.items()
        ]
        st.html(tag("div", "evaluation-table", tag("table", "evaluation-losses", tag("tbody", "", rows))))


def _show_trade_off(session: Session, evaluation: Evaluation, results: list[Result]) -> None:
    current = session.settings.threshold
    curve, best = figures.trade_off(results, current), figures.best_threshold(results, current)
    st.subheader(_("Stricter or looser"), anchor=False)
    st.caption(_("A higher threshold falls back more often, and gives fewer wrong answers."))
    plot, choice = st.columns([2, 1], gap="large")
    with choice:
        key = f"evaluation_threshold_{evaluation.id}"
        chosen = st.select_slider(_("Threshold"), list(curve), evaluation.threshold, "{:g}".format, key)
        shares = (f"{said(figures.NAMES[name])} **{curve[chosen].percent(name)}**" for name in _PLOTTED)
        st.markdown(" · ".join(shares))
        advice = (
            _("None does clearly better on these questions.")
            if best == current
            else _("On these questions, {best:g} does best.", best=best)
        )
        st.caption(" ".join([_("The threshold in use is {threshold:g}.", threshold=current), advice]))
        is_moot = chosen == current or is_fixed("threshold")
        if st.button(_("Adopt {threshold:g}", threshold=chosen), "adopt", icon=":material/check:", disabled=is_moot):
            session.choose(threshold=chosen)
            st.rerun()
        mark_if_fixed("threshold")
    plot.vega_lite_chart(_chart(curve, chosen), width="stretch", height=260)


def _chart(curve: dict[float, figures.Figures], chosen: float) -> dict[str, Any]:
    names = {name: said(figures.NAMES[name]) for name in _PLOTTED}
    points = [
        {"threshold": threshold, "figure": label, "percent": each.rounded()[name]}
        for threshold, each in curve.items()
        for name, label in names.items()
    ]
    x = {"field": "threshold", "type": "quantitative", "title": _("Threshold"), "scale": {"domain": [0, 1]}}
    colours = {"domain": list(names.values()), "range": list(_PLOTTED.values())}
    lines = {
        "data": {"values": points},
        "mark": {"type": "line", "point": True, "tooltip": True},
        "encoding": {
            "x": x | {"axis": {"tickCount": 10}},
            "y": {"field": "percent", "type": "quantitative", "title": "%", "scale": {"domain": [0, 100]}},
            "color": {
                "field": "figure",
                "title": _("Figures"),
                "scale": colours,
                "legend": {"title": None, "orient": "top"},
            },
        },
    }
    rule = {
        "data": {"values": [{"threshold": chosen}]},
        "mark": {"type": "rule", "strokeDash": [4, 4], "color": "gray"},
        "encoding": {"x": x},
    }
    return {"layer": [lines, rule]}
