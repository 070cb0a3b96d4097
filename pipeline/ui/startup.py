"""The process's one Assistant, made ready in the background so that the page need not wait for the models."""

import os
import sys
import threading
import webbrowser
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import replace
from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING

import streamlit as st
from starlette.requests import HTTPConnection

from pipeline.errors import GlassragError
from pipeline.notes import Note
from pipeline.settings import SECRETS, load_settings
from pipeline.storage.preferences import read_preferences
from pipeline.ui.inputs import keep_every_input
from pipeline.ui.polling import spare_ending_runs

if TYPE_CHECKING:
    from pipeline.assistant import Assistant

_building = threading.Lock()
_last_stored: dict["Assistant", dict[str, str]] = {}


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
            parts = assistant()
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
    with _building:
        _follow_stored_settings(built := _build())
        return built


def assistant_of(request: HTTPConnection) -> "Assistant":
    """The Assistant of whoever the guard admitted. It may open a library, so call it in a worker thread."""
    return assistant()


@asynccontextmanager
async def lifespan(_app: st.App) -> AsyncIterator[None]:
    spare_ending_runs()
    keep_every_input()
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


def _follow_stored_settings(parts: "Assistant") -> None:
    """A restore brings other settings, also when a command does it. Keys stay, but never go to another server."""
    stored = read_preferences(parts.database)
    if stored != _last_stored.setdefault(parts, stored):
        _last_stored[parts] = stored
        wanted = load_settings(stored)
        kept = SECRETS if wanted.llm_url == parts.settings.llm_url else SECRETS - {"llm_key"}
        wanted = replace(wanted, **{name: getattr(parts.settings, name) for name in kept})
        if wanted != parts.settings:
            parts.apply(wanted)


def _someone_is_watching() -> bool:
    """Without a desktop, `webbrowser` would start a text browser in this very terminal."""
    desktop = sys.platform != "linux" or "DISPLAY" in os.environ or "WAYLAND_DISPLAY" in os.environ
    return desktop and sys.stderr.isatty()
