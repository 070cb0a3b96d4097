"""A library's token: a private file in its folder, which backups leave out."""

import hmac
import os
import secrets
import tempfile
from pathlib import Path

from filelock import FileLock

FILE_NAME = "token"


def stored(home: Path, name: str = FILE_NAME) -> str | None:
    try:
        return (home / name).read_text(encoding="utf-8").strip() or None
    except FileNotFoundError:
        return None


def issue(home: Path, *, renew: bool = False, prefix: str = "", name: str = FILE_NAME) -> str:
    """The token, made at first use. A renewed one replaces the old at once, also for an app that is running."""
    if not renew and (token := stored(home, name)):
        return token
    home.mkdir(parents=True, exist_ok=True, mode=0o700)
    with FileLock(home / "token.lock"):
        if renew or not (token := stored(home, name)):
            token = prefix + secrets.token_hex(32)
            descriptor, partial = tempfile.mkstemp(dir=home, prefix=".token")  # only its owner can read it
            with os.fdopen(descriptor, "w", encoding="utf-8") as file:
                file.write(f"{token}\n")
            Path(partial).replace(home / name)
        return token


def same(given: str, expected: str | None) -> bool:
    return expected is not None and hmac.compare_digest(given.encode(), expected.encode())
