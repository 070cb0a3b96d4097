"""Grids and found text as JSON, for the commands, HTTP and MCP."""

from collections.abc import Sequence
from typing import NotRequired

from typing_extensions import TypedDict  # pydantic cannot describe typing's own before Python 3.12

from pipeline.across.finding import Found
from pipeline.api.outputs import Quotation
from pipeline.grids.records import Grid, GridCell, GridRow, ListedGrid
from pipeline.grids.workbook import remark_on
from pipeline.library.view import LibraryView
from pipeline.notes import say
from pipeline.records import Citation

HITS_SHOWN = 10  # of each document, unless more are asked for


class Cell(TypedDict):
    """`answer` is null where none was found, and where the cell is still `due` to be asked.

    `remark` says that it is unsure, written by a language model, or corrected by hand.
    """

    question: str
    answer: str | None
    citations: list[Quotation]
    closest: NotRequired[list[Quotation]]
    confidence: NotRequired[float]
    remark: NotRequired[str]
    sent_to: NotRequired[list[str]]
    due: NotRequired[bool]


class Row(TypedDict):
    document: str
    cells: list[Cell]


class Listed(TypedDict):
    id: int
    questions: list[str]
    created_at: str


class Filled(Listed):
    """`due` counts the cells that are still to be asked. `error` says why the filling ended early."""

    running: bool
    due: int
    rows: list[Row]
    error: NotRequired[str]


class Hit(TypedDict):
    """`spans` are where the found words start and end in `text`."""

    location: str
    text: str
    spans: list[tuple[int, int]]


class Mentions(TypedDict):
    """`count` and `passages` are of all the document's hits, however few are given in `hits`."""

    document: str
    count: int
    passages: int
    hits: list[Hit]


def listed_of(grid: ListedGrid) -> Listed:
    return Listed(id=grid.id, questions=list(grid.questions.values()), created_at=grid.created_at)


def grid_of(grid: Grid) -> Filled:
    filled: Filled = {
        **listed_of(grid),
        "running": grid.is_running,
        "due": grid.due,
        "rows": list(map(row_of, grid.rows)),
    }
    return filled | {"error": say(grid.problem)} if grid.problem else filled


def row_of(row: GridRow) -> Row:
    return Row(document=row.document, cells=list(map(_cell_of, row.cells)))


def mentions_of(found: Sequence[Found], library: LibraryView, most_hits: int) -> list[Mentions]:
    def hits(each: Found) -> list[Hit]:
        spans = {hit.passage_id: hit.spans for hit in each.hits[:most_hits]}
        return [Hit(location=p["location"], text=p["text"], spans=spans[p["id"]]) for p in library.passages(spans)]

    return [
        Mentions(document=each.document.name, count=each.count, passages=len(each.hits), hits=hits(each))
        for each in found
    ]


def _cell_of(cell: GridCell) -> Cell:
    given = Cell(question=cell.question, answer=cell.answer, citations=list(map(_quotation, cell.citations)))
    if (found := cell.found) and cell.correction is None:
        given["confidence"] = found["confidence"]
        if found["closest"]:
            given["closest"] = list(map(_quotation, found["closest"]))
    if found and "sent_to" in found:
        given["sent_to"] = found["sent_to"]
    if remark := remark_on(cell):
        given["remark"] = say(remark)
    return given | {"due": True} if cell.is_due else given


def _quotation(cited: Citation) -> Quotation:
    return Quotation(source=cited["source"], location=cited["location"], quote=cited["quote"])
