"""An evaluation as a workbook. Unlike CSV it can say that a cell is text, so "31-Mar" and "=1+1" stay as they are."""

import io
from collections.abc import Sequence

from xlsxwriter import Workbook

from pipeline.evaluation.figures import NAMES, losses, measured
from pipeline.evaluation.lost.losses import STAGES
from pipeline.evaluation.results import Result
from pipeline.evaluation.store import Evaluation
from pipeline.grids.workbook import Value, write_sheet
from pipeline.notes import Language, note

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
    about: list[Sequence[Value]] = [
        [note("Name"), evaluation.name],
        [note("Started (UTC)"), evaluation.created_at],
        [None, "%", note("Questions"), note("Out of")],
        *([NAMES[name], share, *figures.counts.get(name, ())] for name, share in figures.rounded().items()),
    ]
    lost: list[Sequence[Value]] = [[STAGES[stage], count] for stage, count in losses(results).items()]
    file = io.BytesIO()
    with Workbook(file, {"in_memory": True}) as book:
        for name, lines in (
            (note("Questions"), [_COLUMNS, *map(_row, results)]),
            (note("Figures"), about),
            (note("Where it was lost"), [[note("Stage"), note("Misses")], *lost]),
            (note("Settings"), list(evaluation.settings.items())),
        ):
            write_sheet(book, name, lines, language).autofit(400)
    return file.getvalue()


def _row(result: Result) -> list[Value]:
    case, outcome = result.case, result.outcome
    asked: list[Value] = [case.question or note("[erased]"), " || ".join(case.answers), case.route]
    overruled = None if result.overruled is None else "✓"
    judged: list[Value] = [result.response, outcome.route, result.verdict, overruled]
    return [*asked, *judged, outcome.confidence, outcome.seconds, STAGES[result.lost_at] if result.lost_at else None]
