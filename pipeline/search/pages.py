"""Ranks the passages of web pages as the library's are ranked."""

from collections.abc import Sequence

from pipeline.language.chunking import cut_into_chunks
from pipeline.language.passages import in_context
from pipeline.language.question import Question
from pipeline.models.local import Models
from pipeline.records import Block, Extraction, Passage, WebPage
from pipeline.search.keywords import keyword_scores
from pipeline.search.ranking import KEPT, Ranking, SearchOptions, fuse, keep_best, rerank_enough

_LONGEST_PAGE = 300_000  # characters
_EMBEDDED = 20  # pages are read once, so only the likeliest passages are worth a vector


def rank_pages(query: Question, pages: Sequence[WebPage], models: Models, options: SearchOptions) -> Ranking:
    passages = [passage for page in pages for passage in _passages(page, models)]
    if not passages:
        return Ranking(query, [], [])
    (keyword,) = keyword_scores([query], list(map(in_context, passages)), _EMBEDDED)
    # Where few words match, as across languages, each page's opening is the best guess.
    openings = sorted(range(len(passages)), key=lambda index: passages[index]["id"])
    chosen = list(dict.fromkeys([*keyword, *openings]))[:_EMBEDDED]
    vectors = models.embedder.embed_passages([in_context(passages[index]) for index in chosen])
    cosines = vectors @ models.embedder.embed_query(query)
    by_keyword = [keyword.get(index) for index in chosen]
    candidates = fuse([passages[index] for index in chosen], by_keyword, cosines.tolist(), options.keyword_weight)
    rerank_enough(query, candidates, models, options.candidates)
    return Ranking(query, keep_best(candidates, KEPT), candidates)


def _passages(page: WebPage, models: Models) -> list[Passage]:
    paragraphs = (paragraph.strip() for paragraph in page.text[:_LONGEST_PAGE].split("\n\n"))
    extraction = Extraction([Block(text) for text in paragraphs if text and text != page.title])
    return [
        Passage(
            id=position,
            origin="web",
            document_id=None,
            source=page.url,
            title=page.title,
            heading="",
            location="search snippet" if page.problem else "",
            page=None,
            text=chunk.text,
            row=None,
            trust="low",
            date=page.date,
            valid_until=None,
            fetched_at=page.fetched_at,
        )
        for position, chunk in enumerate(cut_into_chunks(extraction, models.embedder.count_tokens))
    ]
