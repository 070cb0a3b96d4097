"""A request's body must be whole and not too large. Starlette's own limit refuses in plain text, and not in JSON."""

from python_multipart.multipart import parse_options_header
from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from pipeline.readers.limits import MAX_FILE_BYTES, MEGABYTE

MAX_JSON_BYTES = 2 * MEGABYTE
MAX_UPLOAD_BYTES = MAX_FILE_BYTES + MEGABYTE  # the largest file, and the form around it
STATED = f"A JSON body may have {MAX_JSON_BYTES // MEGABYTE} MB, and an upload {MAX_UPLOAD_BYTES // MEGABYTE} MB."


class BodyLimit:
    """Refuses a declared length before reading any of it, and an undeclared one as soon as it passes the limit."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        limit = MAX_UPLOAD_BYTES if scope["path"].endswith(("/api/documents", "/api/compare")) else MAX_JSON_BYTES
        declared, read = int(Headers(scope=scope).get("content-length", 0)), 0

        def refuse_over_limit(size: int) -> None:
            if size > limit:
                raise HTTPException(413, f"The request is too large. {STATED}")

        async def receive_within_limit() -> Message:
            nonlocal read
            refuse_over_limit(declared)
            message = await receive()
            refuse_over_limit(read := read + len(message.get("body", b"")))
            return message

        return await self._app(scope, receive_within_limit, send)


class WholeForms:
    """Refuses a form that was cut off. Starlette would drop its last file, and any label after it, without a word."""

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
