import datetime

import numpy as np
import pytest

from pipeline.library.indexing import index, keywords
from tests.fakes import FakeEmbedder
from tests.library.support import found, table, write


def test_keywords_match_inflections_titles_korean_and_codes(open_library):
    library = open_library()
    codes = "Code,Meaning\n" + "".join(f"ERR-{number},Pump fault\n" for number in range(4400, 4450))
    library.add([write("a.md", "# Heron\n\n## Terms\n\nWarranties last long."), write("codes.csv", codes)])
    library.add([write("ko.txt", "연차는 25일입니다."), write("zh.txt", "年假是二十五天。")])
    for query, expected in [
        ("warranty", "Warranties"),
        ("연차가 며칠?", "25일"),
        ("年假有几天？", "二十五"),
        ("ERR-4417", "4417"),
    ]:
        assert expected in found(library, query)[0][0]
    assert any("Warranties" in text for text in found(library, "heron")[0])


@pytest.mark.parametrize("query", ["", "?!", '" OR *', "NEAR(a b)", "terms: x", "a" * 5000, "\x00", "ー"])
def test_no_question_is_taken_for_search_syntax(open_library, query):
    library = open_library()
    library.add_upload("a.txt", b"Plain words.")
    assert library.keyword_search(query, 5) == []


def test_common_terms_give_way_to_rare_ones_but_still_find_something(open_library, monkeypatch):
    monkeypatch.setattr(keywords, "SCORED_MATCHES", 10)
    library = open_library()
    rows = [f"{colour},{shape}" for colour in ("red", "blue") for shape in ("ball", "cube") for _ in range(12)]
    library.add([write("toys.csv", "Colour,Shape\n" + "\n".join([*rows, "green,cube"]))])
    assert "green" in found(library, "green cube")[0][0]
    assert found(library, "blue cube", limit=3)[0] == ["Colour: blue | Shape: cube"] * 3
    assert len(library.keyword_search("ball cube", 3)) == 3
    shortened = library.keyword_search("green cube", 1)
    monkeypatch.setattr(keywords, "SCORED_MATCHES", 1000)
    assert shortened == library.keyword_search("green cube", 1)


@pytest.mark.parametrize("exact_scope", [0, 1000])
def test_a_scope_filters_before_the_limit(library, monkeypatch, exact_scope):
    monkeypatch.setattr(index, "EXACT_SCOPE", exact_scope)
    library.add([write("near.csv", "Pump\n" + "".join(f"pump {n}\n" for n in range(200)))])
    far = [write("far.csv", "Note,Code\n" + "".join(f"a long remark on one old pump,k{n}\n" for n in range(100)))]
    library.add(far, {"collection": "Far"})
    library.wait_until_indexed()
    assert not any("remark" in text for texts in found(library, "pump") for text in texts)
    for scope in ({"collections": ["Far"]}, {"documents": ["far.csv"]}):
        assert [["remark" in text for text in texts] for texts in found(library, "pump", 5, scope)] == [[True] * 5] * 2
    assert found(library, "pump", 5, {"documents": ["gone.txt"]}) == ([], [])


@pytest.mark.parametrize("exact_scope", [0, 1000])
def test_expired_passages_do_not_crowd_out_current_ones(library, monkeypatch, exact_scope):
    monkeypatch.setattr(index, "EXACT_SCOPE", exact_scope)
    library.add([write("old.csv", "Pump\n" + "".join(f"pump {n}\n" for n in range(200)))], {"collection": "Pumps"})
    library.add([write("new.txt", "A long remark on one pump.")], {"valid_until": datetime.date.today().isoformat()})
    library.wait_until_indexed()

    def sources(scope, expired):
        hits = [search("pump", 5, scope, expired) for search in (library.keyword_search, library.vector_search)]
        by_keyword, by_vector = ({each["source"] for each in library.passages(dict(ids))} for ids in hits)
        assert by_keyword == by_vector
        return by_keyword

    assert (sources(None, False), sources(None, True)) == ({"old.csv"}, set())
    library.edit(["old.csv"], {"valid_until": "2001-01-01"})
    assert [sources(None, expired) for expired in (None, True, False)] == [{"old.csv"}, {"old.csv"}, {"new.txt"}]
    assert [sources({"collections": ["Pumps"]}, expired) for expired in (True, False)] == [{"old.csv"}, set()]


def test_cosines_are_ordered_and_in_range(open_library, chroma_url):
    class Compass(FakeEmbedder):
        def embed_query(self, query):
            return np.array({"north": [0, 1], "east": [1, 0], "south": [0, -1]}[query], dtype=np.float32)

    library = open_library(Compass(), chroma_url=chroma_url)
    library.add([write(f"{name}.txt", name) for name in ("south", "north", "east")])
    library.wait_until_indexed()
    assert library.vector_search("north", 5) == [(2, pytest.approx(1)), (3, pytest.approx(0)), (1, pytest.approx(-1))]


def test_passages_know_their_neighbours_and_tables(open_library):
    library = open_library()
    library.add([write("a.csv", table(3)), write("b.txt", "Prose.")])
    first, second, third = library.document_passages("a.csv")
    assert library.passages_around(second["id"], 1, 1) == {-1: first, 0: second, 1: third}
    assert library.passages_around(third["id"], 1, 1) == {-1: second, 0: third}
    assert library.passages([third["id"], 999, first["id"]]) == [third, first]
    [parts] = library.tables()
    assert (parts.document, parts.columns, parts.row_count) == ("a.csv", ["Name", "Code"], 3)
    assert library.table_rows(parts)[2]["row"]["cells"] == ["item2", "k14"]
    assert library.table_rows(parts, 2) == [first, second]
    assert library.tables({"documents": ["b.txt"]}) == []
    assert library.original_path(first["document_id"]).read_text() == table(3)


def test_a_collection_can_forbid_the_web(open_library):
    library = open_library()
    library.add([write("secret.txt", "Secret.")], {"collection": "Legal"})
    library.add([write("open.txt", "Open.")])
    library.set_never_web("Legal", True)
    assert library.web_forbidden({"collections": ["Legal"]}) == "Legal"
    assert library.web_forbidden({"documents": ["secret.txt"]}) == "Legal"
    assert library.web_forbidden(None, [1]) == "Legal"
    assert library.web_forbidden(None, [2]) is None
    library.set_never_web("Legal", False)
    assert library.web_forbidden({"collections": ["Legal"]}) is None


@pytest.mark.models
def test_the_real_model_finds_a_passage_in_another_language(open_library, real_models):
    library = open_library(real_models.embedder)
    facts = ["Employees get 25 days of paid holiday.", "The pump runs at 40 bar.", "Parking is behind the building."]
    library.add([write(f"{number}.txt", fact) for number, fact in enumerate(facts)])
    library.wait_until_indexed()
    assert found(library, "직원의 유급 휴가는 며칠입니까?", limit=1) == ([], facts[:1])
