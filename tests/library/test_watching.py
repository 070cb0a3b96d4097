"""The watcher's steps are taken by hand, on a clock of the test's own."""

import random
import shutil
import sys
import threading
from pathlib import Path

import pytest

from pipeline.chats.erasure import keep_quotations
from pipeline.errors import ModelError
from pipeline.evaluation.marks import set_mark
from pipeline.library import backup, history, originals
from pipeline.library.adding import intake
from pipeline.library.following import deleted_files, syncing, waiting, watching
from tests.graph.world import DOCUMENTS, GATE, open_session, say, until, web  # noqa: F401
from tests.library.support import files_holding, outcomes, texts, write

FOLDER = Path("folder")


class Watched:
    """Without the system's reports, so every change is found by a scan."""

    def __init__(self, session):
        self.session, self.library, self.now = session, session.library, 0
        self.restart()

    def restart(self):
        self.watcher = watching.Watcher(lambda: self.library, keep_quotations, threading.Event())

    def wait(self, seconds=60):
        results = []
        for _ in range(0, seconds, 5):
            self.now += 5
            results += self.watcher.step(self.now)
        return [each for each in outcomes(results) if each[1] != "unchanged"]

    def document(self, name):
        return self.library.documents({"documents": [name]})[0]


@pytest.fixture
def watched(open_session):  # noqa: F811
    session = open_session()
    write("folder/gate.txt", DOCUMENTS["gate.txt"])
    write("folder/sub/b.txt", "Bravo text.")
    session.sync(FOLDER)
    return Watched(session)


def test_changes_from_before_it_started_are_taken_in_and_no_other_file_is_read(watched, monkeypatch):
    watched.library.sync(FOLDER, {"collection": "HR"})
    write("folder/sub/b.txt", "Bravo changed.")
    write("folder/new/c.txt", "Charlie.")
    for scratch in ("~$c.docx", ".git/d.txt", "c.pdf.crdownload", "env/pyvenv.cfg", "env/e.txt"):
        write(FOLDER / scratch, "Scratch.")
    read, digest = [], originals.digest
    monkeypatch.setattr(originals, "digest", lambda path: read.append(path.name) or digest(path))
    assert watched.wait() == [("new/c.txt", "added"), ("sub/b.txt", "updated")]
    assert ("gate.txt" in read, watched.document("new/c.txt").collection, watched.library.failures()) == (
        False,
        "HR",
        [],
    )
    read.clear()
    watched.restart()
    assert (watched.wait(), read) == ([], [])
    assert [each.cause for each in history.events(watched.library.database, 2)] == ["watcher"] * 2


def test_a_file_waits_while_it_grows_and_holds_no_other_back_for_long(watched):
    write("folder/done.txt", "Done.")
    taken = []
    for part in range(12):
        with Path("folder/slow.txt").open("a") as file:
            file.write(f"Part {part}. ")
        taken += watched.wait(5)
    assert (taken, watched.wait()) == ([("done.txt", "added")], [("slow.txt", "added")])
    assert watched.library.text("slow.txt").endswith("Part 11.")


def test_a_file_that_is_written_again_while_it_is_read_waits(watched, monkeypatch):
    write("folder/sub/b.txt", "Half")
    read = intake.read_document
    with monkeypatch.context() as patched:
        patched.setattr(intake, "read_document", lambda *a: (write("folder/sub/b.txt", "Half and whole."), read(*a))[1])
        assert watched.wait(15) == []
    assert (watched.wait(), watched.library.text("sub/b.txt")) == ([("sub/b.txt", "updated")], "Half and whole.")


def test_a_save_by_renaming_is_an_update_and_a_move_is_listed_once(watched):
    Path("folder/gate.txt").rename("folder/gate.txt~")
    assert watched.wait(10) == []
    write("folder/.tmp", "The gate code is 9999.").rename("folder/gate.txt")
    Path("folder/sub").rename("folder/other")
    assert watched.wait() == [("gate.txt", "updated"), ("other/b.txt", "updated")]
    assert [each.id for each in watched.library.documents()] == [1, 2]


@pytest.mark.parametrize("how", ["renamed", "an empty mount point", "within another"])
def test_a_missing_folder_removes_nothing_and_is_watched_when_it_is_back(watched, how):
    if how == "within another":
        write("outer.txt", "Outer.")
        watched.library.sync(Path())
    before = texts(watched.library)
    watched.wait()
    FOLDER.rename(".away")
    if how == "an empty mount point":
        FOLDER.mkdir()
    assert (watched.wait(), texts(watched.library)) == ([], before)
    write(".away/new.txt", "New.")
    shutil.rmtree(FOLDER, ignore_errors=True)
    Path(".away").rename(FOLDER)
    assert watched.wait() == [("new.txt", "added")]


def test_a_deleted_file_stays_in_the_chats_and_comes_back_with_its_labels(watched, settings):
    session, library = watched.session, watched.library
    library.edit(["gate.txt"], {"collection": "Secret", "trust": "high"})
    turn = say(session, session.chats.create(), GATE)
    Path("folder/gate.txt").rename("bin.txt")
    assert watched.wait() == [("gate.txt", "removed")]
    assert "4417" in session.chats.turn(turn.id).response
    assert list(deleted_files.still_in_chats(library.database).values()) == ["gate.txt"]
    Path("bin.txt").rename("folder/back.txt")
    assert watched.wait() == [("back.txt", "added")]
    assert (watched.document("back.txt").collection, watched.document("back.txt").trust) == ("Secret", "high")
    session.remove(["back.txt"])
    assert files_holding(settings.home, "zephyrine") == []


