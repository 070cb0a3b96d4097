"""The five search services: how each is asked, and how its reply is read."""

import json
import re
from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from typing import Any, ClassVar
from urllib.parse import parse_qs, quote, unquote, urlencode, urljoin, urlsplit

from lxml import etree
from lxml.html import HTMLParser
from urllib3 import make_headers

from pipeline.notes import Note, language_of, note
from pipeline.scripts import is_korean
from pipeline.settings import Settings
from pipeline.web.article import one_line, plain_text
from pipeline.web.errors import Failure, WebError
from pipeline.web.transport import Reply, Request, user_agent
from pipeline.web.wikipedia_words import search_words

RESULTS = 8  # more than are downloaded, since some are repeats or not web addresses
_STATUSES = {401: Failure.BLOCKED, 403: Failure.BLOCKED, 429: Failure.RATE_LIMIT, 504: Failure.TIMEOUT}
_ENGINE_TROUBLE = {
    "too many requests": Failure.RATE_LIMIT,
    "captcha": Failure.BLOCK_PAGE,
    "access denied": Failure.BLOCKED,
    "timeout": Failure.TIMEOUT,
}


@dataclass(frozen=True)
class Hit:
    url: str
    title: str
    snippet: str


class Provider(ABC):
    name: ClassVar[str]
    pages: ClassVar[int] = 5
    is_public: ClassVar[bool] = False  # open to anyone, and so quick to block a program
    rate_advice: ClassVar[Note | None] = None
    contact: str | None = None  # for the user agent
    statuses: ClassVar[dict[int, Failure]] = {}  # those with a meaning of their own here
    signs: ClassVar[dict[bytes, Failure]] = {}  # in a refusal's body, where its status does not tell

    def wordings(self, query: str) -> list[str]:
        """What to send, within the service's limits. A later wording is tried if the one before finds nothing."""
        return [_shortened(query, 400)]

    @abstractmethod
    def request(self, wording: str) -> Request: ...

    @abstractmethod
    def hits(self, reply: Reply, wording: str) -> list[Hit]:
        """Of a reply with status 200. One of the wrong shape may raise ValueError, LookupError and the like."""

    def failure(self, reply: Reply) -> WebError:
        """Of a reply with any other status."""
        by_status = (_STATUSES | self.statuses).get(reply.status, Failure.SERVER_ERROR)
        failure = next((failure for sign, failure in self.signs.items() if sign in reply.body), by_status)
        advice = self.rate_advice if failure is Failure.RATE_LIMIT else None
        return WebError(failure, self.name, f"HTTP {reply.status}", advice)


@dataclass(frozen=True)
class DuckDuckGo(Provider):
    """Its page for browsers without JavaScript; it has no search API."""

    url: str = "https://html.duckduckgo.com/html/"
    name = "DuckDuckGo"
    is_public = True
    statuses: ClassVar = {202: Failure.BLOCKED, 418: Failure.BLOCKED}
    signs: ClassVar = {b"anomaly-modal": Failure.BLOCK_PAGE, b"challenge-form": Failure.BLOCK_PAGE}

    def wordings(self, query: str) -> list[str]:
        # "!w" and a leading backslash are commands that hand the query to another site.
        return super().wordings(re.sub(r"!(?!=)|\\", " ", query))

    def request(self, wording: str) -> Request:
        form = {"q": wording, "b": "", "kl": "kr-kr" if is_korean(wording) else "wt-wt"}  # as its own page posts it
        headers = {
            **_accepting("text/html", wording),
            "Content-Type": "application/x-www-form-urlencoded",
            "Referer": urljoin(self.url, "/"),
            "Sec-Fetch-Dest": "document",
            "Sec-Fetch-Mode": "navigate",
            "Sec-Fetch-Site": "same-origin",
        }
        return Request(self.url, headers, urlencode(form).encode())

    def hits(self, reply: Reply, wording: str) -> list[Hit]:
        page = etree.fromstring(reply.body, HTMLParser(encoding="utf-8"))
        hits = []
        for result in page.find_class("result"):
            for link in [] if "result--ad" in result.classes else result.find_class("result__a"):
                target = link.get("href", "")
                snippet = " ".join(each.text_content() for each in result.find_class("result__snippet"))
                url = parse_qs(urlsplit(target).query).get("uddg", [target])[0]  # some pass through its redirector
                hits.append(Hit(url, one_line(link.text_content()), one_line(snippet)))
        if not hits and not page.find_class("no-results") and not page.find_class("result--no-result"):
            raise WebError(Failure.BLOCK_PAGE, self.name)
        return hits


