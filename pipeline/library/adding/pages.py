"""What was fetched from a web address, on its way in. The same address again is an update."""

from dataclasses import replace
from pathlib import PurePosixPath
from urllib.parse import urlsplit

from pipeline.library.names import clean_name
from pipeline.library.records import Incoming
from pipeline.notes import Note
from pipeline.records import WebFile, WebPage

_LONGEST_TITLE = 100


def offer_of(fetched: WebPage | WebFile) -> Incoming:
    host, address = urlsplit(fetched.url).hostname, fetched.url.encode(errors="replace")
    if isinstance(fetched, WebFile):
        file = PurePosixPath(fetched.name)
        return Incoming(
            "page", clean_name(f"{file.stem[:_LONGEST_TITLE]} ({host}){file.suffix}"), fetched.data, address
        )
    title = " ".join(fetched.title.split())[:_LONGEST_TITLE]
    return Incoming("page", clean_name(f"{title} ({host})" if title else fetched.url), fetched, address)


def failed_offer(url: str, problem: Note | str) -> Incoming:
    """It is listed among the failures, and any earlier text stays."""
    return replace(offer_of(WebPage(url, "", "", "")), problem=problem)
