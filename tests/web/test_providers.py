"""Where one service differs from the rest."""

import json
from base64 import b64encode
from dataclasses import replace

import pytest

from pipeline.errors import SettingError
from pipeline.notes import say
from pipeline.outgoing import Outbox
from pipeline.settings import parse
from pipeline.web import searching
from pipeline.web.errors import Failure
from pipeline.web.fallback import Web
from pipeline.web.providers import DuckDuckGo, SearXNG, Tavily, Wikipedia
from tests.web.loopback import HANG, Response, Server
from tests.web.services import KEY, SERVICES


@pytest.fixture
def server():
    with Server() as running:
        yield running


@pytest.fixture
def search(server, settings):
    def ask(name, reply=None, query="otters"):
        service = SERVICES[name]
        server.routes[service.path] = reply or service.results([])
        return Web(settings, [service.provider(server.url)]).search(query)

    return ask


def broken_engine(reason):
    return Response({"results": [], "unresponsive_engines": [["engine", reason]]})


@pytest.mark.parametrize(
    ("name", "reply", "failure"),
    [
        ("DuckDuckGo", Response(status=202), Failure.BLOCKED),
        ("DuckDuckGo", Response('<div class="anomaly-modal__title">', 202), Failure.BLOCK_PAGE),
        ("DuckDuckGo", Response(status=403), Failure.BLOCKED),
        ("Wikipedia", Response({"error": {"code": "ratelimited"}}), Failure.RATE_LIMIT),
        ("Wikipedia", Response(status=403), Failure.BLOCKED),
        ("SearXNG", Response(status=403), Failure.JSON_OFF),
        ("SearXNG", Response(status=404), Failure.BAD_ADDRESS),
        ("SearXNG", broken_engine("Suspended: CAPTCHA"), Failure.BLOCK_PAGE),
        ("SearXNG", broken_engine("too many requests"), Failure.RATE_LIMIT),
        ("SearXNG", broken_engine("timeout"), Failure.TIMEOUT),
        ("Tavily", Response({"detail": {"error": "Unauthorized"}}, 401), Failure.BAD_KEY),
        ("Tavily", Response({"detail": {"error": "Limit"}}, 432), Failure.QUOTA),
        ("Brave", Response({"error": {"code": "SUBSCRIPTION_TOKEN_INVALID"}}, 422), Failure.BAD_KEY),
        ("Brave", Response({"error": {"code": "QUOTA_LIMITED"}}, 429), Failure.QUOTA),
    ],
)
def test_a_services_own_errors_are_understood(search, name, reply, failure):
    assert search(name, reply).failures == [failure]


def test_duckduckgo_gets_the_form_that_its_own_page_posts(search, server):
    search("DuckDuckGo", query="해달")
    [request] = server.requests
    assert (request.method, request.body) == ("POST", b"q=%ED%95%B4%EB%8B%AC&b=&kl=kr-kr")
    assert request.headers["Content-Type"] == "application/x-www-form-urlencoded"


def test_tavily_gets_a_post_with_a_bearer_key(search, server):
    search("Tavily")
    [request] = server.requests
    assert (request.method, request.headers["Authorization"]) == ("POST", f"Bearer {KEY}")
    assert json.loads(request.body) == {"query": "otters", "max_results": 8, "search_depth": "basic"}


def test_brave_gets_its_key_in_a_header_and_fifty_words_at_most(search, server):
    search("Brave", query="ab " * 80)
    [request] = server.requests
    assert request.headers["X-Subscription-Token"] == KEY
    assert request.parameters == {"q": " ".join(["ab"] * 50), "count": "8", "text_decorations": "false"}


@pytest.mark.parametrize("name", ["DuckDuckGo", "SearXNG"])
def test_a_query_cannot_command_the_service_to_pass_it_on(search, server, name):
    search(name, query="!!g what is !important & a=b#c")
    assert SERVICES[name].query(server.requests[0]) == "g what is important & a=b#c"


def test_wikipedia_gets_the_telling_words_and_then_any_of_them(search, server):
    search("Wikipedia", query="How much do sea otters weigh?")
    assert [request.parameters["srsearch"] for request in server.requests] == [
        "much sea otters weigh",
        "much OR sea OR otters OR weigh",
    ]
    assert server.requests[0].headers["User-Agent"].startswith("Glassrag/")


def test_a_korean_query_goes_to_the_korean_wikipedia():
    [wording, _] = Wikipedia().wordings("해달의 서식지는 어디인가요?")
    assert wording == "해달의 서식지는"
    assert Wikipedia().request(wording).url.startswith("https://ko.wikipedia.org/w/api.php?")
    assert Wikipedia().request("otter").url.startswith("https://en.wikipedia.org/w/api.php?")


def test_a_password_in_the_searxng_address_logs_in_and_is_not_repeated(server, settings):
    result = Web(settings, [SearXNG(server.url.replace("//", "//me:sw%40rd@") + "/search")]).search("otters")
    [request] = server.requests
    assert (request.path, request.headers["Authorization"]) == ("/search", f"Basic {b64encode(b'me:sw@rd').decode()}")
    assert "rd@" not in str(result)


@pytest.mark.parametrize("key", [None, "line\nbreak", "열쇠"])
def test_without_a_usable_key_nothing_is_sent(server, settings, key):
    result = Web(settings, [Tavily(key, server.url)]).search("otters")
    assert (result.failures, server.connections) == ([Failure.NEEDS_KEY], 0)


