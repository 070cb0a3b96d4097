"""A kept grid, as it stands now."""

from dataclasses import dataclass

from pipeline.across.cells import Cell
from pipeline.errors import QuestionError
from pipeline.notes import Note
from pipeline.records import Citation


class NoSuchGrid(QuestionError):
    pass


@dataclass(frozen=True)
class GridCell:
    """`found` is None until the document has been asked. It `is_due` then, and once the document has been read again.

    `correction` is what the user typed. With `is_correction_old`, the document has changed since.
    """

    question_id: int
    question: str
    found: Cell | None
    is_due: bool
    correction: str | None = None
    is_correction_old: bool = False

    @property
    def answer(self) -> str | None:
        """A correction that is empty says that the document gives no answer."""
        if self.correction is not None:
            return self.correction or None
        return self.found["answer"] if self.found else None

    @property
    def citations(self) -> list[Citation]:
        """None for a correction, which they may not bear out."""
        return self.found["citations"] if self.found and self.correction is None else []

    @property
    def is_unsure(self) -> bool:
        return self.correction is None and bool(self.found and self.found.get("is_unsure"))


@dataclass(frozen=True)
class GridRow:
    document_id: int
    document: str
    expired: bool
    cells: list[GridCell]


@dataclass(frozen=True)
class ListedGrid:
    """`questions` are by their ids, in order. `created_at` is ISO, in UTC."""

    id: int
    questions: dict[int, str]
    created_at: str

    @property
    def title(self) -> str:
        return " · ".join(self.questions.values())


@dataclass(frozen=True)
class Grid(ListedGrid):
    """`problem` says why its last filling ended early."""

    rows: list[GridRow]
    is_running: bool = False
    problem: Note | str | None = None

    @property
    def size(self) -> int:
        return len(self.rows) * len(self.questions)

    @property
    def due(self) -> int:
        """How many cells are still to be asked."""
        return sum(cell.is_due for row in self.rows for cell in row.cells)
