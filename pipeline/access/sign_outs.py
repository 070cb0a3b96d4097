"""The sign-ins that were ended. Deleting a cookie is not enough: another tab's socket was opened with it."""

import hashlib
import time
from pathlib import Path

from pipeline.access import passes

FOLDER = "signed-out"
_KEPT_SECONDS = passes.INVITED_SECONDS  # by then the cookie has expired


def record(home: Path, cookie: bytes) -> None:
    (home / FOLDER).mkdir(exist_ok=True, mode=0o700)
    _mark(home, cookie).touch()
    for each in (home / FOLDER).iterdir():
        if each.stat().st_mtime < time.time() - _KEPT_SECONDS:
            each.unlink(missing_ok=True)


def is_recorded(home: Path, cookie: bytes) -> bool:
    return _mark(home, cookie).exists()


def _mark(home: Path, cookie: bytes) -> Path:
    return home / FOLDER / hashlib.sha256(cookie).hexdigest()
