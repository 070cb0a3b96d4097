"""One HTTP exchange, bounded in time and size. It follows no redirect, so a key reaches only the host it is for."""

import socket
import ssl
from collections.abc import Collection, Mapping
from contextlib import closing, suppress
from dataclasses import dataclass, field
from http.client import HTTPException
from typing import cast
from urllib.parse import unquote
from urllib.request import getproxies, proxy_bypass

import truststore
import urllib3
from urllib3.connection import HTTPConnection, HTTPSConnection
from urllib3.util import Url, parse_url

from pipeline import outgoing
from pipeline.notes import note
from pipeline.web import addresses
from pipeline.web.deadlines import awaited, in_background, seconds_left
from pipeline.web.errors import Failure, WebError

MAX_BYTES = 5_000_000
MAX_UNPACKED_BYTES = 10_000_000
_PIECE = 65_536


@dataclass(frozen=True)
class Request:
    """A GET, or a POST where there is a body. `limit` replaces the usual ones on the reply's bytes."""

    url: str
    headers: Mapping[str, str] = field(default_factory=dict, repr=False)
    body: bytes | None = None
    limit: int | None = None


@dataclass(frozen=True)
class Reply:
    status: int
    headers: Mapping[str, str]
    body: bytes


def user_agent(contact: str | None = None) -> str:
    return f"Glassrag/0.1 ({contact or 'desktop app'}; fetches only when its user asks)"


def web_address(url: str) -> Url | None:
    """The URL's parts, encoded for the wire, if it is an http or https address."""
    with suppress(ValueError):
        parts = parse_url(url)
        if parts.scheme in ("http", "https") and parts.host:
            return parts
    return None


def exchange(
    request: Request, deadline: float, purpose: str, sent: str, *, private_hosts: Collection[str] | None
) -> Reply:
    """`purpose` and `sent` go into the run's trace, with the host and any proxy, as the request leaves.

    `private_hosts` are the exceptions to the address guard. None lifts it, for a server that the user chose.
    """
    url = web_address(request.url)
    if url is None:
        raise WebError(Failure.NOT_PUBLIC, note("The link"))
    call = _Call(url, deadline, private_hosts)
    try:
        return awaited(in_background(lambda: call.run(request, purpose, sent)), deadline)
    except (OSError, ValueError, HTTPException, urllib3.exceptions.HTTPError) as error:
        call.hang_up()
        raise _explained(error, call.host, call.proxy) from None  # the original may quote a header, and so a key


class _Call:
    def __init__(self, url: Url, deadline: float, private_hosts: Collection[str] | None) -> None:
        self.host = (url.host or "").strip("[]")
        self._url, self._deadline, self._private_hosts = url, deadline, private_hosts
        self._port = url.port or (443 if url.scheme == "https" else 80)
        self._socket: socket.socket | None = None
        self.proxy = _proxy_for(url.scheme or "", self.host, self._port)

    def run(self, request: Request, purpose: str, sent: str) -> Reply:
        headers = {"Host": self._url.netloc or "", "User-Agent": user_agent(), "Accept-Encoding": "gzip"}
        with closing(self._connect()) as connection:
            self._socket = connection.sock
            connection.timeout = self._time_left()
            outgoing.record(f"{self.host} via {self.proxy.host}" if self.proxy else self.host, purpose, sent)
            method = "GET" if request.body is None else "POST"
            connection.request(
                method, self._url.request_uri, request.body, {**headers, **request.headers}, preload_content=False
            )
            outgoing.end_with_step(cast(socket.socket, self._socket))
            with connection.getresponse() as response:
                return Reply(response.status, response.headers, self._read(response, request.limit))

    def hang_up(self) -> None:
        """Frees the thread from a server that drips bytes, which no socket time-out would."""
        if self._socket:
            outgoing.hang_up(self._socket)

    def _time_left(self) -> float:
        if not (seconds := seconds_left(self._deadline)):
            raise TimeoutError
        return seconds

    def _connect(self) -> HTTPConnection:
        if self._private_hosts is not None:
            *others, last = addresses.vetted_addresses(self.host, self._port, self._private_hosts)
        else:
            *others, last = [self.host] if self.proxy else addresses.resolve(self.host, self._port)
        for address in others:
            # Half the time, so that a network with broken IPv6 still gets to the IPv4 address.
            with suppress(urllib3.exceptions.ConnectTimeoutError):
                return self._open(address, self._time_left() / 2)
        return self._open(last, self._time_left())

    def _open(self, address: str, seconds: float) -> HTTPConnection:
        proxy = self.proxy
        peer = (proxy.host or "", proxy.port or 80) if proxy else (address, self._port)
        if self._url.scheme == "https":
            trusted = truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
            connection: HTTPConnection = HTTPSConnection(
                *peer, timeout=seconds, server_hostname=self.host, ssl_context=trusted
            )
        else:
            connection = HTTPConnection(*peer, timeout=seconds)
        if proxy:
            # A tunnel to the vetted address: given the name, the proxy would resolve it again, unguarded.
            login = urllib3.make_headers(proxy_basic_auth=unquote(proxy.auth)) if proxy.auth else None
            connection.set_tunnel(address, self._port, login)
        connection.connect()
        return connection

    def _read(self, response: urllib3.HTTPResponse, limit: int | None) -> bytes:
        body, as_sent, unpacked = bytearray(), limit or MAX_BYTES, limit or MAX_UNPACKED_BYTES
        too_large = (response.length_remaining or 0) > as_sent
        while not too_large and (piece := response.read(_PIECE)):
            body += piece
            too_large = response.tell() > as_sent or len(body) > unpacked
        if too_large:
            raise WebError(Failure.TOO_LARGE, self.host)
        return bytes(body)


def _proxy_for(scheme: str, host: str, port: int) -> Url | None:
    """The system's proxy, which could not reach this machine or a private address."""
    proxies = getproxies()
    setting = proxies.get(scheme) or proxies.get("all")
    numeric = ":" in host or host.replace(".", "").isdigit()
    is_local = host == "localhost" or (numeric and not addresses.is_public(host))
    if not setting or is_local or proxy_bypass(f"{host}:{port}"):
        return None
    proxy = web_address(setting if "://" in setting else f"http://{setting}")
    if proxy is None or proxy.scheme != "http":
        raise WebError(Failure.PROXY_KIND, host)
    return proxy


def _explained(error: Exception, host: str, proxy: Url | None) -> WebError:
    kinds = urllib3.exceptions
    if isinstance(error, ssl.SSLCertVerificationError):
        return WebError(Failure.CERTIFICATE, host)
    # urllib3 counts a refused connection among its time-outs.
    if isinstance(error, TimeoutError | kinds.TimeoutError) and not isinstance(error, kinds.NewConnectionError):
        return WebError(Failure.TIMEOUT, host)
    if isinstance(error, HTTPException | kinds.ProtocolError | kinds.DecodeError):
        return WebError(Failure.BAD_REPLY, host)
    return WebError(Failure.PROXY, host, proxy.host or "") if proxy else WebError(Failure.UNREACHABLE, host)
