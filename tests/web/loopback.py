"""Servers on 127.0.0.1 for tests: one that replies as it is told, and a small searchable web built on it.

with LoopbackWeb({"Otters": "Sea otters hold hands.\\n\\nThey eat urchins."}) as web:
    Web(web.settings(settings)).search("otters")    # or pass web.environment to a process
    assert web.queries == ["otters"]
"""

import json
import threading
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field, replace
from email.message import Message
from html import escape
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, quote, unquote, urlsplit

from pipeline.language.terms import query_terms, terms


@dataclass
class Received:
    method: str
    path: str
    parameters: dict[str, str]
    headers: Message
    body: bytes


@dataclass
class Response:
    """`body` may be text, bytes, or a dict for JSON. `delay` comes before the reply, `drip` between its bytes."""

    body: str | bytes | dict = ""
    status: int = 200
    headers: dict[str, str] = field(default_factory=dict)
    delay: float = 0
    drip: float = 0

    def encoded(self):
        is_json = isinstance(self.body, dict)
        body = json.dumps(self.body) if is_json else self.body
        body = body.encode() if isinstance(body, str) else body
        kind = "application/json" if is_json else "text/html; charset=utf-8"
        headers = {"Content-Type": kind, "Content-Length": len(body), "Connection": "close", **self.headers}
        lines = "".join(f"{name}: {value}\r\n" for name, value in headers.items() if value is not None)
        return f"HTTP/1.1 {self.status} Status\r\n{lines}\r\n".encode() + body


HANG = Response(delay=600)


class Server(ThreadingHTTPServer):
    """`routes` maps a path to a Response, a function from Received to one, or a list whose last item repeats."""

    def __init__(self, routes=None, tls=None):
        super().__init__(("127.0.0.1", 0), _Handler)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self.server_port}"
        self.routes = dict(routes or {})
        self.requests = []
        self.connections = 0
        self.closing = threading.Event()

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self.shutdown()
        self.server_close()

    def verify_request(self, *_):
        self.connections += 1
        return True

    def respond(self, request):
        route = self.routes.get(request.path, Response("Not found", 404))
        if isinstance(route, list):
            route = route.pop(0) if len(route) > 1 else route[0]
        return route(request) if callable(route) else route


class LoopbackWeb(Server):
    """SearXNG's JSON search over `pages`, which maps a title to paragraphs between blank lines.

    For a slow search set `delay`, or clear `gate` and set it when the search may end. For a fault set
    `routes["/search"]` or `routes[f"/page/{title}"]`, to HANG or `Response(status=429)` for example.
    """

    def __init__(self, pages=None):
        super().__init__({"/search": self._search})
        self.pages = dict(pages or {})
        self.delay = 0
        self.gate = threading.Event()
        self.gate.set()
        self.environment = {
            "GLASSRAG_WEB_PROVIDER": "searxng",
            "GLASSRAG_SEARXNG_URL": self.url,
            "GLASSRAG_ALLOW_PRIVATE_HOSTS": "127.0.0.1",
        }

    @property
    def queries(self):
        return [request.parameters.get("q") for request in self.requests if request.path == "/search"]

    def settings(self, settings, web="auto"):
        """A copy of the settings that searches this web."""
        hosts = ("127.0.0.1",)
        return replace(settings, web=web, web_provider="searxng", searxng_url=self.url, allow_private_hosts=hosts)

    def page_url(self, title):
        return f"{self.url}/page/{quote(title)}"

    def respond(self, request):
        title = request.path.removeprefix("/page/")
        if title in self.pages and request.path not in self.routes:
            return Response(html_page(title, self.pages[title]))
        return super().respond(request)

    def _search(self, request):
        self.gate.wait(120)
        wanted = set(query_terms(request.parameters["q"]))
        shared = Counter({title: len(wanted & set(terms(f"{title} {text}"))) for title, text in self.pages.items()})
        results = [
            {"url": self.page_url(title), "title": title, "content": self.pages[title].split("\n\n")[0][:200]}
            for title, _ in (+shared).most_common()
        ]
        return Response({"results": results, "unresponsive_engines": []}, delay=self.delay)


def html_page(title, text):
    paragraphs = "".join(f"<p>{escape(paragraph)}</p>" for paragraph in text.split("\n\n"))
    return (
        f"<!doctype html><title>{escape(title)}</title><nav><a href='/'>Front page</a></nav>"
        f"<main><h1>{escape(title)}</h1>{paragraphs}</main><footer>Terms of use</footer>"
    )


class _Handler(BaseHTTPRequestHandler):
    def answer(self):
        url = urlsplit(self.path)
        path = self.path if self.command == "CONNECT" else unquote(url.path)
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        request = Received(self.command, path, dict(parse_qsl(url.query)), self.headers, body)
        self.server.requests.append(request)
        response = self.server.respond(request)
        data = response.encoded()
        self.server.closing.wait(response.delay)
        with suppress(OSError):  # the client may have given up
            for piece in [data[i : i + 1] for i in range(len(data))] if response.drip else [data]:
                self.wfile.write(piece)
                self.server.closing.wait(response.drip)

    do_GET = do_POST = do_CONNECT = answer

    def log_message(self, *_):
        pass
