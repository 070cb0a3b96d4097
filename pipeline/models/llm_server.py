"""The HTTP side of an OpenAI-compatible server. Every wait is bounded, and no message holds the key."""

import json
import queue
import threading
import time
from collections.abc import Generator, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

from pipeline.errors import ModelError

if TYPE_CHECKING:
    import httpx

CONNECT_SECONDS = 5
MOST_BYTES = 8_000_000
_PULSE_SECONDS = 0.25


class SlowError(ModelError):
    pass


class RefusedError(ModelError):
    pass


@dataclass(frozen=True)
class Delta:
    text: str = ""
    finish: str | None = None
    prompt_tokens: int | None = None
    reply_tokens: int | None = None


class Server:
    """May stay silent for `patience` seconds, and take twice that for a whole reply."""

    def __init__(self, url: str, key: str | None, patience: float) -> None:
        parts = urlsplit(url)
        self._url = url if parts.path.strip("/") else f"{url.rstrip('/')}/v1"
        self._key = key
        self._patience = patience
        self.host = parts.netloc.rpartition("@")[2]
        self.is_on_this_machine = parts.hostname in ("localhost", "127.0.0.1", "::1")

    def without_key(self, text: str) -> str:
        # Local servers take any word as a key, such as "ollama", and that word is no secret.
        return text.replace(self._key, "[key]") if self._key and len(self._key) > 7 else text

    def list_models(self) -> list[str]:
        with self._response("GET", "models", None, CONNECT_SECONDS) as response:
            listed = json.loads(b"".join(self._lines(response, 2 * CONNECT_SECONDS)))["data"]
            return sorted(str(model["id"]) for model in listed or [])

    def chat(self, body: dict[str, Any]) -> Generator[Delta, None, None]:
        """Reads on a thread, and yields an empty delta while nothing comes, so that the caller can always leave."""
        arrived: queue.SimpleQueue[Delta | Exception | None] = queue.SimpleQueue()
        abandoned = threading.Event()

        def read() -> None:
            try:
                for delta in self._deltas(body):
                    if abandoned.is_set():
                        return
                    arrived.put(delta)
                arrived.put(None)
            except Exception as error:
                arrived.put(error)

        threading.Thread(target=read, name="language-model", daemon=True).start()
        deadline = time.monotonic() + 2 * self._patience
        try:
            while time.monotonic() < deadline:
                try:
                    item = arrived.get(timeout=_PULSE_SECONDS)
                except queue.Empty:
                    item = Delta()
                if item is None:
                    return
                if isinstance(item, Exception):
                    raise item
                yield item
            raise self._too_slow()
        finally:
            abandoned.set()

    def _deltas(self, body: dict[str, Any]) -> Iterator[Delta]:
        with self._response("POST", "chat/completions", body, self._patience) as response:
            lines = self._lines(response, 2 * self._patience)
            if "application/json" in response.headers.get("content-type", ""):  # a server that does not stream
                yield self._delta(json.loads(b"".join(lines)))
                return
            finished = False
            for data in (line[5:].strip() for line in lines if line.startswith(b"data:")):
                if data == b"[DONE]":
                    return
                delta = self._delta(json.loads(data))
                finished |= delta.finish is not None
                yield delta
            if not finished:
                raise ModelError(f"The reply from {self.host} broke off before its end.")

    def _delta(self, event: dict[str, Any]) -> Delta:
        if event.get("error"):
            raise ModelError(f"The language model at {self.host} failed: {self._complaint(event)}")
        choice = (event.get("choices") or [{}])[0]
        text = (choice.get("delta") or choice.get("message") or {}).get("content") or ""
        usage = event.get("usage") or {}
        counts = (int(usage.get(name) or 0) or None for name in ("prompt_tokens", "completion_tokens"))
        return Delta(text.encode(errors="replace").decode(), choice.get("finish_reason"), *counts)

    @contextmanager
    def _response(self, method: str, path: str, body: Any, silence: float) -> Iterator["httpx.Response"]:
        import httpx

        if self._key and not (self._key.isascii() and self._key.isprintable()):
            raise ModelError("The language model's key holds characters that no key has. Enter it again.")
        try:
            with httpx.stream(
                method,
                f"{self._url}/{path}",
                json=body,
                headers={"Authorization": f"Bearer {self._key.strip()}"} if self._key else {},
                timeout=httpx.Timeout(silence, connect=CONNECT_SECONDS),
                trust_env=not self.is_on_this_machine,  # a proxy must not see what was meant to stay here
            ) as response:
                if not response.is_success:
                    raise self._refusal(response)
                yield response
        except (httpx.ConnectError, httpx.ConnectTimeout, httpx.InvalidURL) as error:
            raise ModelError(f"No language model answers at {self.host}. Check the address and the server.") from error
        except httpx.TimeoutException as error:
            raise self._too_slow() from error
        except httpx.HTTPError as error:
            raise ModelError(f"The reply from {self.host} broke off before its end.") from error
        except (ValueError, LookupError, TypeError, AttributeError) as error:
            raise ModelError(f"{self.host} does not reply as an OpenAI-compatible server does.") from error

    def _lines(self, response: "httpx.Response", seconds: float) -> Iterator[bytes]:
        """Split as bytes: `iter_lines` would also split at a Unicode line separator inside a JSON string."""
        deadline = time.monotonic() + seconds
        pending, size = b"", 0
        for chunk in response.iter_bytes():
            size += len(chunk)
            if size > MOST_BYTES:
                raise ModelError(f"The reply from {self.host} is too large to be an answer.")
            if time.monotonic() > deadline:
                raise self._too_slow()
            *lines, pending = (pending + chunk).split(b"\n")
            yield from lines
        yield pending

    def _refusal(self, response: "httpx.Response") -> ModelError:
        status = response.status_code
        if status in (401, 403):  # the server's own words may repeat a part of the key
            return ModelError(f"{self.host} refused the key (HTTP {status}). Check GLASSRAG_LLM_KEY.")
        try:
            complaint = self._complaint(json.loads(b"".join(self._lines(response, CONNECT_SECONDS))))
        except (ValueError, AttributeError):
            complaint = "Check the address, which usually ends in /v1." if status < 500 else ""
        return RefusedError(f"{self.host} refused the request (HTTP {status}). {complaint}".strip())

    def _complaint(self, body: dict[str, Any]) -> str:
        error = body.get("error") or body
        said = (error.get("message") or error.get("detail") or "") if isinstance(error, dict) else error
        return " ".join(self.without_key(str(said)).split())[:200]

    def _too_slow(self) -> SlowError:
        return SlowError(f"The language model at {self.host} was too slow. GLASSRAG_LLM_TIMEOUT sets the wait.")
