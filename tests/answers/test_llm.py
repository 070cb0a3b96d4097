import json
import threading

import pytest

from pipeline.errors import ModelError
from pipeline.llm.client import connect
from pipeline.llm.reply import json_in
from pipeline.outgoing import Outbox, StoppedError
from tests.answers.scripted_llm import Reply, ScriptedLLM

KEY = "sk-0123456789abcdef"
HELLO = [{"role": "user", "content": "Hello"}]


def complete(llm, on_text=None, longest=1000):
    return llm.complete("greet", HELLO, longest, on_text)


def test_there_is_no_model_without_an_address(settings):
    assert connect(settings) is None


def test_text_arrives_before_the_reply_is_finished(scripted):
    gate, pieces = threading.Event(), []
    _, llm = scripted(Reply("안녕하세요, how are you?", gate=gate))

    def hear(piece):
        pieces.append(piece)
        if piece:
            gate.set()

    call = complete(llm, hear)
    assert "".join(pieces) == call["reply"] == "안녕하세요, how are you?"
    assert (call["messages"], call["prompt_tokens"], call["problem"]) == (HELLO, 101, None)


def test_a_model_is_tried_also_without_v1_in_the_address(settings):
    with ScriptedLLM() as server:
        llm = connect(server.settings(settings, llm_url=server.url.removesuffix("/v1")))
        assert "scripted at 127.0.0.1" in llm.test_connection()


def test_a_server_that_does_not_stream_is_read(scripted):
    body = json.dumps({"choices": [{"message": {"content": "Hi."}, "finish_reason": "stop"}]})
    assert complete(scripted(Reply(body=body))[1])["reply"] == "Hi."


def test_thinking_is_neither_shown_nor_kept(scripted):
    pieces = []
    call = complete(scripted("<think>Perhaps 36?</think> It is 24.")[1], pieces.append)
    assert call["reply"] == "".join(pieces) == "It is 24."


def test_a_model_that_refuses_max_tokens_is_asked_again_in_its_own_terms(scripted):
    server, llm = scripted(Reply("Use 'max_completion_tokens' instead.", status=400), "Hi.")
    assert complete(llm)["reply"] == "Hi."
    assert "max_tokens" not in server.requests[1]


@pytest.mark.parametrize(
    ("reply", "said"),
    [
        (Reply("model 'x' not found", status=404), "model 'x' not found"),
        (Reply("slow down", status=429), "HTTP 429"),
        (Reply(status=502, body="<h1>Bad gateway</h1>", content_type="text/html"), "HTTP 502"),
        (Reply(f"Wrong key {KEY[:12]}", status=401), "refused the key"),
        (Reply(f"Wrong key {KEY[:12]}", status=403), "refused the key"),
        (Reply("This model is not offered in your region", status=403), "not offered in your region"),
        (Reply(f"No quota for {KEY}", status=400), "No quota for [key]"),
        (Reply(body="[1, 2]"), "does not reply as an OpenAI-compatible server"),
        (Reply("The warranty lasts", finish=None), "broke off"),
        (Reply(""), "empty reply"),
        (Reply("", finish="content_filter"), "content filter"),
        (Reply("", reasoning="Let me see", finish="length"), "used up its tokens"),
        (Reply("<think>Let me see", finish="length"), "used up its tokens"),
        (Reply("Let me see. " * 200, finish="length"), "used up its tokens"),
        (Reply(status=400, body='[{"error": {"message": "API key not valid"}}]'), "API key not valid"),
        (Reply(body='data: {"error": {"message": "overloaded"}}\n\n', content_type="text/event-stream"), "overloaded"),
        (Reply("Hi.", prompt_tokens=4096), "cut the prompt"),
    ],
)
def test_a_failure_is_a_line_without_the_key(scripted, reply, said):
    server, llm = scripted(reply, llm_key=KEY)
    call = complete(llm)
    assert said in call["problem"]
    assert set(server.keys) == {f"Bearer {KEY}"}
    assert KEY[:12] not in repr(call)


def test_a_dead_server_is_named(settings):
    with ScriptedLLM() as server:
        llm = connect(server.settings(settings))
    assert "No language model answers at 127.0.0.1" in complete(llm)["problem"]
    with pytest.raises(ModelError, match="No language model answers"):
        llm.test_connection()


@pytest.mark.parametrize("reply", [Reply("Hi.", silence=60), Reply("word " * 200, pause=0.3)], ids=["silent", "drips"])
def test_a_slow_server_is_given_up_and_not_waited_for_again(scripted, reply):
    server, llm = scripted(reply, llm_timeout=1)
    assert "too slow" in complete(llm)["problem"]
    assert "was not asked" in complete(llm)["problem"]
    assert len(server.requests) == 1


def test_a_reply_that_runs_on_is_cut(scripted):
    call = complete(scripted("word " * 500)[1], longest=50)
    assert call["cut_short"]
    assert len(call["reply"]) < 60


def test_stop_ends_a_call_while_the_server_is_silent(scripted):
    with Outbox() as outbox, pytest.raises(StoppedError):
        complete(scripted(lambda body: outbox.stop.set() or Reply("Hi.", silence=60))[1])


def test_a_prompt_that_does_not_fit_is_not_sent(scripted):
    server, llm = scripted(llm_context=512)
    call = llm.complete("greet", [{"role": "user", "content": "가" * 200}], 100)
    assert "does not fit in 512 tokens" in call["problem"]
    assert server.requests == []


