"""Downloads a result page through the address guard and reads its text."""

import re
from collections.abc import Collection
from dataclasses import replace
from datetime import UTC, datetime
from urllib.parse import urljoin, urlsplit

from pipeline.notes import note
from pipeline.records import WebPage
from pipeline.web.article import Article, one_line, read_article
from pipeline.web.errors import THE_PAGE, Failure, WebError
from pipeline.web.transport import Reply, Request, exchange, user_agent

MAX_REDIRECTS = 5
_ACCEPT = {"Accept": "text/html, application/xhtml+xml, text/plain;q=0.9"}
_BLOCK_PAGE = re.compile(
    r"(?i)enable javascript|javascript is (?:required|disabled)|you(?: are|'re) (?:a )?human|not a robot"
    r"|checking your browser|just a moment|access denied|자바스크립트를|로봇이 아닙니다"
)
_LONGEST_BLOCK_PAGE = 300  # characters; a longer text with those words is an article about them


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


def download_page(url: str, deadline: float, private_hosts: Collection[str], contact: str | None = None) -> WebPage:
    return page_in(url, download(Request(url, _ACCEPT), deadline, private_hosts, contact))


def download(request: Request, deadline: float, private_hosts: Collection[str], contact: str | None = None) -> Reply:
    """`contact` is told to the page's own site, and to none that it redirects to."""
    reply = _follow(request, deadline, private_hosts, contact)
    if reply.status != 200:
        failure = Failure.BLOCKED if reply.status in (401, 403, 429) else Failure.SERVER_ERROR
        raise WebError(failure, THE_PAGE, f"HTTP {reply.status}")
    return reply


def page_in(url: str, reply: Reply) -> WebPage:
    article = _read(reply)
    if not article.text:
        raise WebError(Failure.UNREADABLE, THE_PAGE)
    if len(article.text) < _LONGEST_BLOCK_PAGE and _BLOCK_PAGE.search(article.text):
        raise WebError(Failure.BLOCK_PAGE, THE_PAGE)
    return WebPage(url, article.title, article.text, now(), article.date)


def _follow(request: Request, deadline: float, private_hosts: Collection[str], contact: str | None) -> Reply:
    url = request.url
    for _ in range(MAX_REDIRECTS + 1):
        hop = replace(request, url=url, headers={**request.headers, "User-Agent": user_agent(contact)})
        reply = exchange(hop, deadline, "page download", url, private_hosts=private_hosts)
        if reply.status not in (301, 302, 303, 307, 308):
            return reply
        try:
            # Headers arrive as Latin-1, but servers write addresses in UTF-8.
            target = urljoin(url, reply.headers["Location"].encode("latin-1").decode())
            url, contact = target, contact if urlsplit(target).netloc == urlsplit(url).netloc else None
        except (KeyError, ValueError):
            raise WebError(Failure.BAD_REPLY, THE_PAGE, note("it redirects to no valid address")) from None
    raise WebError(Failure.BAD_REPLY, THE_PAGE, note("too many redirects"))


def _read(reply: Reply) -> Article:
    from w3lib.encoding import html_to_unicode

    content_type = reply.headers.get("Content-Type", "text/html")
    kind = content_type.partition(";")[0].strip().lower()
    if kind not in ("text/html", "application/xhtml+xml", "text/plain", "text/markdown"):
        raise WebError(Failure.UNREADABLE, THE_PAGE, note("it is not HTML or plain text"))
    _, text = html_to_unicode(content_type, reply.body)
    if "html" in kind:
        try:
            return read_article(text)
        except (ValueError, SyntaxError) as error:  # lxml's errors are SyntaxErrors
            raise WebError(Failure.UNREADABLE, THE_PAGE, note("its markup is broken")) from error
    return Article("", "\n\n".join(filter(None, map(one_line, re.split(r"\n[ \t\r]*+\n", text)))), None)
