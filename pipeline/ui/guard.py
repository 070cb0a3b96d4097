"""Keeps other sites out of the app, and the app's page from loading anything of theirs."""

import re

from starlette.datastructures import Headers, MutableHeaders
from starlette.middleware import Middleware
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocketClose

_LOOPBACK = re.compile(r"(localhost|127\.0\.0\.1|\[::1\])(:\d+)?", re.IGNORECASE)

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


MIDDLEWARE = [Middleware(LoopbackOnly)]
