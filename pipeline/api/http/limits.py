"""How large a request's body may be. Starlette's own limit refuses in plain text, where every error here is JSON."""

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