def test_the_keyless_chain_is_the_default_and_a_choice_stands_alone(settings):
    assert Web(settings).providers == ["DuckDuckGo", "Wikipedia"]
    for name in SERVICES:
        assert Web(replace(settings, web_provider=name.lower())).providers == [name]


def test_a_chosen_provider_that_is_not_set_up_says_what_is_missing(settings):
    assert "needs an address" in say(Web(replace(settings, web_provider="searxng")).search("otters").problem)


@pytest.fixture
def chain(server, settings):
    return Web(settings, [DuckDuckGo(f"{server.url}/html/"), Wikipedia(server.url)])


@pytest.mark.parametrize(
    ("reply", "note"),
    [
        (Response(status=202), "blocked"),
        (Response(status=429), "rate limiting"),
        (HANG, "timed out"),
        (SERVICES["DuckDuckGo"].results([]), "no results"),
    ],
)
def test_wikipedia_is_tried_when_duckduckgo_gives_nothing(server, chain, impatient, reply, note):
    server.routes |= {"/html/": reply, "/w/api.php": SERVICES["Wikipedia"].results([("", "Otters", "They swim.")])}
    with Outbox() as outbox:
        result = chain.search("otters")
    assert (result.pages[0].url, result.pages[0].text) == (f"{server.url}/wiki/Otters", "They swim.")
    assert say(result.notes[0]).startswith("DuckDuckGo") and note in say(result.notes[0])
    assert {each["purpose"] for each in outbox.sent} == {"DuckDuckGo search", "Wikipedia search"}


def test_wikipedia_hears_nothing_when_duckduckgo_answers(server, chain):
    server.routes["/html/"] = SERVICES["DuckDuckGo"].results([(f"{server.url}/a", "Otters", "They swim.")])
    assert chain.search("otters").pages
    assert [request.path for request in server.requests] == ["/html/"]


def test_when_both_fail_both_reasons_are_given(server, chain):
    server.routes |= {"/html/": Response(status=202), "/w/api.php": SERVICES["Wikipedia"].results([])}
    problem = say(chain.search("해달").problem, "ko")
    assert "DuckDuckGo에서 요청을 차단" in problem and "Wikipedia에서 검색 결과를 찾지 못했습니다" in problem


def test_a_provider_that_blocks_is_left_to_rest_whatever_else_is_set(server, chain, settings, monkeypatch):
    server.routes |= {"/html/": Response(status=202), "/w/api.php": SERVICES["Wikipedia"].results([("", "A", "B")])}
    assert "60 minutes. Brave and Tavily" in say(chain.search("otters").hindrances[0])
    later = Web(settings, [DuckDuckGo(f"{server.url}/html/")])
    later.keep_rests(chain)
    assert later.search("otters").failures == [Failure.RESTING]
    assert [request.path for request in server.requests].count("/html/") == 1
    monkeypatch.setattr(searching, "seconds_left", lambda deadline: 0)
    assert later.search("otters").failures == [Failure.BLOCKED]


@pytest.mark.parametrize(
    ("query", "sent"),
    [
        ("Who founded AT&T?", "founded AT&T"),
        ("Who is the drummer of The Who?", "drummer The Who"),
        ("What is C++?", "C++"),
        ("what's new in Python 3.12, and in .NET (or C#)?", "new Python 3.12 .NET C#"),
        ("US population in 1900", "US population 1900"),
        ("Is -40 °C cold, OR is “A*” intitle:x?", '"-40" °C cold or "A*" "intitle:x"'),
        ("Who is he?", "Who is he"),
    ],
)
def test_names_and_symbols_reach_wikipedia_as_typed_and_never_as_commands(query, sent):
    assert Wikipedia().wordings(query)[0] == sent


@pytest.mark.parametrize("name", ["DuckDuckGo", "SearXNG"])
def test_the_ordinary_headers_are_sent_under_our_own_name(search, server, name):
    search(name, query="해달")
    headers = server.requests[0].headers
    assert "text/html" in headers["Accept"] and headers["Accept-Language"].startswith("ko")
    assert headers["User-Agent"].startswith("Glassrag/")
    assert (headers["Sec-Fetch-Mode"] == "navigate" and "Referer" in headers) == (name == "DuckDuckGo")


def test_searxngs_limiter_is_named_when_it_refuses(search):
    problem = say(search("SearXNG", Response(status=429)).problem)
    assert "server.limiter" in problem and "pass_ip" in problem


def test_the_contact_is_told_to_wikipedia_alone(server, settings):
    providers = [DuckDuckGo(f"{server.url}/html/"), Wikipedia(server.url, "ann@example.org")]
    with Server() as elsewhere:
        server.routes["/w/api.php"] = SERVICES["Wikipedia"].results([("", "Otters", "They swim.")])
        server.routes["/wiki/Otters"] = Response(status=302, headers={"Location": elsewhere.url})
        Web(replace(settings, allow_private_hosts=("127.0.0.1",)), providers).search("otters")
    told = ["(ann@example.org;" in each.headers["User-Agent"] for each in server.requests + elsewhere.requests]
    assert told == [False, True, True, False]


@pytest.mark.parametrize("contact", ["ann", "ann@example.org\r\nCookie: x", "안@example.org"])
def test_a_contact_that_cannot_stand_in_a_header_is_refused(contact):
    with pytest.raises(SettingError):
        parse({"web_contact": contact})
