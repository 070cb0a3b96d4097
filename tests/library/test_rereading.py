"""Documents are read again when the readers have improved."""

import threading
from dataclasses import replace

import pytest

from pipeline.errors import ReadError
from pipeline.library import history
from pipeline.readers import formats, isolation
from pipeline.records import Block
from tests.fakes import FakeEmbedder
from tests.library.support import files_holding, found, table, texts, write
from tests.readers.files import lines, pdf

FEES = "# Pass\n\nA pass costs $251.\n\n# Lockers\n\nLockers are free.\n\n# Towels\n\nBring a towel. Or hire one."
READ = isolation.read_document


@pytest.fixture
def improve(monkeypatch):
    """`improve(change)` installs readers whose blocks have gone through `change`."""

    def install(change=lambda block: [block]):
        def read(*arguments):
            extraction = READ(*arguments)
            return replace(extraction, blocks=[new for block in extraction.blocks for new in change(block)])

        monkeypatch.setattr(formats, "VERSION", formats.VERSION + 1)
        monkeypatch.setattr(isolation, "read_document", read)

    return install


def mended(block):
    if "towel. Or" in block.text:
        return [replace(block, text="Bring a towel."), Block("Or hire one.", "elsewhere")]
    return [replace(block, text=block.text.replace("$251", "$25"))]


def test_the_text_is_mended_and_all_else_stays(open_library, improve, chroma_url):
    library = open_library(embedder := FakeEmbedder(), chroma_url=chroma_url)
    library.add([write("fees.md", FEES), write("parts.csv", table(9))], {"trust": "high", "collection": "Gym"})
    library.wait_until_indexed()
    before, rows, embedder.embedded = library.documents(), library.document_passages("parts.csv"), 0
    improve(mended)
    library.wait_until_indexed()
    assert ["$25." in texts[0] for texts in found(library, "pass costs")] == [True, True]
    assert library.keyword_search("251", 5) == []
    assert library.documents() == [replace(before[0], passages=4), before[1]]
    assert (library.document_passages("parts.csv"), embedder.embedded) == (rows, 4)


def test_cited_ids_hold_while_their_text_does(open_library, improve, settings):
    library = open_library()
    library.add([write("fees.md", FEES)])
    misread, same, recut = cited = library.document_passages("fees.md")
    for change in (mended, lambda block: [replace(each, page=1) for each in mended(block)]):
        improve(change)
        library.wait_until_indexed()
        assert [each["id"] for each in library.passages(each["id"] for each in cited)] == [same["id"], recut["id"]]
        assert "$25." in library.passages_around(same["id"], 1, 0)[-1]["text"]
        assert library.original_of(misread).read_text() == FEES
    library.add([write("fees.md", "Other text.")])
    assert (library.passages([same["id"]]), library.original_of(same)) == ([], None)
    library.wait_until_indexed()
    history.clear(library.database)
    assert files_holding(settings.home, "towel") == []


@pytest.mark.parametrize("spoil", [lambda path: path.unlink(), lambda path: path.write_text("Something else.")])
def test_a_missing_or_damaged_original_keeps_the_text_until_it_is_added_again(open_library, improve, spoil):
    library = open_library()
    library.add([fees := write("fees.md", FEES)])
    spoil(library.original_path(1))
    improve(mended)
    library.wait_until_indexed()
    assert "missing or damaged" in library.documents()[0].outdated
    assert ["$251" in texts[0] for texts in found(library, "pass costs")] == [True, True]
    assert library.add([fees])[0].status == "updated"
    assert (library.documents()[0].outdated, library.original_path(1).read_text()) == ("", FEES)


def test_a_locked_original_is_read_again_with_its_password(open_library, improve, tmp_path):
    library = open_library()
    (locked := write("docs/vault.pdf", "")).write_bytes(data := pdf(lines("Kept safe."), encrypt="right"))
    library.sync(locked.parent, password="right")
    improve()
    library.wait_until_indexed()
    assert "password" in library.documents()[0].outdated
    assert library.sync(locked.parent)[0].status == "unchanged"
    assert library.add_upload("vault.pdf", data).needs == "password"
    assert library.add_upload("vault.pdf", data, password="right").status == "updated"
    assert (texts(library), library.documents()[0].outdated) == ({"vault.pdf": "Kept safe."}, "")


class Slow:
    """Holds up the reading of the long document."""

    def __init__(self):
        self.reached, self.gate, self.seen = threading.Event(), threading.Event(), []

    def __call__(self, block):
        self.seen.append(block.text)
        if block.text == "Pass":
            self.reached.set()
            self.gate.wait(60)
        return mended(block)


@pytest.fixture
def held(open_library, improve):
    library = open_library()
    library.add([write("fees.md", FEES), write("short.txt", "Short.")])
    library.wait_until_indexed()
    improve(slow := Slow())
    library.start_indexing()
    assert slow.reached.wait(60)
    yield library, slow
    slow.gate.set()


def test_a_restart_goes_on_from_the_document_that_was_being_read(held, open_library):
    library, slow = held
    assert not library.catch_up(0)
    library.close()
    assert "$251" in library.text("fees.md")
    slow.gate.set()
    assert open_library().catch_up(60)
    assert ("$25." in library.text("fees.md"), slow.seen.count("Short.")) == (True, 1)


def test_a_replacement_made_during_the_reading_stands(held):
    library, slow = held
    library.add_upload("fees.md", b"A pass costs $30.", clash="replace")
    slow.gate.set()
    library.wait_until_indexed()
    assert library.text("fees.md") == "A pass costs $30."


def test_a_file_that_is_refused_now_keeps_its_stored_text(open_library, monkeypatch):
    def refuse(*given):
        raise ReadError("The text's encoding cannot be told.")

    library = open_library()
    library.add_upload("fees.txt", b"The fee is 25.")
    monkeypatch.setattr(isolation, "read_document", refuse)
    monkeypatch.setattr(formats, "VERSION", formats.VERSION + 1)
    library.wait_until_indexed()
    assert texts(library) == {"fees.txt": "The fee is 25."} and "cannot be told" in library.documents()[0].outdated
