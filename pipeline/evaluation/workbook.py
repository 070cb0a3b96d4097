"""An evaluation as a workbook. Unlike CSV it can say that a cell is text, so "31-Mar" and "=1+1" stay as they are."""

import io
from collections.abc import Iterable, Sequence
from dataclasses import asdict

from xlsxwriter import Workbook

from pipeline.evaluation.figures import NAMES, measured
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
)


def as_workbook(evaluation: Evaluation, results: Sequence[Result], language: Language) -> bytes:
    about: list[Sequence[Cell]] = [
        [note("Questions"), evaluation.name],
        [note("Started (UTC)"), evaluation.created_at],
        [note("Threshold"), evaluation.threshold],
        [note("Language model"), evaluation.model],
        [note("Web search"), "auto" if evaluation.uses_web else "off"],
        *([note("{figure} (%)", figure=NAMES[name]), share] for name, share in asdict(measured(results)).items()),
    ]
    file = io.BytesIO()
    with Workbook(file, {"in_memory": True}) as book:
        _write(book, say(note("Questions"), language), [_COLUMNS, *map(_row, results)], language)
        _write(book, say(note("Figures"), language), about, language)
    return file.getvalue()


def _row(result: Result) -> list[Cell]:
    case, outcome = result.case, result.outcome
    asked: list[Cell] = [case.question or note("[erased]"), " || ".join(case.answers), case.route]
    overruled = None if result.overruled is None else "✓"
    return [*asked, result.response, outcome.route, result.verdict, overruled, outcome.confidence, outcome.seconds]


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
