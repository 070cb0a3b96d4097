"""Keeps other sites and other accounts out of the app, and the app's page from loading anything of theirs."""

import re

from starlette.concurrency import run_in_threadpool
from starlette.datastructures import Headers, MutableHeaders
from starlette.middleware import Middleware
from starlette.responses import JSONResponse, PlainTextResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocketClose

from pipeline.access import passes, peers, tokens
from pipeline.access.callers import Caller
from pipeline.settings import home_folder
from pipeline.ui import gate

_LOOPBACK = re.compile(r"(localhost|127\.0\.0\.1|\[::1\])(:\d+)?", re.IGNORECASE)
_FOR_PROGRAMS = re.compile(r"/(api|v1)(/.*)?", re.DOTALL)
_PUBLIC = re.compile(r"/_stcore/health|/static/.*")  # the same in every copy of Streamlit
_PAGE = re.compile(r"/[\w-]*")

# Streamlit's own page needs inline scripts and styles, and its charts need eval. No other host is allowed anywhere.
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'self' data: blob:; script-src 'self' 'unsafe-inline' 'unsafe-eval' blob:; "
        "style-src 'self' 'unsafe-inline'; object-src 'none'; base-uri 'self'; form-action 'self'; "
        "frame-ancestors 'none'"
    ),
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}


def is_own(host: str, origin: str | None) -> bool:
    """A foreign Host is how DNS rebinding reaches a loopback server; a foreign Origin is another site's script."""
    return _LOOPBACK.fullmatch(host) is not None and origin in (None, f"http://{host}")


class LoopbackOnly:
    """Streamlit's `allowedHosts` covers only its WebSocket, and it looks up our public address to judge an Origin."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        await self._handler(scope)(scope, receive, send_with_headers)

    def _handler(self, scope: Scope) -> ASGIApp:
        if scope["type"] == "lifespan":
            return self._app
        headers = Headers(scope=scope)
        if is_own(headers.get("host", ""), headers.get("origin")):
            return self._app
        if scope["type"] == "websocket":
            return WebSocketClose()
        return PlainTextResponse("Glassrag answers only at localhost or 127.0.0.1.", status_code=403)


class OwnerOnly:
    """Admits the account that runs the app, and whoever has the token. Programs always need the token."""

    def __init__(self, app: ASGIApp) -> None:
        self._app, self._home = app, home_folder()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        is_open = scope["type"] == "lifespan" or _PUBLIC.fullmatch(scope["path"])
        handler = self._app if is_open else await run_in_threadpool(self._handler, Caller(scope))
        await handler(scope, receive, send)

    def _handler(self, caller: Caller) -> ASGIApp:
        path, is_socket = caller.scope["path"], caller.scope["type"] == "websocket"
        token = tokens.stored(self._home)
        has_token = tokens.same(caller.bearer or "", token)
        if path == gate.PATH and not is_socket:
            return _pass_for(caller, token) if token and has_token else gate.page(caller)
        if has_token:
            return self._app
        if _FOR_PROGRAMS.fullmatch(path):
            return WebSocketClose() if is_socket else _token_needed()
        if caller.account == peers.own_account():
            return self._app
        held = passes.recognise(caller.cookies.get(caller.cookie_name, ""), token, caller.account)
        if is_socket:
            return self._app if held and tokens.same(caller.key, held.key) else WebSocketClose()
        if held:
            return gate.app_with_key() if _PAGE.fullmatch(path) else self._app
        return gate.page(caller)


def _pass_for(caller: Caller, token: str) -> Response:
    given = passes.issue(token, caller.account)
    response = JSONResponse({"key": given.key}, headers={"Cache-Control": "no-store"})
    response.set_cookie(caller.cookie_name, given.cookie, passes.SECONDS, httponly=True)
    return response


def _token_needed() -> Response:
    message = "Send the header `Authorization: Bearer TOKEN`. `glassrag token` prints the token."
    error = {"message": message, "type": "authentication_error", "code": "invalid_api_key"}
    return JSONResponse({"error": error}, 401, {"WWW-Authenticate": "Bearer"})


MIDDLEWARE = [Middleware(LoopbackOnly), Middleware(OwnerOnly)]
