import time
from concurrent.futures import ThreadPoolExecutor

from hypothesis import given, settings
from hypothesis import strategies as st

from pipeline.models.runtime import cores
from pipeline.search.ranking import ABOUT_EQUAL, ROUNDS, fuse, keep_best, rerank_enough
from tests.answers.review_cases import passage

RERANKED_FIRST = ROUNDS[0]


class NumberModels:
    """A passage's text is its score."""

    @property
    def reranker(self):
        return self

    def score(self, query, texts):
        return [float(text.rpartition(" ")[2]) for text in texts]


def ranked(*described):
    """The searches find all about equally good, in the order given."""
    passages = [passage(str(score), n, source=f"{n}.txt", **labels) for n, (score, labels) in enumerate(described)]
    candidates = fuse(passages, [1000.0 - n for n in range(len(passages))], [None] * len(passages))
    rerank_enough("", candidates, NumberModels())
    return [each["id"] for each in keep_best(candidates, len(described))]


def test_trust_comes_before_date_and_an_unknown_date_lies_between():
    old, new = {"date": "2020-01-01"}, {"date": "2025-01-01"}
    assert ranked((2, old), (2, {}), (2, new), (1, old | {"trust": "high"})) == [3, 2, 1, 0]


def test_after_a_clear_winner_no_further_passage_is_reranked():
    leading = [(9, {})] * RERANKED_FIRST
    assert ranked(*leading, (9, {})) == list(range(RERANKED_FIRST))
    assert ranked(*[(0, {})] * RERANKED_FIRST, (9, {}))[0] == RERANKED_FIRST


def test_a_doubtful_best_passage_has_the_next_ones_read_unless_the_search_put_them_far_behind():
    for cosine, is_read in ((0.79, True), (0.5, False)):
        passages = [passage("2", 2 * n) for n in range(RERANKED_FIRST + 1)]
        candidates = fuse(passages, [None] * len(passages), [0.8] * RERANKED_FIRST + [cosine])
        rerank_enough("", candidates, NumberModels())
        assert (candidates[-1]["rerank"] is not None) == is_read


LABELS = st.fixed_dictionaries(
    {"trust": st.sampled_from(["low", "normal", "high"]), "date": st.sampled_from([None, "2020-01-01", "2025-01-01"])}
)


@settings(derandomize=True, deadline=None)
@given(st.lists(st.tuples(st.integers(-10, 10), LABELS), min_size=1, max_size=RERANKED_FIRST))
def test_no_label_lifts_a_passage_that_is_far_behind(described):
    assert described[ranked(*described)[0]][0] >= max(score for score, _ in described) - ABOUT_EQUAL


def test_a_passage_that_has_no_vector_yet_is_ranked_by_its_words():
    passages = [passage("old", 1), passage("new", 2)]
    for is_indexing, first in ((False, "old"), (True, "new")):
        assert fuse(passages, [None, 9.0], [0.4, None], is_indexing=is_indexing)[0]["passage"]["text"] == first


def test_a_crowd_of_questions_queues_for_the_cores_and_all_are_ranked():
    reading, at_once = set(), []

    class SlowModels(NumberModels):
        def score(self, query, texts):
            reading.add(query)
            at_once.append(len(reading))
            time.sleep(0.02)
            reading.remove(query)
            return super().score(query, texts)

    places = max(2, cores())
    crowd = {str(n): fuse([passage("9", n)], [1.0], [None]) for n in range(4 * places)}
    with ThreadPoolExecutor(len(crowd)) as pool:
        list(pool.map(lambda query: rerank_enough(query, crowd[query], SlowModels()), crowd))
    assert max(at_once) <= places
    assert {each[0]["rerank"] for each in crowd.values()} == {9}
