import random
import sqlite3
from contextlib import closing, contextmanager
from pathlib import Path

import pytest

from pipeline.errors import LibraryError
from pipeline.library import erasure, history
from tests.library.support import files_holding, found, outcomes, table, texts, write

# The keyword index shares the start of a term with the one before it, so tests look for the end of this word.
SECRET, TRACE = "The password is qzxcanaryvw.", "canaryvw"


def size_of(folder):
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())


@pytest.mark.parametrize("change", ["remove", "update"])
def test_old_text_leaves_every_file(library, settings, change):
    library.add([write("before.csv", table(200)), write("secret.md", f"# {SECRET}\n\n{SECRET}")])
    library.add([write("after.csv", table(200, "later"))])
    library.wait_until_indexed()
    assert len(files_holding(settings.home, TRACE)) >= 2
    if change == "remove":
        library.remove("secret.md")
    else:
        library.add([write("secret.md", "Nothing to see.")])
        history.clear(library.database)  # which keeps the earlier text for comparing
    library.wait_until_indexed()
    assert files_holding(settings.home, TRACE) == []
    assert not any(TRACE in text for texts in found(library, SECRET) for text in texts)


def test_a_thousand_documents_leave_at_once_from_between_others(open_library, settings):
    library, rng = open_library(), random.Random(0)
    for number in range(1200):
        filler = " ".join(f"w{rng.randrange(3000)}" for _ in range(rng.randrange(60)))
        write(f"folder/{number}.txt", f"{filler} x{number}{TRACE if number % 6 else ''}.")
    library.add([Path("folder")])
    library.remove(*[f"{number}.txt" for number in range(1200) if number % 6])
    library.wait_until_indexed()
    assert len(library.documents()) == 200
    assert files_holding(settings.home, TRACE) == []


def test_adding_and_removing_again_and_again_does_not_grow_the_folder(open_library, settings):
    library, sizes = open_library(), []
    for _ in range(10):
        library.add_upload("secret.csv", table(70, TRACE).encode())
        library.wait_until_indexed()
        library.remove("secret.csv")
        library.wait_until_indexed()
        sizes.append(size_of(settings.home))
    assert sizes[-1] < 1.2 * sizes[0]
    assert files_holding(settings.home, TRACE) == []


def test_a_failing_hook_undoes_the_removal(open_library):
    def refuse(connection, document_id):
        raise LibraryError("No.")

    library = open_library()
    library.add_upload("secret.txt", SECRET.encode())
    with pytest.raises(LibraryError):
        library.remove("secret.txt", on_removal=refuse)
    assert texts(library) == {"secret.txt": SECRET}


def test_a_reader_that_holds_the_erasure_up_is_reported_and_the_next_start_finishes(
    open_library, settings, monkeypatch
):
    monkeypatch.setattr(erasure, "READER_PATIENCE_SECONDS", 0)
    library = open_library()
    library.add_upload("secret.txt", SECRET.encode())
    with closing(sqlite3.connect(library.database.path)) as reader:
        reader.execute("BEGIN")
        reader.execute("SELECT * FROM passages").fetchall()
        with pytest.raises(LibraryError, match="not yet erased"):
            library.remove("secret.txt")
    library.wait_until_indexed()
    open_library()
    assert files_holding(settings.home, TRACE) == []


def test_a_full_record_fails_only_the_file_that_does_not_fit(open_library, settings, monkeypatch):
    library = open_library()
    library.add([write("a.csv", table(3))])
    library.wait_until_indexed()
    unlimited = library.database.connection

    @contextmanager
    def nearly_full():
        with unlimited() as connection:
            connection.execute("PRAGMA max_page_count = 80")
            yield connection

    monkeypatch.setattr(library.database, "connection", nearly_full)
    results = library.add([write("a.csv", table(5000, TRACE)), write("b.txt", "Small.")])
    assert outcomes(results) == [("a.csv", "failed"), ("b.txt", "added")]
    assert "full" in results[0].message
    library.wait_until_indexed()
    assert len(open_library().document_passages("a.csv")) == 3
    assert files_holding(settings.home, TRACE) == []
