"""Estimates the time that indexing has left, from how its count grows."""

import threading
import time
from collections.abc import Callable


class Pace:
    """Timed from the first step seen to the latest, so neither loading the model nor a wait between steps counts."""

    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock = clock
        self._guard = threading.Lock()
        self._steps: list[tuple[float, int]] = []

    def reset(self) -> None:
        with self._guard:
            self._steps = []

    def seconds_left(self, done: int, left: int) -> float | None:
        with self._guard:
            if not self._steps or done < self._steps[-1][1]:
                self._steps = [(self._clock(), done)]
            elif done > self._steps[-1][1]:
                self._steps = [*self._steps[:2], (self._clock(), done)]
            if len(self._steps) < 3:
                return None
            _, (start, first), (end, last) = self._steps
        return left * (end - start) / (last - first)
