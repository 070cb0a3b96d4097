"""What a browser is given for the token or an invitation, so that it never keeps the token itself.

A browser sends a cookie to every port of a host, and so to other accounts' servers too. A pass therefore has two
halves. The cookie opens only the empty page and files whose address is already known, and where the account that
brings it can be told, only for that account. The page's socket, which carries everything else, also needs the key,
which the browser keeps in storage that belongs to one port.
"""

import hmac
import secrets
import time
from dataclasses import dataclass

from pipeline.access.tokens import same

SECONDS = 30 * 24 * 3600
INVITED_SECONDS = 365 * 24 * 3600  # they have no other way to sign in again


@dataclass(frozen=True)
class Pass:
    cookie: str
    key: str


def issue(token: str, account: str | None, person: str = "") -> Pass:
    """No two are alike, so signing out ends only one. That of an invited person has their id, and their secret."""
    until = int(time.time()) + (INVITED_SECONDS if person else SECONDS)
    return _signed(token, account, f"{until}-{secrets.token_hex(8)}{person and '_'}{person}")


def person_in(cookie: str) -> str:
    """Whose it claims to be, or "" for the operator's."""
    return cookie.partition(".")[0].partition("_")[2]


def recognise(cookie: str, token: str | None, account: str | None) -> Pass | None:
    """None if it is forged, has expired, was given to another account, or the token has been renewed."""
    serial = cookie.partition(".")[0]
    if token is None:
        return None
    expected = _signed(token, account, serial)
    return expected if same(cookie, expected.cookie) and time.time() < int(serial.partition("-")[0]) else None


def _signed(token: str, account: str | None, serial: str) -> Pass:
    def signature(half: str) -> str:
        return hmac.new(token.encode(), f"{half} {account} {serial}".encode(), "sha256").hexdigest()

    return Pass(cookie=f"{serial}.{signature('cookie')}", key=signature("key"))
