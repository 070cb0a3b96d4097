"""A trace lists every request of its run, however the run ends, and Stop ends them."""

import socket
import threading
from contextlib import closing
from functools import partial

import numpy as np
import pytest

from pipeline.graph import nodes
from pipeline.library.chroma_server import ChromaServer
from pipeline.models import llm_server
from pipeline.models.llm_server import Server as ModelServer
from pipeline.outgoing import Outbox, StoppedError
from tests.answers.scripted_llm import Reply, ScriptedLLM
from tests.graph.world import GATE, LOCAL, WEB, say, until
from tests.library.support import files_holding
from tests.web.loopback import HANG, Response, Server


def sent(turn):
    return [each["sent"] for each in turn.disclosures]


def hosted(assistant, server, **changes):
    assistant.apply(server.settings(assistant.settings, **changes))
    assistant.llm.is_on_this_machine = False


def wait_for_stopped_work():
    for thread in threading.enumerate():
        if thread.name in ("glassrag-turn", "glassrag-web"):
            thread.join(3)


def test_after_stop_during_a_search_no_page_is_downloaded(assistant, chat, web):
    web.gate.clear()
    turn = assistant.send(chat.id, WEB)
    until(lambda: web.queries)
    assistant.stop(turn.id)
    assert say(assistant, chat, LOCAL).route == "local"
    web.gate.set()
    wait_for_stopped_work()
    stopped = assistant.chats.turn(turn.id)
    assert (stopped.steps[-1].status, sent(stopped), len(web.requests)) == ("stopped", [WEB], 1)


def test_a_run_stopped_during_downloads_lists_each_redirect(assistant, chat, web):
    web.routes |= {"/page/Otters": Response(status=302, headers={"Location": "/slow"}), "/slow": HANG}
    turn = assistant.send(chat.id, WEB)
    until(lambda: len(web.requests) == 3)
    assistant.stop(turn.id)
    assert sent(assistant.wait(turn.id)) == [WEB, web.page_url("Otters"), f"{web.url}/slow"]


def test_a_stop_by_another_process_lets_nothing_more_leave(assistant, chat, web, open_assistant):
    web.gate.clear()
    turn = assistant.send(chat.id, WEB)
    until(lambda: web.queries)
    open_assistant().stop(turn.id)
    web.gate.set()
    assert (sent(assistant.wait(turn.id)), len(web.requests)) == ([WEB], 1)


def test_a_stopped_run_frees_its_chat_although_its_node_is_stuck(assistant, chat):
    assistant.models.judge.hold()
    turn = assistant.send(chat.id, LOCAL)
    assert assistant.models.judge.reached.wait(60)
    assistant.stop(turn.id)
    assert say(assistant, chat, "Hello").status == "done"
    assert not assistant.models.judge.gate.is_set()


@pytest.mark.parametrize(
    ("service", "unanswered"),
    [
        ("searxng_url", b"GET /search"),
        ("llm_url", b"GET /api/ps"),
        ("llm_url", b"POST /api/generate"),
        ("llm_url", b"POST /v1/chat"),
        ("chroma", b"/query"),
    ],
)
def test_stop_hangs_up_on_a_silent_server(assistant, chat, service, unanswered, monkeypatch, tmp_path):
    monkeypatch.setattr(llm_server, "CONNECT_SECONDS", 600)
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.settimeout(60)
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        if service == "chroma":
            chroma = ChromaServer(url, tmp_path)
            monkeypatch.setattr(chroma, "_call", partial(chroma._call, seconds=600))
            monkeypatch.setattr(assistant.library, "vector_search", lambda *given: chroma.nearest("a", np.ones(1), 1))
        else:
            assistant.choose(**{service: url}, llm_model="any")
        turn = assistant.send(chat.id, WEB if service == "searxng_url" else LOCAL)
        while unanswered not in (connection := listener.accept()[0]).recv(65_536):
            connection.sendall(Response({"models": [], "id": "one"}).encoded())  # an idle Ollama, or a collection
            connection.close()
        assistant.stop(turn.id)
        with connection:
            connection.settimeout(8)  # sooner than the request would time out by itself
            assert b"HTTP/1.1" not in b"".join(iter(lambda: connection.recv(65_536), b""))


def test_a_run_that_fails_after_a_search_lists_it(assistant, chat, web, monkeypatch):
    monkeypatch.setattr(nodes, "rank_pages", lambda *given: 1 / 0)
    turn = say(assistant, chat, WEB)
    assert (turn.status, sent(turn)) == ("failed", [WEB, web.page_url("Otters")])


def test_each_try_of_a_prompt_is_listed(assistant, chat):
    with ScriptedLLM(Reply(status=503), "The kettle warranty lasts 24 months. [1]") as server:
        hosted(assistant, server)
        turn = say(assistant, chat, LOCAL)
    assert len(server.requests) > 1
    assert sent(turn) == ["\n\n".join(each["content"] for each in body["messages"]) for body in server.requests]


@pytest.mark.parametrize(("question", "role"), [(GATE, "judge"), (GATE, "writer"), ("Summarise gate.txt", "writer")])
def test_a_stopped_step_lists_its_prompt_until_the_document_is_removed(assistant, chat, question, role):
    with ScriptedLLM(Reply(silence=60)) as server:
        hosted(assistant, server, llm_role=role)
        turn = assistant.send(chat.id, question)
        until(lambda: server.requests)
        assistant.stop(turn.id)
    [prompt] = sent(assistant.wait(turn.id))
    assert "zephyrine" in prompt and prompt == "\n\n".join(each["content"] for each in server.requests[0]["messages"])
    assistant.remove_document("gate.txt")
    assert files_holding(assistant.settings.home, "zephyrine") == []


def test_a_turn_that_starts_again_still_lists_what_it_had_sent(assistant, chat):
    with ScriptedLLM("NO_ANSWER") as server:
        assistant.choose(web="ask")
        hosted(assistant, server, llm_role="judge")
        turn = say(assistant, chat, LOCAL)
        assert turn.pause and turn.disclosures
        assistant.remove_document("manual.txt", keep_quotations=True)
        assistant.skip_web(turn.id)
        turn = assistant.wait(turn.id)
    assert len(turn.disclosures) == len(server.requests)
    assert "24 months" not in str(turn.disclosures)


def test_a_model_server_elsewhere_is_listed_even_when_only_asked_about_itself():
    with ScriptedLLM() as script, Outbox() as outbox:
        server = ModelServer(script.url)
        server.models()
        server.address.is_on_this_machine = False
        server.models()
    assert [each["sent"] for each in outbox.sent] == ["GET /v1/models"]


def test_a_chroma_server_is_listed_without_its_password_and_hears_nothing_after_stop(tmp_path):
    with Server() as server, Outbox() as outbox:
        server.respond = lambda request: Response({"id": "one", "ids": [["7"]], "distances": [[0.5]]})
        with closing(ChromaServer(server.url.replace("//", "//ann:secret@"), tmp_path)) as chroma:
            chroma.nearest("build", np.array([0.25]), 1)
            outbox.stop.set()
            with pytest.raises(StoppedError):
                chroma.nearest("build", np.array([0.25]), 1)
    assert [each["to"] for each in outbox.sent] == [server.url.removeprefix("http://")] * len(server.requests)
    assert "[[0.25]]" in outbox.sent[-1]["sent"] and "secret" not in str(outbox.sent)
