"""`glassrag search`: retrieval alone, with no grade and no web."""

import argparse

from pipeline.api.inputs import MOST_PASSAGES, checked_count
from pipeline.api.outputs import found_of, place_of
from pipeline.cli.options import add_command, scope_of
from pipeline.cli.output import show, show_json, tell
from pipeline.cli.questioning import Line, add_options, batch_lines, run_batch, warm_up
from pipeline.planning.limits import checked
from pipeline.session import Session


def register(commands: argparse._SubParsersAction) -> None:
    parser = add_command(commands, "search", _search, "show the passages that match best")
    add_options(parser, "QUERY", '{"query", "k"}')
    parser.add_argument("-k", "--k", type=int, default=5, help=f"how many passages, up to {MOST_PASSAGES}; default 5")


def _search(arguments: argparse.Namespace, session: Session) -> int:
    scope = scope_of(arguments, session)

    def reply(line: Line) -> Line:
        found = found_of(session.search(line["query"], checked_count(line.get("k", arguments.k)), scope))
        for note in found["notes"]:
            tell(note)
        return {"passages": found["passages"]}

    if arguments.batch is not None:
        lines = batch_lines(arguments.batch)
        warm_up(session)
        return run_batch(lines, reply, lambda message: {"passages": []})
    query = checked(arguments.query)
    warm_up(session, one_question=True)
    result = reply({"query": query})
    if arguments.json:
        show_json(result)
        return 0
    for passage in result["passages"]:
        show(f"{passage['score']:.2f}  {place_of(passage)}\n{passage['text']}\n")
    if not result["passages"]:
        tell("No passage was found. Add documents with `glassrag add`.")
    return 0
