import asyncio
import os
import sys

import pytest
from mcp import Client, StdioServerParameters

from pipeline.api import mcp_server
from pipeline.models.preparation import Progress
from pipeline.session import Session
from tests.graph.world import DOCUMENTS, LOCAL, WEB, add, until
from tests.ui.running_app import ROOT


def talk(server, conversation):
    async def connected():
        async with Client(server) as client:
            await conversation(client)

    asyncio.run(connected())


async def call(client, tool, **arguments):
    result = await client.call_tool(tool, arguments)
    assert not result.is_error, result.content
    return result.structured_content


def test_the_tools_read_the_library_and_change_nothing(session, web, monkeypatch):
    monkeypatch.setattr(mcp_server, "PAGE_CHARACTERS", 50)
    monkeypatch.setattr(mcp_server, "PAGE_DOCUMENTS", 2)
    session.choose(web="ask")
    before = session.library.documents(), session.settings

    async def conversation(client):
        tools = (await client.list_tools()).tools
        assert {each.name for each in tools} == {
            "ask",
            "search",
            "list_documents",
            "list_tables",
            "read_document",
            "find",
            "grid",
            "compare",
            "show_figure",
        }
        assert all(each.annotations.read_only_hint for each in tools)

        answer = await call(client, "ask", query=LOCAL)
        (chat,) = session.chats.recent(of_programs=True)
        assert (answer["citations"][0]["source"], answer["trace"]) == ("manual.txt", f"http://app/?chat={chat.id}")
        assert (await call(client, "ask", query=WEB))["route"] == "none"
        assert "24 months" in (await call(client, "search", query=LOCAL, k=1))["passages"][0]["text"]

        for tool, key, arguments in [
            ("list_documents", "documents", {}),
            ("read_document", "text", {"name": "manual.txt"}),
        ]:
            first = await call(client, tool, **arguments)
            rest = await call(client, tool, **arguments, offset=first["next_offset"])
            assert rest["next_offset"] is None and len(first[key] + rest[key]) == first["total"]
        assert first["text"] + rest["text"] == DOCUMENTS["manual.txt"]

        for tool, arguments, words in [
            ("read_document", {"name": "nope"}, "nope"),
            ("ask", {"query": " "}, "empty"),
            ("ask", {"query": LOCAL, "collection": "HR"}, "no argument 'collection'"),
            ("ask", {"query": LOCAL, "collections": ["RH"]}, "RH"),
            ("search", {"query": LOCAL, "documents": []}, "selects nothing"),
        ]:
            refused = await client.call_tool(tool, arguments)
            assert refused.is_error and words in refused.content[0].text

    talk(mcp_server.build_server(session, "http://app"), conversation)
    assert (session.library.documents(), session.settings) == before
    assert web.queries == []


def test_turning_the_web_off_in_the_app_holds_for_a_server_that_is_running(session, open_session, web):
    async def conversation(client):
        assert (await call(client, "ask", query=WEB))["route"] == "web"
        open_session().choose(web="off")
        assert (await call(client, "ask", query=WEB))["route"] == "none"

    talk(mcp_server.build_server(session, "http://app"), conversation)
    assert web.queries == [WEB]


def test_a_slow_question_reports_its_steps_and_that_it_is_still_at_work(session, monkeypatch):
    monkeypatch.setattr(mcp_server, "PULSE_SECONDS", 0.05)
    session.parts.models.sifter.hold()
    heard = []

    async def hear(progress, total, message):
        heard.append(message)
        if message == "Working":
            session.parts.models.sifter.gate.set()

    async def conversation(client):
        assert not (await client.call_tool("ask", {"query": LOCAL}, progress_callback=hear)).is_error

    talk(mcp_server.build_server(session, "http://app"), conversation)
    assert {"Working", "search_local"} <= set(heard)


@pytest.mark.parametrize("begins", ["before the question", "during it"])
def test_a_first_download_is_told_of_instead_of_waited_for(session, monkeypatch, begins):
    monkeypatch.setattr(mcp_server, "PULSE_SECONDS", 600 if begins == "before the question" else 0.05)
    models, download = session.parts.models, Progress("40 MB so far")
    models.sifter.hold()
    models.progress = download if begins == "before the question" else None

    async def hear(progress, total, message):
        models.progress = download

    async def conversation(client):
        reply = await client.call_tool("ask", {"query": LOCAL}, progress_callback=hear)
        assert reply.is_error and "still downloading" in reply.content[0].text and "40 MB" in reply.content[0].text
        models.progress = None
        models.sifter.gate.set()
        assert (await call(client, "ask", query=LOCAL))["route"] == "local"

    talk(mcp_server.build_server(session, "http://app"), conversation)


def test_a_cancelled_call_stops_its_run(session):
    def status():
        (chat,) = session.chats.recent(of_programs=True)
        return session.chats.turns(chat.id)[0].status

    async def conversation(client):
        session.parts.models.sifter.hold()
        asking = asyncio.create_task(call(client, "ask", query=LOCAL))
        await asyncio.to_thread(session.parts.models.sifter.reached.wait, 60)
        asking.cancel()
        await asyncio.to_thread(until, lambda: status() == "stopped")

    talk(mcp_server.build_server(session, "http://app"), conversation)


@pytest.mark.models
def test_the_command_answers_with_the_real_models(settings, real_models):
    owner = Session(settings, real_models)
    add(owner, "manual.txt", DOCUMENTS["manual.txt"])
    owner.library.wait_until_indexed()
    owner.close()

    async def conversation(client):
        assert "24 months" in (await call(client, "ask", query="How long is the kettle's warranty?"))["response"]

    environment = {**os.environ, "PYTHONPATH": str(ROOT), "GLASSRAG_WEB": "off"}
    talk(StdioServerParameters(command=sys.executable, args=["-m", "pipeline", "mcp"], env=environment), conversation)
