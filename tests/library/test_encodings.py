"""The encoding that a user chose, and what reading again must not lose."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from pipeline.errors import ReadError
from pipeline.library.backup import back_up, restore
from pipeline.readers import formats
from tests.library.support import ROOT, files_holding, outcomes
from tests.readers.files import lines, pdf, zipped

RUSSIAN = "Гарантия действует два года."


def put(name, content):
    path = Path(name).absolute()
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(content.encode("cp1251") if isinstance(content, str) else content)
    return path


def read_again(library, monkeypatch):
    monkeypatch.setattr(formats, "VERSION", formats.VERSION + 1)
    library.wait_until_indexed()


def test_the_result_names_the_encoding_and_another_can_be_chosen(open_library):
    library = open_library()
    [result] = library.add([path := put("a.txt", RUSSIAN)])
    assert result.message.startswith("Read as Windows-1252")
    [result] = library.add([path], encoding="Windows-1251")
    assert (result.status, library.text("a.txt")) == ("updated", RUSSIAN)
    assert "Read as Windows-1251" in result.message
    assert outcomes(library.add([path], encoding="cp1251") + library.add([path])) == [("a.txt", "unchanged")] * 2
    for encoding, problem in (("cp949", "Line 1 holds a character that is not CP949"), ("zlib", "not an encoding")):
        with pytest.raises(ReadError, match=problem):
            library.read_as("a.txt", encoding)
    assert (library.text("a.txt"), library.documents()[0].encoding) == (RUSSIAN, "cp1251")
    library.read_as("a.txt", "auto")
    assert library.documents()[0].encoding == "cp1252"


def test_a_choice_outlasts_edits_reading_again_and_a_restore(open_library, monkeypatch, tmp_path):
    library = open_library()
    put("folder/b.txt", RUSSIAN.upper().encode())
    library.sync(put("folder/a.txt", RUSSIAN).parent, encoding="cp1251")
    assert library.text("b.txt") == RUSSIAN.upper()
    library.sync(put("folder/a.txt", RUSSIAN * 2).parent)
    library.add_upload("c.txt", "Цена".encode("cp1251"), encoding="cp1251")
    library.add_upload("c.txt", "Срок".encode("cp1251"), clash="replace")
    back_up(library.database, Path("backup.zip"))
    moved = open_library(home=tmp_path / "moved")
    restore(tmp_path / "moved", Path("backup.zip"))
    read_again(moved, monkeypatch)
    assert (moved.text("a.txt"), moved.text("c.txt")) == (RUSSIAN * 2, "Срок")


def test_an_upgrade_keeps_what_was_read_rightly_and_mends_the_rest(open_library):
    library = open_library()
    library.add([put("right.txt", RUSSIAN)], encoding="cp1251")
    library.add([put("wrong.txt", "Take 21 µg.".encode("cp1252"))], encoding="koi8-r")
    with library.database.writing() as connection:
        connection.execute("UPDATE documents SET read_by = 4, tried_by = 4, encoding = '', chosen_encoding = ''")
    library.wait_until_indexed()
    assert (library.text("right.txt"), library.text("wrong.txt")) == (RUSSIAN, "Take 21 µg.")


def test_a_locked_file_in_a_zip_gets_advice_and_is_not_lost_once_opened(open_library, monkeypatch):
    library = open_library()
    locked = pdf(lines("The code is 4417."), encrypt="sesame")
    [result] = library.add([put("a.zip", zipped({"code.pdf": locked, "a.txt": "One."}))])
    assert "code.pdf was not read. It is protected by a password. Save it as a file of its own" in result.message
    assert library.add([put("only.zip", zipped({"code.pdf": locked}))])[0].needs == "password"
    library.add([opened := put("b.zip", zipped({"code.pdf": locked, "b.txt": "Two."}))], password="sesame")
    read_again(library, monkeypatch)
    assert library.add([opened])[0].needs == "password"
    assert "4417" in library.text("b.zip")
    assert [bool(each.outdated) for each in library.documents()] == [False, True]
    assert library.add([opened], password="sesame")[0].status == "updated"


KILLED_IN_A_MEMBER = """
import os, sys, psutil
if "serve()" in " ".join(sys.orig_argv):
    def kill_both(event, arguments):
        if event == "open" and str(arguments[0]).endswith("part.txt") and arguments[1] == "r":
            psutil.Process(os.getppid()).kill()
            psutil.Process().kill()
    sys.addaudithook(kill_both)
"""


@pytest.mark.skipif(sys.platform == "win32", reason="the reader's parent is a launcher there")
def test_a_kill_while_a_zip_is_read_leaves_its_text_nowhere(open_library, settings):
    archive = put("a.zip", zipped({"secret.txt": "The qzxcanaryvw is here."}))
    hooks = put("hooks/sitecustomize.py", KILLED_IN_A_MEMBER).parent
    temporary = Path(tempfile.mkdtemp(dir=archive.parent))
    environment = {
        "PYTHONPATH": f"{hooks}{os.pathsep}{ROOT}",
        "TMPDIR": str(temporary),
        "GLASSRAG_HOME": str(settings.home),
    }
    killed = subprocess.run(
        [sys.executable, "-m", "tests.library.other_process", "add", archive], env=os.environ | environment
    )
    assert killed.returncode == -9
    assert files_holding(temporary, "qzxcanaryvw") == []
    assert files_holding(settings.home, "qzxcanaryvw") != []
    open_library()
    assert files_holding(settings.home, "qzxcanaryvw") == []
