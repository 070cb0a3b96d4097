"""The settings page's part for the passage size, the search and the prompts."""

from typing import Any

import streamlit as st

from pipeline.answers.prompts import DEFAULTS
from pipeline.library import wording
from pipeline.session import Session
from pipeline.settings import PROMPTS, Settings
from pipeline.ui import text, tuning
from pipeline.ui.fragments import fragment
from pipeline.ui.language import _, said
from pipeline.ui.settings_page.fields import is_fixed, mark_if_fixed, save, saving, show_problem

_POLL_SECONDS = 2


def show_tuning(session: Session) -> None:
    st.subheader(_("Tuning"), anchor=False)
    st.caption(_("A rerun or an evaluation can try these first, without changing them here."))
    for name, column in zip(("candidates", "keyword_weight"), st.columns(2), strict=True):
        with column:
            _show_number(session, name)
    _show_passage_size(session)
    if session.is_operator and session.settings.graph:
        st.caption(text.markdown(_("The graph is changed by {path}.", path=str(session.settings.graph))))


def show_prompts(session: Session) -> None:
    with st.expander(_("Prompts")):
        name = st.selectbox(
            _("Prompt"), PROMPTS, format_func=lambda name: said(tuning.NAMES[name]), key="setting_prompt"
        )
        with st.form(name, border=False):
            typed = tuning.prompt_field(
                name, _key(session, name), getattr(session.settings, name), disabled=is_fixed(name)
            )
            _show_buttons(session, name, _("Save the prompt"), typed)


def _show_number(session: Session, name: str) -> None:
    def back() -> None:
        save(session, name, **{name: None})

    value = getattr(session.settings, name)
    tuning.number_field(name, value=value, disabled=is_fixed(name), **saving(session, name, value))
    mark_if_fixed(name)
    show_problem(name)
    if value != getattr(Settings, name) and not is_fixed(name):
        st.button(_("Back to the default"), f"setting_{name}_back", type="tertiary", on_click=back)


def _show_passage_size(session: Session) -> None:
    name = "passage_size"
    with st.form(name, border=False):  # or each step of the field would start the work
        typed = tuning.number_field(name, _key(session, name), session.settings.passage_size, disabled=is_fixed(name))
        st.caption(_("Changing it reads every document again in the background. You can go on asking meanwhile."))
        _show_buttons(session, name, _("Change and cut the library again"), typed)
    is_working = bool(session.library.index_progress().stage)
    fragment(_show_progress, run_every=_POLL_SECONDS if is_working else None)(session)


def _show_progress(session: Session) -> None:
    if (progress := session.library.index_progress()).problem:
        st.warning(text.markdown(_("Indexing is paused. {problem}", problem=progress.problem)))
    elif progress.stage:
        st.progress(max(progress.done, 0) / max(progress.total, 1), said(wording.indexing(progress)))


def _show_buttons(session: Session, name: str, label: str, typed: Any) -> None:
    """For a form. What is refused stays in its field, to be corrected."""
    is_default = getattr(session.settings, name) in (getattr(Settings, name), DEFAULTS.get(name))
    with st.container(horizontal=True):
        use = st.form_submit_button(label, disabled=is_fixed(name))
        back = not (is_default or is_fixed(name)) and st.form_submit_button(_("Back to the default"), type="tertiary")
    mark_if_fixed(name)
    if (use or back) and save(session, name, **{name: None if back else typed}):
        st.rerun()
    show_problem(name)


def _key(session: Session, name: str) -> str:
    """A form's field starts afresh when its setting changes."""
    return f"setting_{name}_{abs(hash(getattr(session.settings, name)))}"
