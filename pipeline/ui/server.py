"""Starting the server, and its address. `glassrag serve` is `streamlit run app.py`, from any folder."""

import asyncio
import errno
import os
import socket
import sys
import threading
import webbrowser
from collections.abc import AsyncIterator, Iterator, Sequence
from contextlib import AsyncExitStack, asynccontextmanager, contextmanager
from pathlib import Path

import streamlit as st
import uvicorn

from pipeline import streamlit_internals
from pipeline.access import hosting
from pipeline.settings import given_variables, variable


def serve(port: int | None = None, host: str | None = None, names: Sequence[str] = ()) -> None:
    """Blocks until interrupted. With no port, takes the first free one from 8501."""
    own_names = [*names, *([hosting.name_of_interface(host)] if host else [])]
    os.environ[variable("names")] = ",".join([*given_variables("names").values(), *own_names])
    hosting.current()  # a wrong setting is one line here, and a traceback once Streamlit runs
    options = {"port": port, "address": host}
    flags = [f"--server.{name}={value}" for name, value in options.items() if value]
    try:
        streamlit_internals.run_command(["run", str(_launcher()), *flags])
    except RuntimeError as error:
        if isinstance(error.__cause__, KeyboardInterrupt):  # Streamlit's command line wraps Ctrl+C
            raise error.__cause__ from None
        raise


@asynccontextmanager
async def announced(app: st.App) -> AsyncIterator[None]:
    """`localhost` means [::1] first, where another account could listen and be sent the token, so it is served too."""
    port, address = st.get_option("server.port"), st.get_option("server.address")
    name, provider = hosting.name_of_interface(address), hosting.current().provider
    async with AsyncExitStack() as serving:
        if name == "localhost" and address != "::":
            try:
                listener = serving.enter_context(socket.create_server(("::1", port), family=socket.AF_INET6))
                await serving.enter_async_context(_served_on(listener, app))
            except OSError as error:  # taken, or the machine has no IPv6
                name = "127.0.0.1" if error.errno == errno.EADDRINUSE else name
        url = provider.public_url if provider else f"http://{name}:{port}"
        print(f"Glassrag is at {url} (Ctrl+C stops it)", file=sys.stderr, flush=True)
        if _someone_is_watching():
            threading.Thread(target=webbrowser.open, args=(url,), daemon=True).start()
        yield


class _SecondServer(uvicorn.Server):
    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        yield  # they are the first server's, which ends this one


@asynccontextmanager
async def _served_on(listener: socket.socket, app: st.App) -> AsyncIterator[None]:
    options = streamlit_internals.uvicorn_options()
    server = _SecondServer(uvicorn.Config(app, lifespan="off", log_config=None, timeout_graceful_shutdown=5, **options))
    running = asyncio.create_task(server.serve([listener]))
    try:
        yield
    finally:
        server.should_exit = True
        await running


def _someone_is_watching() -> bool:
    """Without a desktop, `webbrowser` would start a text browser in this very terminal."""
    desktop = sys.platform != "linux" or "DISPLAY" in os.environ or "WAYLAND_DISPLAY" in os.environ
    return desktop and sys.stderr.isatty()


def _launcher() -> Path:
    # A wheel carries app.py and .streamlit/ inside the package; a checkout has them beside the package.
    package = Path(__file__).parents[1]
    packaged = package / "launcher" / "app.py"
    return packaged if packaged.is_file() else package.parent / "app.py"
