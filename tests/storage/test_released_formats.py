"""The library and the backup that each release made, with `format*/make.py`, open whole and are renewed."""

import json
import shutil
import sqlite3
import threading
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import pytest

from pipeline.evaluation.marks import marked_cases
from pipeline.evaluation.store import Evaluations
from pipeline.language.passages import in_context
from pipeline.library.backup import restore
from pipeline.readers import formats, isolation
from pipeline.session import Session
from pipeline.storage.database import FILE_NAME
from pipeline.storage.preferences import read_preferences
from pipeline.ui.trace import comparison, overview, timeline
from pipeline.ui.trace.shape import shape_of
from tests.graph.world import WEB, open_session, web  # noqa: F401

WEB_PAUSE, STEP_PAUSE = 6, 7
LABELS = "id, name, trust, valid_until, collection, stored_at"


@pytest.fixture(autouse=True)
def newer_readers(monkeypatch):
    monkeypatch.setattr(formats, "VERSION", formats.VERSION + 1)


@pytest.fixture(params=["format3", "format9"])
def made(request):
    return Path(__file__).with_name(request.param)


@pytest.fixture
def old(tmp_path, made):
    """The record as it was made."""
    shutil.unpack_archive(made / "home.zip", tmp_path / "as made")
    with closing(sqlite3.connect(tmp_path / "as made" / FILE_NAME)) as connection:
        yield connection


@pytest.fixture
def session(request, made, settings, open_session):  # noqa: F811
    if getattr(request, "param", "library") == "library":
        shutil.unpack_archive(made / "home.zip", settings.home)
    else:
        restore(settings.home, made / "backup.zip")
    return open_session(web="ask")


def assert_whole(session, old):
    labels = [tuple(getattr(each, key) for key in LABELS.split(", ")) for each in session.library.documents()]
    assert sorted(labels) == old.execute(f"SELECT {LABELS} FROM documents ORDER BY id").fetchall()
    dates = {(each.name, each.date, each.date_from) for each in session.library.documents()}
    assert dates >= set(old.execute("SELECT name, date, date_from FROM documents WHERE date NOT NULL"))
    assert session.library.web_forbidden({"collections": ["HR"]}) == "HR"
    assert read_preferences(session.parts.database) == {"threshold": "0.45"}
    scopes = {chat.id: chat.scope for chat in session.chats.recent() + session.chats.recent(of_programs=True)}
    assert scopes == {number: json.loads(scope) for number, scope in old.execute("SELECT id, scope FROM chats")}
    for number, *stored in old.execute("SELECT id, query, status, response, rerun_of FROM turns"):
        turn = session.chats.turn(number)
        assert [turn.query, turn.status, turn.response, turn.rerun_of] == stored
        quotes = old.execute("SELECT quote FROM citations WHERE turn_id = ? ORDER BY number", [number])
        assert [each["quote"] for each in turn.citations] == [quote for (quote,) in quotes]
        assert all(session.library.original_of(each["passage"]) for each in turn.citations + turn.closest)
        assert [step.node for step in turn.steps[:1]] == ["resolve_query"]
        assert len(turn.steps) == old.execute("SELECT count(*) FROM steps WHERE turn_id = ?", [number]).fetchone()[0]


@pytest.mark.parametrize("session", ["library", "backup"], indirect=True)
def test_it_is_whole_before_and_after_it_is_renewed(session, old):
    library = session.library
    assert_whole(session, old)
    library.wait_until_indexed()
    assert_whole(session, old)
    assert (library.unindexed_count(), library.index_progress().stage) == (0, "")
    (found,) = library.passages(dict(library.keyword_search("gym", 1)))
    assert "day pass" in found["text"]
    assert list(dict(library.vector_search(in_context(found), 1))) == [found["id"]]
    assert [each.name for each in library.documents() if each.outdated] == ["vault.pdf"]
    assert library.text("vault.pdf") == "The vault opens at nine."


@pytest.mark.parametrize("made", ["format3"], indirect=True)
def test_what_format_3_misread_is_read_again(session):
    assert "$251" in session.library.text("gym_prices.html") and session.library.keyword_search("gym", 5) == []
    session.library.wait_until_indexed()
    assert "$251" not in session.library.text("gym_prices.html")


@pytest.mark.parametrize("made", ["format9"], indirect=True)
def test_format_9_keeps_its_marks_evaluations_and_order_of_versions_and_gains_dates(session):
    session.library.wait_until_indexed()
    (case,) = marked_cases(session)
    assert (case.question, case.history[0]["content"]) == (
        "And the carbon one?",
        "How often do I replace the HEPA filter?",
    )
    (kept,) = Evaluations(session).all()
    assert (kept.name, kept.threshold, kept.uses_web, kept.model) == ("warranty", 0.45, False, None)
    assert [each.case for each in Evaluations(session).results(kept.id)] == Evaluations(session).cases(kept.id) != []
    assert [each.client for each in session.chats.recent(of_programs=True)] == ["HTTP"]
    assert session.ask("When is it that the pool opens?").citations[0]["quote"] == "The pool opens at seven."
    assert session.library.documents({"documents": ["2025-12-11.md"]})[0].date == "2025-12-11"


def test_it_answers_while_it_is_being_renewed(session, monkeypatch):
    reached, gate, read = threading.Event(), threading.Event(), isolation.read_document

    def held(*arguments):
        reached.set()
        gate.wait(60)
        return read(*arguments)

    monkeypatch.setattr(isolation, "read_document", held)
    session.library.start_indexing()
    assert reached.wait(60)
    try:
        assert "24 months" in session.ask("How long is the warranty on the Breeze 300?").response
        assert session.library.index_progress().stage == "embedding"
    finally:
        gate.set()


def test_its_pauses_go_on_after_it_is_renewed(session, web):  # noqa: F811
    session.library.wait_until_indexed()
    session.step(STEP_PAUSE, to_end=True)
    assert "27 days" in session.wait(STEP_PAUSE).response
    session.allow_web(WEB_PAUSE, WEB)
    assert (session.wait(WEB_PAUSE).route, web.queries) == ("web", [WEB])


@pytest.mark.models
@pytest.mark.parametrize("made", ["format3"], indirect=True)
def test_the_real_models_answer_from_it_across_languages(made, settings, real_models):
    shutil.unpack_archive(made / "home.zip", settings.home)
    with closing(Session(replace(settings, web="off"), real_models)) as session:
        assert session.library.catch_up(600)
        hits = session.library.passages(dict(session.library.vector_search("직원의 유급 휴가는 며칠인가요?", 3)))
        assert any("27 days" in each["text"] for each in hits)
        assert "24 months" in session.ask("How long is the warranty on the Breeze 300?").response


def test_every_stored_run_can_be_traced_rerun_and_compared(session, old):
    for (number,) in old.execute("SELECT id FROM turns"):
        turn = session.chats.turn(number)
        drawn = "".join([overview.waterfall(turn), *timeline.entries(turn, shape_of(session))])
        assert all(step.node in drawn for step in turn.steps)
        rerun = session.wait(session.rerun(number, len(turn.steps) - 1, {"web_mode": "off"}).id)
        assert (rerun.status, rerun.query) == ("done", turn.query)
        assert rerun.settings["threshold"] == (turn.settings | turn.state).get("threshold", 0.5)
        assert "Web search" in comparison.compared(turn, rerun, comparison.run_names(session.chats.family(number)))
