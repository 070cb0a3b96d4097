import sqlite3
import zipfile
from contextlib import closing
from pathlib import Path

import pytest

from pipeline.errors import LibraryError
from pipeline.library.backup import back_up, restore
from tests.fakes import FakeEmbedder
from tests.library.support import files_holding, found, texts, write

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
    restore(moved.database, ARCHIVE)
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
        restore(other.database, ARCHIVE)
    assert list(texts(other)) == ["mine.txt"]
    restore(open_library(home=tmp_path / "other").database, ARCHIVE, replace=True)
    assert other.vector_search(f"gate: {FACT}", 5) == [(1, pytest.approx(1, abs=1e-3))]
    other.wait_until_indexed()
    assert files_holding(tmp_path / "other", "canaryvw") == []


def test_a_backup_never_overwrites_a_file(saved):
    with pytest.raises(LibraryError, match="already exists"):
        back_up(saved.database, Path("gate.txt"))
    with pytest.raises(LibraryError, match="cannot be written"):
        back_up(saved.database, Path("no/such/folder.zip"))
    assert Path("gate.txt").read_text() == FACT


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
        restore(saved.database, ARCHIVE, replace=True)
    assert texts(saved) == {"gate.txt": FACT, "later.txt": "Added later."}
    assert not list(tmp_path.rglob("stray.txt"))
