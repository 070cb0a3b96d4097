"""Searches the library."""

from pipeline.language.scripts import in_language_of
from pipeline.library.errors import VectorsUnavailable
from pipeline.library.library import Library
from pipeline.models.local import Models
from pipeline.records import Scope
from pipeline.search.ranking import KEPT, RERANKED, Ranking, fuse, is_expired, keep_best, rerank

_HITS = 30


def search_library(
    query: str, library: Library, models: Models, scope: Scope | None = None, keep: int = KEPT
) -> Ranking:
    limit, notes = max(_HITS, keep), []
    keyword = dict(library.keyword_search(query, limit, scope))
    try:
        vector = dict(library.vector_search(query, limit, scope))
    except VectorsUnavailable as error:
        vector = {}
        notes.append(in_language_of(query, f"Searched by keyword only. {error}", f"키워드로만 검색했습니다. {error}"))
    passages = library.passages(keyword | vector)
    candidates = fuse(passages, [keyword.get(p["id"]) for p in passages], [vector.get(p["id"]) for p in passages])
    current = [each for each in candidates if not is_expired(each["passage"])][: max(RERANKED, keep)]
    expired = [each for each in candidates[:RERANKED] if is_expired(each["passage"])]
    rerank(query, current + expired, models.reranker)
    for candidate in expired:
        candidate["dropped"] = "expired"
    return Ranking(
        keep_best(current, keep), candidates, notes, [c["passage"] for c in expired if c["passage"]["score"] > 0]
    )
