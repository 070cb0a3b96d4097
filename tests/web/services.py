"""Each search service's protocol, as far as a loopback server needs it to stand in for the service."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from html import escape
from urllib.parse import parse_qsl, quote

from pipeline.web.providers import Brave, DuckDuckGo, SearXNG, Tavily, Wikipedia
from tests.web.loopback import Response

KEY = "the-test-key"


@dataclass(frozen=True)
class Service:
    """`provider` takes the server's address, `query` a request, and `results` a list of (url, title, snippet)."""

    path: str
    provider: Callable
    query: Callable
    results: Callable
    longest_query: int = 400


def duckduckgo_page(results):
    def result(url, title, snippet, kind="web-result"):
        link = f"//duckduckgo.com/l/?uddg={quote(url, safe='')}&amp;rut=1"
        return f"""<div class="result results_links {kind} "><div class="links_main result__body">
            <h2 class="result__title"><a class="result__a" href="{link}">{escape(title)}</a></h2>
            <a class="result__snippet" href="{link}"><b>{escape(snippet)}</b></a></div></div>"""

    advert = result("http://127.0.0.1:1/advert", "Buy now", "Cheap", "result--ad")
    nothing = '<div class="result result--no-result"><span class="no-results">No results.</span></div>'
    return Response(f'<div id="links">{advert}{"".join(result(*each) for each in results) or nothing}</div>')


def listed(results, snippet_key):
    return [{"url": url, "title": title, snippet_key: snippet} for url, title, snippet in results]


def wikipedia_results(results):
    found = [
        {"title": title, "snippet": f'<span class="searchmatch">{escape(text)}</span>'} for _, title, text in results
    ]
    return Response({"query": {"search": found}})


def brave_results(results):
    marked = [(url, title, f"<strong>{escape(snippet)}</strong>") for url, title, snippet in results]
    return Response({"type": "search", "web": {"results": listed(marked, "description")}} if results else {})


SERVICES = {
    "DuckDuckGo": Service(
        "/html/",
        lambda url: DuckDuckGo(f"{url}/html/"),
        lambda request: dict(parse_qsl(request.body.decode()))["q"],
        duckduckgo_page,
    ),
    "Wikipedia": Service(
        "/w/api.php", Wikipedia, lambda request: request.parameters["srsearch"], wikipedia_results, 300
    ),
    "SearXNG": Service(
        "/search",
        SearXNG,
        lambda request: request.parameters["q"],
        lambda results: Response({"results": listed(results, "content"), "unresponsive_engines": []}),
    ),
    "Tavily": Service(
        "/tavily",
        lambda url: Tavily(KEY, f"{url}/tavily"),
        lambda request: json.loads(request.body)["query"],
        lambda results: Response({"results": listed(results, "content")}),
    ),
    "Brave": Service(
        "/brave", lambda url: Brave(KEY, f"{url}/brave"), lambda request: request.parameters["q"], brave_results
    ),
}
