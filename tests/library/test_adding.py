import datetime
import os
import sys
import unicodedata
from pathlib import Path

import pytest

from pipeline.errors import LibraryError, ModelError
from pipeline.records import WebPage
from tests.fakes import FakeEmbedder
from tests.library.support import files_holding, found, outcomes, texts, write

TWENTY, TWENTY_FIVE = "Annual leave is 20 days.", "Annual leave is 25 days."


def test_the_same_bytes_add_nothing_under_any_name(library):
    assert outcomes(library.add([write("a.txt", TWENTY)])) == [("a.txt", "added")]
    again = library.add([Path("a.txt"), write("b.txt", TWENTY)])
    assert outcomes(again) == [("a.txt", "unchanged"), ("b.txt", "unchanged")]
    assert "a.txt" in again[1].message
    assert library.add_upload("c.txt", TWENTY.encode()).status == "unchanged"
    assert library.passage_count() == 1


def test_an_edited_file_replaces_its_passages_and_keeps_its_id_and_labels(library):
    library.add([write("policy.txt", TWENTY)], {"trust": "high", "collection": "HR"})
    library.edit(["policy.txt"], {"date": "2020-02-03", "valid_until": "2099-01-01"})
    library.wait_until_indexed()
    [before] = library.documents()
    assert outcomes(library.add([write("policy.txt", TWENTY_FIVE)])) == [("policy.txt", "updated")]
    library.wait_until_indexed()
    assert found(library, "annual leave 20 days") == ([TWENTY_FIVE], [TWENTY_FIVE])
    [after] = library.documents()
    assert (after.id, after.trust, after.collection) == (before.id, "high", "HR")
    assert (after.date, after.valid_until) == ("2020-02-03", "2099-01-01")


def test_a_taken_name_gains_folders_or_a_number(open_library):
    library = open_library()
    library.add([write(f"{folder}/notes.txt", f"Notes of {folder}.") for folder in ("a", "x/b", "y/b")])
    library.add_upload("notes.txt", b"Uploaded notes.", clash="keep both")
    assert texts(library) == {
        "notes.txt": "Notes of a.",
        "b/notes.txt": "Notes of x/b.",
        "y/b/notes.txt": "Notes of y/b.",
        "notes (2).txt": "Uploaded notes.",
    }
    assert outcomes(library.add([write("x/b/notes.txt", "Changed.")])) == [("b/notes.txt", "updated")]
    assert library.add_upload("notes.txt", b"Uploaded notes.").status == "unchanged"


def test_an_upload_never_overwrites_without_being_told_to(open_library):
    library = open_library()
    library.add_upload("policy.txt", TWENTY.encode())
    assert library.add_upload("policy.txt", TWENTY_FIVE.encode()).needs == "choice"
    assert texts(library) == {"policy.txt": TWENTY}
    assert library.add_upload("policy.txt", TWENTY_FIVE.encode(), clash="replace").status == "updated"
    assert texts(library) == {"policy.txt": TWENTY_FIVE}
    assert library.failures() == []


@pytest.mark.parametrize(("changed", "other"), [("a.txt", "b.txt"), ("b.txt", "a.txt")])
def test_when_one_of_two_identical_files_changes_the_other_keeps_its_text(open_library, changed, other):
    library = open_library()
    library.add([write("a.txt", TWENTY), write("b.txt", TWENTY)], {"trust": "high"})
    library.add([write(changed, TWENTY_FIVE)])
    assert texts(library) == {changed: TWENTY_FIVE, other: TWENTY}
    assert {each.trust for each in library.documents()} == {"high"}


def test_a_file_that_moved_and_then_changed_leaves_no_old_version(open_library):
    library = open_library()
    library.add([old := write("old/policy.txt", TWENTY)])
    old.unlink()
    library.add([write("new/policy.txt", TWENTY)])
    library.add([write("new/policy.txt", TWENTY_FIVE)])
    assert texts(library) == {"policy.txt": TWENTY_FIVE}


def test_a_folder_reports_what_it_cannot_read_and_skips_clutter(open_library):
    library = open_library()
    for name in ("sub/good.md", "tool.exe", ".hidden.txt", ".git/config.txt", "~$open.docx", "Thumbs.db"):
        write(f"folder/{name}", f"Text of {name}.")
    write("folder/empty.txt", "")
    results = library.add([Path("folder"), Path("missing.txt")])
    assert dict(outcomes(results)) == {
        "empty.txt": "failed",
        "sub/good.md": "added",
        "tool.exe": "failed",
        "missing.txt": "failed",
    }
    assert all(each.message for each in library.failures())
    library.add([write("missing.txt", "Here now.")])
    assert {each.name for each in open_library().failures()} == {"empty.txt", "tool.exe"}


