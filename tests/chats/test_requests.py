"""A trace lists every request of its run, however the run ends, and Stop ends them."""

import socket
import threading
from contextlib import closing
from functools import partial

import numpy as np
import pytest

from pipeline.graph import nodes
from pipeline.library.indexing.chroma_server import ChromaServer
from pipeline.llm.server import Server as ModelServer
from pipeline.outgoing import Outbox, StoppedError
from tests.answers.scripted_llm import Reply, ScriptedLLM
from tests.graph.world import GATE, LOCAL, WEB, say, until
from tests.library.support import files_holding
from tests.web.loopback import HANG, Response, Server


def sent(turn):
    return [each["sent"] for each in turn.disclosures]


def hosted(session, server, **changes):
    session.parts.apply(server.settings(session.settings, **changes))
    session.llm.is_on_this_machine = False


def wait_for_stopped_work():
    for thread in threading.enumerate():
        if thread.name in ("glassrag-turn", "glassrag-web"):
            thread.join(3)


def test_after_stop_during_a_search_no_page_is_downloaded(session, chat, web):
    web.gate.clear()
    turn = session.send(chat.id, WEB)
    until(lambda: web.queries)
    session.stop(turn.id)
    assert say(session, chat, LOCAL).route == "local"
    web.gate.set()
    wait_for_stopped_work()
    stopped = session.chats.turn(turn.id)
    assert (stopped.steps[-1].status, sent(stopped), len(web.requests)) == ("stopped", [WEB], 1)


def test_a_run_stopped_during_downloads_lists_each_redirect(session, chat, web):
    web.routes |= {"/page/Otters": Response(status=302, headers={"Location": "/slow"}), "/slow": HANG}
    turn = session.send(chat.id, WEB)
    until(lambda: len(web.requests) == 3)
    session.stop(turn.id)
    assert sent(session.wait(turn.id)) == [WEB, web.page_url("Otters"), f"{web.url}/slow"]


def test_a_stop_by_another_process_lets_nothing_more_leave(session, chat, web, open_session):
    web.gate.clear()
    turn = session.send(chat.id, WEB)
    until(lambda: web.queries)
    open_session().stop(turn.id)
    web.gate.set()
    assert (sent(session.wait(turn.id)), len(web.requests)) == ([WEB], 1)


def test_a_stopped_run_frees_its_chat_although_its_node_is_stuck(session, chat):
    session.parts.models.sifter.hold()
    turn = session.send(chat.id, LOCAL)
    assert session.parts.models.sifter.reached.wait(60)
    session.stop(turn.id)
    assert say(session, chat, "Hello").status == "done"
    assert not session.parts.models.sifter.gate.is_set()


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
def test_stop_hangs_up_on_a_silent_server(session, chat, service, unanswered, monkeypatch, tmp_path):
    monkeypatch.setattr("pipeline.llm.server.CONNECT_SECONDS", 600)
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.settimeout(60)
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        if service == "chroma":
            chroma = ChromaServer(url, tmp_path)
            monkeypatch.setattr(chroma, "_call", partial(chroma._call, seconds=600))
            monkeypatch.setattr(session.library, "vector_search", lambda *given: chroma.nearest("a", np.ones(1), 1))
        else:
            session.choose(**{service: url}, llm_model="any")
        turn = session.send(chat.id, WEB if service == "searxng_url" else LOCAL)
        while unanswered not in (connection := listener.accept()[0]).recv(65_536):
            connection.sendall(Response({"models": [], "id": "one"}).encoded())  # an idle Ollama, or a collection
            connection.close()
        session.stop(turn.id)
        with connection:
            connection.settimeout(8)  # sooner than the request would time out by itself
            assert b"HTTP/1.1" not in b"".join(iter(lambda: connection.recv(65_536), b""))


def test_a_run_that_fails_after_a_search_lists_it(session, chat, web, monkeypatch):
    monkeypatch.setattr(nodes, "rank_pages", lambda *given: 1 / 0)
    turn = say(session, chat, WEB)
    assert (turn.status, sent(turn)) == ("failed", [WEB, web.page_url("Otters")])


def test_each_try_of_a_prompt_is_listed(session, chat):
    with ScriptedLLM(Reply(status=503), "The kettle warranty lasts 24 months. [1]") as server:
        hosted(session, server)
        turn = say(session, chat, LOCAL)
    assert len(server.requests) > 1
    assert sent(turn) == ["\n\n".join(each["content"] for each in body["messages"]) for body in server.requests]


@pytest.mark.parametrize(("question", "role"), [(GATE, "judge"), (GATE, "writer"), ("Summarise gate.txt", "writer")])
def test_a_stopped_step_lists_its_prompt_until_the_document_is_removed(session, chat, question, role):
    with ScriptedLLM(Reply(silence=60)) as server:
        hosted(session, server, llm_role=role)
        turn = session.send(chat.id, question)
        until(lambda: server.requests)
        session.stop(turn.id)
    [prompt] = sent(session.wait(turn.id))
    assert "zephyrine" in prompt and prompt == "\n\n".join(each["content"] for each in server.requests[0]["messages"])
    session.remove(["gate.txt"])
    assert files_holding(session.settings.home, "zephyrine") == []


def test_a_turn_that_starts_again_still_lists_what_it_had_sent(session, chat):
    with ScriptedLLM("NO_ANSWER") as server:
        session.choose(web="ask")
        hosted(session, server, llm_role="judge")
        turn = say(session, chat, LOCAL)
        assert turn.pause and turn.disclosures
        session.remove(["manual.txt"], keep_quotations=True)
        session.skip_web(turn.id)
        turn = session.wait(turn.id)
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
