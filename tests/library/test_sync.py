import os
import shutil
from pathlib import Path

import pytest

from pipeline.errors import LibraryError
from tests.library.support import files_holding, outcomes, texts, write

FOLDER = Path("folder")


@pytest.fixture
def synced(open_library):
    library = open_library()
    write("folder/a.txt", "Alpha text.")
    write("folder/sub/b.txt", "Bravoword text.")
    library.sync(FOLDER)
    return library


def test_it_follows_new_changed_and_deleted_files_and_no_others(synced, settings):
    synced.add([outside := write("folder2/c.txt", "Outside.")])
    outside.unlink()
    shutil.rmtree("folder/sub")
    write("folder/a.txt", "Alpha changed.")
    write("folder/new.txt", "New.")
    hooked = []
    results = synced.sync(FOLDER, also=lambda connection, document_id: hooked.append(document_id))
    assert outcomes(results) == [("a.txt", "updated"), ("new.txt", "added"), ("sub/b.txt", "removed")]
    assert texts(synced) == {"a.txt": "Alpha changed.", "new.txt": "New.", "c.txt": "Outside."}
    assert hooked == [2]
    assert files_holding(settings.home, "bravoword") == []


@pytest.mark.parametrize("leaves_its_mount_point", [False, True])
def test_a_missing_or_unmounted_folder_deletes_nothing(synced, leaves_its_mount_point):
    shutil.rmtree(FOLDER)
    if leaves_its_mount_point:
        write("folder/.DS_Store", "")
    with pytest.raises(LibraryError, match="Nothing was removed"):
        synced.sync(FOLDER)
    assert len(synced.documents()) == 2


@pytest.mark.parametrize("leaves_its_mount_point", [False, True])
def test_a_drive_unmounted_below_the_folder_deletes_nothing(synced, monkeypatch, leaves_its_mount_point):
    drive = Path("folder/sub").resolve()
    with monkeypatch.context() as mounted:
        mounted.setattr(os.path, "ismount", lambda path: path in (drive, Path(drive.anchor)))
        synced.sync(FOLDER)
    shutil.rmtree(drive)
    if leaves_its_mount_point:
        drive.mkdir()
    synced.sync(FOLDER)
    assert "sub/b.txt" in texts(synced)


def test_a_folder_that_goes_during_the_sync_deletes_nothing(synced):
    synced.sync(FOLDER, report=lambda result: shutil.rmtree(FOLDER, ignore_errors=True))
    assert len(synced.documents()) == 2


def test_a_linked_folder_that_is_missing_deletes_nothing(synced):
    write("elsewhere/c.txt", "Linked.")
    Path("folder/link").symlink_to(Path("elsewhere").absolute())
    synced.sync(FOLDER)
    Path("elsewhere").rename("moved")
    synced.sync(FOLDER)
    assert "link/c.txt" in texts(synced)


@pytest.mark.parametrize("new_name", ["z.txt", "sub/a.txt"])
def test_a_renamed_file_keeps_its_document(synced, new_name):
    synced.edit(["a.txt"], {"trust": "high"})
    Path("folder/a.txt").rename(FOLDER / new_name)
    synced.sync(FOLDER)
    assert {each.name: (each.id, each.trust) for each in synced.documents()} == {
        new_name: (1, "high"),
        "sub/b.txt": (2, "normal"),
    }


def test_a_document_stays_while_any_copy_of_it_does(synced):
    synced.add_upload("mine.txt", b"Alpha text.")
    Path("folder/a.txt").unlink()
    synced.sync(FOLDER)
    assert texts(synced)["mine.txt"] == "Alpha text."


def test_a_files_old_bytes_may_appear_under_a_new_name_in_the_same_sync(synced):
    write("folder/a.txt", "Alpha changed.")
    write("folder/old.txt", "Alpha text.")
    synced.sync(FOLDER)
    assert texts(synced) == {"a.txt": "Alpha changed.", "old.txt": "Alpha text.", "sub/b.txt": "Bravoword text."}


def test_a_removed_document_comes_back_only_when_it_is_added(synced):
    synced.remove("a.txt")
    assert "you removed it" in synced.sync(FOLDER)[0].message
    assert "a.txt" not in texts(synced)
    synced.add([FOLDER])
    assert "a.txt" in texts(synced)


def test_a_deleted_file_leaves_the_list_of_failures(synced):
    bad = write("folder/bad.pdf", "not a PDF")
    synced.sync(FOLDER)
    assert [each.name for each in synced.failures()] == ["bad.pdf"]
    bad.unlink()
    synced.sync(FOLDER)
    assert synced.failures() == []
