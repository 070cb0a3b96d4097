"""The figures and tables of PDFs: those that a message asks for, and those that a quotation is from."""

import re
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from pipeline.language.passages import cite, document_of
from pipeline.language.sentences import sentences
from pipeline.language.words import content_stems
from pipeline.library.errors import VectorsUnavailable
from pipeline.library.library import Library
from pipeline.library.records import StoredFigure
from pipeline.library.view import LibraryView
from pipeline.models.local import Models
from pipeline.readers.text.wrapping import CAPTION
from pipeline.records import Citation, Figure, Passage, Scope
from pipeline.search.ranking import NEAR

MOST_SHOWN = 3

_NUMBERED = re.compile(rf"(?i)(?<![^\W\d_]){CAPTION.pattern}|(?P<nth>\d+(?:[-.]\d+)*) ?번 ?(?:(?P<nth_table>표)|그림)")
_CAPTIONS_READ = 12
_OPENING = 40  # characters of a caption, by which it is known
_PAGE = 200  # passages


class Shown(NamedTuple):
    """`citation` quotes its caption or, where that is no part of the text, its first row."""

    figure: StoredFigure
    citation: Citation


def names_a_number(query: str) -> bool:
    return bool(_NUMBERED.search(query))


def figures_asked_for(query: str, library: Library, models: Models, scope: Scope | None) -> list[Shown]:
    """Those with the number that it names, else the one whose caption fits. None of an expired document."""
    current = {each.id for each in library.documents(scope) if not each.expired}
    figures = [each for each in library.figures(scope) if each.figure.caption and each.document_id in current]
    if named := _NUMBERED.search(query):
        numbered = [each for each in figures if _label(_NUMBERED.match(each.figure.caption)) == _label(named)]
        return _with_citations(numbered[:MOST_SHOWN], library)
    if not figures:
        return []
    asked = content_stems(query)
    pages = set()
    with suppress(VectorsUnavailable):
        hits = library.passages(dict(library.vector_search(query, _CAPTIONS_READ, scope)))
        pages = {(each["document_id"], each["page"]) for each in hits}
    figures.sort(
        key=lambda x: -len(asked & content_stems(x.figure.caption)) - ((x.document_id, x.figure.page) in pages)
    )
    return _fitting(query, _with_citations(figures[:_CAPTIONS_READ], library), models)


def figures_quoted(citations: Sequence[Citation], library: LibraryView) -> dict[StoredFigure, int]:
    """Each with the number of the first citation that is from it. None of a file that has been replaced since."""
    in_pdfs = {number: each for number, each in enumerate(citations, 1) if each["passage"]["page"]}
    if not in_pdfs:
        return {}
    figures = library.figures({"documents": [each["source"] for each in in_pdfs.values()]})
    found: dict[StoredFigure, int] = {}
    for number, citation in in_pdfs.items():
        passage = citation["passage"]
        on_page = (x for x in figures if (x.document_id, x.figure.page) == (passage["document_id"], passage["page"]))
        for each in on_page:
            if len(found) < MOST_SHOWN and _is_from(citation, each.figure) and library.original_of(passage):
                found.setdefault(each, number)
    return found


def _is_from(citation: Citation, figure: Figure) -> bool:
    passage, opening = citation["passage"], figure.caption[:_OPENING]
    if passage["row"]:
        return passage["row"]["table"] == figure.table
    if not opening or (caption := passage["text"].find(opening)) < 0:
        return False
    is_read_as_text = figure.kind == "table" and not figure.table  # its cells then stand beside its caption
    quote = passage["text"].find(citation["quote"])
    return is_read_as_text or caption - len(citation["quote"]) < quote < caption + len(figure.caption)


def _label(found: re.Match[str] | None) -> tuple[bool, str] | None:
    """Whether it is a table, and its number. "3-1" is "3.1"."""
    return found and (
        bool(found["table"] or found["nth_table"]),
        (found["number"] or found["nth"]).upper().replace("-", "."),
    )


def _with_citations(figures: Sequence[StoredFigure], library: LibraryView) -> list[Shown]:
    pages = (library.passages_at({"documents": [each.document]}, each.figure.page, limit=_PAGE) for each in figures)
    cited = (_citation(each.figure, page) for each, page in zip(figures, pages, strict=True))
    return [Shown(each, citation) for each, citation in zip(figures, cited, strict=True) if citation]


def _citation(figure: Figure, page: list[Passage]) -> Citation | None:
    for quote in (figure.caption, figure.caption[:_OPENING]):
        for passage in page:
            if quote in passage["text"] and not passage["row"]:
                return cite(passage, quote)
    return next((cite(each) for each in page if each["row"] and each["row"]["table"] == figure.table), None)


def _fitting(query: str, shown: list[Shown], models: Models) -> list[Shown]:
    """The judge often wants more than a caption says, so one that is on the topic will do where it takes none."""
    if not shown:
        return []
    captions = [each.figure.figure.caption for each in shown]
    documents = [document_of(each.citation["passage"]) for each in shown]
    odds = [each.log_odds for each in models.judge.read(query, list(map(sentences, captions)), documents)]
    if max(odds) >= NEAR:
        return [shown[odds.index(max(odds))]]
    cosines = models.embedder.embed_passages(captions) @ models.embedder.embed_query(query)
    return [shown[int(cosines.argmax())]] if cosines.max() >= models.embedder.related else []
