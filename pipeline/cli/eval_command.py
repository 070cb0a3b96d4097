"""`glassrag eval`: measures routing and answers on the user's own questions."""

import argparse
import sys
from dataclasses import asdict
from itertools import starmap
from pathlib import Path
from typing import Any

from pipeline.api.outputs import place_of, update_of
from pipeline.chats.records import Step, Turn
from pipeline.cli.output import show, show_json, tell
from pipeline.cli.questioning import warm_up
from pipeline.errors import SettingError
from pipeline.evaluation import figures
from pipeline.evaluation.cases import MOST_BYTES, Case, CasesError, read_cases
from pipeline.evaluation.job import evaluate_and_keep
from pipeline.evaluation.marks import marked_cases
from pipeline.evaluation.results import Result
from pipeline.evaluation.running import run_case
from pipeline.graph.steps import RESOLVE_QUERY
from pipeline.notes import note, say
from pipeline.session import Session
from pipeline.settings import WEB_MODES, from_environment, parse

_BAR = 30  # characters


def register(commands: argparse._SubParsersAction) -> None:
    parser = commands.add_parser("eval", help="measure routing and answers on questions of your own")
    given = parser.add_mutually_exclusive_group(required=True)
    given.add_argument("file", nargs="?", metavar="FILE", help="CSV or JSON Lines with question, and answer or route")
    given.add_argument("--marked", action="store_true", help="use the answers marked right or wrong in chats")
    parser.add_argument("--json", action="store_true", help="print JSON")
    parser.add_argument("--web", choices=WEB_MODES, help="the web mode, for this command only; only auto sends")
    parser.add_argument("--keep", action="store_true", help="keep the results, for the Evaluate page")
    parser.add_argument("--adopt", metavar="THRESHOLD", help='then use this threshold from now on: 0 to 1, or "best"')
    parser.set_defaults(run=_evaluate)


def _evaluate(arguments: argparse.Namespace, session: Session) -> int:
    adopted = _threshold_to_adopt(arguments.adopt)
    cases = _cases(arguments, session)
    warm_up(session)
    current, results, misses = session.settings.threshold, [], []
    if arguments.keep:
        name = note("Marked answers") if arguments.marked else Path(arguments.file).name
        asked = evaluate_and_keep(session, name, cases, arguments.web)
    else:
        asked = (run_case(session, case, threshold=current, web_mode=arguments.web) for case in cases)
    for number, (result, turn) in enumerate(asked, 1):
        results.append(result)
        misses += [(result, turn)] if result.is_miss else []
        if sys.stderr.isatty():
            tell(f"Asked {number:,} of {len(cases):,}", end="\n" if number == len(cases) else "\r")
    if arguments.json:
        show_json(_as_json(results, misses, current))
    else:
        show("\n\n".join([*starmap(_miss, misses), _report(results, current)]))
    if arguments.adopt:
        adopted = figures.best_threshold(results, current) if adopted is None else adopted
        session.choose(threshold=adopted)
        tell(f"The threshold is now {adopted:g}.")
    return 0


def _threshold_to_adopt(given: str | None) -> float | None:
    """Checked before the run, which may be long."""
    if given and "threshold" in from_environment():
        raise SettingError("GLASSRAG_THRESHOLD is set, and would override an adopted threshold. Unset it first.")
    return parse({"threshold": given})["threshold"] if given and given != "best" else None


def _cases(arguments: argparse.Namespace, session: Session) -> list[Case]:
    if arguments.marked:
        if cases := marked_cases(session):
            return cases
        raise CasesError("No answer has been marked yet. Mark some right or wrong in the app's chat.")
    try:
        with Path(arguments.file).open("rb") as file:
            return read_cases(file.read(MOST_BYTES + 1))
    except OSError as error:
        raise CasesError(f"{arguments.file} cannot be read: {error.strerror}.") from error


def _as_json(results: list[Result], misses: list[tuple[Result, Turn]], current: float) -> dict[str, Any]:
    return {
        "questions": len(results),
        "threshold": current,
        **asdict(figures.measured(results)),
        "best_threshold": figures.best_threshold(results, current),
        "thresholds": [{"threshold": key, **asdict(each)} for key, each in figures.trade_off(results, current).items()],
        "notes": list(map(say, figures.cautions(results))),
        "set_apart": [{"question": each.case.question, "failed": each.outage} for each in results if each.outage],
        "misses": [
            {
                "question": each.case.question,
                "expected_route": each.case.route,
                "expected_answers": each.case.answers,
                "judgement": each.judgement,
                "route": each.outcome.route,
                "response": each.response,
                "confidence": each.outcome.confidence,
                "steps": list(map(update_of, turn.steps)),
            }
            for each, turn in misses
        ],
    }


def _miss(result: Result, turn: Turn) -> str:
    trace = "\n".join(map(_step, turn.steps)).replace("\n", "\n    ")
    return (
        f"{say(result.verdict)}: {result.case.question}\n  expected: {say(result.case.expectation)}\n"
        f"  got ({turn.route}): {' '.join(turn.response.split())}\n    {trace}"
    )


def _step(step: Step) -> str:
    """What a node decided. `--json` has its whole update."""
    update, said = step.update, []
    if step.node == RESOLVE_QUERY:
        said.append(update.get("question", ""))
    if "documents" in update:
        places = map(place_of, update["documents"])
        said.append(f"kept {'; '.join(dict.fromkeys(places)) or 'nothing'}")
    if "success_flag" in update:
        said.append(f"success_flag {update['success_flag']}.")
    if evidence := update.get("evidence"):
        said.append(f"Confidence {evidence['confidence']:.2f}.")
    said += [say(update.get(key) or "") for key in ("reason", "web_problem")]
    return f"{step.node}: {' '.join(filter(None, said))}".rstrip(": ")


def _report(results: list[Result], current: float) -> str:
    now, best = figures.measured(results), figures.best_threshold(results, current)
    lines = ["By threshold (# right, x wrong):", "threshold  routing    right    wrong"]
    for threshold, each in figures.trade_off(results, current).items():
        bar = "#" * round(_BAR * (each.right or 0) / 100) + "x" * round(_BAR * (each.wrong or 0) / 100)
        label = "current" if threshold == current else "best" if threshold == best else ""
        shares = "".join(f"{figures.percent(share):>9}" for share in (each.routing, each.right, each.wrong))
        lines.append(f"{threshold:9.2f}{shares}  {bar:.<{_BAR}}  {label}".rstrip())
    lines += [
        "",
        f"Questions: {len(results):,}, at threshold {current:g}",
        "routing {routing} (stayed {stayed}, left {left}), right {right}, shown {shown}, wrong {wrong}".format_map(
            {name: figures.percent(share) for name, share in asdict(now).items()}
        ),
        *map(say, figures.cautions(results)),
    ]
    if best != current:
        lines.append(f"A threshold of {best:g} does better on these questions. `--adopt {best:g}` keeps it.")
    return "\n".join(lines)
