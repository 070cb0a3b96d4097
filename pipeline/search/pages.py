"""Ranks the passages of web pages as the library's are ranked."""

import sqlite3
from collections.abc import Sequence
from contextlib import closing

from pipeline.language.chunking import cut_into_chunks
from pipeline.language.terms import query_terms, terms
from pipeline.models.local import Models
from pipeline.records import Block, Extraction, Passage, WebPage
from pipeline.search.ranking import KEPT, Ranking, fuse, keep_best, rerank_enough

_LONGEST_PAGE = 300_000  # characters
_EMBEDDED = 14  # pages are read once, so only the likeliest passages are worth a vector


def rank_pages(query: str, pages: Sequence[WebPage], models: Models) -> Ranking:
    passages = [passage for page in pages for passage in _passages(page, models)]
    if not passages:
        return Ranking([], [])
    keyword = _keyword_search(query, passages)
    # Where few words match, as across languages, each page's opening is the best guess.
    openings = sorted(range(len(passages)), key=lambda index: passages[index]["id"])
    chosen = list(dict.fromkeys([*keyword, *openings]))[:_EMBEDDED]
    vectors = models.embedder.embed_passages([passages[index]["text"] for index in chosen])
    cosines = vectors @ models.embedder.embed_query(query)
    candidates = fuse([passages[index] for index in chosen], [keyword.get(index) for index in chosen], cosines.tolist())
    return Ranking(keep_best(rerank_enough(query, candidates, models.reranker), KEPT), candidates)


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


def _keyword_search(query: str, passages: list[Passage]) -> dict[int, float]:
    match = " OR ".join(f'"{term}"' for term in query_terms(query))
    if not match:
        return {}
    with closing(sqlite3.connect(":memory:")) as index:
        index.execute("CREATE VIRTUAL TABLE passages USING fts5(terms, tokenize = porter)")
        rows = ((number, " ".join(terms(f"{each['title']} {each['text']}"))) for number, each in enumerate(passages))
        index.executemany("INSERT INTO passages (rowid, terms) VALUES (?, ?)", rows)
        best = "SELECT rowid, -rank FROM passages WHERE passages MATCH ? ORDER BY rank LIMIT ?"
        return dict(index.execute(best, [match, _EMBEDDED]))
