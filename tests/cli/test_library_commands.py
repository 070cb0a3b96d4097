import shutil
import time
from pathlib import Path

import pytest

from pipeline.cli import progress
from pipeline.models.preparation import Progress
from tests.cli.in_process import listed
from tests.fakes import FakeEmbedder
from tests.graph.world import GATE, say
from tests.library.support import RunningChroma, files_holding, write

LEAVE = "Annual leave is 20 days."


def statuses(command):
    return {line["name"]: line["status"] for line in command.lines}


def test_add_reports_each_file_and_a_bad_one_fails_alone(run, open_session):
    write("folder/hr/leave.txt", LEAVE)
    write("folder/broken.pdf", "not a PDF")
    added = run("add", "folder", "--json")
    assert (added.status, statuses(added)) == (1, {"broken.pdf": "failed", "hr/leave.txt": "added"})
    assert all(set(line) == {"name", "status", "message"} for line in added.lines)
    assert open_session().library.index_progress().stage == ""
    assert "damaged" in run("list", "--failed").out
    assert run("show", "hr/leave.txt").out == f"{LEAVE}\n"


def test_adding_again_changes_only_what_was_edited(run):
    write("a.txt", LEAVE)
    write("b.txt", "Parking is free.")
    assert run("add", "a.txt", "b.txt").status == 0
    write("a.txt", "Annual leave is 25 days.")
    write("other/a.txt", "Another matter.")
    again = run("add", "a.txt", "b.txt", "other/a.txt", "--json")
    assert statuses(again) == {"a.txt": "updated", "b.txt": "unchanged", "other/a.txt": "added"}
    assert "25 days" in run("ask", "How many days is annual leave?").out


def test_labels_are_given_edited_and_cleared_without_the_model(run, models):
    write("a.txt", LEAVE)
    run("add", "a.txt", "--trust", "low", "--date", "2020-01-02", "--valid-until", "2021-01-01", "--collection", "HR")
    assert run("list").out == "a.txt  (1 passage, low trust, dated 2020-01-02, expired after 2021-01-01, in HR)\n"
    assert run("edit", "a.txt", "--trust", "high", "--valid-until", "").status == 0
    labels = [listed(run)["a.txt"][key] for key in ("trust", "date", "valid_until", "collection")]
    assert (labels, models.embedder.embedded) == (["high", "2020-01-02", None, "HR"], 1)
    assert run("collection", "HR", "--web", "never").out == "HR  (1 document, never uses the web)\n"
    assert run("collection", "HR", "--web", "allowed", "--json").lines[0]["never_web"] is False


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["add", "nothing.txt"], "No such file"),
        (["add", ""], "empty"),
        (["add", "empty"], "no files"),
        (["add", "a.txt", "--date", "31/12/2024"], "YYYY-MM-DD"),
        (["add", "a.txt", "--trust", "total"], "invalid choice"),
        (["edit", "a.txt"], "what to change"),
        (["show", "nothing.txt"], "no document named"),
        (["remove", "a.txt", "nothing.txt"], "no document named"),
        (["sync", "nowhere"], "Nothing was removed"),
        (["sync", "a.txt"], "not a folder"),
        (["collection", "Nothing"], "no collection"),
        (["collection", "Misspelt", "--web", "never"], "no collection"),
        (["backup", "a.txt"], "already exists"),
        (["restore", "a.txt", "--replace"], "not a Glassrag backup"),
    ],
)
def test_a_mistake_is_one_line_and_changes_nothing(run, open_session, words, cause):
    open_session().library.add([write("a.txt", LEAVE)])
    Path("empty").mkdir()
    before = listed(run)
    failed = run(*words)
    assert (failed.status != 0, failed.out, len(failed.err.splitlines())) == (True, "", 1)
    assert cause in failed.err
    assert listed(run) == before


@pytest.mark.parametrize("command", ["remove", "sync"])
@pytest.mark.parametrize("keep", [False, True])
def test_removing_tells_of_old_quotations_and_by_default_erases_them(run, open_session, settings, command, keep):
    gate = write("folder/gate.txt", "The orchard gate code is 4417 zephyrine.")
    write("folder/leave.txt", LEAVE)
    run("sync", "folder")
    app = open_session(web="off")
    chat = app.chats.create()
    assert "4417" in say(app, chat, GATE).response
    gate.unlink()
    removed = run(command, "gate.txt" if command == "remove" else "folder", *["--keep-quotations"] * keep)
    assert (removed.status, "quoted by 1 answer" in removed.err) == (0, True)
    assert bool(files_holding(settings.home, "zephyrine")) == keep
    assert "4417" not in say(app, chat, GATE).response


def test_backup_and_restore_move_documents_and_chats(run, session, chat, open_session, monkeypatch, tmp_path):
    turn = say(session, chat, GATE)
    before = listed(run)
    assert run("backup", "all.zip").status == 0
    assert "not empty" in run("restore", "all.zip").err
    monkeypatch.setenv("GLASSRAG_HOME", str(tmp_path / "moved"))
    assert run("restore", "all.zip").status == 0
    assert listed(run) == before
    assert open_session(home=tmp_path / "moved").chats.turns(chat.id, trace=True) == [turn]
    assert "4417" in run("ask", GATE).out


def test_index_rebuilds_a_lost_chroma_folder(run, settings):
    run("add", str(write("a.txt", LEAVE)))
    shutil.rmtree(settings.home / "chroma")
    assert "Indexed 1 of 1" in run("index").err
    assert list(settings.home.glob("chroma/*/chroma.sqlite3"))


def test_a_first_download_is_reported_while_files_wait_for_it(run, models, monkeypatch):
    told = []

    class Downloading(FakeEmbedder):
        def count_tokens(self, texts):
            models.progress = Progress("Downloading the model")
            deadline = time.monotonic() + 30
            while not told and time.monotonic() < deadline:
                time.sleep(0.01)
            models.progress = None
            return super().count_tokens(texts)

    models.embedder = Downloading()
    monkeypatch.setattr(progress, "PROGRESS_SECONDS", 0.01)
    monkeypatch.setattr(progress, "tell", told.append)
    run("add", str(write("a.txt", LEAVE)))
    assert told[0] == "Downloading the model"


@pytest.mark.server
def test_a_chroma_outage_is_reported_and_leaves_keyword_search(run, monkeypatch, tmp_path):
    with RunningChroma(tmp_path / "server") as server:
        monkeypatch.setenv("GLASSRAG_CHROMA_URL", server.url)
        assert run("add", str(write("a.txt", "Parking is free."))).status == 0
        server.stop()
        added = run("add", str(write("b.txt", LEAVE)))
        assert (added.status, "text is stored" in added.err, "cannot be reached" in added.err) == (1, True, True)
        asked = run("ask", "How many days is annual leave?")
        assert "20 days" in asked.out
        assert "keyword only" in asked.out + asked.err
        server.start()
        assert "Indexed 2 of 2" in run("index").err


def test_an_encoding_is_named_and_can_be_chosen(run):
    Path("a.txt").write_bytes("Гарантия два года.".encode("cp1251"))
    assert "Read as Windows-1252" in run("add", "a.txt").out
    assert run("edit", "a.txt", "--encoding", "windows-1251").status == 0
    assert run("show", "a.txt").out == "Гарантия два года.\n"
    assert "Read as KOI8-R" in run("add", "a.txt", "--encoding", "koi8-r").out
    assert "is not an encoding" in run("add", "a.txt", "--encoding", "russian").err
