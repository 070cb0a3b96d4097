"""Widgets that are bound to a setting, and that say so when the environment has fixed it."""

from collections.abc import Callable
from typing import Any

import streamlit as st

from pipeline.assistant import Assistant
from pipeline.errors import GlassragError, SettingError
from pipeline.settings import from_environment, variable
from pipeline.ui import text


def is_fixed(name: str) -> bool:
    return name in from_environment()


def mark_if_fixed(name: str) -> None:
    if is_fixed(name):
        st.caption(f":material/lock: Fixed by `{variable(name)}` in the environment or `.env`.")


def bound(
    assistant: Assistant, name: str, widget: Callable[..., Any], label: str, unset: str | None = None, **options: Any
) -> None:
    """Draws a widget that shows the setting and saves each change. `unset` stands for None among its options."""
    key = f"setting_{name}"
    value = getattr(assistant.settings, name)
    st.session_state[key] = unset if value is None else value  # the chat or another tab may have changed it
    widget(
        label,
        key=key,
        disabled=is_fixed(name),
        on_change=lambda: save(assistant, name, **{name: st.session_state[key]}),
        **options,
    )
    mark_if_fixed(name)
    show_problem(name)


def address_field(assistant: Assistant, name: str, label: str, example: str, *, locked: bool = False) -> str:
    """For a form. Returns what is typed."""
    scheme, slashes, rest = (getattr(assistant.settings, name) or "").partition("//")
    without_password = scheme + slashes + rest.rpartition("@")[2]
    disabled = locked or is_fixed(name)
    typed = st.text_input(label, without_password, placeholder=f"For example, {example}", disabled=disabled)
    mark_if_fixed(name)
    return typed.strip()


def key_field(assistant: Assistant, name: str, label: str) -> str:
    """For a form. A key is never sent back to the browser, and the field empties once it has been taken."""
    typed = st.text_input(
        label,
        key=f"setting_{name}_{st.session_state.get('keys_taken', 0)}",
        type="password",
        autocomplete="off",
        placeholder="A key is set" if getattr(assistant.settings, name) else "",
        disabled=is_fixed(name),
    )
    mark_if_fixed(name)
    if not is_fixed(name):
        st.caption(f"Kept in memory only, until Glassrag stops. To keep it for good, set `{variable(name)}`.")
    return typed.strip()


def save(assistant: Assistant, place: str, **chosen: Any) -> bool:
    """A refusal is left for `show_problem(place)`."""
    try:
        for name, value in chosen.items():
            if name.endswith("_url") and "@" in (value or ""):
                raise SettingError(f"An address with a password is not stored. Put it in {variable(name)} instead.")
        assistant.choose(**chosen)
    except GlassragError as error:
        st.session_state[f"problem_{place}"] = str(error)
        return False
    if any(name.endswith("_key") for name in chosen):
        st.session_state["keys_taken"] = st.session_state.get("keys_taken", 0) + 1
    st.session_state["settings_saved"] = True
    return True


def show_problem(place: str) -> None:
    if problem := st.session_state.pop(f"problem_{place}", None):
        st.error(text.markdown(problem), icon=":material/error:")
