"""What a request shows about who sent it."""

from functools import cached_property

from starlette.requests import HTTPConnection

from pipeline.access import peers

KEY_PROTOCOL = "glassrag-key."
_PROXY_HEADERS = ("forwarded", "via", "x-forwarded-", "x-real-ip", "cf-connecting-ip", "true-client-ip")


class Caller(HTTPConnection):
    @property
    def path(self) -> str:
        return self.scope["path"]

    @property
    def is_socket(self) -> bool:
        return self.scope["type"] == "websocket"

    @property
    def is_https(self) -> bool:
        return self.scope["scheme"] in ("https", "wss") or self.headers.get("x-forwarded-proto") == "https"

    @property
    def host(self) -> str:
        return self.headers.get("host", "").lower()

    @property
    def port(self) -> int | None:
        """The one that the client asked for, if it named any."""
        port = self.host.rpartition(":")[2]
        return int(port) if port.isascii() and port.isdecimal() and len(port) <= 5 else None

    @property
    def bearer(self) -> str | None:
        scheme, _, token = self.headers.get("authorization", "").partition(" ")
        return token.strip() if scheme.lower() == "bearer" else None

    @property
    def cookie_name(self) -> str:
        """Apps on two ports of one host share their cookies."""
        return f"glassrag_pass_{self.port}" if self.port else "glassrag_pass"

    @property
    def key(self) -> str:
        """A browser can add no header to a socket, so the key of its pass comes as one more protocol."""
        last = self.headers.get("sec-websocket-protocol", "").rpartition(",")[2].strip()
        return last.removeprefix(KEY_PROTOCOL) if last.startswith(KEY_PROTOCOL) else ""

    @property
    def is_proxied(self) -> bool:
        """nginx adds no header until it is told to, but then speaks HTTP/1.0, which no browser does."""
        return self.scope.get("http_version") == "1.0" or any(name.startswith(_PROXY_HEADERS) for name in self.headers)

    @property
    def is_forwarded(self) -> bool:
        """A tunnel adds no header, but the browser behind it names the tunnel's port."""
        _, own_port = self.scope.get("server") or (None, None)
        return (self.port or (443 if self.is_https else 80)) != own_port

    @cached_property
    def is_relayed(self) -> bool:
        """The bare page holds nothing, so a script may fetch it. A browser should meet the gate at once."""
        client = self.scope.get("client")
        return not client or peers.is_relayed(client, strictly=self.is_socket or "sec-fetch-mode" in self.headers)

    @cached_property
    def account(self) -> str | None:
        """A proxy's account says nothing of its client's, and Uvicorn takes the client's address from its headers."""
        client, server = self.scope.get("client"), self.scope.get("server")
        return None if self.is_proxied or not (client and server) else peers.account_at(client, server)
