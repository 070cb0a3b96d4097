"""The routes for `st.App`. FastAPI is imported at the first request, so the page starts no later for them."""

from collections.abc import Callable
from functools import cache
from typing import TYPE_CHECKING

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.routing import Route
from starlette.types import ASGIApp, Receive, Scope, Send

if TYPE_CHECKING:
    from pipeline.session import Session

SessionOf = Callable[[Request], "Session"]


def routes(session_of: SessionOf) -> list[Route]:
    """They trust every request: middleware must have checked its token."""
    api = _OnDemand(session_of)
    return [Route(path, api) for prefix in ("/api", "/v1") for path in (prefix, f"{prefix}/{{rest:path}}")]


class _OnDemand:
    def __init__(self, session_of: SessionOf) -> None:
        self._session_of = session_of

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        api = await run_in_threadpool(_built, self._session_of)
        await api(scope, receive, send)


@cache
def _built(session_of: SessionOf) -> ASGIApp:
    from pipeline.api.http import build_api

    return build_api(session_of)
