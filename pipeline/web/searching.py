"""Asks one provider, retrying once and never sooner than it asked."""

from contextlib import suppress
from math import ceil
from time import monotonic

from urllib3.exceptions import InvalidHeader
from urllib3.util import Retry

from pipeline.notes import Note, counted
from pipeline.outgoing import sleep
from pipeline.web.deadlines import seconds_left
from pipeline.web.errors import Failure, WebError
from pipeline.web.providers import Hit, Provider
from pipeline.web.transport import Reply, exchange, web_address

RETRY_PAUSE = 1.0  # seconds, where the provider names none; Brave's pace is counted by the second
REST_SECONDS = 3600  # a block lifts only after a quiet while
_TRANSIENT = (429, 500, 502, 503)
_BLOCKS = (Failure.BLOCKED, Failure.BLOCK_PAGE)


class Searcher:
    """Remembers a block or a Retry-After from one question to the next."""

    def __init__(self, provider: Provider) -> None:
        self.provider = provider
        self._not_before = self._resting_until = 0.0

    def find(self, query: str, deadline: float) -> list[Hit]:
        """The best distinct results that are web addresses. Having none is a WebError too."""
        if seconds_left(self._resting_until):
            raise WebError(Failure.RESTING, self.provider.name, advice=self._about_rest())
        try:
            return self._find(query, deadline)
        except WebError as error:
            if not (self.provider.is_public and error.failure in _BLOCKS):
                raise
            self._resting_until = monotonic() + REST_SECONDS
            raise WebError(error.failure, self.provider.name, error.detail, self._about_rest()) from None

    def _about_rest(self) -> Note:
        return counted(
            "It is left to rest for {count} minute. Brave and Tavily, with a key in Settings, are steadier.",
            "It is left to rest for {count} minutes. Brave and Tavily, with a key in Settings, are steadier.",
            ceil(seconds_left(self._resting_until) / 60),
        )

    def _find(self, query: str, deadline: float) -> list[Hit]:
        for wording in filter(None, self.provider.wordings(query)):
            hits: dict[str, Hit] = {}
            for hit in self._ask(wording, deadline):
                if web_address(hit.url):
                    hits.setdefault(hit.url.partition("#")[0], hit)
            if hits:
                return list(hits.values())[: self.provider.pages]
        raise WebError(Failure.NO_RESULTS, self.provider.name)

    def _ask(self, wording: str, deadline: float) -> list[Hit]:
        reply = self._send(wording, deadline)
        if reply.status in _TRANSIENT and self._can_wait(deadline):
            reply = self._send(wording, deadline)
        if reply.status != 200:
            raise self.provider.failure(reply)
        try:
            return self.provider.hits(reply, wording)
        except (ValueError, LookupError, TypeError, AttributeError, SyntaxError, RecursionError) as error:
            raise WebError(Failure.BAD_REPLY, self.provider.name) from error

    def _can_wait(self, deadline: float) -> bool:
        return seconds_left(self._not_before) < seconds_left(deadline) * 0.75

    def _send(self, wording: str, deadline: float) -> Reply:
        name, request = self.provider.name, self.provider.request(wording)
        if pause := seconds_left(self._not_before):
            if not self._can_wait(deadline):
                raise WebError(Failure.RATE_LIMIT, name, f"Retry-After: {pause:.0f} s", self.provider.rate_advice)
            sleep(pause)
        try:
            reply = exchange(request, deadline, f"{name} search", wording, private_hosts=None)
        except WebError as error:
            raise WebError(error.failure, name, error.detail) from None
        if reply.status in _TRANSIENT or (reply.status != 200 and "Retry-After" in reply.headers):
            self._not_before = monotonic() + _retry_after(reply)
        return reply


def _retry_after(reply: Reply) -> float:
    with suppress(KeyError, ValueError, OverflowError, InvalidHeader):
        return Retry().parse_retry_after(reply.headers["Retry-After"])
    return RETRY_PAUSE
