"""What went wrong with a language model's server, in words that name the cause."""

import re
import ssl
from collections.abc import Callable, Iterator
from typing import Any

from pipeline.errors import ModelError
from pipeline.notes import Note, listed, note


class UnreachableError(ModelError):
    pass


class SlowError(ModelError):
    pass


class RefusedError(ModelError):
    """`complaint` is the server's own words, and `retry_after` the seconds that it asks for."""

    def __init__(self, message: Note, status: int, complaint: str = "", retry_after: float | None = None) -> None:
        super().__init__(message)
        self.status, self.complaint, self.retry_after = status, complaint, retry_after


def too_slow(host: str) -> SlowError:
    return SlowError(
        note(
            "The language model at {host} was too slow. Choose a smaller model or a longer wait in Settings.", host=host
        )
    )


def broke_off(host: str) -> ModelError:
    return ModelError(note("The reply from {host} broke off before its end.", host=host))


def not_compatible(host: str) -> ModelError:
    return ModelError(note("{host} does not reply as an OpenAI-compatible server does.", host=host))


def failed(host: str, complaint: str) -> ModelError:
    return ModelError(note("The language model at {host} failed: {complaint}", host=host, complaint=complaint[:200]))


def complaint_in(body: Any) -> str:
    """Servers wrap it differently, Gemini in a list."""
    if isinstance(body, list):
        return complaint_in(body[0]) if body else ""
    if isinstance(body, dict):
        said = body.get("error") or body.get("message") or body.get("detail") or body.get("msg") or ""
        place = body.get("loc")  # a validation error names the field apart from its message
        return f"{complaint_in(said)}: {place[-1]}" if isinstance(place, list) and place else complaint_in(said)
    return " ".join(str(body).split())


def explained(error: Exception, host: str, has_key: bool, without_key: Callable[[str], str]) -> ModelError:
    import httpx2
    import openai

    if isinstance(error, openai.APIStatusError):
        is_json = "json" in error.response.headers.get("content-type", "") or not isinstance(error.body, str)
        complaint = without_key(complaint_in(error.body or "")) if is_json else ""
        return _refusal(host, error.status_code, complaint, has_key, error.response.headers.get("retry-after", ""))
    for cause in reversed(list(_causes(error))):
        if isinstance(cause, ModelError):
            return cause
        if isinstance(cause, ssl.SSLCertVerificationError):
            return UnreachableError(note("The certificate of {host} is not one that this machine trusts.", host=host))
        if isinstance(cause, httpx2.ProxyError):
            return UnreachableError(note("This machine's proxy does not let a request through to {host}.", host=host))
        if isinstance(cause, httpx2.ConnectError | httpx2.ConnectTimeout | httpx2.InvalidURL):
            return UnreachableError(
                note("No language model answers at {host}. Check the address and the server.", host=host)
            )
        if isinstance(cause, httpx2.TimeoutException):
            return too_slow(host)
    if isinstance(error, openai.APIError) and error.body:
        return failed(host, without_key(complaint_in(error.body)))
    return broke_off(host)


def _refusal(host: str, status: int, complaint: str, has_key: bool, retry_after: str) -> RefusedError:
    is_barred = status == 403 and complaint and not re.search("key|token|auth|credential", complaint, re.IGNORECASE)
    if status in (401, 403) and not is_barred:  # the server's own words may repeat a part of the key
        refused = note(
            "{host} refused the key (HTTP {status}). Enter a valid one in Settings.", host=host, status=status
        )
        needed = note("{host} needs a key (HTTP {status}). Enter a valid one in Settings.", host=host, status=status)
        return RefusedError(refused if has_key else needed, status)
    hint = note("Check the address, which usually ends in /v1.") if status < 400 or status in (404, 405) else ""
    refused = note("{host} refused the request (HTTP {status}).", host=host, status=status)
    message = listed([refused, complaint[:200] or hint])
    return RefusedError(message, status, complaint, float(retry_after) if retry_after.isdecimal() else None)


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    while error:
        yield error
        error = error.__cause__ or error.__context__
