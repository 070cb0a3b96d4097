"""All use of what Streamlit does not document. tests/test_streamlit_internals.py says what a new version changed."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from starlette.requests import HTTPConnection
from streamlit import file_util, runtime, user_info
from streamlit.runtime import memory_media_file_storage
from streamlit.runtime.app_session import AppSession
from streamlit.runtime.scriptrunner import RerunData, get_script_run_ctx, script_runner
from streamlit.runtime.scriptrunner_utils.script_requests import ScriptRequest, ScriptRequests, ScriptRequestType
from streamlit.web import cli
from streamlit.web.server.starlette import starlette_auth_routes, starlette_server, starlette_server_config

_create_oauth_client = starlette_auth_routes._create_oauth_client
_start_runner = AppSession._create_scriptrunner
_TRIGGERS = ("trigger_value", "chat_input_value")


def run_command(arguments: Sequence[str]) -> None:
    """As `streamlit` does on the command line, in this process."""
    cli.main(list(arguments), standalone_mode=False)


def uvicorn_options() -> dict[str, Any]:
    return starlette_server._get_uvicorn_config_kwargs()


def index_page() -> str:
    return (Path(file_util.get_static_dir()) / "index.html").read_text(encoding="utf-8")


def login_url() -> str:
    """Where `st.login` would send the browser."""
    return user_info.generate_login_redirect_url("default")


def login_cookie(request: HTTPConnection) -> bytes | None:
    """Its content, if the signature holds."""
    name = starlette_server_config.USER_COOKIE_NAME
    return starlette_auth_routes._get_cookie_value_from_request(request, name)  # type: ignore[arg-type]


def adjust_oauth_clients(adjust: Callable[[Any], None]) -> None:
    """`adjust` is given each Authlib client before Streamlit uses it."""

    def create(provider: str) -> tuple[Any, str]:
        client, redirect_uri = _create_oauth_client(provider)
        adjust(client)
        return client, redirect_uri

    starlette_auth_routes._create_oauth_client = create


def name_media_with(file_id: Callable[[bytes, str, str | None], str]) -> None:
    """`file_id` is given a file's content, type and name."""
    memory_media_file_storage._calculate_file_id = file_id  # type: ignore[assignment]


def user_of_script() -> Mapping[str, object] | None:
    """What `st.user` holds, or None outside a script."""
    run = get_script_run_ctx(suppress_warning=True)
    return run.user_info if run else None


def user_of_tab(session_id: str) -> Mapping[str, object]:
    info = runtime.get_instance()._session_mgr.get_active_session_info(session_id)
    return info.session._user_info if info else {}


def came_by_history() -> bool:
    """Whether the browser's Back or Forward started this run."""
    run = get_script_run_ctx()
    return bool(run and run.is_history_navigation)


def keep_every_input() -> None:
    """Makes Streamlit act on every question and click, however quickly the next one follows."""
    script_runner.ScriptRequests = PatientRequests  # type: ignore[misc]
    AppSession._create_scriptrunner = _start_unless_polling  # type: ignore[method-assign, assignment]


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


def _start_unless_polling(session: AppSession, request: RerunData) -> None:
    """Skipping a poll costs nothing, since the next one follows, unless a click came along with it."""
    widgets = request.widget_states.widgets if request.widget_states else []
    has_a_click = any((widget.WhichOneof("value") or "").endswith(_TRIGGERS) for widget in widgets)
    if not request.is_auto_rerun or has_a_click or session._scriptrunner is None:
        _start_runner(session, request)
