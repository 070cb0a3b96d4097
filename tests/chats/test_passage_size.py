"""Cutting the library again, for good or on trial."""

import subprocess
import sys
import threading
from pathlib import Path

import pytest

from pipeline.chats.choices import choices_of
from pipeline.errors import LibraryError, SettingError
from pipeline.library import wording
from pipeline.readers import isolation
from pipeline.records import WebPage
from tests.graph.world import add, say
from tests.library.support import files_holding

FILLER = " ".join(f"Shelf {number} holds plain boxes of paper for the office." for number in range(14))
STORE = f"{FILLER} The cellar alarm code is 9921 quillwort."
ALARM = "What is the cellar alarm code?"
KILLED_ON_TRIAL = """
import os, pipeline.session, tests.fakes
with pipeline.session.Session(models=tests.fakes.FakeModels()).trial({"passage_size": 50}, lambda *_: os._exit(9)):
    pass
"""


@pytest.fixture
def session(open_session):
    opened = open_session(web="off")
    add(opened, "store.txt", STORE)
    add(opened, "parts.csv", "Part,Price\nValve,4\nPump,9\n")
    opened.library.add_page(WebPage(url="https://example.org/", title="Boxes", text=FILLER.lower(), fetched_at="2026"))
    opened.library.wait_until_indexed()
    return opened


@pytest.fixture
def held_readers(monkeypatch):
    """Nothing is read until the event is set."""
    go, read = threading.Event(), isolation.read_document
    monkeypatch.setattr(isolation, "read_document", lambda *given: go.wait(60) and read(*given))
    yield go
    go.set()


def sizes(session):
    return {each.name: each.passages for each in session.library.documents()}


def test_questions_are_answered_while_it_is_cut_and_the_next_start_goes_on(session, chat, open_session, held_readers):
    before, rows = sizes(session), session.library.document_passages("parts.csv")
    cited = say(session, chat, ALARM).citations[0]
    session.choose(passage_size=50)
    assert session.library.index_progress().stage
    assert "9921" in say(session, chat, ALARM).response
    session.close()
    held_readers.set()
    later = open_session(web="off", passage_size=50)
    later.library.wait_until_indexed()
    assert [name for name, count in sizes(later).items() if count > before[name]] == [
        "Boxes (example.org)",
        "store.txt",
    ]
    assert later.library.document_passages("parts.csv") == rows
    (holder,) = later.library.passages([later.library.now_holding(cited["passage"], "The cellar alarm code is 9921")])
    assert "9921" in holder["text"]
    assert [say(later, chat, each).status for each in ("Are you sure?", "Tell me more")] == ["done", "done"]
    later.choose(passage_size=None)
    later.library.wait_until_indexed()
    assert sizes(later) == before


def test_a_rerun_searches_the_new_passages_and_says_that_the_size_differs(session, chat):
    turn = say(session, chat, ALARM)
    with pytest.raises(SettingError, match="evaluation"):
        session.rerun(turn.id, 0, {"tuning": {"passage_size": 50}})
    session.choose(passage_size=50)
    session.library.wait_until_indexed()
    again = session.wait(session.rerun(turn.id, len(turn.steps) - 1).id)
    assert choices_of(again).differences(choices_of(turn)) == ["passage_size"]
    assert len(again.citations[0]["passage"]["text"]) < len(turn.citations[0]["passage"]["text"])


def test_a_table_keeps_the_id_by_which_stored_plans_name_it(session):
    for name in ("a", "b"):
        add(session, f"{name}.md", f"{FILLER}\n\n| Part | {name} |\n|---|---|\n| Valve | 4 |\n| Pump | 9 |\n")
    before = session.library.tables()
    session.choose(passage_size=50)
    session.library.wait_until_indexed()
    assert (session.library.tables(), len(before)) == (before, 3)


def test_a_process_with_the_old_size_adds_a_file_and_does_not_undo_the_change(session, open_session):
    other = open_session(passage_size=50)
    other.library.wait_until_indexed()
    add(session, "twin.txt", f"{STORE} ")
    session.library.wait_until_indexed()
    assert sizes(session)["twin.txt"] == sizes(session)["store.txt"] > 2


def test_a_document_that_cannot_be_read_again_keeps_its_passages_and_says_so(session):
    session.library.original_path(1).unlink()
    for size, tags in ((50, ["cut at another size"]), (200, [])):
        session.choose(passage_size=size)
        session.library.wait_until_indexed()
        assert wording.cautions(session.library.documents({"documents": ["store.txt"]})[0]) == tags
        assert "9921" in session.ask(ALARM).response


def test_a_trial_leaves_the_library_alone_and_nothing_behind(session, settings):
    before, told = session.library.document_passages("store.txt"), []
    with session.trial({"passage_size": 50, "candidates": 2}, lambda *given: told.append(given)) as trial:
        turn = trial.ask(ALARM, store=True)
        assert sizes(trial)["store.txt"] > sizes(session)["store.txt"]
    assert ("9921" in turn.response, choices_of(session.chats.turn(turn.id)).tuning["passage_size"]) == (True, 50)
    assert (session.library.document_passages("store.txt"), session.settings.passage_size) == (before, 200)
    assert (list(settings.home.glob("incoming/*")), bool(told)) == ([], True)
    add(session, "later.txt", "\n\n".join([FILLER] * 9))
    assert session.library.passages([turn.citations[0]["passage"]["id"]]) == []


def test_removing_a_document_anywhere_deletes_the_trials_copy_at_once(session, open_session, settings):
    with session.trial({"passage_size": 50}) as trial:
        trial.ask(ALARM, store=True)
        open_session().remove(["store.txt"])
        assert files_holding(settings.home, "quillwort") == []
        with pytest.raises(LibraryError, match="trial copy was deleted"):
            trial.search(ALARM, 3)


def test_a_killed_trial_is_cleared_away_at_the_next_start(session, open_session, settings):
    ended = subprocess.run([sys.executable, "-c", KILLED_ON_TRIAL], cwd=Path(__file__).parents[2])
    assert (ended.returncode, len(list(settings.home.glob("incoming/*/trial")))) == (9, 1)
    open_session()
    assert list(settings.home.glob("incoming/*")) == []
