"""The web fallback: search, then download the top pages side by side, all within a fixed time."""

import threading
import time
from collections.abc import Sequence
from concurrent.futures import Future
from dataclasses import dataclass, replace
from functools import partial

from cachetools import TTLCache

from pipeline.notes import Note, listed, note
from pipeline.records import WebPage
from pipeline.settings import Settings
from pipeline.web.deadlines import awaited, in_background, seconds_left
from pipeline.web.errors import THE_PAGE, Failure, WebError
from pipeline.web.pages import download_page, now
from pipeline.web.providers import Hit, Provider, providers_for
from pipeline.web.searching import Searcher

# Together 16 s, which leaves ranking room within the 20 s that a fallback may take.
SEARCH_SECONDS = 10.0
DOWNLOAD_SECONDS = 5.0
READING_SECONDS = 1.0

CACHE_SECONDS = 3600
CACHE_CHARACTERS = 20_000_000

_SHORTEST_TEXT = 100  # characters; a page with less, and less than its snippet, is a shell that scripts would fill


@dataclass(frozen=True)
class WebResult:
    """Either `pages`, or `failures`, one for each provider, which `problem` tells.

    `notes` tell what went wrong on the way to the pages: a provider passed over, a page that could not be read.
    `hindrances` are those of them that the user can do something about.
    """

    pages: list[WebPage]
    notes: list[Note | str]
    problem: Note | str | None = None
    failures: Sequence[Failure] = ()
    hindrances: Sequence[Note | str] = ()


class Web:
    """Safe to share between threads. Pages are cached in memory only, so no record of them outlives the process."""

    def __init__(self, settings: Settings, providers: Sequence[Provider] | None = None) -> None:
        self._searchers = [Searcher(provider) for provider in providers or providers_for(settings)]
        self._private_hosts = settings.allow_private_hosts
        self._cache: TTLCache[str, WebPage] = TTLCache(
            CACHE_CHARACTERS, CACHE_SECONDS, getsizeof=lambda page: len(page.text) + len(page.title)
        )
        self._lock = threading.Lock()

    def keep_rests(self, earlier: "Web") -> None:
        """A change of some other setting must not have a provider that blocked us asked again."""
        known = {searcher.provider: searcher for searcher in earlier._searchers}
        self._searchers = [known.get(searcher.provider, searcher) for searcher in self._searchers]

    @property
    def providers(self) -> list[str]:
        """Their names, in the order in which they would be tried."""
        return [searcher.provider.name for searcher in self._searchers]

    def search(self, query: str) -> WebResult:
        """Sends the query without asking; see `privacy.reason_to_ask`. Never raises for a failure of the web."""
        deadline = time.monotonic() + SEARCH_SECONDS
        errors: list[WebError] = []
        unread: list[Note | str] = []
        for position, searcher in enumerate(self._searchers):
            share = seconds_left(deadline) / (len(self._searchers) - position)
            try:
                hits = searcher.find(query, time.monotonic() + share)
            except WebError as error:
                errors.append(error)
                continue
            pages = self._read_all(hits, searcher.provider.contact)
            unread += [_why_unread(page) for page in pages if page.problem]
            if readable := [page for page in pages if page.text]:
                hindrances = [error.message for error in errors if error.advice]
                return WebResult(readable, [*(error.message for error in errors), *unread], hindrances=hindrances)
            errors.append(WebError(Failure.NO_READABLE_RESULTS, searcher.provider.name))
        problem = listed(error.message for error in errors)
        return WebResult([], unread, problem, [error.failure for error in errors])

    def page(self, url: str) -> WebPage:
        """The whole page, from the cache or else downloaded, for saving. Raises WebError."""
        return self._page(url, time.monotonic() + SEARCH_SECONDS)

    def _page(self, url: str, deadline: float, title: str = "", contact: str | None = None) -> WebPage:
        with self._lock:
            page = self._cache.get(url)
        if page is None:
            page = download_page(url, deadline, self._private_hosts, contact)
            page = replace(page, title=page.title or title or url)
            with self._lock:
                self._cache[url] = page
        return page

    def _read_all(self, hits: list[Hit], contact: str | None) -> list[WebPage]:
        deadline = time.monotonic() + DOWNLOAD_SECONDS
        downloads = [in_background(partial(self._page, hit.url, deadline, hit.title, contact)) for hit in hits]
        return [_or_snippet(*pair, deadline + READING_SECONDS) for pair in zip(downloads, hits, strict=True)]


def _or_snippet(download: Future[WebPage], hit: Hit, deadline: float) -> WebPage:
    try:
        page = awaited(download, deadline)
        if len(page.text) >= min(len(hit.snippet), _SHORTEST_TEXT):
            return page
        problem = WebError(Failure.UNREADABLE, THE_PAGE)
    except WebError as error:
        problem = error
    except TimeoutError:
        problem = WebError(Failure.TIMEOUT, THE_PAGE)
    return WebPage(hit.url, hit.title, hit.snippet, now(), problem=problem.message)


def _why_unread(page: WebPage) -> Note:
    if page.text:
        return note("Only the snippet of {url} was used: {problem}", url=page.url, problem=page.problem)
    return note("{url} was left out: {problem}", url=page.url, problem=page.problem)
