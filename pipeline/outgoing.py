"""What a node sends off the machine, recorded by the code that sends it, so that no node can forget to.

The outbox is a context variable: work that a node hands to another thread must go through `in_this_run`.
"""

import socket
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from contextvars import ContextVar, copy_context
from functools import partial
from typing import Any, Self, TypeVar

from pipeline.records import Disclosure, Passage

Result = TypeVar("Result")
OnSend = Callable[[Disclosure, Sequence[Passage]], None]

_current: ContextVar["Outbox | None"] = ContextVar("outbox", default=None)


class StoppedError(Exception):
    """Ends a run that nobody is waiting for any more."""


class Stop(threading.Event):
    """Setting it hangs up on the run's requests, whatever its node is doing."""

    def __init__(self) -> None:
        super().__init__()
        self.connections: list[socket.socket] = []

    def set(self) -> None:
        super().set()
        for each in self.connections:
            hang_up(each)


class Outbox:
    """Open for one step. No request starts once it is stopped or closed, and closing hangs up on those under way.

    `on_send` hears of each request just before it leaves, and may refuse it by raising StoppedError.
    """

    def __init__(self, stop: Stop | None = None, on_send: OnSend | None = None) -> None:
        self.sent: list[Disclosure] = []
        self.calls: list[Any] = []
        self.stop = stop or Stop()
        self._on_send = on_send
        self._is_closed = False
        self._lock = threading.Lock()

    def __enter__(self) -> Self:
        self._token = _current.set(self)
        return self

    def __exit__(self, *error: object) -> None:
        _current.reset(self._token)
        with self._lock:
            self._is_closed = True
        for each in self.stop.connections:
            hang_up(each)

    def record(self, disclosure: Disclosure, quoting: Sequence[Passage]) -> None:
        with self._lock:
            if self._is_closed or self.stop.is_set():
                raise StoppedError
            if self._on_send:
                self._on_send(disclosure, quoting)
            self.sent.append(disclosure)

    def hold(self, connection: socket.socket) -> None:
        with self._lock:
            self.stop.connections.append(connection)
            if self._is_closed or self.stop.is_set():
                hang_up(connection)


def record(to: str, purpose: str, sent: str, quoting: Sequence[Passage] = ()) -> None:
    """Call it once connected, just before writing. Raises StoppedError if the request must not leave.

    `quoting` has a passage of each document that `sent` draws on, so that removing the document erases `sent` too.
    """
    if outbox := _current.get():
        outbox.record(Disclosure(to=to, purpose=purpose, sent=sent), quoting)


def keep_call(call: object) -> None:
    """Adds an exchange with a language model, near or far, to the step's `calls`."""
    if outbox := _current.get():
        outbox.calls.append(call)


def end_with_step(connection: socket.socket) -> None:
    """For a connection whose request has been written."""
    if outbox := _current.get():
        outbox.hold(connection)


def heed_stop() -> None:
    sleep(0)


def sleep(seconds: float) -> None:
    """Raises StoppedError as soon as the run is stopped."""
    if (_current.get() or Outbox()).stop.wait(seconds):
        raise StoppedError


def in_this_run(work: Callable[[], Result]) -> Callable[[], Result]:
    return partial(copy_context().run, work)


def hang_up(connection: socket.socket) -> None:
    """Frees a thread that is reading from it, which closing would not."""
    with suppress(OSError):
        connection.shutdown(socket.SHUT_RDWR)


def http_trace(on_send: Callable[[], None]) -> Callable[[str, dict[str, Any]], None]:
    """For the `trace` extension of an httpx request, which tells when the request is really about to be written.

    The connection ends with the step, so the client must not keep it for another request.
    """
    connection, is_tunnel = None, False

    def trace(event: str, details: dict[str, Any]) -> None:
        nonlocal connection, is_tunnel
        if event.endswith(("connect_tcp.complete", "start_tls.complete")):
            connection = details["return_value"].get_extra_info("socket")
        elif event.endswith("send_request_headers.started"):
            is_tunnel = details["request"].method == b"CONNECT"
            if not is_tunnel:
                on_send()
        elif event.endswith("send_request_body.complete") and connection and not is_tunnel:
            end_with_step(connection)

    return trace
