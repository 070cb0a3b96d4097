"""Work that the caller can walk away from, since a name look-up cannot be given a time limit."""

import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from typing import TypeVar

Result = TypeVar("Result")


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

    threading.Thread(target=run, name="glassrag-web", daemon=True).start()
    return future
