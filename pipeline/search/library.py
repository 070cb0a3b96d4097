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
from pipeline.search.dated import by_date
from pipeline.search.files import by_document, files_named_in
from pipeline.search.places import place_named
from pipeline.search.precedence import is_preferred, one_overrules, standing
from pipeline.search.ranking import (
    KEPT,
    MATCH_WEIGHT,
    ROUNDS,
    Ranking,
    SearchOptions,
    best_answer,
    fuse,
    keep_best,
    lower,
    rerank,
    rerank_enough,
    unsearched,
)

_HITS = 30
_MANY_HITS = 300
_EARLIER_WEIGHT = 0.6  # of the words of the question that a follow-up leans on
_LEAD = 0.9  # the least fused score of a passage that the chat or a named place points at
_STANDS_OUT = 2.0  # times the keyword score of the next hit
_FOUND_APART = 0.6  # off the fused score
_RIVAL_ROUNDS = 3
_RIVALS = 2  # read in each round
_RIVAL_COSINE = 0.15  # behind the best answer
_EXPIRED_RERANKED = 2
_LEAST_RERANKED = 8
MATCH_IN_A_SEARCH = 10.0  # the sifter looks for answers, but what is only searched for need not be a question


def search_library(
    question: Question,
    library: Library,
    models: Models,
    scope: Scope | None = None,
    keep: int | None = None,
    *,
    options: SearchOptions,
    leads: Sequence[int] = (),
    without: Collection[int] = (),
    match_weight: float = MATCH_WEIGHT,
) -> Ranking:
    """With `keep`, that many passages are wanted. Without, only those that an answer could use.

    `leads` are passages worth reading whatever their words, such as those that the last answer cited.
    """
    scope = narrowed(question, library, scope)
    search = _Search(library, scope, without, options.keyword_weight)
    hits = max(_HITS, keep or 0, options.candidates or 0)
    candidates = search.nominate(question, hits)
    asked = question.reworded(spelt_out(question.text, (each["passage"]["text"] for each in candidates)))
    if asked != question:
        candidates = search.nominate(asked, hits)
    candidates = by_document(asked, candidates, library)
    candidates = by_date(
        asked, candidates, lambda within: search.nominate(asked, _MANY_HITS, within), library, scope, models.parser
    )
    place = place_named(question.text)
    placed = search.current(place.passages(library, scope)) if place else []
    rare = _standing_out(candidates) if options.keyword_weight else []
    candidates = _led_by(placed or [*search.current(library.passages(leads)), *rare], candidates)
    rivals: list[Candidate] = []
    if keep:
        rerank(asked, candidates[: max(options.candidates or _LEAST_RERANKED, keep)], models, match_weight)
    elif placed:
        rerank(asked, candidates[: len(placed)], models)
    else:
        rerank_enough(asked, candidates, models, options.candidates)
        rivals = _rivals(asked, candidates, search, models)
        candidates += [each for each in rivals if each not in candidates]
    if not library.unindexed_count():
        _set_nearness(candidates, models.embedder.usual)
    ranking = Ranking(asked, keep_best(candidates, keep or max(KEPT, len(placed)), rivals), candidates)
    return _with_expired(ranking, search, models)


def _set_nearness(candidates: list[Candidate], usual: float | None) -> None:
    if usual and (nearest := max((each["vector"] or 0 for each in candidates), default=0)):
        for passage in (each["passage"] for each in candidates):
            # A table's rows are all near any question on its subject, so for them only distance says something.
            passage["nearness"] = round(min(nearest - usual, 0 if passage["row"] else 1), 3)


