"""Looks for example questions on a thread of its own, and only while somebody is waiting for them."""

import logging
import threading
import time
from collections.abc import Iterator

from pipeline.errors import GlassragError

ENOUGH = 3
PATIENCE_SECONDS = 2.0


class Search:
    """Once a question is being asked instead, nobody calls `result`, and the models are left to that question."""

    def __init__(self, tries: Iterator[str | None]) -> None:
        self._tries = tries
        self._found: list[str] = []
        self._is_over = False
        self._wanted_at = 0.0
        self._working = threading.Lock()

    def result(self) -> list[str] | None:
        """None until the search is over. Calling keeps it going."""
        self._wanted_at = time.monotonic()
        if not self._is_over and self._working.acquire(blocking=False):
            threading.Thread(target=self._work, name="glassrag-suggestions", daemon=True).start()
        return self._found if self._is_over else None

    def _work(self) -> None:
        try:
            for question in self._tries:
                self._found += [question] if question else []
                if len(self._found) == ENOUGH:
                    break
                if time.monotonic() - self._wanted_at > PATIENCE_SECONDS:
                    return
            self._is_over = True
        except Exception as error:  # the welcome does without
            self._is_over = True
            if not isinstance(error, GlassragError):
                logging.getLogger(__name__).exception("Looking for example questions failed")
        finally:
            self._working.release()
