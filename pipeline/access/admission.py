"""Whose library a request may use: the operator's, a person's, or none."""

import json
import re

from pipeline.access import passes, peers, sign_outs, tokens
from pipeline.access.callers import Caller
from pipeline.access.claims import is_verified
from pipeline.access.hosting import Hosting
from pipeline.access.people import PASS_SECRET, People, Person
from pipeline.streamlit_internals import login_cookie

OPERATOR = "operator"
_FOR_PROGRAMS = re.compile(r"/(api|v1)(/.*)?", re.DOTALL)
# Looking for a relay is slow, and these hold nothing or have an address that only the page's socket tells.
_BEHIND_THE_SOCKET = ("/media/", "/_stcore/upload_file/", "/_stcore/host-config", "/favicon.")


def visitor_of(caller: Caller, hosting: Hosting) -> str | None:
    """OPERATOR or a person's id. Programs always need a token."""
    if caller.bearer and (holder := _holder_of(caller.bearer, hosting)):
        return holder
    if is_program(caller):
        return None
    if invited := invited_as(caller):  # also in the owner's own account, which may be trying the link
        if has_pass(caller, hosting):
            return invited
    elif is_owner(caller, hosting) or has_pass(caller, hosting):
        return OPERATOR
    person = _signed_in(caller, hosting)
    return person.id if person else None


def is_program(caller: Caller) -> bool:
    return bool(_FOR_PROGRAMS.fullmatch(caller.path))


def is_owner(caller: Caller, hosting: Hosting) -> bool:
    """Never where the app is hosted, since a proxy may run in the owner's account and show no sign of itself."""
    if hosting.names or caller.is_forwarded or caller.account != peers.own_account():
        return False
    return (not caller.is_socket and caller.path.startswith(_BEHIND_THE_SOCKET)) or not caller.is_relayed


def invited_as(caller: Caller) -> str:
    """The id that the browser's pass claims, whether or not it holds."""
    return passes.person_in(caller.cookies.get(caller.cookie_name, ""))


def has_pass(caller: Caller, hosting: Hosting) -> bool:
    if invited := invited_as(caller):
        person = People(hosting.home).with_id(invited)
        secret = tokens.stored(person.home, PASS_SECRET) if person else None
    else:
        secret = tokens.stored(hosting.home)
    cookie = caller.cookies.get(caller.cookie_name)
    held = passes.recognise(cookie, secret, caller.account) if cookie else None
    if held is None or sign_outs.is_recorded(hosting.home, held.cookie.encode()):
        return False
    return not caller.is_socket or tokens.same(caller.key, held.key)


def claims_of(caller: Caller, hosting: Hosting) -> dict[str, object]:
    """What the provider said of the visitor, from the signed cookie that Streamlit's login set."""
    if not hosting.provider:
        return {}
    cookie = login_cookie(caller)
    claims = json.loads(cookie) if cookie and not sign_outs.is_recorded(hosting.home, cookie) else {}
    return claims if claims.get("is_logged_in") and claims.get("origin") == hosting.provider.public_url else {}


def sign_out(caller: Caller, hosting: Hosting) -> None:
    """In all of this browser's tabs."""
    if has_pass(caller, hosting):
        sign_outs.record(hosting.home, caller.cookies[caller.cookie_name].encode())
    if hosting.provider and (cookie := login_cookie(caller)):
        sign_outs.record(hosting.home, cookie)


def _signed_in(caller: Caller, hosting: Hosting) -> Person | None:
    claims = claims_of(caller, hosting)
    return People(hosting.home).with_address(str(claims.get("email"))) if is_verified(claims) else None


def _holder_of(token: str, hosting: Hosting) -> str | None:
    if tokens.same(token, tokens.stored(hosting.home)):
        return OPERATOR
    person = People(hosting.home).with_token(token)
    return person.id if person else None
