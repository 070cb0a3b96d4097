"""Lets indexing, in this process or another, give way to questions and to a restore."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

RESTORE_LOCK = "restoring.lock"
LONGEST_PAUSE_SECONDS = 3.0  # so that a stream of questions slows indexing, but cannot stop it


class Priority:
    def __init__(self, home: Path) -> None:
        self._path = home / "questions.lock"
        self._lock = FileLock(self._path, timeout=0, thread_local=False)
        self._guard = threading.Lock()
        self._questions = 0

    @contextmanager
    def question(self) -> Iterator[None]:
        with self._guard:
            self._questions += 1
            if not self._lock.is_locked:
                with suppress(OSError):  # another process holds it already
                    self._lock.acquire()
        try:
            yield
        finally:
            with self._guard:
                self._questions -= 1
                if not self._questions:
                    self._lock.release()

    def give_way(self, stop: threading.Event) -> None:
        deadline = time.monotonic() + LONGEST_PAUSE_SECONDS
        while self._question_is_running() and time.monotonic() < deadline and not stop.wait(0.02):
            pass

    def restore_is_waiting(self) -> bool:
        try:
            with self._guard, FileLock(self._path.with_name(RESTORE_LOCK), timeout=0):
                return False
        except Timeout:
            return True

    def _question_is_running(self) -> bool:
        with self._guard, suppress(OSError), FileLock(self._path, timeout=0):
            return self._questions > 0
        return True
