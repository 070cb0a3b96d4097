"""What is past a limit is refused, and a parser that misbehaves fails one file."""

import subprocess
import sys
import zipfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil
import pytest
from PIL import Image

from pipeline.errors import ReadError
from pipeline.readers import limits
from pipeline.readers.isolation import read_document, run_isolated
from tests.readers import parsers
from tests.readers.files import pdf, saved, zipped

UNDER_A_CAP = """
import resource, sys
from pathlib import Path
resource.setrlimit(resource.RLIMIT_AS, (2**31, 2**31))
from pipeline.errors import ReadError
from pipeline.readers.isolation import read_document
for path in map(Path, sys.argv[1:]):
    try:
        print(read_document(path, path.name).text)
    except ReadError as error:
        print(error)
"""


@pytest.fixture
def note(tmp_path):
    path = tmp_path / "note.txt"
    path.write_text("Still reading.")
    return path


@pytest.mark.skipif(sys.platform != "linux", reason="caps memory as Linux does")
def test_files_past_the_real_limits_are_refused_under_a_2_gb_cap(tmp_path, note):
    for name, size in (("large.pdf", limits.MAX_FILE_BYTES), ("large.txt", limits.MAX_TEXT_FILE_BYTES)):
        with (tmp_path / name).open("wb") as file:
            file.truncate(size + 1)
    with zipfile.ZipFile(tmp_path / "bomb.docx", "w") as archive:
        archive.writestr("word/document.xml", "<document/>")
        archive.filelist[0].file_size = limits.MAX_UNPACKED_BYTES + 1
    (tmp_path / "long.pdf").write_bytes(pdf(*[lambda _: None] * (limits.MAX_PAGES + 1)))
    (tmp_path / "vast.png").write_bytes(saved(Image.new("1", (10_001, 10_000)), "PNG"))
    causes = {
        "large.pdf": "200 MB in size",
        "large.txt": "100 MB for a text file",
        "bomb.docx": "1,024 MB once unpacked",
        "long.pdf": "5,000 pages",
        "vast.png": "100,000,000 pixels",
        note.name: "Still reading.",
    }
    command = [sys.executable, "-c", UNDER_A_CAP, *(tmp_path / name for name in causes)]
    said = subprocess.check_output(command, cwd=Path(__file__).parents[2], text=True).splitlines()
    assert [cause in line for cause, line in zip(causes.values(), said, strict=True)] == [True] * len(causes), said


DEEP_XML = "<a>" * 5000 + "x" + "</a>" * 5000
DEEP = {
    "a.json": "[" * 5000 + "1" + "]" * 5000,
    "a.xml": DEEP_XML,
    "a.html": "<div>" * 5000 + "x",
    "a.md": ">" * 5000 + "x",
    "a.docx": zipped({"_rels/.rels": DEEP_XML}),
}


@pytest.mark.parametrize("name", DEEP)
def test_deep_nesting_is_refused(read, name):
    with pytest.raises(ReadError, match="200 levels of nesting"):
        read(name, DEEP[name])


@pytest.mark.parametrize(
    ("limit", "name", "within", "past"),
    [
        ("MAX_CHARACTERS", "a.txt", "abc", "abcd"),
        ("MAX_BLOCKS", "a.md", "a\n\nb\n\nc", "a\n\nb\n\nc\n\nd"),
        ("MAX_COLUMNS", "a.csv", "a,b,c\n1,2,3", "a,b,c,d\n1,2,3,4"),
    ],
)
def test_a_limit_is_the_last_amount_allowed(read, monkeypatch, limit, name, within, past):
    monkeypatch.setattr(limits, limit, 3)
    assert read(name, within).blocks
    with pytest.raises(ReadError, match="limit of 3 "):
        read(name, past)


def test_a_crash_fails_one_file(note):
    with pytest.raises(ReadError, match="crashed"):
        run_isolated(parsers.crash, note, None)
    assert read_document(note, note.name).text == "Still reading."


def test_a_hang_fails_one_file_and_its_process_is_ended(note, tmp_path, monkeypatch):
    with monkeypatch.context() as patch, pytest.raises(ReadError, match="no progress"):
        run_isolated(parsers.process_id, note, None)
        patch.setattr(limits, "MAX_SILENT_SECONDS", 1)
        run_isolated(parsers.hang, tmp_path / "pid", None)
    assert not psutil.pid_exists(int((tmp_path / "pid").read_text()))
    assert read_document(note, note.name).text == "Still reading."


def test_a_parser_that_swells_fails_one_file(note, monkeypatch):
    with monkeypatch.context() as patch, pytest.raises(ReadError, match="MB of memory"):
        patch.setattr(limits, "MAX_MEMORY_BYTES", 250_000_000)
        run_isolated(parsers.swell, note, None)
    assert read_document(note, note.name).text == "Still reading."


def test_what_a_parser_prints_does_not_spoil_its_result(note):
    assert run_isolated(parsers.chatter, note, None) == "result"


def test_many_files_share_a_few_processes(note):
    with ThreadPoolExecutor(8) as pool:
        used = set(pool.map(lambda _: run_isolated(parsers.process_id, note, None), range(200)))
    assert len(used) < 10
