"""Downloads, against this file's own loopback servers. Any host name used here is made to resolve to them."""

import gzip
import ssl
import threading
import time
from base64 import b64encode

import pytest
import trustme

from pipeline.web import addresses, transport
from pipeline.web.errors import WebError
from pipeline.web.pages import download_page
from tests.web.loopback import Response, Server

PAGE = Response("<p>Otters swim.</p>")


@pytest.fixture
def server():
    with Server({"/": PAGE}) as running:
        yield running


@pytest.fixture
def lookups(monkeypatch):
    asked = []
    monkeypatch.setattr(addresses, "resolve", lambda host, port: asked.append(host) or ["127.0.0.1"])
    return asked


def download(url, allowed=("127.0.0.1",), seconds=30, disclosures=None):
    return download_page(url, time.monotonic() + seconds, allowed, ([] if disclosures is None else disclosures).append)


def failure(*arguments, **options):
    with pytest.raises(WebError) as raised:
        download(*arguments, **options)
    return raised.value.failure


def redirect(location):
    return Response(status=302, headers={"Location": location})


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost", "[::ffff:127.0.0.1]", "example.test@127.0.0.1"])
def test_a_private_address_is_refused_before_any_connection(server, host):
    assert failure(f"http://{host}:{server.server_port}/", allowed=()) == "forbidden_address"
    assert server.connections == 0


def test_a_name_that_resolves_to_a_private_address_is_refused(server, lookups):
    assert failure(f"http://example.test:{server.server_port}/") == "forbidden_address"
    assert server.connections == 0


def test_one_private_address_among_a_names_addresses_is_enough_to_refuse(monkeypatch):
    monkeypatch.setattr(addresses, "resolve", lambda host, port: ["93.184.215.14", "10.0.0.1"])
    with pytest.raises(WebError):
        addresses.vetted_addresses("example.test", 80, ())


def test_the_address_that_was_vetted_is_the_one_connected_to(server, lookups):
    assert download(f"http://example.test:{server.server_port}/", ["example.test"]).text == "Otters swim."
    assert lookups == ["example.test"]
    assert server.requests[0].headers["Host"] == f"example.test:{server.server_port}"


def test_a_redirect_is_vetted_like_the_first_address(server):
    with Server({"/": PAGE}) as inner:
        server.routes["/"] = redirect(inner.url)
        assert failure(server.url, [f"127.0.0.1:{server.server_port}"]) == "forbidden_address"
        assert (server.connections, inner.connections) == (1, 0)


def test_only_http_and_https_are_followed(server, tmp_path):
    (tmp_path / "note.html").write_text("<p>Private.</p>")
    server.routes["/"] = redirect((tmp_path / "note.html").as_uri())
    assert failure(server.url) == failure(server.url.replace("http", "ftp")) == "forbidden_address"


def test_each_hop_of_a_redirect_is_disclosed(server):
    server.routes |= {"/old": redirect("/수달"), "/수달": PAGE}
    disclosures = []
    assert download(f"{server.url}/old", disclosures=disclosures).url == f"{server.url}/old"
    assert [each["sent"] for each in disclosures] == [f"{server.url}/old", f"{server.url}/수달"]


def test_a_redirect_loop_ends(server):
    server.routes["/"] = redirect("/")
    assert (failure(server.url), len(server.requests)) == ("bad_reply", 6)


@pytest.mark.parametrize("headers", [{}, {"Content-Length": None}])
def test_a_page_over_the_byte_limit_is_refused(server, headers):
    server.routes["/"] = Response(b"a" * (transport.MAX_BYTES + 1), headers=headers)
    assert failure(server.url) == "too_large"


def test_a_packed_page_is_read_unless_it_unpacks_past_the_limit(server):
    packed = {"Content-Encoding": "gzip"}
    server.routes["/"] = Response(gzip.compress(b"<p>Otters swim.</p>"), headers=packed)
    server.routes["/bomb"] = Response(gzip.compress(bytes(transport.MAX_UNPACKED_BYTES + 1)), headers=packed)
    assert download(server.url).text == "Otters swim."
    assert failure(f"{server.url}/bomb") == "too_large"


