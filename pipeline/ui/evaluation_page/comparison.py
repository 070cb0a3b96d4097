"""Two evaluations side by side: what came of the same questions, and every setting that differs."""

import streamlit as st

from pipeline.evaluation import figures
from pipeline.evaluation.comparing import Comparison, compare, differing_settings
from pipeline.evaluation.lost.losses import STAGES
from pipeline.evaluation.results import Result
from pipeline.evaluation.store import Evaluation
from pipeline.notes import note
from pipeline.ui import text, tuning
from pipeline.ui.language import _, said
from pipeline.ui.names import WEB_MODES
from pipeline.ui.widgets import show_table

_SETTINGS = tuning.NAMES | {
    "threshold": note("Threshold"),
    "web": note("Web search"),
    "web_provider": note("Search provider"),
    "llm_url": note("Language model's server"),
    "llm_role": note("Language model's role"),
    "llm_thinking": note("Language model's thinking"),
    "llm_context": note("Language model's context"),
    "embedding_model": note("Embedding model"),
    "judge_model": note("Judge model"),
    "reranker_model": note("Reranker model"),
    "graph": note("Graph file"),
    "documents": note("Documents in the library"),
}


def setting_name(name: str) -> str:
    return said(_SETTINGS.get(name, name))


def show_comparison(one: Evaluation, results: list[Result], other: Evaluation, others: list[Result]) -> None:
    compared = compare(results, others)
    names = [f"#{each.id} {text.one_line(said(each.name), 30)}" for each in (one, other)]
    st.subheader(_("Comparison"), anchor=False)
    counts = {"shared": len(compared.first), "changed": len(compared.changed)}
    told = [_("Questions in both: {shared:,}. With another verdict: {changed:,}.", **counts)]
    if compared.left_out:
        told.append(_("Left out, since one of the two did not ask or judge them: {count:,}.", count=compared.left_out))
    st.caption(" ".join(told) if compared.first else _("These two evaluations share no question."))
    left, right = st.columns(2, gap="large")
    if compared.first:
        with left:
            _show_figures(compared, names)
    with right:
        _show_settings(one, other, names)
        if lost := _losses(compared):
            show_table([_("Where it was lost"), *names], lost)
    if compared.changed:
        changed = [
            [first.case.question, said(first.verdict), said(second.verdict)] for first, second in compared.changed
        ]
        show_table([_("Question"), *names], changed)


def _show_figures(compared: Comparison, names: list[str]) -> None:
    both = figures.measured(compared.first), figures.measured(compared.second)
    rows = [[said(title), *(said(each.in_words(name)) for each in both)] for name, title in figures.NAMES.items()]
    show_table([_("Figures"), *names], rows, "evaluation-figures")


def _losses(compared: Comparison) -> list[list[str]]:
    both = figures.losses(compared.first), figures.losses(compared.second)
    stages = [stage for stage in both[0] | both[1] if any(each.get(stage) for each in both)]
    return [[said(STAGES[stage]), *(f"{each.get(stage, 0):,}" for each in both)] for stage in stages]


def _show_settings(one: Evaluation, other: Evaluation, names: list[str]) -> None:
    rows = [
        [setting_name(name), *(_in_words(name, each.settings[name]) for each in (one, other))]
        for name in differing_settings(one, other)
    ]
    if rows:
        show_table([_("Settings that differ"), *names], rows, "evaluation-settings")
    if unknown := one.settings.keys() ^ other.settings.keys():
        unrecorded = ", ".join(setting_name(name) for name in _SETTINGS if name in unknown)
        st.caption(_("An earlier version did not record these: {names}.", names=unrecorded))
    elif not rows:
        st.caption(_("Both had the same settings."))


def _in_words(name: str, value: object) -> str:
    if name in tuning.NAMES:
        return tuning.in_words(name, value)
    if name == "web":
        return said(WEB_MODES["auto" if value == "auto" else "off"])
    return "–" if value is None else f"{value:g}" if isinstance(value, float) else str(value)
