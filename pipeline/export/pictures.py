"""The figures and tables that an answer quotes, cropped from their pages."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from pipeline.errors import ReadError
from pipeline.library.errors import NoSuchDocument
from pipeline.library.library import Library
from pipeline.library.view import LibraryView
from pipeline.models.local import Models
from pipeline.notes import note
from pipeline.readers.pdf.view import render_figure
from pipeline.records import Citation, Figure, Scope
from pipeline.search.figures import figures_asked_for, figures_quoted


class Picture(NamedTuple):
    number: int  # of the citation
    figure: Figure
    png: bytes


def pictures_asked_for(
    query: str, library: Library, models: Models, scope: Scope | None
) -> list[tuple[Citation, bytes]]:
    citations = [each.citation for each in figures_asked_for(query, library, models, scope)]
    if found := [(citations[each.number - 1], each.png) for each in pictures_of(citations, library)]:
        return found
    raise NoSuchDocument(note("No PDF that opens without a password has such a figure or table."))


def pictures_of(
    citations: Sequence[Citation], library: LibraryView, render: Callable[[Path, Figure], bytes] = render_figure
) -> Iterator[Picture]:
    """A locked PDF gives none."""
    for stored, number in figures_quoted(citations, library).items():
        with suppress(ReadError):
            if original := library.original_path(stored.document_id):
                yield Picture(number, stored.figure, render(original, stored.figure))
