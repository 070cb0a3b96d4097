"""Sends finished turns to an OpenTelemetry collector, in the background, over OTLP/HTTP."""

import atexit
import logging
import threading
from collections import deque
from functools import cache
from urllib.parse import urlsplit

from pipeline.chats.records import Turn
from pipeline.chats.span_tree import Span, span_tree
from pipeline.settings import Settings, environment

SEND_SECONDS = 3
EXIT_SECONDS = 8  # how long an ending command waits for what is still queued
MOST_QUEUED = 1000  # beyond this the oldest turns are dropped, so that a dead collector cannot fill the memory

_log = logging.getLogger(__name__)
_warn_once = cache(_log.warning)


def collector() -> str | None:
    """The host that spans would go to, or None where no endpoint is set."""
    endpoint = _endpoint()
    try:
        return urlsplit(endpoint).netloc.rpartition("@")[2] or None
    except ValueError:
        return None


def export_turn(turn: Turn, settings: Settings) -> None:
    """Returns at once. Does nothing unless `settings.otel` is on and an endpoint is set."""
    if settings.otel and collector():
        _sender.put(turn)
    elif settings.otel:
        _warn_once("No spans are sent: set OTEL_EXPORTER_OTLP_ENDPOINT to an address such as http://localhost:4318.")


def flush() -> None:
    """Waits for the queued turns to be sent. Runs by itself when the process ends."""
    _sender.wait(EXIT_SECONDS)


class _Sender:
    def __init__(self) -> None:
        self._turns: deque[Turn] = deque(maxlen=MOST_QUEUED)
        self._changed = threading.Condition()
        self._sending = False

    def put(self, turn: Turn) -> None:
        with self._changed:
            self._turns.append(turn)
            if not self._sending:
                self._sending = True
                atexit.unregister(flush)
                atexit.register(flush)
                threading.Thread(target=self._send_all, name="glassrag-spans", daemon=True).start()

    def wait(self, seconds: float) -> None:
        with self._changed:
            self._changed.wait_for(lambda: not self._sending, seconds)

    def _send_all(self) -> None:
        while turns := self._take():
            try:
                sent = _send([span_tree(turn) for turn in turns])
            except Exception:  # whatever the exporter raises, later turns still get their try
                sent = False
            if not sent:
                _log.warning("Spans could not be sent to %s. Check the collector and its headers.", collector())

    def _take(self) -> list[Turn]:
        with self._changed:
            turns = [self._turns.popleft() for _ in range(min(len(self._turns), 20))]
            self._sending = bool(turns)
            self._changed.notify_all()
            return turns


_sender = _Sender()


def _variable(name: str) -> str:
    """The exporter reads only the environment, but Glassrag's users also keep settings in `.env`."""
    return (environment().get(f"OTEL_EXPORTER_OTLP_{name}") or "").strip()


def _endpoint() -> str:
    base = _variable("ENDPOINT")
    return _variable("TRACES_ENDPOINT") or (base and f"{base.rstrip('/')}/v1/traces")


def _send(trees: list[Span]) -> bool:
    from opentelemetry.context import Context
    from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
    from opentelemetry.sdk.resources import OTELResourceDetector, Resource
    from opentelemetry.sdk.trace import SpanLimits, TracerProvider
    from opentelemetry.sdk.trace.export import SimpleSpanProcessor, SpanExportResult
    from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter
    from opentelemetry.trace import StatusCode, set_span_in_context
    from opentelemetry.util.re import parse_env_headers

    # Its own warnings quote a malformed header, key and all.
    logging.getLogger("opentelemetry").setLevel(logging.CRITICAL)
    # A provider of our own, never the global one, which would also switch on our dependencies' spans.
    resource = Resource({"service.name": "glassrag", "openinference.project.name": "glassrag"})
    provider = TracerProvider(
        resource=resource.merge(OTELResourceDetector().detect()),
        span_limits=SpanLimits(max_span_attributes=1024),
        shutdown_on_exit=False,
    )
    finished = InMemorySpanExporter()
    provider.add_span_processor(SimpleSpanProcessor(finished))
    tracer = provider.get_tracer("glassrag")

    def record(span: Span, parent: Context) -> None:
        opened = tracer.start_span(span.name, parent, attributes=span.attributes, start_time=int(span.start * 1e9))
        opened.set_status(StatusCode.ERROR if span.error else StatusCode.OK, span.error)
        for child in span.children:
            record(child, set_span_in_context(opened))
        opened.end(int(span.end * 1e9))

    for tree in trees:
        record(tree, Context())
    headers = parse_env_headers(_variable("TRACES_HEADERS") or _variable("HEADERS"), liberal=True)
    exporter = OTLPSpanExporter(_endpoint(), headers=headers, timeout=SEND_SECONDS)
    try:
        return exporter.export(finished.get_finished_spans()) is SpanExportResult.SUCCESS
    finally:
        exporter.shutdown()
