"""Run these first after an upgrade of Streamlit. They import nothing of ours, so that a failure names its cause."""

import ast
import inspect
import pkgutil
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
OURS = ROOT / "pipeline" / "streamlit_internals.py"
AUTH = "web.server.starlette.starlette_auth_routes"
REQUESTS = "runtime.scriptrunner_utils.script_requests"
CONTEXT = "runtime.scriptrunner_utils.script_run_context"
PARAMETERS = {
    "file_util:get_static_dir": "",
    "user_info:generate_login_redirect_url": "provider",
    "runtime:get_instance": "",
    "runtime.memory_media_file_storage:_calculate_file_id": "data mimetype filename",
    "runtime.session_manager:SessionManager.get_active_session_info": "self session_id",
    "runtime.app_session:AppSession._create_scriptrunner": "self initial_rerun_data",
    "runtime.app_session:AppSession.request_rerun": "self client_state",
    "runtime.app_session:AppSession.has_fragment": "self fragment_id",
    "runtime.scriptrunner:get_script_run_ctx": "suppress_warning",
    f"{REQUESTS}:ScriptRequests._request_rerun_locked": "self new_data",
    f"{REQUESTS}:ScriptRequests.on_scriptrunner_yield": "self",
    f"{REQUESTS}:ScriptRequests.on_scriptrunner_ready": "self",
    f"{AUTH}:_create_oauth_client": "provider",
    f"{AUTH}:_get_cookie_value_from_request": "request cookie_name",
    "web.server.starlette.starlette_server:_get_uvicorn_config_kwargs": "",
}
# The attributes that we read, and the calls without which a function that we replace would silently go unused.
SOURCES = {
    "runtime.app_session:AppSession.request_rerun": ["client_state.is_auto_rerun", "client_state.widget_states"],
    "runtime.state:SafeSessionState.on_script_will_rerun": ["self._yield_callback()"],
    "web.cli": ["def main("],
    "web.server.starlette.starlette_server_config": ["USER_COOKIE_NAME"],
    AUTH: ["= _create_oauth_client(provider)", "client.authorize_access_token(request)"],
    "runtime.memory_media_file_storage:MemoryMediaFileStorage": ["= _calculate_file_id("],
    "runtime.runtime:Runtime": ["self._session_mgr ="],
    "runtime.app_session:AppSession": ["self._user_info =", "self._scriptrunner =", "self._create_scriptrunner("],
    "runtime.scriptrunner.script_runner:ScriptRunner": ["= ScriptRequests()"],
    f"{REQUESTS}:ScriptRequests": ["self._lock =", "self._state =", "self._rerun_data ="],
    f"{REQUESTS}:RerunData": ["widget_states:", "is_auto_rerun:", "fragment_id:"],
    f"{CONTEXT}:ScriptRunContext": ["user_info:", "is_history_navigation", "has_script_started = False"],
}


def found(name):
    try:
        return pkgutil.resolve_name(f"streamlit.{name}")
    except (ImportError, AttributeError):
        pytest.fail(f"Streamlit no longer has {name}, which {OURS.name} uses", pytrace=False)


@pytest.mark.parametrize("name", PARAMETERS)
def test_a_function_takes_what_it_took(name):
    now = " ".join(inspect.signature(found(name)).parameters)
    assert now == PARAMETERS[name], f"Streamlit changed the parameters of {name}, which {OURS.name} uses"


@pytest.mark.parametrize("name", SOURCES)
def test_what_we_read_and_replace_is_still_there(name):
    source = inspect.getsource(found(name))
    gone = [each for each in SOURCES[name] if each not in source]
    assert not gone, f"Streamlit's {name} no longer has {gone}, on which {OURS.name} relies"


def test_every_private_name_that_we_use_is_checked_here():
    attributes = [node for node in ast.walk(ast.parse(OURS.read_text("utf-8"))) if isinstance(node, ast.Attribute)]
    private = {node.attr for node in attributes if node.attr[0] == "_" and node.attr[1] != "_"}
    ours = {node.attr for node in attributes if isinstance(node.ctx, ast.Store) and ast.unparse(node.value) == "self"}
    ours |= {name for name in private if f"def {name}(" in OURS.read_text("utf-8")}
    assert not {name for name in private - ours if name not in repr([PARAMETERS, SOURCES])}


def undocumented_uses(source):
    """Anything but `import streamlit as st` and the public names on `st`."""
    for node in ast.walk(ast.parse(source)):
        match node:
            case ast.ImportFrom(module=str(module)) if module.split(".")[0] == "streamlit":
                yield module
            case ast.Import(names=names):
                yield from (each.name for each in names if each.name.startswith("streamlit."))
            case ast.Attribute(attr=name) if ast.unparse(node).startswith("st."):
                is_module = ast.unparse(node.value) == "st" and name in (
                    "runtime",
                    "web",
                    "proto",
                    "elements",
                    "config",
                )
                if is_module or (name[0] == "_" and name[1] != "_"):
                    yield ast.unparse(node)


def test_no_other_module_reaches_into_streamlit():
    reaching = "from streamlit.web import cli; import streamlit.proto; st.runtime.exists(); st.sidebar._cursor; st.text"
    assert len(list(undocumented_uses(reaching))) == 4
    sources = {path: path.read_text("utf-8") for path in [ROOT / "app.py", *OURS.parent.rglob("*.py")] if path != OURS}
    uses = [
        (path.name, use) for path, code in sources.items() if "streamlit" in code for use in undocumented_uses(code)
    ]
    assert not uses, f"Move these into {OURS.name}"
