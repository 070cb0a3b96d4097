import random
import shutil
import socket
import threading

import pytest

from pipeline.errors import ModelError
from pipeline.library.errors import VectorsUnavailable
from pipeline.library.indexing import chroma_folder, indexer, priority
from pipeline.library.indexing import chroma_server as server_module
from pipeline.library.indexing.indexer import Pace
from tests.fakes import FakeEmbedder
from tests.library.support import RunningChroma, found, table, write

FACT = "The gate code is 4417."


class Gated(FakeEmbedder):
    def __init__(self):
        super().__init__()
        self.entered, self.gate = threading.Event(), threading.Event()

    def embed_passages(self, texts):
        self.entered.set()
        self.gate.wait(60)
        return super().embed_passages(texts)


def in_chroma(library):
    with library.database.reading() as connection:
        return library._chroma.count(connection.execute("SELECT index_build FROM library_state").fetchone()[0])


def filled(library, rows=30):
    """Few rows by default: among many of the fake's near-equal vectors, Chroma's graph can lose sight of one."""
    library.add([write("gate.txt", FACT), write("parts.csv", table(rows))])
    library.wait_until_indexed()
    return library


def test_text_is_found_by_keyword_before_it_has_vectors(open_library):
    library = open_library(embedder := Gated())
    library.add([write("gate.txt", FACT)])
    assert found(library, "gate code") == ([FACT], [])
    assert (library.unindexed_count(), library.index_progress().stage) == (1, "embedding")
    embedder.gate.set()
    library.wait_until_indexed()
    assert found(library, "gate code") == ([FACT], [FACT])
    assert (library.unindexed_count(), library.index_progress().stage) == (0, "")


def test_the_estimate_follows_the_steps_and_stands_still_between_them():
    seconds = [0]
    pace = Pace(lambda: seconds[0])
    estimates = []
    for seconds[0], done in [(0, 0), (30, 100), (40, 200), (45, 200), (50, 300), (51, 10)]:
        estimates.append(pace.seconds_left(done, 1000 - done))
    assert estimates == [None, None, 80, 80, 70, None]


@pytest.mark.parametrize("same_library", [True, False])
def test_indexing_stops_after_a_small_batch_while_a_question_runs(open_library, monkeypatch, same_library):
    monkeypatch.setattr(priority, "LONGEST_PAUSE_SECONDS", 600)
    library = open_library(embedder := Gated())
    library.add([write("parts.csv", table(100))])
    embedder.entered.wait(60)
    with (library if same_library else open_library()).question_running():
        embedder.gate.set()
        assert not library.wait_until_indexed(0.5)
        assert embedder.embedded <= indexer.EMBEDDING_THREADS * indexer.EMBED_BATCH
    assert library.wait_until_indexed()
    assert embedder.embedded == 100


def test_a_model_that_fails_midway_leaves_a_whole_document_and_a_restart_resumes(open_library):
    class Failing(FakeEmbedder):
        def embed_passages(self, texts):
            if any("item299 " in text for text in texts):
                raise ModelError("Out of memory.")
            return super().embed_passages(texts)

    library = open_library(Failing())
    library.add([write("parts.csv", table(300))])
    with pytest.raises(ModelError):
        library.wait_until_indexed()
    assert library.index_progress().problem == "Out of memory."
    assert len(library.document_passages("parts.csv")) == 300
    restarted = open_library(embedder := FakeEmbedder())
    restarted.wait_until_indexed()
    assert (embedder.embedded, in_chroma(restarted)) == (300 % indexer.COMMIT_BATCH, 300)


def test_a_document_may_have_more_passages_than_chroma_takes_at_once(open_library):
    assert in_chroma(filled(open_library(FakeEmbedder(8)), rows=6000)) == 6001


def test_another_model_rebuilds_the_index_and_never_sees_the_old_vectors(open_library, chroma_url):
    filled(open_library(FakeEmbedder(384), chroma_url=chroma_url)).close()
    for embedder in (FakeEmbedder(768), FakeEmbedder(384, "another")):
        library = open_library(embedder, chroma_url=chroma_url)
        assert library.unindexed_count() == 31
        assert library.vector_search(FACT, 1) == []
        library.wait_until_indexed()
        assert library.vector_search(f"gate: {FACT}", 1) == [(1, pytest.approx(1, abs=1e-3))]
        assert embedder.embedded == in_chroma(library) == 31


def test_a_model_that_does_not_load_costs_no_vectors(open_library):
    class Misspelt(FakeEmbedder):
        def embed_query(self, query):
            raise ModelError("There is no such model.")

    filled(open_library()).close()
    with pytest.raises(ModelError):
        open_library(Misspelt(identity="misspelt")).wait_until_indexed()
    assert open_library().unindexed_count() == 0


