"""The visitor's Assistant, made ready in the background so that the page need not wait for the models."""

import errno
import os
import socket
import sys
import threading
import webbrowser
from collections.abc import AsyncIterator, Iterator
from contextlib import ExitStack, asynccontextmanager, contextmanager, suppress
from importlib import import_module
from typing import TYPE_CHECKING

import streamlit as st
from starlette.requests import HTTPConnection

from pipeline.access import hosting
from pipeline.access.assistants import Assistants
from pipeline.errors import GlassragError
from pipeline.notes import Note
from pipeline.ui import visitors
from pipeline.ui.inputs import keep_every_input
from pipeline.ui.polling import spare_ending_runs

if TYPE_CHECKING:
    from pipeline.assistant import Assistant

_assistants = Assistants()


class WarmUp:
    """`problem` says why the models could not be loaded; starting again retries."""

    def __init__(self) -> None:
        self.running = False
        self.problem: Note | str | None = None

    def start(self) -> None:
        if not self.running:
            self.running, self.problem = True, None
            threading.Thread(target=self._run, name="warm-up", daemon=True).start()

    def _run(self) -> None:
        try:
            parts = _assistants.operators()
            parts.models.warm_up()
            parts.library.start_indexing()
            parts.library.warm_up()
            import_module("pipeline.chats.run")  # LangGraph takes a second or two, which the first question is spared
        except GlassragError as error:
            self.problem = error.message
        finally:
            self.running = False


warm_up = WarmUp()


def assistant() -> "Assistant":
    """The visitor's own, on a page."""
    return _assistant_for(visitors.current())


def assistant_of(request: HTTPConnection) -> "Assistant":
    """The Assistant of whoever the guard admitted. It may open a library, so call it in a worker thread."""
    return _assistant_for(request.headers.get(visitors.HEADER))


@asynccontextmanager
async def lifespan(_app: st.App) -> AsyncIterator[None]:
    spare_ending_runs()
    keep_every_input()
    visitors.keep_media_apart()
    warm_up.start()
    with _own_address() as url:
        print(f"Glassrag is at {url} (Ctrl+C stops it)", file=sys.stderr, flush=True)
        if _someone_is_watching():
            threading.Thread(target=webbrowser.open, args=(url,), daemon=True).start()
        yield
    with suppress(GlassragError):
        _assistants.close()


def _assistant_for(visitor: str | None) -> "Assistant":
    person = visitors.person(visitor)
    return _assistants.personal(person.home) if person else _assistants.operators()


@contextmanager
def _own_address() -> Iterator[str]:
    """`localhost` means [::1] first, where another account could listen and be sent the token, so that port is held."""
    port, name = st.get_option("server.port"), hosting.name_of_interface(st.get_option("server.address"))
    with ExitStack() as held:
        if name == "localhost" and st.get_option("server.address") != "::":
            try:
                placeholder = held.enter_context(socket.socket(socket.AF_INET6))
                placeholder.bind(("::1", port))
                if sys.platform == "darwin":  # it lets callers wait at a port that is held, where others refuse them
                    placeholder.close()
            except OSError as error:
                name = "127.0.0.1" if error.errno == errno.EADDRINUSE else name
        provider = hosting.current().provider
        yield provider.public_url if provider else f"http://{name}:{port}"


def _someone_is_watching() -> bool:
    """Without a desktop, `webbrowser` would start a text browser in this very terminal."""
    desktop = sys.platform != "linux" or "DISPLAY" in os.environ or "WAYLAND_DISPLAY" in os.environ
    return desktop and sys.stderr.isatty()
