from pathlib import Path

import pytest

from pipeline.comparing.documents import compare_with_earlier
from pipeline.library import backup, history
from tests.library.support import files_holding, outcomes, write


def told(library):
    return [(each.name, each.status, each.cause, each.has_earlier_text) for each in history.events(library.database)]


def changed(library, *versions, name="rent.txt"):
    for text in versions:
        library.add([write(name, text)])
    return history.events(library.database)[0]


def test_each_change_is_listed_with_its_cause_and_a_removed_name_is_not(open_library, settings):
    library = open_library()
    changed(library, "The rent is 900.", "The rent is 900.", "The rent is 950.", "")
    library.add_upload("qzxdismissal.txt", b"One.")
    library.add_upload("qzxdismissal.txt", b"Two.")
    library.clear_failures()
    library.remove("qzxdismissal.txt")
    assert told(library) == [
        ("", "removed", "removal", False),
        ("rent.txt", "failed", "file", False),
        ("rent.txt", "updated", "file", True),
        ("rent.txt", "added", "file", False),
    ]
    assert files_holding(settings.home, "dismissal") == []


def test_a_change_is_compared_with_the_earlier_text_also_after_a_restore(open_library, settings):
    library = open_library()
    event = changed(library, "Pets are fine.\n\nThe rent is 900 euros.", "Pets are fine.\n\nThe rent is 950 euros.")
    backup.back_up(library.database, Path("all.zip"))
    backup.restore(settings.home, Path("all.zip"), replace=True)
    (change,) = compare_with_earlier(library, event).changes
    assert (change.old.text, change.new.text) == ("The rent is 900 euros.", "The rent is 950 euros.")
    assert compare_with_earlier(library, changed(library, "Wholly other words stand here now.")).changes


@pytest.mark.parametrize("how", ["removed", "cleared", "outlived", "a copy removed"])
def test_an_earlier_text_leaves_every_file(open_library, settings, how):
    library = open_library()
    changed(library, "The password is qzxcanaryvw.", "Nothing to see.")
    assert files_holding(settings.home, "canaryvw")
    if how == "removed":
        library.remove("rent.txt")
    elif how == "cleared":
        history.clear(library.database)
    elif how == "outlived":
        changed(library, *(f"Version {number}." for number in range(history.TEXTS_OF_A_DOCUMENT)))
    else:
        changed(library, "The password is qzxcanaryvw.", name="copy.txt")
        library.remove("copy.txt")
    assert files_holding(settings.home, "canaryvw") == []


def test_the_list_and_the_texts_are_bounded(open_library, monkeypatch):
    for name, limit in [("MOST_EVENTS", 7), ("LONGEST_TEXT", 600), ("ALL_TEXTS", 800)]:
        monkeypatch.setattr(history, name, limit)
    library = open_library()
    for name, words in [("a.txt", 1), ("b.txt", 1), ("c.txt", 1), ("long.txt", 100)]:
        changed(library, f"{name} old. " * words, f"{name} new.", name=name)
    assert (len(told(library)), [each[0] for each in told(library) if each[3]]) == (7, ["c.txt", "b.txt"])


@pytest.mark.parametrize("days", [20, 25], ids=["renamed", "renamed and edited"])
def test_a_sync_lists_a_moved_file_once_and_keeps_the_folders_in_order(open_library, days):
    library, reported = open_library(), []
    write("one/leave.txt", "Employees receive 20 days of annual leave.")
    write("two/other.txt", "Other.")
    for folder in ("one", "two"):
        library.sync(Path(folder), {"collection": "HR"})
    order = library.synced_folders()
    Path("one/leave.txt").unlink()
    write("one/holiday.txt", f"Employees receive {days} days of annual leave.")
    results = library.sync(Path("one"), report=reported.append)
    assert outcomes(results) == outcomes(reported) == [("holiday.txt", "updated")]
    assert "Renamed from leave.txt" in results[0].message
    assert told(library)[:2] == [("holiday.txt", "updated", "sync", days == 25), ("other.txt", "added", "sync", False)]
    assert library.synced_folders() == order
