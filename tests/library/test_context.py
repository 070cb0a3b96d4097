"""A passage is found by its file name, title and headings, and by its place."""

import pytest

from pipeline import samples
from pipeline.language.passages import context_of
from tests.fakes import FakeEmbedder
from tests.library.support import found, table, write

NOTICE = "Give two months of notice."


def best_sources(library, query):
    searches = (library.keyword_search, library.vector_search)
    return [[each["source"] for each in library.passages(dict(search(query, 1)))] for search in searches]


def test_a_file_name_tells_like_passages_apart(open_library):
    library = open_library(FakeEmbedder(256))
    library.add([write("lease_oakden.txt", NOTICE), write("lease_marlow.txt", NOTICE + " ")])
    library.wait_until_indexed()
    assert best_sources(library, "Marlow notice") == [["lease_marlow.txt"]] * 2
    assert best_sources(library, "Oakden notice") == [["lease_oakden.txt"]] * 2


def test_a_file_name_that_repeats_a_long_title_keeps_only_what_tells_it_apart():
    title = "Rules for the use of company cars"
    assert context_of("rules-for-the-use-of-company-cars-B.pdf", title, "") == f"B › {title}"
    assert context_of("company-cars-B.pdf", title, "") == f"company cars B › {title}"


def test_a_rename_indexes_that_document_again_under_the_same_ids(open_library, chroma_url):
    library = open_library(embedder := FakeEmbedder(256), chroma_url=chroma_url)
    lease = write("docs/oakden.txt", NOTICE)
    write("docs/parts.csv", table(5))
    library.sync(lease.parent)
    library.wait_until_indexed()
    [before], embedder.embedded = library.document_passages("oakden.txt"), 0
    lease.rename(lease.with_name("marlow.txt"))
    library.sync(lease.parent)
    assert (found(library, "marlow")[0], found(library, "oakden")[0]) == ([NOTICE], [])
    library.wait_until_indexed()
    assert library.vector_search(f"marlow {NOTICE}", 1) == [(before["id"], pytest.approx(1, abs=1e-3))]
    assert (embedder.embedded, library.index_progress().stage) == (1, "")


def test_a_row_is_found_by_the_number_that_its_citation_shows(open_library):
    library = open_library()
    library.add([write("a.csv", table(30)), write("b.csv", table(5, "part")), write("c.md", "# row 3\n\nProse.")])
    third = library.passages_at(None, row=3)
    assert [(each["source"], each["location"]) for each in third] == [("a.csv", "row 3"), ("b.csv", "row 3")]
    assert library.passages_at({"documents": ["b.csv"]}, row=3) == third[1:]
    assert library.passages_at(None, row=3, limit=1) == third[:1]
    assert library.passages_at(None, row=10**30) == library.passages_at(None) == []


def test_a_page_is_found_by_its_number(open_library):
    library = open_library()
    library.add([next(each for each in samples.sample_documents() if each.suffix == ".pdf")])
    [document] = library.documents()
    second = [each for each in library.document_passages(document.name) if each["page"] == 2]
    assert second
    assert library.passages_at(None, page=2) == second