@pytest.mark.parametrize("by", ["the button", "a sync"])
def test_the_user_can_erase_what_the_watcher_left_in_the_chats(watched, settings, by):
    session = watched.session
    say(session, session.chats.create(), GATE)
    Path("folder/gate.txt").unlink()
    watched.wait()
    session.erase_quotations_of_deleted_files() if by == "the button" else session.sync(FOLDER)
    assert (files_holding(settings.home, "zephyrine"), deleted_files.still_in_chats(session.library.database)) == (
        [],
        {},
    )


def test_a_document_that_the_user_has_marked_stays_until_a_sync_but_is_not_answered_from(watched):
    session = watched.session
    set_mark(session, say(session, session.chats.create(), GATE).id, True)
    Path("folder/gate.txt").unlink()
    assert watched.wait(120) == []
    told, before = history.events(session.library.database, 2)
    assert (told.name, "It stays" in told.message, before.cause) == ("gate.txt", True, "sync")
    assert "4417" not in session.ask(GATE, web_mode="off").response
    write("folder/gate.txt", DOCUMENTS["gate.txt"])
    watched.wait()
    assert "4417" in session.ask(GATE).response
    Path("folder/gate.txt").unlink()
    watched.wait()
    assert ("gate.txt", "removed") in outcomes(session.sync(FOLDER))
    write("folder/gate.txt", DOCUMENTS["gate.txt"])
    assert (watched.wait(), watched.document("gate.txt").valid_until) == ([("gate.txt", "added")], None)


def test_what_the_user_removed_stays_out_though_its_file_goes_and_comes_back_edited(watched):
    watched.session.remove(["gate.txt"])
    assert watched.wait() == []
    Path("folder/gate.txt").unlink()
    watched.wait()
    write("folder/gate.txt", "The gate code is 9999.")
    assert watched.wait() == []


def test_what_a_backup_brings_back_is_not_removed_again(watched, settings):
    backup.back_up(watched.library.database, Path("all.zip"))
    Path("folder/gate.txt").unlink()
    assert watched.wait() == [("gate.txt", "removed")]
    backup.restore(settings.home, Path("all.zip"), replace=True)
    assert (watched.wait(), "gate.txt" in texts(watched.library)) == ([], True)
    Path("folder/sub/b.txt").rename("folder/sub/b.txt~")
    write("folder/c.txt", "Charlie.")
    assert ("sub/b.txt", "removed") in watched.wait()


def test_a_bad_file_fails_once_and_one_that_lacked_a_model_is_tried_again(watched, monkeypatch):
    def offline(texts):
        raise ModelError("No connection.")

    write("folder/bad.json", "")
    assert watched.wait(120) == [("bad.json", "failed")]
    write("folder/good.txt", "Good.")
    with monkeypatch.context() as patched:
        patched.setattr(watched.session.parts.models.embedder, "count_tokens", offline)
        assert watched.wait() == [("good.txt", "failed")]
    Path("folder/bad.json").unlink()
    assert (watched.wait(120), watched.library.failures()) == ([("good.txt", "added")], [])


def test_it_gives_way_to_a_sync_and_leaves_an_unfollowed_folder_alone(watched):
    write("folder/new.txt", "New.")
    with syncing.alone(watched.library.database):
        assert watched.wait() == []
    watched.library.unfollow(FOLDER)
    assert watched.wait() == []


def test_after_any_changes_the_library_holds_what_the_folder_does(watched):
    rng, names = random.Random(0), [f"folder/{place}{number}.txt" for place in ("", "sub/") for number in range(3)]
    for _ in range(12):
        for _ in range(rng.randrange(1, 4)):
            one, other = map(Path, rng.sample(names, 2))
            if not one.exists() or rng.random() < 0.4:
                write(one, f"Text {rng.randrange(8)}.")
            else:
                one.replace(other) if rng.random() < 0.6 else one.unlink()
            watched.wait(rng.choice([0, 5, 15]))
        watched.wait()
        assert set(texts(watched.library).values()) == {each.read_text() for each in FOLDER.rglob("*.txt")}


def test_the_systems_reports_are_enough_and_an_open_file_waits(watched, monkeypatch):
    for module, name, seconds in [
        (watching, "STEP_SECONDS", 0.02),
        (watching, "SCAN_SECONDS", 600),
        (waiting, "QUIET_SECONDS", 0.1),
        (waiting, "PATIENCE_SECONDS", 0.1),
    ]:
        monkeypatch.setattr(module, name, seconds)
    library, stopping = watched.library, threading.Event()
    thread = threading.Thread(target=watching.Watcher(lambda: library, None, stopping).run)
    write("folder/first.txt", "First.")
    thread.start()
    try:
        until(lambda: "first.txt" in texts(library))
        if sys.platform == "linux":  # no other system tells when a file is closed
            with Path("folder/sub/stalled.txt").open("w") as stalled:
                stalled.write("Half ")
                stalled.flush()
                write("folder/deep/er/second.txt", "Second.")
                until(lambda: "deep/er/second.txt" in texts(library))
                assert "sub/stalled.txt" not in texts(library)
                stalled.write("and whole.")
            until(lambda: texts(library).get("sub/stalled.txt") == "Half and whole.")
        shutil.copytree(FOLDER, "copy")
        shutil.rmtree(FOLDER)
        Path("copy").rename(FOLDER)
        for name in ("third.txt", "fourth.txt"):
            write(FOLDER / name, name)
            until(lambda name=name: name in texts(library))
    finally:
        stopping.set()
        thread.join()
