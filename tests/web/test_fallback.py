import threading
from dataclasses import replace
from datetime import datetime

import pytest

from pipeline.notes import say
from pipeline.outgoing import Outbox
from pipeline.web import fallback
from pipeline.web.errors import Failure, WebError
from pipeline.web.fallback import Web
from tests.web.loopback import HANG, LoopbackWeb, Response

PAGES = {f"Otters {number}": f"Otters swim.\n\nThis is fact {number}." for number in range(7)}


@pytest.fixture
def site():
    with LoopbackWeb(PAGES) as running:
        yield running


@pytest.fixture
def web(site, settings):
    return Web(site.settings(settings))


def downloads(site):
    return [request.path for request in site.requests if request.path.startswith("/page/")]


def test_the_top_five_pages_are_downloaded_at_once_and_keep_their_order(site, web):
    together = threading.Barrier(5, timeout=30)

    def once_all_five_have_asked(request):
        together.wait()
        return Response(f"<p>{request.path}</p>")

    site.routes |= {f"/page/{title}": once_all_five_have_asked for title in PAGES}
    assert [page.text for page in web.search("otters").pages] == [f"/page/Otters {number}" for number in range(5)]


def test_a_page_that_hangs_gives_its_snippet_and_the_rest_their_text(site, web, impatient):
    site.routes["/page/Otters 0"] = HANG
    result = web.search("otters")
    slow, *rest = result.pages
    assert (slow.text, say(slow.problem)) == ("Otters swim.", "127.0.0.1 timed out.")
    assert ["This is fact" in page.text for page in rest] == [True] * 4
    assert site.page_url("Otters 0") in say(result.notes[0])


def test_a_private_search_server_does_not_open_its_pages_to_download(site, settings):
    result = Web(replace(site.settings(settings), allow_private_hosts=())).search("otters")
    assert {page.text for page in result.pages} == {"Otters swim."}
    assert "not a public" in say(result.pages[0].problem)
    assert downloads(site) == []


def test_repeats_and_links_that_are_not_web_addresses_are_dropped(site, web):
    page = site.page_url("Otters 1")
    urls = ["javascript:alert(1)", "file:///notes.txt", None, page, f"{page}#part"]
    site.routes["/search"] = Response({"results": [{"url": url, "content": "Text"} for url in urls]})
    assert [each.url for each in web.search("otters").pages] == [page]


def test_results_with_neither_text_nor_snippet_are_a_failure(site, web):
    site.routes["/search"] = Response({"results": [{"url": site.page_url("Gone"), "content": None}]})
    result = web.search("otters")
    assert (result.pages, result.failures) == ([], [Failure.NO_READABLE_RESULTS])
    assert "404" in say(result.notes[0])


def test_the_snippet_serves_for_a_page_that_scripts_would_fill(site, web):
    site.routes["/page/Otters 0"] = Response("<div id=app>Loading…</div><script>start()</script>")
    assert web.search("otters").pages[0].text == "Otters swim."


def test_half_a_surrogate_pair_is_not_passed_on(site, web):
    site.routes["/search"] = Response({"results": [{"url": site.page_url("Gone"), "content": "Cut \ud83d"}]})
    assert web.search("otters \ud83d").pages[0].text == "Cut ?"


def test_a_cached_page_keeps_its_time_and_is_neither_fetched_nor_disclosed_again(site, web):
    first = web.search("otters")
    with Outbox() as outbox:
        second = web.search("swim")
    assert second.pages == first.pages
    assert datetime.fromisoformat(first.pages[0].fetched_at).tzinfo
    assert web.page(first.pages[0].url) == first.pages[0]
    assert [each["purpose"] for each in outbox.sent] == ["SearXNG search"]
    assert len(downloads(site)) == 5


@pytest.mark.parametrize(("limit", "value"), [("CACHE_SECONDS", 0), ("CACHE_CHARACTERS", 60)])
def test_the_cache_forgets_with_age_and_when_full(site, settings, monkeypatch, limit, value):
    monkeypatch.setattr(fallback, limit, value)
    web = Web(site.settings(settings))
    for title in ("Otters 0", "Otters 1", "Otters 0"):
        web.page(site.page_url(title))
    assert len(downloads(site)) == 3


def test_a_snippet_is_never_cached_or_saved_as_the_page(site, web):
    site.routes["/page/Otters 0"] = Response(status=503)
    url = web.search("otters").pages[0].url
    with pytest.raises(WebError, match="503"):
        web.page(url)
    del site.routes["/page/Otters 0"]
    assert "This is fact 0." in web.page(url).text
