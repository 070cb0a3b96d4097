import os
import subprocess
import sys
import threading
from dataclasses import replace
from pathlib import Path

import pytest
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest
from opentelemetry.proto.trace.v1.trace_pb2 import Status

from pipeline.chats import spans
from pipeline.chats.records import Step, Turn
from pipeline.session import Session
from tests.answers.scripted_llm import ScriptedLLM
from tests.fakes import FakeModels
from tests.web.loopback import LoopbackWeb, Response, Server

FAILED = Turn(
    1, 7, "Why?", "failed", "2030-01-01", error="Broke.", steps=[Step("grade", "failed", 100, 2, error="Broke.")]
)


@pytest.fixture
def collector(monkeypatch):
    for name in [name for name in os.environ if name.startswith("OTEL_")]:
        monkeypatch.delenv(name)
    with Server({"/v1/traces": Response()}) as server:
        monkeypatch.setenv("OTEL_EXPORTER_OTLP_ENDPOINT", server.url)
        yield server
        spans.flush()


@pytest.fixture
def switched_on(settings):
    return replace(settings, otel=True)


def received(collector):
    spans.flush()
    batches = [ExportTraceServiceRequest.FromString(request.body) for request in collector.requests]
    return [span for batch in batches for span in batch.resource_spans[0].scope_spans[0].spans]


def attributes(span):
    return {each.key: getattr(each.value, each.value.WhichOneof("value")) for each in span.attributes}


def test_a_real_turn_arrives_as_one_trace_with_its_nodes_passages_and_model_call(collector, switched_on):
    fact, key = "Sea otters eat urchins.", "a-key-that-must-stay-here"
    with LoopbackWeb({"Otters": fact}) as web, ScriptedLLM(f"{fact} [1]") as llm:
        session = Session(llm.settings(web.settings(switched_on), llm_key=key), FakeModels())
        turn = session.ask("What do sea otters eat?")
        session.close()
    *children, root = received(collector)
    nodes = {span.name: span for span in children if span.parent_span_id == root.span_id}
    assert [span.name for span in children if span.parent_span_id == root.span_id] == [step.node for step in turn.steps]
    assert {span.trace_id for span in children} == {root.trace_id}
    assert (attributes(root)["input.value"], attributes(root)["output.value"]) == (turn.query, turn.response)
    assert attributes(nodes["grade"])["glassrag.success_flag"] == 1
    assert fact in attributes(nodes["search_web"])["retrieval.documents.0.document.content"]
    [call] = [attributes(span) for span in children if span.parent_span_id == nodes["answer"].span_id]
    assert (call["openinference.span.kind"], call["llm.token_count.prompt"]) == ("LLM", 101)
    assert key.encode() not in collector.requests[0].body


def test_an_error_is_on_its_nodes_span_with_the_times_it_ran(collector, switched_on):
    spans.export_turn(FAILED, switched_on)
    node, root = received(collector)
    assert (node.status.code, node.status.message) == (Status.STATUS_CODE_ERROR, "Broke.")
    assert (node.start_time_unix_nano, node.end_time_unix_nano) == (100e9, 102e9)
    assert attributes(root)["session.id"] == "chat-7"


def test_a_rerun_sends_only_the_steps_that_it_ran(collector, switched_on):
    steps = [Step("search_local", "done", 10, 1), Step("grade", "done", 100, 2)]
    spans.export_turn(Turn(2, 7, "Why?", "done", "1970-01-01T00:01:00+00:00", rerun_of=1, steps=steps), switched_on)
    node, root = received(collector)
    assert (node.name, root.start_time_unix_nano, attributes(root)["glassrag.rerun_of"]) == ("grade", 100e9, 1)


def test_an_endpoint_alone_sends_nothing(collector, settings):
    spans.export_turn(FAILED, settings)
    assert received(collector) == []


def test_the_switch_alone_sends_nothing_and_says_so_once(collector, switched_on, monkeypatch, caplog):
    sent = []
    monkeypatch.setattr(spans, "_send", sent.append)
    monkeypatch.delenv("OTEL_EXPORTER_OTLP_ENDPOINT")
    spans._warn_once.cache_clear()
    for _ in range(2):
        spans.export_turn(FAILED, switched_on)
    spans.flush()
    [line] = caplog.messages
    assert "OTEL_EXPORTER_OTLP_ENDPOINT" in line
    assert sent == []


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_the_endpoint_and_headers_may_be_in_the_dotenv_file(collector, switched_on, monkeypatch, encoding):
    monkeypatch.delenv("OTEL_EXPORTER_OTLP_ENDPOINT")
    variables = f"OTEL_EXPORTER_OTLP_ENDPOINT={collector.url}/\nOTEL_EXPORTER_OTLP_HEADERS=Authorization=Basic abc=="
    Path(".env").write_text(variables, encoding)
    spans.export_turn(FAILED, switched_on)
    assert received(collector)
    assert collector.requests[0].headers["Authorization"] == "Basic abc=="


def test_a_turn_does_not_wait_for_the_collector(collector, switched_on):
    returned, replied_after_return = threading.Event(), []
    collector.routes["/v1/traces"] = lambda request: replied_after_return.append(returned.wait(2)) or Response()
    spans.export_turn(FAILED, switched_on)
    returned.set()
    spans.flush()
    assert replied_after_return == [True]


def test_a_refusal_is_one_line_without_the_headers_and_later_turns_go_on(collector, switched_on, monkeypatch, caplog):
    monkeypatch.setenv("OTEL_EXPORTER_OTLP_HEADERS", "a-secret-with-no-name")
    collector.routes["/v1/traces"] = [Response(status=401), Response()]
    for _ in range(2):
        spans.export_turn(FAILED, switched_on)
        spans.flush()
    [line] = caplog.messages
    assert "could not be sent to 127.0.0.1" in line
    assert len(collector.requests) == 2


def test_a_process_sends_its_spans_before_it_ends(collector):
    script = (
        "from pipeline.chats import records, spans; from pipeline.settings import Settings;"
        "spans.export_turn(records.Turn(1, 1, 'Why?', 'done', '2030-01-01'), Settings(otel=True))"
    )
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    assert ([span.name for span in received(collector)], done.stderr) == (["question"], "")
