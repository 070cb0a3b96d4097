"""`glassrag search`: retrieval alone, with no grade and no web."""

import argparse

from pipeline.assistant import Assistant
from pipeline.cli.output import show, show_json, tell
from pipeline.cli.questioning import Line, add_options, batch_lines, run_batch, scope_of, warm_up
from pipeline.errors import QuestionError
from pipeline.graph.questions import checked
from pipeline.notes import say

MOST_PASSAGES = 200


def register(commands: argparse._SubParsersAction) -> None:
    parser = commands.add_parser("search", help="show the passages that match best")
    add_options(parser, "QUERY", '{"query", "k"}')
    parser.add_argument("-k", "--k", type=int, default=5, help=f"how many passages, up to {MOST_PASSAGES}; default 5")
    parser.set_defaults(run=_search)


def _search(arguments: argparse.Namespace, assistant: Assistant) -> int:
    scope = scope_of(arguments, assistant)

    def reply(line: Line) -> Line:
        k = line.get("k", arguments.k)
        if type(k) is not int or not 1 <= k <= MOST_PASSAGES:
            raise QuestionError(f"k must be a whole number from 1 to {MOST_PASSAGES}.")
        found = assistant.search(line["query"], k, scope)
        for note in found.notes:
            tell(say(note))
        return {"passages": [{key: p.get(key) for key in ("source", "location", "text", "score")} for p in found.kept]}

    if arguments.batch is not None:
        lines = batch_lines(arguments.batch)
        warm_up(assistant)
        return run_batch(lines, reply, lambda message: {"passages": []})
    query = checked(arguments.query)
    warm_up(assistant, one_question=True)
    result = reply({"query": query})
    if arguments.json:
        show_json(result)
        return 0
    for passage in result["passages"]:
        place = ", ".join(filter(None, (passage["source"], passage["location"])))
        show(f"{passage['score']:.2f}  {place}\n{passage['text']}\n")
    if not result["passages"]:
        tell("No passage was found. Add documents with `glassrag add`.")
    return 0
