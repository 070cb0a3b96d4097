import json
import threading

import pytest

from pipeline.errors import ModelError
from pipeline.models.llm import connect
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


def test_models_are_listed_and_tried_also_without_v1_in_the_address(settings):
    with ScriptedLLM() as server:
        llm = connect(server.settings(settings, llm_url=server.url.removesuffix("/v1")))
        assert llm.list_models() == ["another", "scripted"]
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
        (Reply(f"No quota for {KEY}", status=400), "No quota for [key]"),
        (Reply(body="[1, 2]"), "does not reply as an OpenAI-compatible server"),
        (Reply("The warranty lasts", finish=None), "broke off"),
        (Reply(""), "empty reply"),
        (Reply("Hi.", prompt_tokens=4096), "cut the prompt"),
    ],
)
def test_a_failure_is_a_line_without_the_key(scripted, reply, said):
    server, llm = scripted(reply, llm_key=KEY)
    call = complete(llm)
    assert said in call["problem"]
    assert server.keys == [f"Bearer {KEY}"]
    assert KEY[:12] not in repr(call)


def test_a_dead_server_is_named(settings):
    with ScriptedLLM() as server:
        llm = connect(server.settings(settings))
    assert "No language model answers at 127.0.0.1" in complete(llm)["problem"]
    with pytest.raises(ModelError, match="No language model answers"):
        llm.list_models()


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


def test_the_listener_can_end_a_call_while_the_server_is_silent(scripted):
    def stop(piece):
        raise InterruptedError

    with pytest.raises(InterruptedError):
        complete(scripted(Reply("Hi.", silence=60))[1], stop)


def test_a_prompt_that_does_not_fit_is_not_sent(scripted):
    server, llm = scripted(llm_context=512)
    call = llm.complete("greet", [{"role": "user", "content": "가" * 200}], 100)
    assert "GLASSRAG_LLM_CONTEXT" in call["problem"]
    assert server.requests == []
