"""Work that the caller can walk away from, since a name look-up cannot be given a time limit."""

import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, wait
from typing import TypeVar

from pipeline import outgoing

Result = TypeVar("Result")
_POLL_SECONDS = 0.1


def seconds_left(deadline: float) -> float:
    """Deadlines are readings of `time.monotonic`."""
    return max(0.0, deadline - time.monotonic())


def in_background(work: Callable[[], Result]) -> Future[Result]:
    """On a daemon thread, because an executor would keep a finished command waiting for stuck work."""
    future: Future[Result] = Future()

    def run() -> None:
        try:
            future.set_result(work())
        except Exception as error:
            future.set_exception(error)

    threading.Thread(target=outgoing.in_this_run(run), name="glassrag-web", daemon=True).start()
    return future


def awaited(future: Future[Result], deadline: float) -> Result:
    """Raises TimeoutError at the deadline, and StoppedError as soon as the run is stopped."""
    while not future.done() and seconds_left(deadline):
        outgoing.heed_stop()
        wait([future], min(_POLL_SECONDS, seconds_left(deadline)))
    outgoing.heed_stop()  # its hanging up is no failure of the server's
    return future.result(0)
