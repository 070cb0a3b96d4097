"""Real second processes, and real kills."""

import json
import platform
import random
import re
import sys
import time

import pytest

from tests.library.support import another_process, files_holding, found, run_another_process, table, texts, write

OLD, NEW = "The old qzxcanaryvw code is 4417.", "The new code is 9902."


def assert_sound(library):
    library.wait_until_indexed()
    with library.database.writing() as connection:
        assert connection.execute("PRAGMA integrity_check").fetchone()[0] == "ok"
        connection.execute("INSERT INTO passage_terms (passage_terms) VALUES ('integrity-check')")
        counts = {
            connection.execute(f"SELECT count(*) FROM {t}").fetchone()[0]
            for t in ("passages", "passage_terms", "vectors")
        }
    assert counts == {library.passage_count()}
    assert len(library.vector_search("code", 200)) == min(200, library.passage_count())
    originals = {library.original_path(each.id) for each in library.documents()}
    assert originals == set(library.database.home.glob("originals/*"))


def test_each_process_sees_what_the_other_adds_and_removes(library, settings):
    library.add([write("old.txt", OLD), write("parts.csv", table(25))])
    library.wait_until_indexed()
    assert found(library, OLD, limit=1)[1] == [OLD]
    write(".env", "").write_text("GLASSRAG_WEB=off\r\n", encoding="utf-16")  # which Chroma's import must pass over
    assert run_another_process("add", write("new.txt", NEW))[0] == 0
    assert found(library, NEW, limit=1) == ([NEW], [NEW])
    assert run_another_process("remove", "old.txt")[0] == 0
    assert files_holding(settings.home, "canaryvw") == []
    assert OLD not in found(library, OLD)[1]
    library.add_upload("third.txt", b"A third matter entirely.")
    library.wait_until_indexed()
    searched = json.loads(run_another_process("warm search", "third matter entirely")[1])
    assert searched["hits"][1] == ["A third matter entirely."]
    assert_sound(library)


@pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="needs glibc to mark uninitialised memory")
@pytest.mark.parametrize("rows", [3, 70])
def test_no_stray_memory_reaches_chromas_files(settings, monkeypatch, rows):
    monkeypatch.setenv("MALLOC_PERTURB_", str(0xFF ^ ord("z")))
    assert run_another_process("add", write("parts.csv", table(rows)))[0] == 0
    assert list(settings.home.rglob("data_level0.bin"))
    assert files_holding(settings.home / "chroma", "z" * 16) == []


def test_one_question_is_answered_without_importing_chroma(open_library):
    library = open_library()
    library.add([write("old.txt", OLD), write("parts.csv", table(25))])
    library.wait_until_indexed()
    status, output = run_another_process("search", OLD)
    assert (status, json.loads(output)) == (0, {"hits": list(found(library, OLD, limit=1)), "opened_chroma": False})


def test_two_processes_add_at_once_while_a_third_searches_without_a_rebuild(open_library, settings):
    library = open_library()
    library.add([write("old.txt", OLD)])
    library.wait_until_indexed()
    builds = list((settings.home / "chroma").iterdir())
    adders = [another_process("add", write(f"{word}.csv", table(700, word))) for word in ("left", "right")]
    while any(each.poll() is None for each in adders):
        by_keyword, by_vector = found(library, OLD, limit=1)
        assert (by_keyword, len(by_vector)) == ([OLD], 1)
        time.sleep(0.1)
    assert [each.communicate()[0].count("added") for each in adders] == [1, 1]
    assert [each.returncode for each in adders] == [0, 0]
    assert len(library.vector_search("code", 50)) == 50
    assert list((settings.home / "chroma").iterdir()) == builds


@pytest.mark.parametrize(
    ("command", "killed_after", "expected"),
    [
        ("add", "pipeline.library.originals:place", OLD),
        ("add", "pipeline.library.adding.intake:Intake._store", NEW),
        ("add", "chromadb:Collection.upsert", NEW),
        ("remove", "pipeline.library.contents:clear", OLD),
        ("remove", "pipeline.library.originals:delete_released", None),
    ],
)
def test_a_kill_leaves_one_whole_version_and_no_trace_of_the_other(
    open_library, settings, command, killed_after, expected
):
    library = open_library()
    library.add([write("a.txt", OLD)])
    library.wait_until_indexed()
    library.close()
    write("a.txt", NEW)
    assert run_another_process(command, "a.txt", killed_after)[0] not in (0, 1)
    library = open_library()
    assert texts(library) == ({"a.txt": expected} if expected else {})
    assert_sound(library)
    if expected == NEW:  # the text that is kept for comparing goes, without an erasure that would hide other traces
        with library.database.writing() as connection:
            connection.execute("DELETE FROM earlier_texts")
        library.database.empty_log()
    assert files_holding(settings.home, "is 9902" if expected == OLD else "canaryvw") == []


@pytest.mark.skipif(sys.platform == "win32", reason="needs a limit on the size of files")
@pytest.mark.parametrize(("kilobytes", "rows"), [(100, 3), (700, 1500)])
def test_writes_that_the_disk_refuses_leave_one_whole_version(open_library, kilobytes, rows):
    """The smaller limit stops the record, and the larger one Chroma."""
    library = open_library()
    library.add([write("a.csv", table(3))])
    library.wait_until_indexed()
    library.close()
    library.database.close()
    run_another_process(f"add within {kilobytes}", write("a.csv", table(1500, "new")))
    library = open_library()
    assert len(library.document_passages("a.csv")) == library.passage_count() == rows
    assert bool(library.index_progress().stage) == (rows == 1500)
    assert_sound(library)


def test_kills_at_random_moments_leave_every_document_whole(open_library, tmp_path):
    rng = random.Random(4)
    for _ in range(2):
        with another_process("churn", tmp_path / "folder") as process:
            assert process.stdout.readline() == "under way\n"
            time.sleep(rng.uniform(0, 0.6))
            process.kill()
        library = open_library()
        for name, text in texts(library).items():
            rows = [passage["text"] for passage in library.document_passages(name)]
            assert (len(rows), len(set(re.findall(r"v\d+x\d+x", text)))) == (40, 1)
            assert "\n\n".join(rows) == text
        assert_sound(library)
        library.close()
