"""Searches the library."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from pipeline.language.question import Question
from pipeline.library.errors import VectorsUnavailable
from pipeline.library.library import Library
from pipeline.models.local import Models
from pipeline.notes import note
from pipeline.records import Candidate, Passage, Scope
from pipeline.search.acronyms import spelt_out
from pipeline.search.files import files_named_in
from pipeline.search.places import place_named
from pipeline.search.ranking import (
    KEPT,
    Ranking,
    best_answer,
    fuse,
    is_contested,
    keep_best,
    rerank,
    rerank_enough,
    rerank_preferred,
)

_HITS = 30
_CONTESTED_HITS = 300
_EARLIER_WEIGHT = 0.6  # of the words of the question that a follow-up leans on
_LEAD = 0.9  # the least fused score of a passage that the chat or a named place points at
_EXPIRED_RERANKED = 2
_LEAST_RERANKED = 8


def search_library(
    question: Question,
    library: Library,
    models: Models,
    scope: Scope | None = None,
    keep: int | None = None,
    leads: Sequence[int] = (),
    without: Collection[int] = (),
) -> Ranking:
    """With `keep`, that many passages are wanted. Without, only those that an answer could use.

    `leads` are passages worth reading whatever their words, such as those that the last answer cited.
    """
    scope = narrowed(question, library, scope)
    search = _Search(library, scope, without)
    candidates = search.nominate(question, max(_HITS, keep or 0))
    asked = question.reworded(spelt_out(question.text, (each["passage"]["text"] for each in candidates)))
    if asked != question:
        candidates = search.nominate(asked, max(_HITS, keep or 0))
    place = place_named(question.text)
    placed = search.current(place.passages(library, scope)) if place else []
    candidates = _led_by(placed or search.current(library.passages(leads)), candidates)
    if keep or placed:
        rerank(asked, candidates[: len(placed) if not keep else max(_LEAST_RERANKED, keep)], models)
    else:
        rerank_enough(asked, candidates, models)
        # The most trusted or newest of many answers may have fallen outside the hits.
        if is_contested(candidates) and (best := best_answer(candidates)) and library.holds_preferred(best):
            known = {each["passage"]["id"] for each in candidates}
            more = [each for each in search.nominate(asked, _CONTESTED_HITS) if each["passage"]["id"] not in known]
            rerank_preferred(asked, candidates + more, models)
            candidates += [each for each in more if each["rerank"] is not None]
        else:
            rerank_preferred(asked, candidates, models)
    ranking = Ranking(asked, keep_best(candidates, keep or max(KEPT, len(placed))), candidates)
    return _with_expired(ranking, search, models)


def narrowed(question: Question, library: Library, scope: Scope | None) -> Scope | None:
    """To the files that the question names, or else that the question before it named."""
    for text in (question.text, *reversed(question.earlier)):
        if named := files_named_in(text, library, scope):
            return Scope(documents=[each.name for documents in named.values() for each in documents])
    return scope


class _Search:
    def __init__(self, library: Library, scope: Scope | None, without: Collection[int]) -> None:
        self._library, self._scope, self._without = library, scope, without
        self.problem: VectorsUnavailable | None = None

    def nominate(self, question: Question, limit: int, *, expired: bool = False) -> list[Candidate]:
        earlier, latest = " ".join(question.earlier), question.text
        keyword = dict(self._library.keyword_search(latest, limit, self._scope, expired))
        for number, score in self._library.keyword_search(earlier, limit, self._scope, expired) if earlier else ():
            keyword[number] = keyword.get(number, 0) + _EARLIER_WEIGHT * score
        try:
            vector = dict(self._library.vector_search(question, limit, self._scope, expired))
        except VectorsUnavailable as error:
            vector, self.problem = {}, error
        passages = self._library.passages(each for each in keyword | vector if each not in self._without)
        by_keyword, by_vector = ([scores.get(each["id"]) for each in passages] for scores in (keyword, vector))
        return fuse(passages, by_keyword, by_vector, is_indexing=bool(self._library.unindexed_count()))

    def current(self, passages: list[Passage]) -> list[Passage]:
        """Those that a search could have found."""
        return [each for each in self._library.current(passages, self._scope) if each["id"] not in self._without]


def _led_by(leads: list[Passage], candidates: list[Candidate]) -> list[Candidate]:
    by_id = {each["passage"]["id"]: each for each in candidates}
    first = [by_id.pop(each["id"], fuse([each], [None], [None])[0]) for each in leads]
    for candidate in first:
        candidate["fused"] = max(candidate["fused"] if candidate["vector"] else 0, _LEAD)
        candidate["passage"]["match"] = [candidate["fused"]]
    return first + list(by_id.values())


def _with_expired(ranking: Ranking, search: _Search, models: Models) -> Ranking:
    """Expired documents are searched apart, so that they never crowd out current ones."""
    expired = search.nominate(ranking.question, _HITS, expired=True)[:_EXPIRED_RERANKED]
    rerank(ranking.question, expired, models)
    for candidate in expired:
        candidate["dropped"] = "expired"
    days = {each["source"]: each["valid_until"] for each in (c["passage"] for c in expired) if each["score"] >= 0}
    notes = [
        note("{source} matches, but it expired on {day} and was not used.", source=s, day=d) for s, d in days.items()
    ]
    if search.problem:
        notes.append(note("Searched by keyword only. {problem}", problem=search.problem.message))
    return replace(ranking, candidates=ranking.candidates + expired, notes=notes)
