"""`glassrag ask`: runs the graph. The turn is not stored."""

import argparse
import sys
import time
from functools import partial

from pipeline.api.inputs import checked_history
from pipeline.api.outputs import answer_of, place_of
from pipeline.chats import formatting
from pipeline.chats.records import Pause, Step, Turn
from pipeline.cli.options import add_command, scope_of
from pipeline.cli.output import show, show_json, tell
from pipeline.cli.questioning import Line, add_options, batch_lines, run_batch, warm_up
from pipeline.errors import QuestionError
from pipeline.notes import say
from pipeline.planning.limits import checked
from pipeline.session import Session
from pipeline.settings import WEB_MODES


def register(commands: argparse._SubParsersAction) -> None:
    parser = add_command(commands, "ask", _ask, "answer from your documents, else from the web")
    add_options(parser, "QUESTION", '{"query", "history": [{"role", "content"}]}')
    parser.add_argument("--trace", action="store_true", help="print each node's update as it happens")
    parser.add_argument("--web", choices=WEB_MODES, help="the web mode, for this command only")


def _ask(arguments: argparse.Namespace, session: Session) -> int:
    on_step = _print_step if arguments.trace else None
    ask = partial(session.ask, scope=scope_of(arguments, session), web_mode=arguments.web, on_step=on_step)
    if arguments.batch is not None:

        def reply(line: Line) -> Line:
            asked = time.perf_counter()
            return dict(answer_of(ask(line["query"], checked_history(line.get("history"))), asked))

        lines = batch_lines(arguments.batch)
        warm_up(session)
        return run_batch(lines, reply, _no_answer)
    query = checked(arguments.query)
    warm_up(session, one_question=True)
    started = time.perf_counter()
    at_terminal = sys.stdin is not None and sys.stdin.isatty() and sys.stderr.isatty()
    first_time = not (arguments.web or session.web_mode_chosen)
    turn = ask(query, consent=partial(_consent, session, first_time) if at_terminal else None)
    if turn.error:
        raise QuestionError(turn.error)
    if arguments.json:
        show_json(answer_of(turn, started))
    else:
        _print_answer(turn)
    return 0


def _consent(session: Session, first_time: bool, pause: Pause) -> str:
    tell(f"No clear answer was found in your documents. {say(pause.reason)}".strip())
    tell(f"This would be sent to {' or '.join(pause.providers)}:\n  {pause.query}")
    choices = "[y] this time, [a] always, [n] not now, [v] never" if first_time else "[y] send, [n] skip"
    tell(f"Search the web? {choices}, [e] edit the query: ", end="")
    choice = sys.stdin.readline().strip().lower()
    if first_time and choice in ("a", "always"):
        session.choose(web="auto")
        return pause.query
    if first_time and choice in ("v", "never"):
        session.choose(web="off")
    if choice in ("e", "edit"):
        tell("Query to send (empty sends nothing): ", end="")
        return sys.stdin.readline().strip()
    return pause.query if choice in ("y", "yes") else ""


def _no_answer(message: str) -> Line:
    return {"response": message, "route": "none", "citations": [], "steps": [], "seconds": 0.0}


def _print_answer(turn: Turn) -> None:
    show(turn.response)
    if turn.citations:
        show("\nFrom the web:" if turn.route == "web" else "\nFrom your documents:")
    for number, cited in enumerate(turn.citations, 1):
        show(f"[{number}] {place_of(cited)}")
    for near in [] if turn.citations else turn.closest:
        show(f"\n{formatting.place(near['passage'])}:\n{near['quote']}")


def _print_step(step: Step) -> None:
    lines = [f"{step.node} ({formatting.duration(step.seconds)})"]
    lines += [f"  {key}: {formatting.value(key, held)}" for key, held in step.update.items()]
    for each in step.update.get("disclosures", []):
        lines.append(f"    to {each['to']}: {formatting.value('sent', each['sent'])}")
    if branch := step.branch:
        target = formatting.node_name(branch["path_map"][branch["label"]])
        lines.append(f"  {branch['router']} returned {branch['label']!r} -> {target}")
    tell("\n".join(lines))
