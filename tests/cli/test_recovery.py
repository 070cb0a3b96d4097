"""A library whose record is lost or damaged, from the command line."""

import shutil
import sqlite3
from contextlib import closing

import pytest

from pipeline.storage.database import FILE_NAME, Database
from tests.cli.in_process import listed
from tests.library.support import files_holding, write
from tests.readers.files import lines, pdf


def start_empty(record):
    """As an earlier version did on finding none."""
    Database(record.parent.with_name("blank")).close()
    shutil.copyfile(record.parent.with_name("blank") / FILE_NAME, record)


def spoil_a_table(record):
    with closing(sqlite3.connect(record)) as connection:
        [(page, size)] = connection.execute(
            "SELECT rootpage, page_size FROM sqlite_master, pragma_page_size WHERE name = 'documents'"
        )
    with record.open("r+b") as file:
        file.seek((page - 1) * size)
        file.write(b"\xff" * size)


MISHAPS = {
    "deleted": lambda record: record.unlink(),
    "emptied": lambda record: record.write_bytes(b""),
    "started empty": start_empty,
    "overwritten": lambda record: record.write_bytes(b"rubbish " * 999),
    "cut short": lambda record: record.write_bytes(record.read_bytes()[:9000]),
    "spoiled inside": spoil_a_table,
}
one_of_each_kind = pytest.mark.parametrize("lost", ["deleted", "started empty", "spoiled inside"], indirect=True)


@pytest.fixture
def record(run, settings):
    run("add", str(write("leave.md", "# Annual leave\n\nLeave is 20 days.")), "--trust", "high")
    run("backup", "all.zip")
    run("add", str(write("gate.txt", "The gate code is zephyrine.")))
    return settings.home / FILE_NAME


@pytest.fixture(params=MISHAPS)
def lost(request, record):
    MISHAPS[request.param](record)


def test_it_is_reported_and_rebuilt_from_the_originals(run, lost, settings):
    for words in (["list"], ["remove", "gate.txt"], ["backup", "empty.zip"]):
        failed = run(*words)
        assert (failed.status, "2 files" in failed.err, "glassrag rebuild" in failed.err) == (1, True, True)
    assert run("rebuild").status == 0
    assert list(listed(run)) == ["Annual leave.md", "The gate code is zephyrine.txt"]
    run("add", "leave.md", "gate.txt")
    assert list(listed(run)) == ["gate.txt", "leave.md"]


@one_of_each_kind
def test_a_restore_keeps_the_originals_that_are_newer_than_the_backup(run, lost):
    assert "lacks 1 stored file" in run("restore", "all.zip").err
    assert listed(run)["leave.md"]["trust"] == "high"
    run("remove", "leave.md")
    run("rebuild")
    assert list(listed(run)) == ["The gate code is zephyrine.txt"]


@one_of_each_kind
def test_replacing_it_erases_what_was_left(run, lost, settings):
    assert run("restore", "gate.txt", "--replace").status == 1
    assert len(list(settings.home.glob("originals/*"))) == 2
    assert run("restore", "all.zip", "--replace").status == 0
    assert (list(listed(run)), files_holding(settings.home, "zephyrine")) == (["leave.md"], [])


def test_a_locked_original_waits_for_its_password(run, record):
    write("vault.pdf", "").write_bytes(pdf(lines("Kept safe."), encrypt="right"))
    run("add", "vault.pdf", "--password", "right")
    record.unlink()
    assert run("rebuild").status == 1
    run("remove", "Annual leave.md")
    assert run("rebuild", "--password", "right").status == 0
    assert len(listed(run)) == 2


def test_an_answer_that_quotes_two_removed_documents_counts_once(run, record):
    with closing(sqlite3.connect(record)) as connection, connection:
        connection.executemany("INSERT INTO turn_documents VALUES (?, ?, 1)", [(1, 1), (1, 2), (2, 2)])
    assert "quoted by 2 answers" in run("remove", "leave.md", "gate.txt", "--keep-quotations").err
