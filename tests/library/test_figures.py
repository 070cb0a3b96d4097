"""A PDF's figures are stored with it, and go with it."""

from pathlib import Path

from pipeline.library.backup import back_up, restore
from pipeline.readers.pdf.view import render_figure
from tests.library.support import files_holding
from tests.readers.files import lines, pdf, together


def manual(caption):
    return pdf(together(lambda canvas: canvas.circle(200, 700, 50), lines(caption, top=630)))


def captions(library, scope=None):
    return [(each.document, each.figure.caption) for each in library.figures(scope)]


def test_figures_are_listed_by_scope_drawn_and_kept_in_a_backup(open_library, tmp_path):
    library = open_library()
    library.add_upload("fan.pdf", manual("Figure 1. The fan"))
    library.add_upload("oven.pdf", manual("Figure 7. The door"))
    assert captions(library) == [("fan.pdf", "Figure 1. The fan"), ("oven.pdf", "Figure 7. The door")]
    (door,) = library.figures({"documents": ["oven.pdf"]})
    assert (door.figure.kind, door.figure.number, door.figure.page) == ("figure", "7", 1)
    assert render_figure(library.original_path(door.document_id), door.figure).startswith(b"\x89PNG")
    back_up(library.database, Path("backup.zip"))
    restore(tmp_path / "moved", Path("backup.zip"))
    assert open_library(home=tmp_path / "moved").figures() == library.figures()


def test_figures_are_erased_with_their_document_or_its_older_text(open_library, settings):
    library = open_library()
    for caption in ("Figure 1. The qzxolder fan", "Figure 1. The qzxnewer fan"):
        Path("fan.pdf").write_bytes(manual(caption))
        library.add([Path("fan.pdf")])
    assert captions(library) == [("fan.pdf", "Figure 1. The qzxnewer fan")]
    library.remove("fan.pdf")
    library.wait_until_indexed()
    assert library.figures() == []
    assert files_holding(settings.home, "qzxolder") == files_holding(settings.home, "qzxnewer") == []


def test_a_document_from_an_earlier_reader_gets_its_figures(open_library):
    library = open_library()
    library.add_upload("fan.pdf", manual("Figure 1. The fan"))
    library.wait_until_indexed()
    with library.database.writing() as connection:
        connection.execute("DELETE FROM document_figures")
        connection.execute("UPDATE documents SET read_by = 4, tried_by = 4")
    library.wait_until_indexed()
    assert captions(library) == [("fan.pdf", "Figure 1. The fan")]
