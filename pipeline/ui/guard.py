"""Keeps other sites and other people out of the app, and the app's page from loading anything from elsewhere."""

import asyncio
import re
from functools import partial

from anyio import CapacityLimiter, to_thread
from starlette.datastructures import MutableHeaders
from starlette.middleware import Middleware
from starlette.responses import JSONResponse, PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocketClose

from pipeline.access import admission, hosting
from pipeline.access.callers import Caller
from pipeline.access.hosting import Hosting
from pipeline.api.failures import failure
from pipeline.ui import gate, visitors

_PUBLIC = re.compile(r"/_stcore/health|/static/.*")  # the same in every copy of Streamlit
_STREAMLIT_LOGIN = ("/auth/login", "/auth/logout", "/oauth2callback")
_PAGE = re.compile(r"/[\w-]*")
_RECHECK_SECONDS = 1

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


def is_own(host: str, origin: str | None, hosted: Hosting, *, is_https: bool = False) -> bool:
    """A foreign Host is how DNS rebinding reaches a private server; a foreign Origin is another site's script."""
    origins = [None, f"https://{host}"] if is_https else [None, f"https://{host}", f"http://{host}"]
    return hosted.answers_to(host) and origin in origins


class OwnSiteOnly:
    """Streamlit's `allowedHosts` covers only its WebSocket, and it looks up our public address to judge an Origin."""

    def __init__(self, app: ASGIApp) -> None:
        self._app, self._hosting = app, hosting.current()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            await self._app(scope, receive, send)
            return
        caller, provider = Caller(scope), self._hosting.provider
        is_https = caller.is_https or (provider is not None and provider.public_url == f"https://{caller.host}")

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                _protect(MutableHeaders(scope=message), caller.path, is_https=is_https)
            await send(message)

        is_ours = is_own(caller.host, caller.headers.get("origin"), self._hosting, is_https=is_https)
        handler = self._app if is_ours else _refusal(caller, 403, "Glassrag answers only at its own address.")
        await handler(scope, receive, send_with_headers)


class AdmittedOnly:
    def __init__(self, app: ASGIApp) -> None:
        self._app, self._hosting = app, hosting.current()
        self._threads = CapacityLimiter(8)  # of its own, so that slow requests cannot keep others waiting at the door

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan" or self._is_open(scope["path"]):
            await self._app(scope, receive, send)
            return
        caller = Caller(scope)
        visitor, handler = await to_thread.run_sync(self._decide, caller, limiter=self._threads)
        if visitor is None:
            await handler(scope, receive, send)
            return

        if caller.is_socket:
            receive = partial(self._receive_while_admitted, caller, visitor, receive)
        with visitors.serving(scope, visitor):
            await handler(scope, receive, send)

    async def _receive_while_admitted(self, caller: Caller, visitor: str, receive: Receive) -> Message:
        """A socket can outlast a sign-in, a token, or its visitor's place on the list. A silent one is ended too."""
        coming = asyncio.ensure_future(receive())
        try:
            while True:
                await asyncio.wait([coming], timeout=_RECHECK_SECONDS)
                if admission.visitor_of(caller, self._hosting) != visitor:
                    return {"type": "websocket.disconnect", "code": 1008}
                if coming.done():
                    return coming.result()
        finally:
            coming.cancel()

    def _is_open(self, path: str) -> bool:
        return bool(_PUBLIC.fullmatch(path) or (self._hosting.provider and path in _STREAMLIT_LOGIN))

    def _decide(self, caller: Caller) -> tuple[str | None, ASGIApp]:
        if caller.path in gate.ROUTES and not caller.is_socket:
            return None, gate.ROUTES[caller.path](caller, self._hosting)
        visitor = admission.visitor_of(caller, self._hosting)
        if visitor is None and (caller.is_socket or admission.is_program(caller)):
            advice = "Send the header `Authorization: Bearer TOKEN`. `glassrag token` prints the token."
            return None, _refusal(caller, 401, advice)
        if visitor is None:
            return None, gate.page(caller, self._hosting)
        if not visitors.may_reach(visitor, caller.path):
            return None, _refusal(caller, 404, "Not found")
        if _PAGE.fullmatch(caller.path) and not admission.is_program(caller):
            has_pass = admission.has_pass(caller, self._hosting)
            if has_pass or visitor != admission.OPERATOR:
                return visitor, gate.signed_in_app(has_pass=has_pass)
        return visitor, self._app


def _protect(headers: MutableHeaders, path: str, *, is_https: bool) -> None:
    headers.update(_HEADERS)
    if not _PUBLIC.fullmatch(path):
        headers["Cache-Control"] = "no-store"  # or a proxy's cache could hand one person's file to the next
    if is_https:  # Streamlit does not know of https that ends at a proxy
        headers.raw[:] = [(name, value + b"; Secure" * (name == b"set-cookie")) for name, value in headers.raw]


def _refusal(caller: Caller, status: int, message: str) -> ASGIApp:
    if caller.is_socket:
        return WebSocketClose()
    if not admission.is_program(caller):
        return PlainTextResponse(message, status)
    return JSONResponse(failure(status, message), status, {"WWW-Authenticate": "Bearer"})


MIDDLEWARE = [Middleware(OwnSiteOnly), Middleware(AdmittedOnly)]
