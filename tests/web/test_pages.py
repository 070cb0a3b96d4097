"""Downloads, against this file's own loopback servers. Any host name used here is made to resolve to them."""

import gzip
import socket
import ssl
import threading
import time
from base64 import b64encode
from contextlib import suppress
from select import select
from socketserver import StreamRequestHandler, TCPServer

import pytest
import trustme

from pipeline.outgoing import Outbox
from pipeline.web import addresses, transport
from pipeline.web.errors import Failure, WebError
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


def download(url, allowed=("127.0.0.1",), seconds=30):
    return download_page(url, time.monotonic() + seconds, allowed)


def failure(*arguments, **options):
    with pytest.raises(WebError) as raised:
        download(*arguments, **options)
    return raised.value.failure


def redirect(location):
    return Response(status=302, headers={"Location": location})


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost", "[::ffff:127.0.0.1]", "example.test@127.0.0.1"])
def test_a_private_address_is_refused_before_any_connection(server, host):
    assert failure(f"http://{host}:{server.server_port}/", allowed=()) == Failure.NOT_PUBLIC
    assert server.connections == 0


def test_a_name_that_resolves_to_a_private_address_is_refused(server, lookups):
    assert failure(f"http://example.test:{server.server_port}/") == Failure.NOT_PUBLIC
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
        assert failure(server.url, [f"127.0.0.1:{server.server_port}"]) == Failure.NOT_PUBLIC
        assert (server.connections, inner.connections) == (1, 0)


def test_only_http_and_https_are_followed(server, tmp_path):
    (tmp_path / "note.html").write_text("<p>Private.</p>")
    server.routes["/"] = redirect((tmp_path / "note.html").as_uri())
    assert failure(server.url) == failure(server.url.replace("http", "ftp")) == Failure.NOT_PUBLIC


def test_each_hop_of_a_redirect_is_disclosed(server):
    server.routes |= {"/old": redirect("/수달"), "/수달": PAGE}
    with Outbox() as outbox:
        assert download(f"{server.url}/old").url == f"{server.url}/old"
    assert [each["sent"] for each in outbox.sent] == [f"{server.url}/old", f"{server.url}/수달"]


def test_a_redirect_loop_ends(server):
    server.routes["/"] = redirect("/")
    assert (failure(server.url), len(server.requests)) == (Failure.BAD_REPLY, 6)


@pytest.mark.parametrize("headers", [{}, {"Content-Length": None}])
def test_a_page_over_the_byte_limit_is_refused(server, headers):
    server.routes["/"] = Response(b"a" * (transport.MAX_BYTES + 1), headers=headers)
    assert failure(server.url) == Failure.TOO_LARGE


def test_a_packed_page_is_read_unless_it_unpacks_past_the_limit(server):
    packed = {"Content-Encoding": "gzip"}
    server.routes["/"] = Response(gzip.compress(b"<p>Otters swim.</p>"), headers=packed)
    server.routes["/bomb"] = Response(gzip.compress(bytes(transport.MAX_UNPACKED_BYTES + 1)), headers=packed)
    assert download(server.url).text == "Otters swim."
    assert failure(f"{server.url}/bomb") == Failure.TOO_LARGE


@pytest.mark.parametrize(
    ("reply", "kind"),
    [
        (Response("<p>The toll is 12", headers={"Content-Length": "500"}), Failure.BAD_REPLY),
        (Response("not packed", headers={"Content-Encoding": "gzip"}), Failure.BAD_REPLY),
        (Response(status=302), Failure.BAD_REPLY),
        (redirect("http://[broken"), Failure.BAD_REPLY),
        (Response(status=403), Failure.BLOCKED),
        (Response("<p>Please enable JavaScript to continue.</p>"), Failure.BLOCK_PAGE),
        (Response("<div id=app></div><script>start()</script>"), Failure.UNREADABLE),
        (Response(""), Failure.UNREADABLE),
        (Response("%PDF-1.7", headers={"Content-Type": "application/pdf"}), Failure.UNREADABLE),
    ],
)
def test_what_is_not_a_whole_readable_page_is_refused(server, reply, kind):
    server.routes["/"] = reply
    assert failure(server.url) == kind


