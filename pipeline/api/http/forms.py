"""Refuses a form that was cut off. Starlette would drop its last file, and any label after it, without a word."""

from python_multipart.multipart import parse_options_header
from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send


class WholeForms:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        content_type = Headers(scope=scope).get("content-type") if scope["type"] == "http" else None
        kind, options = parse_options_header(content_type)
        if kind.lower() != b"multipart/form-data" or b"boundary" not in options:
            return await self._app(scope, receive, send)
        closing, tail, is_closed = b"--" + options[b"boundary"] + b"--", b"", False

        async def receive_whole() -> Message:
            nonlocal tail, is_closed
            message = await receive()
            seen = tail + message.get("body", b"")
            tail, is_closed = seen[-len(closing) :], is_closed or closing in seen
            if message["type"] == "http.request" and not (message.get("more_body") or is_closed):
                raise HTTPException(400, "The upload was cut off before its end, so none of it was used.")
            return message

        return await self._app(scope, receive_whole, send)