@dataclass(frozen=True)
class Wikipedia(Provider):
    url: str = "https://{language}.wikipedia.org"
    contact: str | None = None
    name = "Wikipedia"
    is_public = True
    rate_advice = note("It allows more requests once you give a contact in Settings.")
    pages = 3  # Wikimedia asks for no more requests than this at a time

    def wordings(self, query: str) -> list[str]:
        """Its search wants every word to match, which a whole question seldom does."""
        words = search_words(query)
        every, any_of = _shortened(" ".join(words), 300), _shortened(" OR ".join(words), 300).removesuffix(" OR")
        return list(dict.fromkeys([every, any_of]))

    def request(self, wording: str) -> Request:
        search = {"action": "query", "list": "search", "srsearch": wording, "srlimit": self.pages, "srprop": "snippet"}
        headers = _accepting("application/json", wording) | {"User-Agent": user_agent(self.contact)}
        return Request(f"{self._site(wording)}/w/api.php?{urlencode({**search, 'format': 'json'})}", headers)

    def hits(self, reply: Reply, wording: str) -> list[Hit]:
        found = _json(reply, self.name)
        if "error" in found:
            busy = found["error"]["code"] in ("ratelimited", "maxlag", "cirrussearch-too-busy-error")
            raise WebError(Failure.RATE_LIMIT if busy else Failure.SERVER_ERROR, self.name)
        return [
            Hit(
                f"{self._site(wording)}/wiki/{quote(each['title'].replace(' ', '_'))}",
                each["title"],
                plain_text(each.get("snippet", "")),
            )
            for each in found["query"]["search"]
        ]

    def _site(self, wording: str) -> str:
        return self.url.format(language="ko" if re.search("[가-힣]", wording) else "en")


@dataclass(frozen=True)
class SearXNG(Provider):
    url: str | None = field(repr=False)  # it may hold a password
    name = "SearXNG"
    rate_advice = note(
        "Its limiter allows a program only 4 searches an hour. "
        "Turn off server.limiter in its settings.yml, or add this machine to pass_ip in its limiter.toml."
    )
    statuses: ClassVar = {403: Failure.JSON_OFF} | dict.fromkeys((301, 302, 307, 308, 404), Failure.BAD_ADDRESS)

    def wordings(self, query: str) -> list[str]:
        # Before a word these marks are commands, which choose an engine, a language or a time-out.
        return super().wordings(re.sub(r"(?<!\S)[!?:<]++(?=\w)", "", query))

    def request(self, wording: str) -> Request:
        if not self.url:
            raise WebError(Failure.NEEDS_ADDRESS, self.name)
        login = urlsplit(self.url).netloc.rpartition("@")[0]
        headers = make_headers(basic_auth=unquote(login), basic_auth_encoding="utf-8") if login else {}
        headers |= _accepting("application/json, text/html;q=0.9", wording)  # its limiter refuses any without HTML
        return Request(
            f"{self.url.removesuffix('/search')}/search?{urlencode({'q': wording, 'format': 'json'})}", headers
        )

    def hits(self, reply: Reply, wording: str) -> list[Hit]:
        found = _json(reply, self.name)
        if not found["results"] and (engines := found.get("unresponsive_engines")):
            reasons = str(engines).lower()
            failure = next((each for sign, each in _ENGINE_TROUBLE.items() if sign in reasons), Failure.SERVER_ERROR)
            names = _shortened(", ".join(engine[0] for engine in engines), 80)
            raise WebError(failure, f"{self.name} ({names})")
        return [_hit(each, "content") for each in found["results"]]


