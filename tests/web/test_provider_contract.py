"""What every provider must do, checked on a loopback server that speaks its protocol."""

import time
from dataclasses import replace
from email.utils import formatdate

import pytest

from pipeline.notes import say
from pipeline.outgoing import Outbox
from pipeline.web import searching
from pipeline.web.errors import Failure
from pipeline.web.fallback import Web
from tests.web.loopback import HANG, Response, Server, html_page
from tests.web.services import KEY, SERVICES

SNIPPET = "수달 & otters weigh < 45 kg"


class Setup:
    def __init__(self, name, server, settings):
        self.name, self.service, self.server = name, SERVICES[name], server
        self.web = Web(replace(settings, allow_private_hosts=("127.0.0.1",)), [self.service.provider(server.url)])
        self.url = f"{server.url}/wiki/Otters"
        self.found = self.service.results([(self.url, "Otters", SNIPPET)])
        server.routes["/wiki/Otters"] = Response(html_page("Otters", "They hold hands.\n\n수달은 손을 잡는다."))

    def search(self, *replies, query="otters"):
        self.server.routes[self.service.path] = list(replies)
        with Outbox() as outbox:
            self.disclosures = outbox.sent
            return self.web.search(query)

    @property
    def sent(self):
        return [self.service.query(request) for request in self.server.requests if request.path == self.service.path]


@pytest.fixture(params=SERVICES)
def provider(request, settings):
    with Server() as server:
        yield Setup(request.param, server, settings)


@pytest.fixture
def pauses(monkeypatch):
    slept = []
    monkeypatch.setattr(searching, "sleep", slept.append)
    return slept


def test_a_result_page_comes_back_with_its_text_and_address(provider):
    result = provider.search(provider.found)
    [page] = result.pages
    assert (page.url, page.title, page.problem) == (provider.url, "Otters", None)
    assert page.text == "Otters\n\nThey hold hands.\n\n수달은 손을 잡는다."
    assert (result.problem, result.notes) == (None, [])


def test_the_disclosures_are_exactly_what_the_server_got(provider):
    provider.search(provider.found, query="수달 weight")
    assert provider.sent == ["수달 weight"]
    assert provider.disclosures == [
        {"to": "127.0.0.1", "purpose": f"{provider.name} search", "sent": "수달 weight"},
        {"to": "127.0.0.1", "purpose": "page download", "sent": provider.url},
    ]
    assert len(provider.server.requests) == 2


def test_the_snippet_serves_as_plain_text_where_the_page_cannot_be_read(provider):
    del provider.server.routes["/wiki/Otters"]
    [page] = provider.search(provider.found).pages
    assert page.text == SNIPPET
    assert "404" in say(page.problem)


def test_a_long_query_is_cut_between_words_to_the_services_limit(provider):
    provider.search(provider.found, query="extraordinary " * 100)
    [sent] = provider.sent
    assert 200 < len(sent) <= provider.service.longest_query
    assert set(sent.split()) == {"extraordinary"}
    assert provider.disclosures[0]["sent"] == sent


def test_no_results_is_not_an_error_of_the_service(provider):
    result = provider.search(provider.service.results([]))
    assert (result.pages, say(result.problem)) == ([], f"{provider.name} found no results.")


@pytest.mark.parametrize(
    ("reply", "failure", "requests"),
    [
        (Response(status=429), Failure.RATE_LIMIT, 2),
        (Response(status=500), Failure.SERVER_ERROR, 2),
        (Response(status=504), Failure.TIMEOUT, 1),
        (Response("<html><body>Prove that you are human.</body></html>"), Failure.BLOCK_PAGE, 1),
        (Response(""), Failure.BAD_REPLY, 1),
    ],
)
def test_failures_are_told_apart_and_retried_once_at_most(provider, reply, failure, requests):
    result = provider.search(reply)
    assert (result.pages, result.failures) == ([], [failure])
    assert say(result.problem).startswith(provider.name)
    assert len(provider.server.requests) == len(provider.disclosures) == requests


@pytest.mark.parametrize(
    "body", ["[]", "null", '{"results": [1], "web": 1, "query": 1}', "{", "[" * 100_000], ids=range(5)
)
def test_a_reply_of_the_wrong_shape_is_a_failure_and_not_a_crash(provider, body):
    assert provider.search(Response(body)).failures in ([Failure.BAD_REPLY], [Failure.BLOCK_PAGE])


def test_a_redirect_is_not_followed(provider):
    with Server() as elsewhere:
        result = provider.search(Response(status=302, headers={"Location": elsewhere.url}))
    assert "HTTP 302" in say(result.problem)
    assert elsewhere.connections == 0


def test_a_silent_service_times_out(provider, monkeypatch):
    monkeypatch.setattr("pipeline.web.fallback.SEARCH_SECONDS", 0.2)
    assert provider.search(HANG).failures == [Failure.TIMEOUT]


def test_a_dead_service_is_unreachable_and_was_told_nothing(provider):
    provider.server.shutdown()
    provider.server.server_close()
    result = provider.search(provider.found)
    assert (result.failures, provider.disclosures) == ([Failure.UNREACHABLE], [])


def test_a_short_retry_after_is_waited_out(provider, pauses):
    assert provider.search(Response(status=429, headers={"Retry-After": "4"}), provider.found).pages
    assert pauses == [pytest.approx(4, abs=1)]


@pytest.mark.parametrize("as_date", [False, True])
def test_a_long_retry_after_holds_for_later_questions_too(provider, pauses, as_date):
    wait = formatdate(time.time() + 600, usegmt=True) if as_date else "600"
    assert provider.search(Response(status=429, headers={"Retry-After": wait})).failures == [Failure.RATE_LIMIT]
    assert provider.search(provider.found).failures == [Failure.RATE_LIMIT]
    assert (len(provider.sent), pauses) == (1, [])


def test_the_key_reaches_no_page_and_no_message(provider):
    found = provider.search(provider.found)
    refused = provider.search(Response({"detail": {"error": f"bad key {KEY}"}}, 401))
    assert KEY not in f"{found} {refused} {provider.server.requests[1].headers}"
    assert provider.server.requests[1].path == "/wiki/Otters"
