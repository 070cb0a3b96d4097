"""The process's one Assistant, made ready in the background so that the page need not wait for the models."""

import os
import sys
import threading
import webbrowser
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING

import streamlit as st

from pipeline.errors import GlassragError
from pipeline.ui.polling import spare_ending_runs

if TYPE_CHECKING:
    from pipeline.assistant import Assistant

_building = threading.Lock()


class WarmUp:
    """`problem` says why the models could not be loaded; starting again retries."""

    def __init__(self) -> None:
        self.running = False
        self.problem: str | None = None

    def start(self) -> None:
        if not self.running:
            self.running, self.problem = True, None
            threading.Thread(target=self._run, name="warm-up", daemon=True).start()

    def _run(self) -> None:
        try:
            parts = assistant()
            parts.models.warm_up()
            parts.library.start_indexing()
            parts.library.warm_up()
            import_module("pipeline.chats.run")  # LangGraph takes a second or two, which the first question is spared
        except GlassragError as error:
            self.problem = str(error)
        finally:
            self.running = False


warm_up = WarmUp()


def assistant() -> "Assistant":
    with _building:
        return _build()


@asynccontextmanager
async def lifespan(_app: st.App) -> AsyncIterator[None]:
    spare_ending_runs()
    warm_up.start()
    url = f"http://localhost:{st.get_option('server.port')}"
    print(f"Glassrag is at {url} (Ctrl+C stops it)", file=sys.stderr, flush=True)
    if _someone_is_watching():
        threading.Thread(target=webbrowser.open, args=(url,), daemon=True).start()
    yield
    with suppress(GlassragError):
        assistant().close()


@cache
def _build() -> "Assistant":
    from pipeline.assistant import Assistant

    return Assistant()


def _someone_is_watching() -> bool:
    """Without a desktop, `webbrowser` would start a text browser in this very terminal."""
    desktop = sys.platform != "linux" or "DISPLAY" in os.environ or "WAYLAND_DISPLAY" in os.environ
    return desktop and sys.stderr.isatty()
