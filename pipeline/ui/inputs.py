"""Makes Streamlit act on every question and click, however quickly the next one follows.

Left to itself it loses them in three ways, all of which need only a busy machine:

- A new request ends the running script at its next use of `st.session_state`, even halfway through a callback. A
  question is then never asked, or a dialog that was dismissed comes back.
- Requests that wait together are merged, and of two questions only the later survives.
- `st.rerun()` is merged likewise, and overrules a waiting move to another page.
"""

from dataclasses import replace

from streamlit.runtime.scriptrunner import RerunData, get_script_run_ctx, script_runner
from streamlit.runtime.scriptrunner_utils.script_requests import ScriptRequest, ScriptRequests, ScriptRequestType


def keep_every_input() -> None:
    script_runner.ScriptRequests = PatientRequests  # type: ignore[misc]


class PatientRequests(ScriptRequests):
    def __init__(self) -> None:
        super().__init__()
        self._later: list[RerunData] = []

    def on_scriptrunner_yield(self) -> ScriptRequest | None:
        if self._from_browser() and (run := get_script_run_ctx()) and not run.has_script_started:
            return None  # the callbacks are still running
        request = super().on_scriptrunner_yield()
        if request:
            self._move_up()
        return request

    def on_scriptrunner_ready(self) -> ScriptRequest:
        request = super().on_scriptrunner_ready()
        self._move_up()
        return request

    def _request_rerun_locked(self, new_data: RerunData) -> bool:
        waiting = self._from_browser()
        if new_data.widget_states is None:
            return super()._request_rerun_locked(_on_the_way(new_data, waiting) if waiting else new_data)
        if self._later or (waiting and _asks(waiting) and _asks(new_data)):
            self._later.append(new_data)
            return True
        return super()._request_rerun_locked(new_data)

    def _from_browser(self) -> RerunData | None:
        """The request that waits. The script's own carry no widget states."""
        waits = self._state == ScriptRequestType.RERUN and self._rerun_data.widget_states is not None
        return self._rerun_data if waits else None

    def _move_up(self) -> None:
        with self._lock:
            later, self._later = self._later, []
            for request in later:
                self._request_rerun_locked(request)


def _asks(request: RerunData) -> bool:
    widgets = request.widget_states.widgets if request.widget_states else []
    return any(widget.chat_input_value.HasField("data") for widget in widgets)


def _on_the_way(own: RerunData, waiting: RerunData) -> RerunData:
    run = get_script_run_ctx()
    if (
        run
        and own.page_script_hash == run.page_script_hash
        and waiting.page_script_hash not in ("", run.page_script_hash)
    ):
        return replace(own, page_script_hash=waiting.page_script_hash, query_string=waiting.query_string)
    return own
