import shutil
import sqlite3
import threading
import time
import zipfile
from contextlib import closing
from pathlib import Path

import pytest

from pipeline.errors import LibraryError
from pipeline.library import erasure, originals
from pipeline.library.backup import back_up, back_up_folder, restore
from pipeline.library.indexing import indexer
from tests.fakes import FakeEmbedder
from tests.library.support import files_holding, found, table, texts, write

FACT = "The gate code is 4417."
ARCHIVE = Path("backup.zip")


@pytest.fixture
def saved(open_library):
    library = open_library()
    library.add([write("gate.txt", FACT)], {"trust": "high", "collection": "Site"})
    library.wait_until_indexed()
    back_up(library.database, ARCHIVE)
    return library


def test_a_backup_moves_the_library_without_embedding_it_again(saved, open_library, chroma_url, tmp_path):
    moved = open_library(embedder := FakeEmbedder(), home=tmp_path / "moved", chroma_url=chroma_url)
    restore(tmp_path / "moved", ARCHIVE)
    moved.wait_until_indexed()
    assert moved.documents() == saved.documents()
    assert found(moved, "gate code") == ([FACT], [FACT])
    assert moved.original_path(1).read_text() == FACT
    assert embedder.embedded == 0


def test_a_library_is_replaced_only_on_request_and_then_erased(saved, open_library, tmp_path):
    other = open_library(home=tmp_path / "other")
    other.add_upload("mine.txt", b"My own qzxcanaryvw text.")
    other.wait_until_indexed()
    with pytest.raises(LibraryError, match="not empty"):
        restore(tmp_path / "other", ARCHIVE)
    assert list(texts(other)) == ["mine.txt"]
    restore(tmp_path / "other", ARCHIVE, replace=True)
    assert other.vector_search(f"gate: {FACT}", 5) == [(1, pytest.approx(1, abs=1e-3))]
    other.wait_until_indexed()
    assert files_holding(tmp_path / "other", "canaryvw") == []


def test_a_backup_never_overwrites_a_file(saved):
    with pytest.raises(LibraryError, match="already exists"):
        back_up(saved.database, Path("gate.txt"))
    with pytest.raises(LibraryError, match="cannot be written"):
        back_up(saved.database, Path("no/such/folder.zip"))
    assert Path("gate.txt").read_text() == FACT


def test_a_backup_holds_no_text_whose_erasure_is_still_due(saved, monkeypatch):
    saved.add_upload("secret.txt", b"The qzxcanaryvw plan.")
    monkeypatch.setattr(erasure, "purge", lambda database: None)
    saved.remove("secret.txt")
    back_up(saved.database, Path("later.zip"))
    shutil.unpack_archive("later.zip", "later")
    assert files_holding("later", "canaryvw") == []


@pytest.mark.parametrize("blocked", ["incoming", "migrate.lock"])
def test_a_backup_needs_no_room_beside_the_library(saved, open_library, settings, tmp_path, blocked):
    saved.close()
    saved.database.close()
    path = settings.home / blocked
    path.rmdir() if path.is_dir() else path.unlink(missing_ok=True)
    path.touch() if blocked == "incoming" else path.symlink_to("nowhere/lock")  # as on a full disk, it cannot be made
    back_up_folder(settings.home, Path("rescued.zip"))
    restore(tmp_path / "new", Path("rescued.zip"))
    assert open_library(home=tmp_path / "new").original_path(1).read_text() == FACT


def test_a_restore_does_not_wait_for_indexing_to_end(saved, open_library, settings):
    class Waiting(FakeEmbedder):
        def embed_passages(self, texts):
            entered.set()
            while not library._indexer.priority.restore_is_waiting():
                time.sleep(0.01)
            return super().embed_passages(texts)

    entered = threading.Event()
    saved.close()
    library = open_library(embedder := Waiting())
    library.add([write("parts.csv", table(500))])
    assert entered.wait(60)
    restore(settings.home, ARCHIVE, replace=True)
    library.wait_until_indexed()
    assert texts(library) == {"gate.txt": FACT}
    assert embedder.embedded <= indexer.COMMIT_BATCH


def with_member(name):
    with zipfile.ZipFile(ARCHIVE, "a") as packed:
        packed.writestr(name, "stray")


def with_record(change):
    with zipfile.ZipFile(ARCHIVE) as packed:
        record = packed.extract("glassrag.sqlite3")
    with closing(sqlite3.connect(record)) as connection:
        connection.executescript(change)
    with zipfile.ZipFile(ARCHIVE, "w") as packed:
        packed.write(record, "glassrag.sqlite3")


SPOILED = {
    "missing": lambda: ARCHIVE.unlink(),
    "cut short": lambda: ARCHIVE.write_bytes(ARCHIVE.read_bytes()[:500]),
    "a path upwards": lambda: with_member("../../../stray.txt"),
    "a path upwards from the originals": lambda: with_member("originals/../stray.txt"),
    "a record that names another file": lambda: with_record("UPDATE documents SET sha256 = '../../gate'"),
    "a foreign trigger": lambda: with_record("CREATE TRIGGER t AFTER INSERT ON chats BEGIN DELETE FROM documents; END"),
    "a newer format": lambda: with_record("PRAGMA user_version = 999"),
}


@pytest.mark.parametrize("how", SPOILED)
def test_a_bad_archive_is_refused_and_changes_nothing(saved, tmp_path, how):
    saved.add_upload("later.txt", b"Added later.")
    SPOILED[how]()
    with pytest.raises(LibraryError):
        restore(saved.database.home, ARCHIVE, replace=True)
    assert texts(saved) == {"gate.txt": FACT, "later.txt": "Added later."}
    assert not list(tmp_path.rglob("stray.txt"))


def test_an_original_that_is_missing_or_altered_is_named(saved, tmp_path):
    paths = [write(name, f"The text of {name}.") for name in ("altered.txt", "missing.txt")]
    saved.add(paths)
    altered, missing = (originals.folder(saved.database) / f"{originals.digest(path)}.txt" for path in paths)
    altered.write_text("Something else.")
    missing.unlink()
    assert back_up(saved.database, Path("second.zip")) == ["altered.txt", "missing.txt"]
    assert restore(tmp_path / "other", Path("second.zip")) == ["altered.txt", "missing.txt"]
