"""Requests to an OpenAI-compatible server, through the `openai` client. No message holds the key."""

import json
import queue
import ssl
import threading
from collections.abc import Callable, Generator, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, TypeVar

from pipeline import outgoing
from pipeline.errors import ModelError
from pipeline.llm import errors
from pipeline.llm.address import AZURE, Address
from pipeline.notes import note

if TYPE_CHECKING:
    import httpx2
    from openai import OpenAI

CONNECT_SECONDS = 5
MOST_BYTES = 32_000_000
_POLL_SECONDS = 0.25
_AZURE_LISTING = "2023-03-15-preview"  # the last version that lists deployments for a key
_PLAIN_HEADERS = {"host", "accept", "content-type", "content-length"}

Item = TypeVar("Item")
OnSend = Callable[[], None]


@dataclass(frozen=True)
class Delta:
    text: str = ""
    is_thinking: bool = False
    finish: str | None = None
    prompt_tokens: int | None = None
    reply_tokens: int | None = None


class Server:
    """Every method raises ModelError. `silence` is how many seconds the server may send nothing."""

    def __init__(self, url: str, key: str | None = None) -> None:
        self.address = Address(url)
        self.host = self.address.host
        self._key = (key or "").strip()

    def without_key(self, text: str) -> str:
        # Local servers take any word as a key, such as "ollama", and that word is no secret.
        return text.replace(self._key, "[key]") if len(self._key) > 7 else text

    def models(self, silence: float = CONNECT_SECONDS) -> dict[str, dict[str, Any]]:
        """What the server says of each model, by name."""
        path, query = "models", {}
        if self.address.service is AZURE:  # its list of models is its catalogue, of which few are deployed
            path, query = f"{self.address.root}/deployments", {"api-version": _AZURE_LISTING}
        with self._client(silence) as client:
            listed: Any = client.get(path, cast_to=object, options={"params": query})
            return {str(model["id"]): model for model in (listed if isinstance(listed, list) else listed["data"] or [])}

    def native(self, path: str) -> Any:
        """A page of the server's own API, which lies beside the OpenAI-compatible one."""
        with self._client(CONNECT_SECONDS) as client:
            return client.get(self.address.root + path, cast_to=object)

    def native_lines(self, path: str, body: dict[str, Any], silence: float) -> Iterator[dict[str, Any]]:
        """Posts to the server's own API, which replies in JSON Lines."""
        with self._post(self.address.root + path, body, silence, bounded=False) as stream:
            for line in filter(None, stream.response.iter_lines()):
                yield self._without_error(json.loads(line))

    def chat(self, body: dict[str, Any], silence: float, on_send: OnSend) -> Iterator[Delta]:
        """`on_send` is called just before the prompt is written."""
        with self._post("chat/completions", body, silence, on_send=on_send) as stream:
            if "application/json" in stream.response.headers.get("content-type", ""):  # a server that does not stream
                yield _delta(self._without_error(json.loads(stream.response.read())))
                return
            finished = False
            for delta in map(_delta, stream):
                finished |= delta.finish is not None
                yield delta
            if not finished and b"[DONE]" not in stream.response.extensions["tail"]:
                raise errors.broke_off(self.host)

    def _without_error(self, event: dict[str, Any]) -> dict[str, Any]:
        if event.get("error"):
            raise errors.failed(self.host, self.without_key(errors.complaint_in(event)))
        return event

    @contextmanager
    def _post(
        self, path: str, body: dict[str, Any], silence: float, bounded: bool = True, on_send: OnSend | None = None
    ) -> Iterator[Any]:
        from openai import Stream

        with self._client(silence, bounded, on_send) as client:
            yield client.post(path, body=body, cast_to=object, stream=True, stream_cls=Stream[object])

    @cached_property
    def _certificates(self) -> ssl.SSLContext:
        """Loading them takes longer than a request to this machine does."""
        import httpx2

        return httpx2.create_ssl_context(trust_env=not self.address.is_nearby)

    @contextmanager
    def _client(self, silence: float, bounded: bool = True, on_send: OnSend | None = None) -> Iterator["OpenAI"]:
        import httpx2
        import openai  # takes a second, which only a question for a model should pay

        if not (self._key.isascii() and self._key.isprintable()):
            raise ModelError(note("The language model's key holds characters that no key has. Enter it again."))
        hooks: list[Any] = [self._set_headers, partial(self._watch, on_send)]
        try:
            transport = httpx2.Client(
                verify=self._certificates,
                trust_env=not self.address.is_nearby,  # a proxy must not see what was meant to stay here
                event_hooks={"request": hooks, "response": [self._bound] if bounded else []},
            )
        except (ValueError, OSError, httpx2.InvalidURL) as error:
            raise ModelError(
                note("This machine's proxy or certificate settings cannot be used. Check them.")
            ) from error
        try:
            with transport:
                yield openai.OpenAI(
                    base_url=self.address.base,
                    api_key="set by _set_headers",
                    default_query=self.address.query,
                    timeout=httpx2.Timeout(silence, connect=CONNECT_SECONDS),
                    max_retries=0,  # the client would also repeat a prompt after a time-out, and after Stop
                    http_client=transport,
                )
        except (openai.OpenAIError, httpx2.HTTPError, httpx2.InvalidURL) as error:
            outgoing.heed_stop()  # its hanging up is no failure of the server's
            raise errors.explained(error, self.host, bool(self._key), self.without_key) from error
        except (ValueError, LookupError, TypeError, AttributeError) as error:
            raise errors.not_compatible(self.host) from error

    def _watch(self, on_prompt: OnSend | None, request: "httpx2.Request") -> None:
        def on_send() -> None:
            outgoing.heed_stop()  # a stopped run gives no more work to a model on this machine either
            if on_prompt:
                on_prompt()
            elif not self.address.is_on_this_machine:
                outgoing.record(self.host, "ask about the language model", f"{request.method} {request.url.path}")

        request.extensions["trace"] = outgoing.http_trace(on_send)

    def _set_headers(self, request: "httpx2.Request") -> None:
        """The client describes this machine and passes on OPENAI_* variables, which are no other server's business."""
        kept = _PLAIN_HEADERS | ({"authorization"} if self.address.has_password else set())
        for name in set(request.headers) - kept:
            del request.headers[name]
        request.headers["User-Agent"] = "glassrag"
        if self._key and not self.address.has_password:
            request.headers.update(self.address.key_headers(self._key))

    def _bound(self, response: "httpx2.Response") -> None:
        """Also keeps the last bytes, since the client does not tell whether a stream ended or broke."""
        import httpx2

        source: Any = response.stream
        host, extensions = self.host, response.extensions
        extensions["tail"] = b""

        class Bounded(httpx2.SyncByteStream):
            def __iter__(self) -> Iterator[bytes]:
                size = 0
                for chunk in source:
                    if (size := size + len(chunk)) > MOST_BYTES:
                        raise ModelError(note("The reply from {host} is too large to be an answer.", host=host))
                    extensions["tail"] = (extensions["tail"] + chunk)[-32:]
                    yield chunk

            def close(self) -> None:
                source.close()

        response.stream = Bounded()


