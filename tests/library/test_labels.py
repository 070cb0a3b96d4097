import pytest

from pipeline.errors import LibraryError
from pipeline.library import wording
from pipeline.library.records import Collection
from tests.library.support import write


def test_a_collection_is_one_whatever_its_capitals(open_library):
    library = open_library()
    library.add([write("a.txt", "Alpha.")], {"collection": "HR"})
    library.add([write("b.txt", "Bravo.")], {"collection": " hr"})
    library.set_never_web("Hr", True)
    assert library.collections() == [Collection("HR", 2, True)]
    assert (len(library.documents({"collections": ["hr"]})), library.web_forbidden({"collections": ["hr"]})) == (
        2,
        "HR",
    )


def test_a_valid_until_cannot_come_before_a_date_that_the_user_gave(open_library):
    library = open_library()
    library.add([write("a.txt", "Alpha."), write("b.txt", "Bravo.")])
    library.edit(["a.txt"], {"valid_until": "2020-01-01"})
    library.edit(["b.txt"], {"date": "2024-05-05"})
    before = library.documents()
    for labels in (
        {"valid_until": "2024-05-04"},
        {"date": "2020-01-02"},
        {"date": "2031-01-01", "valid_until": "2030-01-01"},
    ):
        with pytest.raises(LibraryError, match="before the date"):
            library.edit(["a.txt", "b.txt"], labels)
    assert library.documents() == before


def test_the_latest_upload_under_a_name_has_the_latest_date(open_library):
    library = open_library()
    library.add_upload("other.txt", b"Another matter.")
    for days in (20, 25, 30):
        library.add_upload("leave.txt", f"Leave is {days} days.".encode(), clash="keep both")
    dates = {each.name: each.date for each in library.documents()}
    assert dates["leave.txt"] < dates["leave (2).txt"] < dates["leave (3).txt"]
    assert dates["other.txt"] is None


def test_a_correction_that_is_kept_beside_its_original_is_as_trusted_and_as_private(open_library):
    library = open_library()
    library.add_upload("leave.txt", b"Leave is 20 days.", {"trust": "high", "collection": "HR"})
    result = library.add_upload("leave.txt", b"Leave is 25 days.", clash="keep both")
    library.add_upload("leave.txt", b"Leave is 30 days.", {"trust": "low"}, clash="keep both")
    assert "trust and collection of leave.txt" in result.message
    labels = {each.name: (each.trust, each.collection) for each in library.documents()}
    assert labels == {"leave.txt": ("high", "HR"), "leave (2).txt": ("high", "HR"), "leave (3).txt": ("low", "HR")}


def test_only_text_that_could_not_be_read_is_called_unread(open_library):
    library = open_library()
    library.add_upload("a.md", b"The fee is ~~20~~ 25.")
    library.add_upload("b.csv", b"Item;Weight\nBolt;1,250\nNut;2,500\n")
    assert [wording.cautions(each) for each in library.documents()] == [["parts left out"], ["figures in doubt"]]


def test_an_upload_with_an_older_date_of_its_own_keeps_it(open_library):
    library = open_library()
    for year in (2025, 2020):
        library.add_upload("a.md", f"---\ndate: {year}-01-01\n---\nText.".encode(), clash="keep both")
    assert {each.name: each.date for each in library.documents()} == {"a.md": "2025-01-01", "a (2).md": "2020-01-01"}


def test_new_text_under_a_valid_until_that_has_passed_is_reported(open_library):
    library = open_library()
    library.add([write("offer.txt", "Old.")], {"valid_until": "2020-01-01"})
    [result] = library.add([write("offer.txt", "New.")])
    assert (result.status, result.expired, "2020-01-01" in result.message) == ("updated", True, True)
    assert not library.add([write("offer.txt", "Newer.")], {"valid_until": None})[0].expired