@pytest.mark.parametrize("drip", [0.002, 0.2], ids=["in the body", "in the headers"])
def test_a_dripping_reply_is_cut_off_and_its_thread_freed(server, drip):
    server.routes["/"] = Response("a" * 100_000, drip=drip, headers={"Content-Length": None})
    before = set(threading.enumerate())
    assert failure(server.url, seconds=0.6) == Failure.TIMEOUT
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
    assert failure(server.url, seconds=0.3) == Failure.TIMEOUT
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
        ("text/html", '<meta charset="shift_jis">', "shift_jis", "ラッコは手をつないで眠る。"),
        ("text/plain; charset=ks_c_5601-1987", "", "cp949", KOREAN),
        ("application/xhtml+xml", '<?xml version="1.0" encoding="utf-8"?>', "utf-8", KOREAN),
    ],
)
def test_a_page_reads_the_same_in_any_usual_encoding(server, content_type, head, encoding, text):
    page = f"{head}<p>{text}</p>" if "html" in content_type else text
    server.routes["/"] = Response(page.encode(encoding), headers={"Content-Type": content_type})
    assert download(server.url).text == text


def test_plain_text_is_not_read_as_markup(server):
    server.routes["/"] = Response("if a <b then\r\nstop\r\n\r\nDone", headers={"Content-Type": "text/plain"})
    assert download(server.url).text == "if a <b then stop\n\nDone"


@pytest.fixture
def authority():
    return trustme.CA()


@pytest.fixture
def secure(authority):
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("example.test").configure_cert(tls)
    with Server({"/": PAGE}, tls) as running:
        yield running


def trust(authority, monkeypatch):
    def trusting(protocol, system=transport.truststore.SSLContext):
        context = system(protocol)
        context.load_verify_locations(cadata=authority.cert_pem.bytes().decode())
        return context

    monkeypatch.setattr(transport.truststore, "SSLContext", trusting)


def test_a_certificate_must_be_trusted_and_be_for_the_name(secure, authority, monkeypatch, lookups):
    url, allowed = f"https://example.test:{secure.server_port}/", ["example.test", "other.test"]
    assert failure(url, allowed) == Failure.CERTIFICATE
    trust(authority, monkeypatch)
    assert failure(url.replace("example", "other"), allowed) == Failure.CERTIFICATE
    assert secure.requests == []
    assert download(url, allowed).text == "Otters swim."


class Tunnel(StreamRequestHandler):
    """A proxy that notes what it is asked for, and leads to the port `server.target` on loopback whatever that is."""

    def handle(self):
        self.server.asked = b"".join(iter(self.rfile.readline, b"\r\n")).decode()
        self.wfile.write(b"HTTP/1.1 200 OK\r\n\r\n")
        with socket.create_connection(("127.0.0.1", self.server.target)) as far, suppress(OSError):
            other = {far: self.request, self.request: far}
            while data := (source := select(list(other), [], [])[0][0]).recv(65_536):
                other[source].sendall(data)


def test_a_proxy_is_given_the_vetted_address_and_is_disclosed(secure, authority, monkeypatch, lookups):
    trust(authority, monkeypatch)
    url = f"https://example.test:{secure.server_port}/"
    with TCPServer(("127.0.0.1", 0), Tunnel) as proxy, Outbox() as outbox:
        proxy.target = secure.server_port
        threading.Thread(target=proxy.handle_request, daemon=True).start()
        monkeypatch.setenv("HTTPS_PROXY", f"http://me:word@127.0.0.1:{proxy.server_address[1]}")
        assert download(url, ["example.test"]).text == "Otters swim."
    assert proxy.asked.startswith(f"CONNECT 127.0.0.1:{secure.server_port} ")
    assert f"Proxy-Authorization: Basic {b64encode(b'me:word').decode()}".lower() in proxy.asked.lower()
    assert "Proxy-Authorization" not in secure.requests[0].headers
    assert outbox.sent[0]["to"] == "example.test via 127.0.0.1"


def test_a_proxy_does_not_lift_the_guard_and_is_never_gone_around(server, monkeypatch, lookups):
    url = f"http://example.test:{server.server_port}/"
    with Server() as proxy:  # it refuses every tunnel
        monkeypatch.setenv("http_proxy", proxy.url)
        assert (failure(url), proxy.connections) == (Failure.NOT_PUBLIC, 0)
        assert failure(url, ["example.test"]) == Failure.PROXY
        monkeypatch.setenv("http_proxy", proxy.url.replace("http", "socks5"))
        assert failure(url, ["example.test"]) == Failure.PROXY_KIND
    assert (proxy.connections, server.connections) == (1, 0)


@pytest.mark.parametrize("exempt", ["example.test", ".test", "example.test:{port}"])
def test_this_machine_and_exempt_hosts_are_reached_directly(server, monkeypatch, lookups, exempt):
    with Server() as proxy:
        monkeypatch.setenv("ALL_PROXY", proxy.url)
        monkeypatch.setenv("NO_PROXY", exempt.format(port=server.server_port))
        assert download(server.url).text == "Otters swim."
        assert download(f"http://example.test:{server.server_port}/", ["example.test"]).text == "Otters swim."
    assert proxy.connections == 0
