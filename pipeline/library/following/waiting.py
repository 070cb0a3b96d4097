"""Holds a changed file back until whoever is writing it has finished."""

from collections.abc import Iterable
from pathlib import Path

from pipeline.library.following import folders

QUIET_SECONDS = 10.0
OPEN_SECONDS = 300.0  # for a file that its writer has not closed: a stalled copy, or a program that keeps it open
PATIENCE_SECONDS = 20.0  # that a file at rest waits for the others, so that both halves of a move are seen together


class Waiting:
    """A file's stamp is None while it is absent, which must last as long: editors save by renaming."""

    def __init__(self) -> None:
        self.being_written: set[Path] = set()
        self._since: dict[Path, tuple[str | None, float]] = {}

    def add(self, path: Path, stamp: str | None, now: float) -> None:
        if path not in self._since or self._since[path][0] != stamp:
            self._since[path] = stamp, now

    def ready(self, now: float) -> dict[Path, str | None]:
        """The stamps of the files to take in now."""
        for path in self._since:
            self.add(path, folders.stamp(path), now)
        at_rest = {
            path: since
            for path, (_, since) in self._since.items()
            if now - since >= (OPEN_SECONDS if path in self.being_written else QUIET_SECONDS)
        }
        is_overdue = now - min(at_rest.values(), default=now) >= QUIET_SECONDS + PATIENCE_SECONDS
        if len(at_rest) < len(self._since) and not is_overdue:
            return {}
        return {path: self._since[path][0] for path in at_rest}

    def forget(self, paths: Iterable[Path]) -> None:
        for path in paths:
            del self._since[path]
