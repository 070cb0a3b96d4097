"""Keeps a fragment's poll from cutting off the end of a redraw.

Where a poll arrives just as a script has ended, Streamlit starts a new runner and drops whatever the old one had yet to
send. On a busy machine that leaves the page half drawn, with no timer to mend it.
"""

from streamlit.runtime.app_session import AppSession
from streamlit.runtime.scriptrunner import RerunData

_start_runner = AppSession._create_scriptrunner
_TRIGGERS = ("trigger_value", "chat_input_value")


def spare_ending_runs() -> None:
    AppSession._create_scriptrunner = _start_unless_polling  # type: ignore[method-assign, assignment]


def _start_unless_polling(session: AppSession, request: RerunData) -> None:
    """Skipping a poll costs nothing, since the next one follows, unless a click came along with it."""
    widgets = request.widget_states.widgets if request.widget_states else []
    has_a_click = any((widget.WhichOneof("value") or "").endswith(_TRIGGERS) for widget in widgets)
    if not request.is_auto_rerun or has_a_click or session._scriptrunner is None:
        _start_runner(session, request)