@dataclass(frozen=True)
class Tavily(Provider):
    key: str | None = field(repr=False)
    url: str = "https://api.tavily.com/search"
    name = "Tavily"
    statuses: ClassVar = {401: Failure.BAD_KEY, 432: Failure.QUOTA, 433: Failure.QUOTA}

    def request(self, wording: str) -> Request:
        key = _usable(self.key, self.name)
        body = json.dumps({"query": wording, "max_results": RESULTS, "search_depth": "basic"}).encode()
        return Request(self.url, {"Authorization": f"Bearer {key}", "Content-Type": "application/json"}, body)

    def hits(self, reply: Reply, wording: str) -> list[Hit]:
        return [_hit(each, "content") for each in _json(reply, self.name)["results"]]


@dataclass(frozen=True)
class Brave(Provider):
    key: str | None = field(repr=False)
    url: str = "https://api.search.brave.com/res/v1/web/search"
    name = "Brave"
    statuses: ClassVar = {401: Failure.BAD_KEY, 402: Failure.QUOTA}
    signs: ClassVar = {b"SUBSCRIPTION_TOKEN_INVALID": Failure.BAD_KEY, b"QUOTA_LIMITED": Failure.QUOTA}

    def wordings(self, query: str) -> list[str]:
        return super().wordings(" ".join(query.split()[:50]))

    def request(self, wording: str) -> Request:
        search = {"q": wording, "count": RESULTS, "text_decorations": "false"}
        if is_korean(wording):
            search |= {"search_lang": "ko", "country": "KR"}
        headers = {"X-Subscription-Token": _usable(self.key, self.name), "Accept": "application/json"}
        return Request(f"{self.url}?{urlencode(search)}", headers)

    def hits(self, reply: Reply, wording: str) -> list[Hit]:
        results = (_json(reply, self.name).get("web") or {}).get("results", [])
        hits = (_hit(each, "description") for each in results)
        return [Hit(hit.url, plain_text(hit.title), plain_text(hit.snippet)) for hit in hits]


def providers_for(settings: Settings) -> list[Provider]:
    """The one that the user chose and no other, or else the keyless ones in the order they are tried."""
    every: dict[str, Provider] = {
        "duckduckgo": DuckDuckGo(),
        "wikipedia": Wikipedia(contact=settings.web_contact),
        "searxng": SearXNG(settings.searxng_url),
        "tavily": Tavily(settings.tavily_key),
        "brave": Brave(settings.brave_key),
    }
    return [every[name] for name in ([settings.web_provider] if settings.web_provider else ["duckduckgo", "wikipedia"])]


def _accepting(kinds: str, wording: str) -> dict[str, str]:
    return {"Accept": kinds, "Accept-Language": "ko, en;q=0.8" if language_of(wording) == "ko" else "en"}


def _shortened(query: str, limit: int) -> str:
    query = one_line(query)
    return query if len(query) <= limit else query[: limit + 1].rpartition(" ")[0] or query[:limit]


def _json(reply: Reply, name: str) -> Any:
    if reply.body.lstrip().startswith(b"<"):
        raise WebError(Failure.BLOCK_PAGE, name)
    return json.loads(reply.body)


def _hit(result: dict[str, Any], snippet_key: str) -> Hit:
    return Hit(*(one_line(str(result.get(key) or "")) for key in ("url", "title", snippet_key)))


def _usable(key: str | None, name: str) -> str:
    if not (key and key.isascii() and key.isprintable()):
        raise WebError(Failure.NEEDS_KEY, name)
    return key
