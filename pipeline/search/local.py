"""Searches the library."""

from pipeline.language.glossary import translations
from pipeline.language.scripts import in_language_of
from pipeline.library.errors import VectorsUnavailable
from pipeline.library.library import Library
from pipeline.models.local import Models
from pipeline.records import Candidate, Scope
from pipeline.search.ranking import KEPT, RERANKED, Ranking, fuse, keep_best, rerank, rerank_enough

_HITS = 30
_TRANSLATED_WEIGHT = 0.5  # a term brings all its translations, and most are not meant
_EXPIRED_RERANKED = 2


def search_library(
    query: str, library: Library, models: Models, scope: Scope | None = None, keep: int | None = None
) -> Ranking:
    """With `keep`, that many passages are wanted. Without, only those that an answer could use."""
    candidates, problem = _nominated(query, library, max(_HITS, keep or 0), scope, expired=False)
    if keep:
        rerank(query, reranked := candidates[: max(RERANKED, keep)], models.reranker)
    else:
        reranked = rerank_enough(query, candidates, models.reranker)
    # Expired documents are searched apart, so that they never crowd out current ones.
    expired = _nominated(query, library, _HITS, scope, expired=True)[0][:_EXPIRED_RERANKED]
    rerank(query, expired, models.reranker)
    for candidate in expired:
        candidate["dropped"] = "expired"
    notes = [in_language_of(query, f"Searched by keyword only. {problem}", f"키워드로만 검색했습니다. {problem}")]
    kept = keep_best(reranked, keep or KEPT)
    return Ranking(kept, candidates + expired, notes if problem else [], [each["passage"] for each in expired])


def _nominated(
    query: str, library: Library, limit: int, scope: Scope | None, *, expired: bool
) -> tuple[list[Candidate], VectorsUnavailable | None]:
    keyword, problem = dict(library.keyword_search(query, limit, scope, expired)), None
    if translated := " ".join(translations(query)):
        hits = library.keyword_search(translated, RERANKED, scope, expired)
        keyword = {number: score * _TRANSLATED_WEIGHT for number, score in hits} | keyword
    try:
        vector = dict(library.vector_search(query, limit, scope, expired))
    except VectorsUnavailable as error:
        vector, problem = {}, error
    passages = library.passages(keyword | vector)
    return fuse(passages, [keyword.get(p["id"]) for p in passages], [vector.get(p["id"]) for p in passages]), problem
