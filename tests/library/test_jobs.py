import threading

from pipeline.library.adding.jobs import Jobs
from tests.fakes import FakeEmbedder
from tests.graph.world import until
from tests.library.support import texts


def test_an_upload_is_listed_as_failed_until_it_has_been_read(open_library):
    """So that one which a crash cuts off is not lost without a word."""
    gate = threading.Event()

    class Slow(FakeEmbedder):
        def count_tokens(self, texts):
            gate.wait(60)
            return super().count_tokens(texts)

    library, jobs = open_library(Slow()), Jobs()
    jobs.upload(library, [("a.txt", b"Alpha.")])
    assert "Upload it again" in open_library().failures()[0].message
    gate.set()
    until(lambda: not jobs.busy)
    assert (library.failures(), texts(library)) == ([], {"a.txt": "Alpha."})
    assert jobs.uploads[0].offer.content == b""


def test_two_files_of_one_name_in_one_drop_wait_for_a_choice_that_counts_once(open_library):
    library, jobs = open_library(), Jobs()
    jobs.upload(library, [("a.txt", b"Alpha."), ("a.txt", b"Bravo.")])
    until(lambda: not jobs.busy)
    assert [each.needs for each in jobs.uploads] == [None, "choice"]
    for clash in ("keep both", "replace"):
        jobs.answer(library, jobs.uploads, clash, None)
    until(lambda: not jobs.busy)
    assert texts(library) == {"a.txt": "Alpha.", "a (2).txt": "Bravo."}
