"""Carries the admitted visitor into Streamlit, and keeps the files that it holds for one visitor from all others."""

import hashlib
import hmac
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from starlette.datastructures import MutableHeaders
from starlette.types import Scope

from pipeline import streamlit_internals
from pipeline.access import hosting
from pipeline.access.admission import OPERATOR
from pipeline.access.people import People, Person
from pipeline.notes import note
from pipeline.permissions import NotAllowed

# .streamlit/config.toml puts this header into `st.user`, and Streamlit resumes a session only for an equal user.
HEADER = "Glassrag-Visitor"
_KEY = "visitor"
_requesting: ContextVar[str | None] = ContextVar(_KEY, default=None)
_SECRET = secrets.token_bytes()


@contextmanager
def serving(scope: Scope, visitor: str) -> Iterator[None]:
    MutableHeaders(scope=scope)[HEADER] = visitor  # in place of any that the client sent
    before = _requesting.set(visitor)
    try:
        yield
    finally:
        _requesting.reset(before)


def current() -> str | None:
    """On a page, or in what Streamlit does for a page's socket, such as making a download."""
    user = streamlit_internals.user_of_script()
    return _requesting.get() if user is None else str(user.get(_KEY))


def is_operator() -> bool:
    return current() == OPERATOR or not hosting.current().has_people


def person(visitor: str | None) -> Person | None:
    """None for the operator. Where there are people, an unknown visitor is never taken for the operator."""
    hosted = hosting.current()
    if visitor == OPERATOR or not hosted.has_people:
        return None
    if found := People(hosted.home).with_id(visitor or ""):
        return found
    raise NotAllowed(note("You are no longer signed in. Reload the page."))


def may_reach(visitor: str, path: str) -> bool:
    """Streamlit itself serves these to whoever knows the address."""
    if not hosting.current().has_people:
        return True
    match path.split("/")[1:]:
        case ["media", name, *_]:
            return name.startswith(_mark(visitor))
        case ["_stcore", "upload_file", session_id, *_]:
            return streamlit_internals.user_of_tab(session_id).get(_KEY) == visitor
        case ["_stcore", "metrics", *_]:
            return visitor == OPERATOR
    return True


def keep_media_apart() -> None:
    streamlit_internals.name_media_with(_file_id)


def _file_id(data: bytes, mimetype: str, filename: str | None = None) -> str:
    """Streamlit's own comes from samples of the content, so two visitors' files could share one."""
    digest = hmac.new(_SECRET, repr((mimetype, filename)).encode() + hashlib.sha256(data).digest(), "sha256")
    return _mark(current()) + digest.hexdigest()


def _mark(visitor: str | None) -> str:
    return hmac.new(_SECRET, str(visitor).encode(), "sha256").hexdigest()[:16]