def test_a_removed_passage_is_not_returned_while_chroma_still_has_it(library):
    filled(library)
    library._indexer.close()
    library.remove("gate.txt")
    assert in_chroma(library) == 31
    by_vector = found(library, FACT, limit=3)[1]
    assert len(by_vector) == 3
    assert FACT not in by_vector


def test_removed_passages_leave_chroma(library):
    filled(library).remove("gate.txt")
    library.wait_until_indexed()
    assert in_chroma(library) == 30


DAMAGE = {
    "deleted": lambda path: path.unlink(),
    "cut short": lambda path: path.write_bytes(path.read_bytes()[:20]),
    "overwritten": lambda path: path.write_bytes(random.Random(1).randbytes(path.stat().st_size)),
}


@pytest.mark.parametrize("damage", DAMAGE)
@pytest.mark.parametrize("file", ["chroma.sqlite3", "header.bin", "data_level0.bin", "seal"])
def test_a_damaged_chroma_folder_is_rebuilt_without_the_model(open_library, settings, file, damage):
    filled(open_library()).close()
    [path] = (settings.home / "chroma").rglob(file)
    DAMAGE[damage](path)
    library = open_library(embedder := FakeEmbedder())
    assert found(library, FACT, limit=1)[1] == [FACT]
    library.wait_until_indexed()
    assert (in_chroma(library), embedder.embedded) == (31, 0)


def test_chroma_may_know_its_folder_by_another_name(open_library, settings, tmp_path, monkeypatch):
    """As on Windows, where it is given the short name of a home that is not ASCII."""
    (tmp_path / "SHORT~1").symlink_to(settings.home, target_is_directory=True)
    monkeypatch.setattr(chroma_folder, "ascii_spelling", {settings.home.resolve(): tmp_path / "SHORT~1"}.get)
    library = filled(open_library())
    assert "SHORT~1" in str(library._chroma._client.get_settings().persist_directory)
    library.close()
    assert in_chroma(open_library()) == 31


def test_a_chroma_folder_that_is_lost_while_open_is_rebuilt(open_library, settings):
    library = filled(open_library())
    library._chroma.close()
    shutil.rmtree(settings.home / "chroma")
    library.wait_until_indexed()
    assert in_chroma(library) == 31


def test_an_index_that_holds_too_few_vectors_is_rebuilt(library):
    with filled(library).database.reading() as connection:
        library._chroma.delete(connection.execute("SELECT index_build FROM library_state").fetchone()[0], [1])
    library.warm_up()
    library.wait_until_indexed()
    assert in_chroma(library) == 31


@pytest.mark.server
def test_libraries_on_one_server_do_not_mix_even_when_one_is_a_copy(open_library, chroma_server, settings, tmp_path):
    first = filled(open_library(chroma_url=chroma_server.url))
    first.database.close()
    shutil.copytree(settings.home, tmp_path / "copy")
    others = [open_library(chroma_url=chroma_server.url, home=tmp_path / name) for name in ("copy", "new")]
    others[0].remove("gate.txt")
    for other in others:
        other.add_upload("other.txt", b"Another matter.")
        other.wait_until_indexed()
    assert [in_chroma(each) for each in (first, *others)] == [31, 31, 1]
    assert found(first, FACT, limit=1)[1] == [FACT]
    assert found(others[1], FACT)[1] == ["Another matter."]


@pytest.mark.server
def test_an_outage_leaves_keyword_search_and_indexing_catches_up(open_library, tmp_path):
    with RunningChroma(tmp_path / "server") as server:
        library = filled(open_library(chroma_url=server.url))
        server.stop()
        library.add_upload("late.txt", b"A late arrival.")
        library.remove("gate.txt")
        assert len(library.keyword_search("late arrival", 5)) == 1
        for attempt in (library.wait_until_indexed, lambda: library.vector_search("late arrival", 5)):
            with pytest.raises(VectorsUnavailable, match="keyword only"):
                attempt()
        server.start()
        library.wait_until_indexed()
        assert in_chroma(library) == 31
        assert found(library, "late arrival", limit=1)[1] == ["A late arrival."]
        server.stop()
        shutil.rmtree(server.folder)  # now it comes back without its data
        library.add_upload("later.txt", b"Later still.")
        server.start()
        library.wait_until_indexed()
        assert in_chroma(library) == 32


def test_a_server_that_never_answers_is_waited_for_once(tmp_path, monkeypatch):
    monkeypatch.setattr(server_module, "QUERY_SECONDS", 0.2)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        chroma = server_module.ChromaServer(f"http://127.0.0.1:{silent.getsockname()[1]}", tmp_path)
        for _ in range(3):
            with pytest.raises(VectorsUnavailable, match="in time"):
                chroma.count("build")
        silent.setblocking(False)
        silent.accept()[0].close()
        with pytest.raises(BlockingIOError):
            silent.accept()
