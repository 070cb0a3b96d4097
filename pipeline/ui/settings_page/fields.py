"""Widgets that are bound to a setting, and that say so when the environment has fixed it."""

from collections.abc import Callable
from typing import Any

import streamlit as st

from pipeline.errors import GlassragError, SettingError
from pipeline.notes import note
from pipeline.permissions import fixed_settings
from pipeline.session import Session
from pipeline.settings import Settings, from_environment
from pipeline.storage.keys import has_keyring, keep_key
from pipeline.ui import toasts, visitors
from pipeline.ui.inputs import bound
from pipeline.ui.language import _, said
from pipeline.ui.widgets import show_failure

FIXED = note("This was set when Glassrag was started, so it cannot be changed here.")


def is_fixed(name: str) -> bool:
    person = visitors.person(visitors.current())
    return name in (fixed_settings(person.home) if person else from_environment())


def mark_if_fixed(name: str) -> None:
    if is_fixed(name):
        st.caption(":material/lock: " + said(FIXED))


def setting_field(
    session: Session, name: str, widget: Callable[..., Any], label: str, unset: str | None = None, **options: Any
) -> None:
    """Draws a widget that shows the setting and saves each change. `unset` stands for None among its options."""
    value = unset if getattr(session.settings, name) is None else getattr(session.settings, name)
    widget(label, disabled=is_fixed(name), **saving(session, name, value), **options)
    mark_if_fixed(name)
    show_problem(name)


def saving(session: Session, name: str, value: Any) -> dict[str, Any]:
    """The key and callback for a setting's widget, which starts at `value`."""
    binding = bound(f"setting_{name}", value, lambda chosen: save(session, name, **{name: chosen}))
    st.session_state.setdefault(binding["key"], value)
    return binding


def address_field(session: Session, name: str, label: str, example: str, *, locked: bool = False) -> str:
    """For a form. Returns what is typed."""
    scheme, slashes, rest = (getattr(session.settings, name) or "").partition("//")
    without_password = scheme + slashes + rest.rpartition("@")[2]
    disabled = locked or is_fixed(name)
    typed = st.text_input(
        label, without_password, placeholder=_("For example, {example}", example=example), disabled=disabled
    )
    mark_if_fixed(name)
    return typed.strip()


def key_fields(session: Session, name: str, label: str) -> tuple[str, bool]:
    """For a form: the key, and whether to keep it. It is never sent back to the browser, and its field empties."""
    typed = st.text_input(
        label,
        key=f"setting_{name}_{st.session_state.get('keys_taken', 0)}",
        type="password",
        autocomplete="off",
        placeholder=_("A key is set") if getattr(session.settings, name) else "",
        disabled=is_fixed(name),
    ).strip()
    mark_if_fixed(name)
    if is_fixed(name):
        return "", False
    if has_keyring():
        return typed, st.checkbox(_("Keep the key in this system's keyring"), value=True, key=f"keep_{name}")
    st.caption(_("This system has no keyring, so a key typed here lasts until Glassrag stops."))
    return typed, False


def store_key(settings: Settings, name: str, keep: bool) -> str | None:
    """Returns where the key is now kept. A refusal by the keyring is left for `show_problem(name)`."""
    if is_fixed(name) or not (key := getattr(settings, name)):
        return None
    try:
        if keep:
            keep_key(settings, name, key)
            return "keyring"
    except SettingError as error:
        leave_problem(name, error)
    return "memory"


def warn_of_lost_key(settings: Settings, name: str) -> None:
    """For a key that was entered once, and is missing now."""
    if getattr(settings, f"{name}_store") == "keyring":
        lost = _("The key could not be read from the keyring. Enter it again.")
    else:
        lost = _("The key was kept only until Glassrag stopped. Enter it again.")
    st.warning(lost, icon=":material/key_off:")


def save(session: Session, place: str, **chosen: Any) -> bool:
    """A refusal is left for `show_problem(place)`."""
    try:
        for name, value in chosen.items():
            if name.endswith("_url") and "@" in (value or ""):
                raise SettingError(note("An address with a password is not stored. Give it without one."))
        session.choose(**chosen)
    except GlassragError as error:
        leave_problem(place, error)
        return False
    if any(name.endswith("_key") for name in chosen):
        st.session_state["keys_taken"] = st.session_state.get("keys_taken", 0) + 1
    toasts.confirm(note("Saved"))
    return True


def leave_problem(place: str, error: GlassragError) -> None:
    st.session_state[f"problem_{place}"] = error.message


def show_problem(place: str) -> None:
    if problem := st.session_state.pop(f"problem_{place}", None):
        show_failure(problem)
