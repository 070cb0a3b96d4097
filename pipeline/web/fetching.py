"""Fetches the page or file at an address that the user gave, through the address guard."""

import mimetypes
import time
from email.message import Message
from pathlib import PurePosixPath
from urllib.parse import unquote, urlsplit

from pipeline import permissions
from pipeline.errors import QuestionError
from pipeline.notes import note
from pipeline.readers.formats import is_supported
from pipeline.records import WebFile, WebPage
from pipeline.settings import Settings
from pipeline.web import pages, transport
from pipeline.web.errors import THE_PAGE, Failure, WebError
from pipeline.web.transport import Reply, Request

FETCH_SECONDS = 60.0
MAX_FILE_BYTES = 50_000_000
LONGEST_ADDRESS = 2000

_ACCEPT = {"Accept": "text/html, application/xhtml+xml, */*;q=0.8"}
_PROSE = (".txt", ".text", ".html", ".htm", ".xhtml")


def is_locked_off(settings: Settings) -> bool:
    """The switch in the app is about questions, and an address holds none. GLASSRAG_WEB=off is about everything."""
    return settings.web == "off" and "web" in permissions.fixed_settings(settings.home)


def checked_address(typed: str, settings: Settings) -> str:
    """Raises NotAllowed, and QuestionError for what is no address."""
    if is_locked_off(settings):
        raise permissions.NotAllowed(note("Nothing is fetched, because Glassrag was started with GLASSRAG_WEB=off."))
    url = typed.strip() if "://" in typed else f"https://{typed.strip()}"
    parts = transport.web_address(url) if len(url) <= LONGEST_ADDRESS and url.isprintable() else None
    if parts is None or not _has_a_host(url):
        raise QuestionError(note("Give a web address that starts with http:// or https://."))
    if parts.auth is not None:
        raise QuestionError(note("An address with a name or password is not stored. Download the file and add that."))
    return url


def fetch(url: str, settings: Settings) -> WebPage | WebFile:
    """Never from a cache. The private hosts that the operator allowed are the operator's alone. Raises WebError."""
    private_hosts = () if permissions.is_personal(settings.home) else settings.allow_private_hosts
    request = Request(url, _ACCEPT, limit=MAX_FILE_BYTES)
    reply = pages.download(request, time.monotonic() + FETCH_SECONDS, private_hosts)
    if name := _file_name(url, reply):
        return WebFile(url, name, reply.body)
    if len(reply.body) > transport.MAX_UNPACKED_BYTES:  # a page is parsed in this process, and a file in another
        raise WebError(Failure.TOO_LARGE, THE_PAGE)
    return pages.page_in(url, reply)


def _has_a_host(url: str) -> bool:
    try:
        return " " not in (urlsplit(url).hostname or " ")
    except ValueError:
        return False


def _file_name(url: str, reply: Reply) -> str | None:
    """None for a page. Servers often call a file plain text or bytes, so its name counts before its type."""
    headers = Message()
    headers["Content-Type"] = reply.headers.get("Content-Type", "text/html")
    headers["Content-Disposition"] = reply.headers.get("Content-Disposition", "")
    name = PurePosixPath(headers.get_filename() or unquote(urlsplit(url).path)).name or "download"
    if reply.body.startswith(b"%PDF-"):
        return name if name.lower().endswith(".pdf") else f"{name}.pdf"
    kind = headers.get_content_type()
    if "html" in kind:
        return None
    names = (name, name + (mimetypes.guess_extension(kind) or ""))
    found = next(filter(is_supported, names), None)
    return None if found and kind == "text/plain" and found.lower().endswith(_PROSE) else found
