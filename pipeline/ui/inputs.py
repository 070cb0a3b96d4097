"""Widgets that show a stored value, and tell a user's change from a late report.

The browser sends no events. Each message holds the value of every widget, and Streamlit takes any that differs from its
own for a change. On a busy machine messages are late, so a value that the page has set since, or a widget that has gone
since, looks like a click. Here the page never sets a widget's value: it draws a new widget. Each widget's reports then
change only by the user's hand, and a change is a report that differs from the one before it.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import streamlit as st

_DRAWN = "bound widgets"


@dataclass
class _Widget:
    number: int
    value: Any  # as it was drawn, or last reported


def bound(name: str, value: Any, on_change: Callable[[Any], object]) -> dict[str, Any]:
    """The key and callback for a widget whose default is `value`. `on_change` gets each new value once."""
    drawn: dict[str, _Widget] = st.session_state.setdefault(_DRAWN, {})
    widget = drawn.setdefault(name, _Widget(0, value))
    if widget.value != value:
        widget = drawn[name] = _Widget(widget.number + 1, value)
    key = f"{name}--{widget.number}" if widget.number else name

    def report() -> None:
        if (reported := st.session_state[key]) != widget.value:
            widget.value = reported
            on_change(reported)

    return {"key": key, "on_change": report}
