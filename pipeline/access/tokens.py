"""A library's token: a private file in its folder, which backups leave out."""

import hmac
import os
import secrets
import tempfile
from pathlib import Path

from filelock import FileLock

FILE_NAME = "token"


def stored(home: Path) -> str | None:
    try:
        return (home / FILE_NAME).read_text(encoding="utf-8").strip() or None
    except FileNotFoundError:
        return None


def issue(home: Path, *, renew: bool = False, prefix: str = "") -> str:
    """The token, made at first use. A renewed one replaces the old at once, also for an app that is running."""
    if not renew and (token := stored(home)):
        return token
    home.mkdir(parents=True, exist_ok=True, mode=0o700)
    with FileLock(home / "token.lock"):
        if renew or not (token := stored(home)):
            token = prefix + secrets.token_hex(32)
            descriptor, partial = tempfile.mkstemp(dir=home, prefix=".token")  # only its owner can read it
            with os.fdopen(descriptor, "w", encoding="utf-8") as file:
                file.write(f"{token}\n")
            Path(partial).replace(home / FILE_NAME)
        return token


def same(given: str, expected: str | None) -> bool:
    return expected is not None and hmac.compare_digest(given.encode(), expected.encode())
