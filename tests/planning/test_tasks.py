"""Comparing, showing a figure and rewriting, asked for in the chat."""

import io
from dataclasses import replace

import docx
import pytest

from pipeline.api import mcp_server
from pipeline.export.pictures import pictures_of
from pipeline.export.word import Answered, word_document
from pipeline.models import tasks
from pipeline.search.figures import figures_quoted
from pipeline.session import Session
from tests.answers.scripted_llm import ScriptedLLM
from tests.api.test_mcp import talk
from tests.comparing.leases import NEW, OLD
from tests.fakes import FakeParser
from tests.graph.world import LOCAL, add, nodes_of, say
from tests.library.support import files_holding
from tests.readers.test_pdf_figures import report


class TaskParser(FakeParser):
    """With the real model of tasks, which needs no download."""

    def parse(self, message):
        return replace(super().parse(message), task=tasks.task_of(tasks.likelihoods(message)))


@pytest.fixture(autouse=True)
def reads_tasks(monkeypatch):
    monkeypatch.setattr("tests.fakes.FakeParser", TaskParser)


@pytest.fixture
def leases(session):
    add(session, "lease-2026.md", NEW)
    add(session, "lease-2025.md", OLD)
    return session


def test_two_versions_are_found_by_their_names_or_as_the_only_ones(leases):
    for query in (
        "What changed between lease-2026.md and lease-2025.md?",
        "What changed between the two versions of the lease?",
        "What changed between the two versions?",
        "lease-2026.md에서 뭐가 바뀌었어?",
    ):
        turn = leases.ask(query)
        assert nodes_of(turn) == ["resolve_query", "compare_documents"], query
        assert [each["source"] for each in turn.citations[:2]] == ["lease-2025.md", "lease-2026.md"]
    assert "새 버전: The rent is $1,350 a month. It is due on the first working day. [2]" in turn.response
    assert all(each["quote"] in each["passage"]["text"] for each in turn.citations)


def test_what_fits_no_two_versions_is_searched_for(leases, web):
    assert "compare_documents" not in nodes_of(
        leases.ask("What changed between the 2019 and 2020 tax codes?", web_mode="off")
    )
    strangers = leases.ask("What changed between manual.txt and gate.txt?", web_mode="auto")
    assert "search_local" in nodes_of(strangers) and "almost no text in common" in strangers.response
    assert web.queries == []


def test_a_comparison_is_erased_with_either_document(leases, chat):
    assert "1,350" in say(leases, chat, "What changed between the two versions of the lease?").response
    leases.remove(["lease-2026.md"])
    assert files_holding(leases.settings.home, "1,350") == []


def test_a_figure_is_shown_by_its_number_or_subject_and_a_missing_one_is_searched_for(session):
    session.library.add_upload("fan.pdf", report())
    for query, caption in [
        ("show me fig. 2.1", "Figure 2.1: The filter"),
        ("표 3 보여줘", "Table 3. Prices of parts"),
        ("show the figure of the filter", "Figure 2.1: The filter"),
    ]:
        turn = session.ask(query)
        assert turn.response == f"{caption} [1]"
        assert [each.figure.caption for each in figures_quoted(turn.citations, session.library)] == [caption]
    for missing in ("show me figure 3", "show me the wiring diagram"):
        assert nodes_of(session.ask(missing, web_mode="off"))[1:3] == ["show_figure", "search_local"]
    rows = session.ask("Part Fan Price")
    pictures = list(pictures_of(rows.citations, session.library))
    assert [each.figure.number for each in pictures] == ["3"]
    assert len(docx.Document(io.BytesIO(word_document([Answered(rows, pictures)]))).inline_shapes) == 1

    async def conversation(client):
        said, picture = (await client.call_tool("show_figure", {"query": "figure 1"})).content
        assert (said.text, picture.mime_type) == ("fan.pdf, page 1: Figure 1. The fan", "image/png")

    talk(mcp_server.build_server(session, "http://app"), conversation)


def test_rewriting_needs_a_model_and_what_it_writes_is_reviewed(session, chat, web):
    first = say(session, chat, LOCAL)
    assert "needs a language model" in say(session, chat, "shorter").response
    mail = "MAIL\nThe kettle warranty lasts 24 months. [1] Shipping to the moon is free. [1]"
    with ScriptedLLM("The warranty lasts 36 months. [1]", mail) as server:
        session.parts.apply(server.settings(session.settings))
        wrong, sent = say(session, chat, "shorter"), say(session, chat, "write it as an email")
    assert wrong.response.startswith(first.response) and "stands as it was" in wrong.response
    assert nodes_of(sent) == ["resolve_query", "revisit", "review"] and web.queries == []
    assert sent.response.startswith("Hello,\n\nThe kettle warranty lasts 24 months. [1] (Withheld")
    assert "moon" not in sent.response and "citric" not in str(server.requests)
    assert docx.Document(io.BytesIO(word_document([Answered(sent)]))).paragraphs[0].text == LOCAL
    session.remove(["manual.txt"])
    assert files_holding(session.settings.home, "lasts 24 months") == []


@pytest.mark.models
def test_the_real_models_find_a_figure_by_its_subject_and_accept_a_translation(settings, real_models):
    session = Session(replace(settings, web="off"), real_models)
    try:
        session.library.add_upload("fan.pdf", report())
        add(session, "kettle.txt", "The kettle warranty lasts 24 months.")
        assert session.ask("Can I see the picture of the filter?").response == "Figure 2.1: The filter [1]"
        chat = session.chats.create()
        say(session, chat, LOCAL)
        with ScriptedLLM("주전자의 보증 기간은 24개월입니다. [1]") as server:
            session.parts.apply(server.settings(session.settings))
            assert say(session, chat, "in Korean, please").response == "주전자의 보증 기간은 24개월입니다. [1]"
    finally:
        session.close()