def test_a_folder_that_holds_the_library_does_not_add_it_to_itself(open_library, tmp_path):
    library = open_library()
    library.add([write("a.txt", TWENTY)])
    assert outcomes(library.add([tmp_path])) == [("a.txt", "unchanged")]


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such names, links and pipes")
def test_odd_names_links_and_pipes_do_not_stop_a_folder(open_library):
    library = open_library()
    write(os.fsdecode(b"folder/\xb0\xa1.txt"), "Named in another encoding.")
    write("folder/" + unicodedata.normalize("NFD", "휴가.txt"), "Named on a Mac.")
    Path("folder/loop").symlink_to(Path("folder").absolute())
    os.mkfifo("folder/pipe.txt")
    assert sorted(each.status for each in library.add([Path("folder")])) == ["added", "added", "failed"]
    assert library.text("휴가.txt") == "Named on a Mac."


def test_a_file_that_can_no_longer_be_read_keeps_its_earlier_version(open_library):
    library = open_library()
    library.add([write("a.txt", TWENTY)])
    [result] = library.add([write("a.txt", "")])
    assert result.status == "failed"
    assert "earlier version stays" in result.message
    assert texts(library) == {"a.txt": TWENTY}


def test_the_date_is_the_documents_then_the_files_and_never_the_day_of_adding(open_library):
    library = open_library()
    noon = datetime.datetime(2019, 5, 6, 12).timestamp()
    files = [write("own.md", "---\ndate: 2001-02-03\n---\n\nOne."), write("file.txt", "Two."), write("zip.txt", "3.")]
    for path, seconds in zip(files, (noon, noon, 0), strict=True):
        os.utime(path, (seconds, seconds))
    library.add(files)
    library.add_upload("upload.txt", b"Four.")
    dates = {each.name: each.date for each in library.documents()}
    assert dates == {"own.md": "2001-02-03", "file.txt": "2019-05-06", "zip.txt": None, "upload.txt": None}


def test_labels_change_without_reindexing_and_bad_ones_change_nothing(open_library):
    library = open_library(embedder := FakeEmbedder())
    library.add([write("a.txt", TWENTY)])
    library.wait_until_indexed()
    assert library.add([Path("a.txt")], {"trust": "low"})[0].status == "updated"
    library.edit(["a.txt"], {"valid_until": "2001-01-01"})
    for names, labels in [(["a.txt"], {"date": "2024-02-30"}), (["a.txt", "nothing.txt"], {"trust": "high"})]:
        with pytest.raises(LibraryError):
            library.edit(names, labels)
    library.wait_until_indexed()
    [passage] = library.document_passages("a.txt")
    assert (passage["trust"], passage["valid_until"], embedder.embedded) == ("low", "2001-01-01", 1)
    assert library.documents()[0].expired


def test_a_saved_web_page_has_low_trust_and_its_own_date(open_library):
    library = open_library()
    for text in ("Old tide times.", "New tide times."):
        library.add_page(WebPage("https://example.org/tides", "Tides", text, "2030-01-01T00:00:00", "2021-03-04"))
    [page] = library.documents()
    assert (page.trust, page.date, page.source) == ("low", "2021-03-04", "https://example.org/tides")
    assert texts(library) == {"Tides (example.org)": "New tide times."}


def test_without_the_model_adding_fails_clearly_and_loses_nothing(open_library, settings):
    class Missing(FakeEmbedder):
        attempts = 0

        def count_tokens(self, texts):
            self.attempts += 1
            raise ModelError("The model cannot be downloaded.")

    open_library().add([write("folder/a.txt", TWENTY)])
    for name in "abcdefghij":
        write(f"folder/{name}.txt", f"Canaryword {name}.")
    library = open_library(missing := Missing())
    assert all("cannot be downloaded" in each.message for each in library.add([Path("folder")]))
    assert missing.attempts <= 2
    assert texts(library) == {"a.txt": TWENTY}
    assert files_holding(settings.home, "canaryword") == []
