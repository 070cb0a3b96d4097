"""An evaluation as a workbook. Unlike CSV it can say that a cell is text, so "31-Mar" and "=1+1" stay as they are."""

import io
from collections.abc import Iterable, Sequence

from xlsxwriter import Workbook

from pipeline.evaluation.figures import NAMES, losses, measured
from pipeline.evaluation.lost.losses import STAGES
from pipeline.evaluation.results import Result
from pipeline.evaluation.store import Evaluation
from pipeline.notes import Language, Note, note, say

Cell = Note | str | float | None

_COLUMNS = (
    note("Question"),
    note("Expected answer"),
    note("Expected route"),
    note("Reply"),
    note("Route"),
    note("Verdict"),
    note("Overruled"),
    note("Confidence"),
    note("Seconds"),
    note("Where it was lost"),
)


def as_workbook(evaluation: Evaluation, results: Sequence[Result], language: Language) -> bytes:
    figures = measured(results)
    about: list[Sequence[Cell]] = [
        [note("Name"), evaluation.name],
        [note("Started (UTC)"), evaluation.created_at],
        [None, "%", note("Questions"), note("Out of")],
        *([NAMES[name], share, *figures.counts.get(name, ())] for name, share in figures.rounded().items()),
    ]
    lost: list[Sequence[Cell]] = [[STAGES[stage], count] for stage, count in losses(results).items()]
    file = io.BytesIO()
    with Workbook(file, {"in_memory": True}) as book:
        _write(book, say(note("Questions"), language), [_COLUMNS, *map(_row, results)], language)
        _write(book, say(note("Figures"), language), about, language)
        _write(book, say(note("Where it was lost"), language), [[note("Stage"), note("Misses")], *lost], language)
        _write(book, say(note("Settings"), language), evaluation.settings.items(), language)
    return file.getvalue()


def _row(result: Result) -> list[Cell]:
    case, outcome = result.case, result.outcome
    asked: list[Cell] = [case.question or note("[erased]"), " || ".join(case.answers), case.route]
    overruled = None if result.overruled is None else "✓"
    judged: list[Cell] = [result.response, outcome.route, result.verdict, overruled]
    return [*asked, *judged, outcome.confidence, outcome.seconds, STAGES[result.lost_at] if result.lost_at else None]


def _write(book: Workbook, name: str, rows: Iterable[Sequence[Cell]], language: Language) -> None:
    sheet, as_text = book.add_worksheet(name), book.add_format({"num_format": "@"})  # also once the cell is edited
    for row, cells in enumerate(rows):
        for column, cell in enumerate(cells):
            if isinstance(cell, int | float):
                sheet.write_number(row, column, cell)
            elif cell:
                words = say(cell, language)
                # XlsxWriter takes a string of this shape for its own markup.
                sheet.write_string(row, column, f" {words}" if words.startswith("<r>") else words, as_text)
    sheet.autofit(400)
