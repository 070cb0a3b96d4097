"""Server-sent events, whose work ends when the client leaves."""

import json
from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from starlette.datastructures import MutableHeaders
from starlette.responses import Response
from starlette.types import Receive, Scope, Send

from pipeline.api.failures import failure
from pipeline.api.http.errors import explained
from pipeline.api.http.wire import while_connected

MEDIA_TYPE = "text/event-stream"
_HEADERS = {
    "content-type": MEDIA_TYPE,
    "cache-control": "no-store",
    "x-accel-buffering": "no",  # or nginx holds it back
}


@dataclass
class Events:
    """The response begins with its first event, so that a request refused before then gets its proper status."""

    send: Send
    has_begun: bool = False

    async def data(self, value: object, name: str | None = None) -> None:
        # In ASCII, since clients also split lines at Unicode's separators.
        await self.write(f"event: {name}\ndata: {json.dumps(value)}" if name else f"data: {json.dumps(value)}")

    async def write(self, lines: str) -> None:
        if not self.has_begun:
            self.has_begun = True
            await self.send({"type": "http.response.start", "status": 200, "headers": MutableHeaders(_HEADERS).raw})
        await self.send({"type": "http.response.body", "body": f"{lines}\n\n".encode(), "more_body": True})


class EventStream(Response):
    def __init__(self, produce: Callable[[Events], Awaitable[None]]) -> None:
        super().__init__()
        self._produce = produce

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        events = Events(send)
        try:
            await while_connected(receive, lambda: self._produce(events))
        except Exception as error:
            if not events.has_begun:
                raise
            await events.data(failure(*explained(error)), "error")
        await send({"type": "http.response.body"})
