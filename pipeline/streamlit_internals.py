"""All use of what Streamlit does not document. tests/test_streamlit_internals.py says what a new version changed."""

import threading
from collections import deque
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from starlette.requests import HTTPConnection
from streamlit import file_util, runtime, user_info
from streamlit.proto.ClientState_pb2 import ClientState
from streamlit.runtime import memory_media_file_storage
from streamlit.runtime.app_session import AppSession
from streamlit.runtime.scriptrunner import RerunData, get_script_run_ctx, script_runner
from streamlit.runtime.scriptrunner_utils.script_requests import ScriptRequest, ScriptRequests, ScriptRequestType
from streamlit.web import cli
from streamlit.web.server.starlette import starlette_auth_routes, starlette_server, starlette_server_config

_create_oauth_client = starlette_auth_routes._create_oauth_client
_create_scriptrunner = AppSession._create_scriptrunner
_request_rerun = AppSession.request_rerun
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


def take_inputs_in_order() -> None:
    """Makes Streamlit act on every message from the browser once, however quickly the next one follows."""
    script_runner.ScriptRequests = OrderedRequests  # type: ignore[misc]
    AppSession.request_rerun = _receive  # type: ignore[method-assign, assignment]
    AppSession._create_scriptrunner = _start_runner  # type: ignore[method-assign, assignment]


class OrderedRequests(ScriptRequests):
    """A queue of the browser's messages.

    Streamlit's own merges those that wait, so that of two questions one is left. It also ends a run as soon as the next
    message arrives, even halfway through a callback, or before the script has reached the button that was clicked.
    """

    def __init__(self) -> None:
        super().__init__()
        self._lock = threading.RLock()  # type: ignore[assignment]
        self._waiting: deque[RerunData] = deque()
        self._is_starting = False  # the last run may still be unwinding, through `finally` blocks that draw
        self._has_click = False

    def on_scriptrunner_yield(self) -> ScriptRequest | None:
        run = get_script_run_ctx()
        if not (run and run.has_script_started):  # the callbacks are running
            self._is_starting = False
        elif self._waiting and not (self._is_starting or self._has_click):
            self._move_up(interrupting=True)
        request = super().on_scriptrunner_yield()
        if request and not self._is_starting:  # the script asked for it, so it is done with its click
            self._has_click = False
        return request

    def on_scriptrunner_ready(self) -> ScriptRequest:
        with self._lock:  # so that none arrives between finding none and stopping
            self._move_up(interrupting=False)
            return super().on_scriptrunner_ready()

    def _request_rerun_locked(self, new_data: RerunData) -> bool:
        if new_data.widget_states is None or self._state == ScriptRequestType.STOP:  # None: the script's own
            return super()._request_rerun_locked(new_data)
        inputs = deque(each for each in self._waiting if not each.is_auto_rerun)
        if not new_data.is_auto_rerun:
            self._waiting = inputs + deque([new_data])
        elif not inputs and all(each.fragment_id != new_data.fragment_id for each in self._waiting):
            self._waiting.append(new_data)
        return True

    def _move_up(self, *, interrupting: bool) -> None:
        with self._lock:
            if self._state != ScriptRequestType.CONTINUE or not self._waiting:
                return
            if not (interrupting and self._waiting[0].fragment_id):  # that would leave the rest of the page undrawn
                request = self._waiting.popleft()
                self._is_starting, self._has_click = True, _has_click(request)
                super()._request_rerun_locked(request)


def _has_click(request: RerunData) -> bool:
    widgets = request.widget_states.widgets if request.widget_states else []
    return any((widget.WhichOneof("value") or "").endswith(_TRIGGERS) for widget in widgets)


def _receive(session: AppSession, message: ClientState | None) -> None:
    if message and message.is_auto_rerun:
        # A poll that falls between an input and its own message carries that input too.
        message.widget_states.ClearField("widgets")
    elif message and not session.has_fragment(message.fragment_id):
        message.fragment_id = ""  # or Streamlit drops it, with the click in it
    _request_rerun(session, message)


def _start_runner(session: AppSession, request: RerunData) -> None:
    """A new runner silences one that is ending. Unless it draws the whole page again, that stays half drawn."""
    if session._scriptrunner is None:
        _create_scriptrunner(session, request)
    elif not request.is_auto_rerun:
        _create_scriptrunner(session, replace(request, fragment_id=None))
