"""Whether the process that was running a turn still lives. It holds a file lock, which the system frees if it dies."""

import threading
import uuid
from contextlib import suppress
from pathlib import Path

from filelock import FileLock, Timeout


class Presence:
    def __init__(self, home: Path) -> None:
        self._folder = home / "runners"
        self._token = uuid.uuid4().hex
        self._held = self._lock(self._token)
        self._guard = threading.Lock()

    @property
    def token(self) -> str:
        """This process's name. The lock is taken on first use, so commands that run no turn leave no file."""
        with self._guard:
            if not self._held.is_locked:
                self._held.acquire()
        return self._token

    def is_alive(self, token: str) -> bool:
        if token == self._token:
            return True
        probe = self._lock(token)
        try:
            probe.acquire(blocking=False)
        except Timeout:
            return True
        _discard(probe)
        return False

    def close(self) -> None:
        if self._held.is_locked:
            _discard(self._held)

    def _lock(self, token: str) -> FileLock:
        return FileLock(self._folder / f"{Path(token).name}.lock", thread_local=False)


def _discard(lock: FileLock) -> None:
    lock.release()
    with suppress(OSError):  # another process may be probing it
        Path(lock.lock_file).unlink()