def _delta(event: dict[str, Any]) -> Delta:
    choice = (event.get("choices") or [{}])[0]
    message = choice.get("delta") or choice.get("message") or {}
    text = message.get("content") or ""
    is_thinking = bool(message.get("reasoning") or message.get("reasoning_content"))
    if isinstance(text, list):  # Mistral's thinking models send typed parts
        is_thinking |= any(part["type"] == "thinking" for part in text)
        text = "".join(part["text"] for part in text if part["type"] == "text")
    usage = event.get("usage") or {}
    counts = (int(usage.get(name) or 0) or None for name in ("prompt_tokens", "completion_tokens"))
    return Delta(text.encode(errors="replace").decode(), is_thinking, choice.get("finish_reason") or None, *counts)


def with_heartbeat(produce: Callable[[], Iterator[Item]]) -> Generator[Item | None, None, None]:
    """Reads on a thread, and yields None while nothing comes. Raises StoppedError once the run is stopped."""
    arrived: queue.SimpleQueue[tuple[Item | None] | Exception | None] = queue.SimpleQueue()
    abandoned = threading.Event()

    def read() -> None:
        try:
            for item in produce():
                if abandoned.is_set():
                    return
                arrived.put((item,))
            arrived.put(None)
        except Exception as error:
            arrived.put(error)

    threading.Thread(target=outgoing.in_this_run(read), name="language-model", daemon=True).start()
    try:
        while True:
            try:
                found = arrived.get(timeout=_POLL_SECONDS)
            except queue.Empty:
                found = (None,)
            outgoing.heed_stop()
            if found is None:
                return
            if isinstance(found, Exception):
                raise found
            yield found[0]
    finally:
        abandoned.set()
