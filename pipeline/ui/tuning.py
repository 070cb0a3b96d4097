"""The fields of the settings that a rerun or an evaluation can try. The Settings page uses the same ones."""

from collections.abc import Collection
from typing import Any

import streamlit as st

from pipeline.answers.prompts import DEFAULTS
from pipeline.errors import ModelError
from pipeline.llm.discovery import offer_at
from pipeline.notes import note
from pipeline.session import Session
from pipeline.settings import CANDIDATES, KEYWORD_WEIGHTS, PASSAGE_SIZES, PROMPTS, TUNABLE, Settings, Tuning, tuning_of
from pipeline.ui import text
from pipeline.ui.language import _, said
from pipeline.ui.widgets import show_failure

NAMES = {
    "passage_size": note("Passage size"),
    "candidates": note("Candidates read"),
    "keyword_weight": note("Keyword weight"),
    "llm_model": note("Language model"),
    "answer_prompt": note("Answer prompt"),
    "judge_prompt": note("Judge prompt"),
    "plan_prompt": note("Plan prompt"),
    "cell_prompt": note("Cell prompt"),
    "summary_prompt": note("Summary prompt"),
    "rewrite_prompt": note("Rewrite prompt"),
}
MEANINGS = {
    "passage_size": note("The most tokens in a passage, from {low} to {high}. The default is {default}."),
    "candidates": note(
        "How many of the search's hits are read, from {low} to {high}. Left empty, 4 to 22 are read, while one is "
        "likely to beat the best."
    ),
    "keyword_weight": note("Against 1 for vectors, from {low:g} to {high:g}. The default is {default}."),
    "answer_prompt": note("For a model that only writes."),
    "judge_prompt": note("For a model that judges the passages and writes, in one call."),
    "plan_prompt": note("For a model that plans the search."),
    "cell_prompt": note("For asking each document, in a chat or a grid."),
    "summary_prompt": note("For a document's summary."),
    "rewrite_prompt": note("For saying the last answer in other words."),
}
NUMBERS: dict[str, tuple[Any, Any, Any]] = {  # the least, the most and the step
    "passage_size": (*PASSAGE_SIZES, 25),
    "candidates": (*CANDIDATES, 5),
    "keyword_weight": (*KEYWORD_WEIGHTS, 0.25),
}


def ask_for_tuning(session: Session, key: str, own: Tuning | None = None, names: Collection[str] = TUNABLE) -> Tuning:
    """Draws the fields for `names`, and returns the values that differ from `own`, which are by default the settings.

    They are not checked yet: `Session.tuned` and `Session.rerun` do that. It has a button, so it cannot be in a form.
    A field's key is `{key}_{name}`.
    """
    own, given = tuning_of(session.settings) | (own or {}), Tuning()
    if numbers := [name for name in NUMBERS if name in names]:
        for name, column in zip(numbers, st.columns(len(numbers)), strict=True):
            with column:
                given[name] = number_field(name, f"{key}_{name}", own[name])
    if session.llm and "llm_model" in names:
        given["llm_model"] = _model_field(session, f"{key}_llm_model", own["llm_model"])
    if session.llm and session.is_operator and (prompts := [name for name in PROMPTS if name in names]):
        with st.expander(_("Prompts")):
            for name, tab in zip(prompts, st.tabs([said(NAMES[name]) for name in prompts]), strict=True):
                with tab:
                    given[name] = prompt_field(name, f"{key}_{name}", own[name])
    return {name: value for name, value in given.items() if value != own[name]}


def in_words(name: str, value: Any) -> str:
    """Plain text, for a comparison."""
    if value is not None:
        return f"{value:g}" if name in NUMBERS else str(value)
    return _("Automatic") if name in NUMBERS else _("Glassrag's own") if name in PROMPTS else _("No language model")


def number_field(name: str, key: str, value: float | None, **options: Any) -> float | None:
    """An empty field is the default."""
    (low, high, step), default = NUMBERS[name], getattr(Settings, name)
    st.session_state.setdefault(key, value)
    typed = st.number_input(
        said(NAMES[name]),
        low,
        high,
        None,
        step,
        format="%g" if isinstance(step, float) else "%d",
        key=key,
        placeholder=in_words(name, default),
        help=said(MEANINGS[name] | {"values": {"low": low, "high": high, "default": default}}),
        **options,
    )
    return default if typed is None else typed


def prompt_field(name: str, key: str, value: str | None, **options: Any) -> str | None:
    """None for Glassrag's own, which an empty field also stands for."""
    st.session_state.setdefault(key, value or DEFAULTS[name])
    typed = st.text_area(said(NAMES[name]), key=key, height=220, label_visibility="collapsed", **options).strip()
    rules = _(
        "It must mention {words}. {mark} stands for the question's language. The passages and the question follow it. "
        "Empty it to get Glassrag's own.",
        words=", ".join(PROMPTS[name]),
        mark="{language}",
    )
    st.caption(text.markdown(f"{said(MEANINGS[name])} {rules}"))
    return None if typed in ("", DEFAULTS[name]) else typed


def _model_field(session: Session, key: str, value: str | None) -> str | None:
    """The server is asked for its models only on a click, since it may be someone else's."""
    listed = f"models_at_{session.llm and session.llm.host}"
    field, button = st.columns([3, 2], vertical_alignment="bottom")
    if session.llm and session.is_operator and button.button(_("List the server's models"), key=f"{key}_list"):
        try:
            st.session_state[listed] = offer_at(session.settings.llm_url or "", session.llm.key).models
        except ModelError as error:
            show_failure(error)
    known = [value, session.settings.llm_model, st.session_state.get(key), *st.session_state.get(listed, [])]
    options = [*dict.fromkeys(filter(None, known)), ""]
    st.session_state.setdefault(key, value or "")
    none = in_words("llm_model", None)
    label, may_type = said(NAMES["llm_model"]), session.is_operator
    chosen = field.selectbox(
        label, options, format_func=lambda each: each or none, key=key, accept_new_options=may_type
    )
    return chosen or None