def _rivals(question: Question, candidates: list[Candidate], search: "_Search", models: Models) -> list[Candidate]:
    """Reads passages that could beat the best answer by their trust or date.

    They are searched for apart, so that no number of older answers can crowd out a correction.
    """
    known = {each["passage"]["id"]: each for each in candidates}
    best, found = best_answer(candidates), []
    for _ in range(_RIVAL_ROUNDS):
        if not (best and (scope := search.preferred_to(best["passage"]))):
            break
        beaten = best["passage"]
        hits = [each for each in search.nominate(question, _HITS, scope) if is_preferred(each["passage"], beaten)]
        likeliest = {(each["passage"]["source"], each["passage"]["date"]): each for each in reversed(hits)}
        least = (best["vector"] or 0) - _RIVAL_COSINE
        on_topic = [each for each in reversed(likeliest.values()) if (each["vector"] or least) >= least]
        # The newest may be one of many on the topic. And a question in an old rule's own words is far from its
        # correction, so the best hit that overrules it is read however far it is.
        chosen = sorted(on_topic, key=lambda each: standing(each["passage"]), reverse=True)[:_RIVALS]
        chosen += [
            each
            for each in hits[:1]
            if each not in chosen and (each in on_topic or one_overrules(each["passage"], beaten))
        ]
        for each in chosen:  # their own search put them first only for lack of others
            lower(each, _FOUND_APART)
        chosen = [known.setdefault(each["passage"]["id"], each) for each in chosen]
        rerank(question, [each for each in chosen if each["rerank"] is None], models)
        found += [each for each in chosen if each not in found]
        answering = (each for each in chosen if (each["rerank"] or 0) >= 0)
        best = max(answering, key=lambda each: standing(each["passage"]), default=None)
    return found


def narrowed(question: Question, library: Library, scope: Scope | None) -> Scope | None:
    """To the files that the question names, or else that the question before it named."""
    for text in (question.text, *reversed(question.earlier)):
        if named := files_named_in(text, library, scope):
            return Scope(documents=[each.name for documents in named.values() for each in documents])
    return scope


class _Search:
    def __init__(self, library: Library, scope: Scope | None, without: Collection[int], keyword_weight: float) -> None:
        self._library, self._scope, self._without = library, scope, without
        self._keyword_weight = keyword_weight
        self.problem: VectorsUnavailable | None = None

    def nominate(
        self, question: Question, limit: int, within: Scope | None = None, *, expired: bool = False
    ) -> list[Candidate]:
        scope = within or self._scope
        earlier, latest = " ".join(question.earlier), question.text
        keyword = dict(self._library.keyword_search(latest, limit, scope, expired))
        for number, score in self._library.keyword_search(earlier, limit, scope, expired) if earlier else ():
            keyword[number] = keyword.get(number, 0) + _EARLIER_WEIGHT * score
        try:
            vector = dict(self._library.vector_search(question, limit, scope, expired))
        except VectorsUnavailable as error:
            vector, self.problem = {}, error
        passages = self._library.passages(each for each in keyword | vector if each not in self._without)
        by_keyword, by_vector = ([scores.get(each["id"]) for each in passages] for scores in (keyword, vector))
        is_indexing = bool(self._library.unindexed_count())
        return fuse(passages, by_keyword, by_vector, self._keyword_weight, is_indexing=is_indexing)

    def preferred_to(self, passage: Passage) -> Scope | None:
        return Scope(documents=names) if (names := self._library.preferred_to(passage, self._scope)) else None

    def current(self, passages: list[Passage]) -> list[Passage]:
        """Those that a search could have found."""
        return [each for each in self._library.current(passages, self._scope) if each["id"] not in self._without]


def _standing_out(candidates: list[Candidate]) -> list[Passage]:
    """The one passage with a rare word or code of the question, which vectors cannot tell from its like."""
    hits = sorted((each for each in candidates if each["keyword"]), key=lambda each: -(each["keyword"] or 0))
    scores = [each["keyword"] or 0 for each in hits[:2]]
    is_buried = bool(hits) and candidates.index(hits[0]) >= ROUNDS[0]
    return [hits[0]["passage"]] if is_buried and scores[0] >= _STANDS_OUT * sum(scores[1:]) else []


def _led_by(leads: list[Passage], candidates: list[Candidate]) -> list[Candidate]:
    by_id = {each["passage"]["id"]: each for each in candidates}
    first = [by_id.pop(at, unsearched(each)) for at, each in {each["id"]: each for each in leads}.items()]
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