@pytest.mark.parametrize(
    ("reply", "kind"),
    [
        (Response("<p>The toll is 12", headers={"Content-Length": "500"}), "bad_reply"),
        (Response("not packed", headers={"Content-Encoding": "gzip"}), "bad_reply"),
        (Response(status=302), "bad_reply"),
        (redirect("http://[broken"), "bad_reply"),
        (Response(status=403), "blocked"),
        (Response("<p>Please enable JavaScript to continue.</p>"), "blocked"),
        (Response("<div id=app></div><script>start()</script>"), "unreadable"),
        (Response(""), "unreadable"),
        (Response("%PDF-1.7", headers={"Content-Type": "application/pdf"}), "unreadable"),
    ],
)
def test_what_is_not_a_whole_readable_page_is_refused(server, reply, kind):
    server.routes["/"] = reply
    assert failure(server.url) == kind


@pytest.mark.parametrize("drip", [0.002, 0.2], ids=["in the body", "in the headers"])
def test_a_dripping_reply_is_cut_off_and_its_thread_freed(server, drip):
    server.routes["/"] = Response("a" * 100_000, drip=drip, headers={"Content-Length": None})
    before = set(threading.enumerate())
    assert failure(server.url, seconds=0.6) == "timeout"
    for thread in set(threading.enumerate()) - before:
        if thread.name == "glassrag-web":
            thread.join(10)
            assert not thread.is_alive()


def test_a_stuck_name_lookup_times_out_and_sends_nothing_later(server, monkeypatch):
    released, threads = threading.Event(), []

    def resolve(host, port):
        threads.append(threading.current_thread())
        released.wait(60)
        return ["127.0.0.1"]

    monkeypatch.setattr(addresses, "resolve", resolve)
    assert failure(server.url, seconds=0.3) == "timeout"
    released.set()
    threads[0].join()
    assert server.connections == 0


KOREAN = "똠방각하는 해달이 바다에서 잠을 잘 때 서로 손을 잡는다고 말했습니다."


@pytest.mark.parametrize(
    ("content_type", "head", "encoding", "text"),
    [
        ("text/html; charset=euc-kr", "", "cp949", KOREAN),
        ("text/html", '<meta charset="euc-kr">', "cp949", KOREAN),
        ("text/html", "", "cp949", KOREAN),
        ("text/html", "", "utf-8", KOREAN),
        ("text/html; charset=none", "", "utf-8", KOREAN),
        ("text/html", "", "utf-16", KOREAN),
        ("text/html; charset=iso-8859-1", "", "cp1252", "“Größe” costs 5 €"),
        ("application/xhtml+xml", '<?xml version="1.0" encoding="utf-8"?>', "utf-8", KOREAN),
    ],
)
def test_a_page_reads_the_same_in_any_usual_encoding(server, content_type, head, encoding, text):
    server.routes["/"] = Response(f"{head}<p>{text}</p>".encode(encoding), headers={"Content-Type": content_type})
    assert download(server.url).text == text


def test_plain_text_is_not_read_as_markup(server):
    server.routes["/"] = Response("if a <b then\r\nstop\r\n\r\nDone", headers={"Content-Type": "text/plain"})
    assert download(server.url).text == "if a <b then stop\n\nDone"


def test_a_certificate_must_be_trusted_and_be_for_the_name(monkeypatch, lookups):
    authority, tls = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("example.test").configure_cert(tls)
    with Server({"/": PAGE}, tls) as server:
        url, allowed = f"https://example.test:{server.server_port}/", ["example.test", "other.test"]
        assert failure(url, allowed) == "certificate"

        def trusting(protocol, system=transport.truststore.SSLContext):
            context = system(protocol)
            context.load_verify_locations(cadata=authority.cert_pem.bytes().decode())
            return context

        monkeypatch.setattr(transport.truststore, "SSLContext", trusting)
        assert failure(url.replace("example", "other"), allowed) == "certificate"
        assert server.requests == []
        assert download(url, allowed).text == "Otters swim."


def test_a_proxy_is_given_the_vetted_address_and_cannot_bypass_the_guard(server, monkeypatch, lookups):
    with Server() as proxy:
        monkeypatch.setenv("http_proxy", proxy.url.replace("//", "//me:word@"))
        url = f"http://example.test:{server.server_port}/"
        assert (failure(url), proxy.connections) == ("forbidden_address", 0)

        assert failure(url, ["example.test"]) == "unreachable"  # this proxy refuses every tunnel
        [request] = proxy.requests
        assert (request.method, request.path) == ("CONNECT", f"127.0.0.1:{server.server_port}")
        assert request.headers["Proxy-Authorization"] == f"Basic {b64encode(b'me:word').decode()}"
        assert server.connections == 0

        assert download(server.url).text == "Otters swim."
        assert proxy.connections == 1
