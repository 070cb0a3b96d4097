import os
import shutil
from pathlib import Path

import pytest

from pipeline.chats.store import Chats
from pipeline.errors import LibraryError
from tests.library.support import files_holding, found, outcomes, texts, write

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
    results = synced.sync(FOLDER, on_removal=lambda connection, document_id: hooked.append(document_id))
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


def test_a_removed_file_stays_out_when_it_is_edited_and_then_renamed(synced):
    synced.remove("a.txt")
    write("folder/a.txt", "Alpha edited.")
    assert "you removed it" in synced.sync(FOLDER)[0].message
    Path("folder/a.txt").rename("folder/c.txt")
    synced.sync(FOLDER)
    write("folder/c.txt", "Alpha edited again.")
    synced.sync(FOLDER)
    assert list(texts(synced)) == ["sub/b.txt"]
    write("folder/a.txt", "Another file, under a name that was free.")
    synced.sync(FOLDER)
    assert list(texts(synced)) == ["a.txt", "sub/b.txt"]


def test_an_upload_that_replaced_a_file_stays(synced):
    synced.add_upload("a.txt", b"Alpha corrected.", clash="replace")
    corrected = {"a.txt": "Alpha corrected.", "sub/b.txt": "Bravoword text."}
    assert "your upload" in synced.sync(FOLDER)[0].message
    Path("folder/a.txt").rename("folder/c.txt")
    synced.sync(FOLDER)
    write("folder/c.txt", "Alpha edited.")
    assert "has changed since" in synced.sync(FOLDER)[0].message
    assert texts(synced) == corrected
    synced.remove("a.txt")
    synced.sync(FOLDER)
    assert list(texts(synced)) == ["sub/b.txt"]


def test_a_file_is_followed_again_once_it_has_the_uploaded_correction(synced):
    synced.add_upload("a.txt", b"Alpha corrected.", clash="replace")
    for text in ("Alpha corrected.", "Alpha improved."):
        write("folder/a.txt", text)
        synced.sync(FOLDER)
        assert texts(synced) == {"a.txt": text, "sub/b.txt": "Bravoword text."}


@pytest.mark.parametrize("days", [20, 25], ids=["renamed", "renamed and edited"])
def test_labels_and_chats_follow_a_renamed_file(synced, days):
    write("folder/leave.txt", "Employees receive 20 days of annual leave.")
    synced.sync(FOLDER)
    synced.edit(["leave.txt"], {"trust": "high", "collection": "HR", "date": "2020-02-02"})
    synced.set_never_web("HR", True)
    chats = Chats(synced.database)
    limited, other = chats.create({"documents": ["a.txt", "leave.txt"]}), chats.create({"collections": ["leave.txt"]})
    Path("folder/leave.txt").unlink()
    write("folder/holiday.txt", text := f"Employees receive {days} days of annual leave.")
    write("folder/parking.txt", "Employees park behind the building.")
    erased = []
    synced.sync(FOLDER, on_removal=lambda connection, document_id: erased.append(document_id))
    [moved] = synced.documents({"collections": ["HR"]})
    assert (moved.id, moved.name, moved.trust, moved.date) == (3, "holiday.txt", "high", "2020-02-02")
    assert [chats.get(each.id).scope for each in (limited, other)] == [
        {"documents": ["a.txt", "holiday.txt"]},
        other.scope,
    ]
    assert (3 in erased, synced.web_forbidden(None, [3]), synced.passage_count()) == (False, "HR", 4)
    synced.wait_until_indexed()
    assert found(synced, "holiday annual leave", 1) == ([text], [text])
    assert synced.original_path(3).read_text() == text
    assert {each.status for each in synced.sync(FOLDER)} == {"unchanged"}
    chats.close()


def test_labels_that_no_new_file_inherits_are_named(synced):
    synced.edit(["a.txt"], {"trust": "high", "collection": "HR"})
    Path("folder/a.txt").unlink()
    write("folder/c.txt", "Wholly other words.")
    assert "it had: high trust, the collection HR" in synced.sync(FOLDER)[-1].message
    assert {each.trust for each in synced.documents()} == {"normal"}


def test_an_unfollowed_folder_keeps_its_documents(synced):
    synced.unfollow(FOLDER)
    assert (synced.synced_folders(), len(synced.documents())) == ([], 2)
    with pytest.raises(LibraryError, match="not a synced folder"):
        synced.unfollow(FOLDER)


def collections_of(library):
    return {each.name: each.collection for each in library.documents()}


def test_a_new_file_gets_the_labels_of_its_folder_and_an_old_one_keeps_its_own(synced):
    synced.sync(FOLDER, {"collection": "HR", "trust": "high", "date": "2001-02-03"})
    synced.edit(["a.txt"], {"collection": "Open"})
    write("folder/a.txt", "Alpha changed.")
    write("folder/later/new.txt", "New.")
    synced.add([write("folder/added.txt", "Added."), moved := write("outside/moved.txt", "Moved.")])
    moved.rename("folder/moved.txt")
    synced.sync(FOLDER)
    in_hr = dict.fromkeys(["sub/b.txt", "later/new.txt", "added.txt", "moved.txt"], "HR")
    assert collections_of(synced) == {"a.txt": "Open", **in_hr}
    (new,) = synced.documents({"documents": ["later/new.txt"]})
    assert (new.trust, new.date_from) == ("high", "file")


def test_a_new_file_joins_the_collection_that_all_its_neighbours_were_put_in(synced):
    synced.edit(["sub/b.txt"], {"collection": "HR"})
    write("folder/sub/new.txt", "New below.")
    write("folder/new.txt", "New above.")
    synced.sync(FOLDER)
    assert collections_of(synced) == {"a.txt": None, "new.txt": None, "sub/b.txt": "HR", "sub/new.txt": "HR"}
