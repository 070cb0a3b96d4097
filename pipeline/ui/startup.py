"""The visitor's Session, made ready in the background so that the page need not wait for the models."""

import threading
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from importlib import import_module
from typing import TYPE_CHECKING

import streamlit as st
from starlette.requests import HTTPConnection

from pipeline.access.claims import ask_userinfo_too
from pipeline.access.sessions import Sessions
from pipeline.errors import GlassragError
from pipeline.notes import Note
from pipeline.streamlit_internals import take_inputs_in_order
from pipeline.ui import server, visitors

if TYPE_CHECKING:
    from pipeline.session import Session

_sessions = Sessions()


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
            operator = _sessions.operators()
            operator.load_models()
            operator.library.start_indexing()
            operator.library.warm_up()
            import_module("pipeline.chats.run")  # LangGraph takes a second or two, which the first question is spared
            import_module("pipeline.readers.isolation").keep_a_child_ready()
        except GlassragError as error:
            self.problem = error.message
        finally:
            self.running = False


warm_up = WarmUp()


def session() -> "Session":
    """The visitor's own, on a page."""
    return _session_for(visitors.current())


def session_of(request: HTTPConnection) -> "Session":
    """The Session of whoever the guard admitted. It may open a library, so call it in a worker thread."""
    return _session_for(request.headers.get(visitors.HEADER))


@asynccontextmanager
async def lifespan(app: st.App) -> AsyncIterator[None]:
    take_inputs_in_order()
    ask_userinfo_too()
    visitors.keep_media_apart()
    warm_up.start()
    stopping = threading.Event()
    threading.Thread(target=_watch_folders, args=(stopping,), name="glassrag-watcher", daemon=True).start()
    async with server.announced(app):
        yield
    stopping.set()
    with suppress(GlassragError):
        _sessions.close()


def _watch_folders(stopping: threading.Event) -> None:
    """Nobody is there to ask, so a deleted file's quotations stay in the chats."""
    with suppress(GlassragError):
        _sessions.operators()  # first, since two threads cannot safely import the same packages at once
    from pipeline.chats.erasure import keep_quotations
    from pipeline.library.following.watching import Watcher

    Watcher(lambda: _sessions.operators().library, keep_quotations, stopping).run()


def _session_for(visitor: str | None) -> "Session":
    person = visitors.person(visitor)
    return _sessions.personal(person.home) if person else _sessions.operators()