def test_thinking_without_an_opening_tag_is_read_past_and_hidden_once_known(scripted):
    _, llm = scripted("If they do not say, I reply NO_ANSWER. " * 30 + "</think>It is 24.")
    first, pieces = complete(llm, longest=50), []
    assert (first["reply"], first["cut_short"]) == ("It is 24.", False)
    complete(llm, pieces.append)
    assert "".join(pieces) == "It is 24."


@pytest.mark.parametrize(
    ("abilities", "reply"), [(["completion", "thinking"], "It is 24."), (["completion"], "Hm. Hm.")]
)
def test_an_ollama_model_that_can_think_is_read_past_its_thinking_though_told_not_to(scripted, abilities, reply):
    server, llm = scripted("Hm. " * 100 + "</think>It is 24.")
    server.as_ollama().pages["/api/show"] = lambda body: [{"capabilities": abilities}]
    assert complete(llm, longest=20)["reply"].startswith(reply)


def test_a_plan_with_few_tokens_a_minute_is_asked_for_few(scripted):
    def on_a_free_plan(body):
        refusal = f"Request too large on tokens per minute (TPM): Limit 6000, Requested {body['max_tokens']}"
        return Reply(refusal, status=413) if body["max_tokens"] > 6000 else "OK"

    server, llm = scripted(on_a_free_plan, llm_context=16384)
    assert [complete(llm, longest=20)["reply"] for _ in range(2)] == ["OK", "OK"]
    assert [request["max_tokens"] < 1500 for request in server.requests] == [False, True, True]
    assert llm.context == 6000


def test_a_model_that_stops_thinking_is_still_heard(scripted):
    _, llm = scripted("Hm.</think>One.", "Two.")
    assert [complete(llm)["reply"] for _ in range(2)] == ["One.", "Two."]


def test_a_model_that_thinks_is_not_held_to_temperature_zero(scripted):
    server, llm = scripted(Reply("Hi.", reasoning="Hm."), llm_context=128_000)
    complete(llm), complete(llm)
    assert [request.get("temperature") for request in server.requests] == [0, None]
    assert server.requests[0]["max_tokens"] > 8000


def test_a_reply_in_typed_parts_is_read(scripted):
    parts = [{"type": "thinking", "thinking": [{"type": "text", "text": "Hm."}]}, {"type": "text", "text": "Hi."}]
    body = f"data: {json.dumps({'choices': [{'delta': {'content': parts}}]})}\n\ndata: [DONE]\n\n"
    call = complete(scripted(Reply(body=body, content_type="text/event-stream"))[1])
    assert (call["reply"], call["problem"]) == ("Hi.", None)


@pytest.mark.parametrize(("finish", "is_cut"), [("content_filter", True), ("length", True), ("eos", False)])
def test_a_reply_that_did_not_end_by_itself_is_cut_short(scripted, finish, is_cut):
    assert complete(scripted(Reply("It covers the motor", finish=finish))[1])["cut_short"] == is_cut


@pytest.mark.parametrize("counted", [4096, 4095, 2050, 2051, 512, 1024, 2048, 7000])
def test_the_counts_at_which_ollama_cuts_are_noticed_and_honest_ones_are_not(scripted, counted):
    _, llm = scripted(Reply("Hi.", prompt_tokens=counted), llm_context=32768)
    call = llm.complete("greet", [{"role": "user", "content": "가" * 4500}], 100)
    assert bool(call["problem"]) == (counted in (4096, 4095, 2050, 2051))


def test_a_busy_server_is_asked_again_unless_it_wants_a_long_wait(scripted):
    assert complete(scripted(Reply(status=429), Reply(status=503), "Hi.")[1])["reply"] == "Hi."
    assert complete(scripted(Reply(status=529), "Hi.")[1])["reply"] == "Hi."
    assert "HTTP 429" in complete(scripted(Reply(status=429, retry_after=600), "Hi.")[1])["problem"]


def test_json_is_asked_for_in_the_strictest_way_that_the_server_takes(scripted):
    refusal = Reply("This response_format type is unavailable", status=400)
    server, llm = scripted(refusal, refusal, 'Here:\n```json\n{"parts": ["a {b}"]}\n```')
    for _ in range(2):
        assert json_in(llm.complete("plan", HELLO, 500, schema={"type": "object"})["reply"]) == {"parts": ["a {b}"]}
    formats = [request.get("response_format", {}).get("type") for request in server.requests]
    assert formats == ["json_schema", "json_object", None, None]
    assert [json_in(reply) for reply in ("No.", '{"cut": ', "[1]")] == [None] * 3


def test_nothing_of_another_openai_account_or_of_this_machine_is_sent(scripted, monkeypatch):
    for name in ("API_KEY", "ADMIN_KEY", "ORG_ID", "PROJECT_ID"):
        monkeypatch.setenv(f"OPENAI_{name}", "private")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Token: private")
    server, llm = scripted()
    assert complete(llm)["problem"] is None
    assert {name.lower() for name in server.headers[0]} == {
        "host",
        "accept",
        "content-type",
        "content-length",
        "user-agent",
    }


def test_a_password_in_the_address_is_sent_and_never_shown(settings):
    with ScriptedLLM() as server:
        call = complete(connect(server.settings(settings, llm_url=server.url.replace("//", "//me:word@"))))
    assert server.keys == ["Basic bWU6d29yZA=="]
    assert "word" not in repr(call)
