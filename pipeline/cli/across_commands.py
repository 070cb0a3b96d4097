"""`glassrag grid` and `glassrag find`."""

import argparse
from collections.abc import Iterator
from pathlib import Path
from typing import get_args

from pipeline.across.finding import Mode
from pipeline.api import across
from pipeline.cli.options import add_command, add_json, add_scope, scope_of
from pipeline.cli.output import show_either, tell
from pipeline.cli.questioning import warm_up
from pipeline.errors import GlassragError, QuestionError
from pipeline.grids.records import GridRow
from pipeline.grids.workbook import as_workbook, remark_on, words_of
from pipeline.notes import say
from pipeline.session import Session

_POLL_SECONDS = 0.25


def register(commands: argparse._SubParsersAction) -> None:
    grid = add_command(commands, "grid", _grid, "ask each question of each document")
    which = grid.add_mutually_exclusive_group(required=True)
    which.add_argument("--question", action="append", help="repeatable; the same command again continues its grid")
    which.add_argument("--resume", type=int, metavar="ID", help="continue a kept grid")
    which.add_argument("--list", action="store_true", help="list the kept grids")
    which.add_argument("--delete", type=int, metavar="ID", help="delete a kept grid")
    grid.add_argument("--afresh", action="store_true", help="ask every cell again; corrections stay")
    grid.add_argument("--out", type=_workbook_path, metavar="FILE.xlsx", help="also save it, with its quotations")
    find = add_command(commands, "find", _find, "list every document that mentions something")
    find.add_argument("query", metavar="TEXT")
    find.add_argument("--mode", choices=get_args(Mode), default="words", help="default: words")
    find.add_argument("--hits", type=int, default=across.HITS_SHOWN, metavar="N", help="passages of each document")
    for parser in (grid, find):
        add_json(parser)
        add_scope(parser)


def _workbook_path(text: str) -> Path:
    """Checked before the work, and so that no document is overwritten by a slip."""
    if (path := Path(text)).suffix.lower() != ".xlsx" or not path.parent.is_dir():
        raise argparse.ArgumentTypeError("must end in .xlsx, and lie in a folder that exists")
    return path


def _grid(arguments: argparse.Namespace, session: Session) -> int:
    grids = session.grids
    if not arguments.question and (arguments.collection or arguments.document):
        raise QuestionError("--collection and --document go with --question. A kept grid has its own documents.")
    if arguments.list:
        for each in grids.all():
            show_either(arguments.json, across.listed_of(each), f"{each.id}  {each.title}")
        return 0
    if arguments.delete is not None:
        grids.delete(arguments.delete)
        return 0
    grid_id = grids.open(arguments.question, scope_of(arguments, session)) if arguments.question else arguments.resume
    if (before := grids.get(grid_id)).due or arguments.afresh:
        warm_up(session, one_question=True)
        if session.llm and not session.llm.is_on_this_machine:
            tell(f"Each cell's best passages go to the language model at {session.llm.host}.")
        grids.fill(grid_id, afresh=arguments.afresh)
    for row in _rows_as_they_fill(session, grid_id):
        show_either(arguments.json, across.row_of(row), _in_words(row))
    if (grid := grids.get(grid_id)).problem:
        raise GlassragError(grid.problem)
    if arguments.out:
        arguments.out.write_bytes(as_workbook(grid))
    empty = sum(not cell.answer for row in grid.rows for cell in row.cells)
    kept = "" if arguments.afresh or before.due == before.size else f", {before.size - before.due:,} kept from before"
    tell(f"Grid {grid_id}: {grid.size:,} cells{kept}, {empty:,} without an answer.")
    return 0


def _rows_as_they_fill(session: Session, grid_id: int) -> Iterator[GridRow]:
    shown: set[int] = set()
    while True:
        grid = session.grids.wait(grid_id, _POLL_SECONDS + len(shown) / 200)  # a large grid takes longer to read
        for row in (each for each in grid.rows if each.document_id not in shown):
            if any(cell.is_due for cell in row.cells):
                break
            shown.add(row.document_id)
            yield row
        if not grid.is_running:
            return


def _in_words(row: GridRow) -> str:
    lines = [row.document]
    for cell in row.cells:
        about = dict.fromkeys(filter(None, [*(each["location"] for each in cell.citations), say(remark_on(cell))]))
        lines += [f"  {cell.question}", f"    {say(words_of(cell))}" + (f" ({'; '.join(about)})" if about else "")]
    return "\n".join(lines) + "\n"


def _find(arguments: argparse.Namespace, session: Session) -> int:
    if arguments.mode == "meaning":
        warm_up(session, one_question=True)
    found = session.find(arguments.query, arguments.mode, scope_of(arguments, session))
    for each in across.mentions_of(found, session.library, max(arguments.hits, 0)):
        hits = (": ".join(filter(None, (hit["location"], " ".join(hit["text"].split())))) for hit in each["hits"])
        show_either(arguments.json, each, "\n  ".join([f"{each['document']}: {each['count']:,}", *hits]) + "\n")
    tell(f"Hits: {sum(each.count for each in found):,}. Documents: {len(found):,}.")
    return 0
