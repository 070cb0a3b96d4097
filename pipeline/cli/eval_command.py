"""`glassrag eval`: measures routing and answers on the user's own questions. Nothing is stored."""

import argparse
import sys
from dataclasses import asdict
from pathlib import Path
from typing import Any

from pipeline.assistant import Assistant
from pipeline.chats.records import Step
from pipeline.cli.output import show, show_json, tell
from pipeline.cli.questioning import warm_up
from pipeline.errors import SettingError
from pipeline.evaluation import figures
from pipeline.evaluation.cases import MOST_BYTES, Case, CasesError, read_cases
from pipeline.evaluation.marks import marked_cases
from pipeline.evaluation.running import Result, run_case
from pipeline.settings import WEB_MODES, from_environment, parse

_BAR = 30  # characters


def register(commands: argparse._SubParsersAction) -> None:
    parser = commands.add_parser("eval", help="measure routing and answers on questions of your own")
    given = parser.add_mutually_exclusive_group(required=True)
    given.add_argument("file", nargs="?", metavar="FILE", help="CSV or JSON Lines with question, and answer or route")
    given.add_argument("--marked", action="store_true", help="use the answers marked right or wrong in chats")
    parser.add_argument("--json", action="store_true", help="print JSON")
    parser.add_argument("--web", choices=WEB_MODES, help="the web mode, for this command only; only auto sends")
    parser.add_argument("--adopt", metavar="THRESHOLD", help='then use this threshold from now on: 0 to 1, or "best"')
    parser.set_defaults(run=_evaluate)


def _evaluate(arguments: argparse.Namespace, assistant: Assistant) -> int:
    adopted = _threshold_to_adopt(arguments.adopt)
    cases = _cases(arguments, assistant)
    warm_up(assistant)
    current, results = assistant.settings.threshold, []
    for number, case in enumerate(cases, 1):
        results.append(run_case(assistant, case, threshold=current, web_mode=arguments.web))
        if sys.stderr.isatty():
            tell(f"Asked {number:,} of {len(cases):,}", end="\n" if number == len(cases) else "\r")
    if arguments.json:
        show_json(_as_json(results, current))
    else:
        show("\n\n".join([*map(_miss, filter(lambda each: each.turn, results)), _report(results, current)]))
    if arguments.adopt:
        adopted = figures.best_threshold(results, current) if adopted is None else adopted
        assistant.choose(threshold=adopted)
        tell(f"The threshold is now {adopted:g}.")
    return 0


def _threshold_to_adopt(given: str | None) -> float | None:
    """Checked before the run, which may be long."""
    if given and "threshold" in from_environment():
        raise SettingError("GLASSRAG_THRESHOLD is set, and would override an adopted threshold. Unset it first.")
    return parse({"threshold": given})["threshold"] if given and given != "best" else None


def _cases(arguments: argparse.Namespace, assistant: Assistant) -> list[Case]:
    if arguments.marked:
        if cases := marked_cases(assistant):
            return cases
        raise CasesError("No answer has been marked yet. Mark some right or wrong in the app's chat.")
    try:
        with Path(arguments.file).open("rb") as file:
            return read_cases(file.read(MOST_BYTES + 1))
    except OSError as error:
        raise CasesError(f"{arguments.file} cannot be read: {error.strerror}.") from error


def _as_json(results: list[Result], current: float) -> dict[str, Any]:
    return {
        "questions": len(results),
        "threshold": current,
        **asdict(figures.measured(results)),
        "best_threshold": figures.best_threshold(results, current),
        "thresholds": [{"threshold": key, **asdict(each)} for key, each in figures.trade_off(results, current).items()],
        "notes": figures.cautions(results),
        "misses": [
            {
                "question": each.case.question,
                "expected_route": each.case.route,
                "expected_answers": each.case.answers,
                "judgement": each.judgement,
                "route": each.route,
                "response": each.turn.response,
                "confidence": each.confidence,
                "steps": [
                    {"node": s.node, "update": s.update, "seconds": round(s.seconds, 4)} for s in each.turn.steps
                ],
            }
            for each in results
            if each.turn
        ],
    }


def _miss(result: Result) -> str:
    assert result.turn
    trace = "\n".join(map(_step, result.turn.steps)).replace("\n", "\n    ")
    return (
        f"{result.fault}: {result.case.question}\n  expected: {result.case.expectation}\n"
        f"  got ({result.route}): {' '.join(result.turn.response.split())}\n    {trace}"
    )


def _step(step: Step) -> str:
    """What a node decided. `--json` has its whole update."""
    update, said = step.update, []
    if step.node == "resolve_query":
        said.append(update.get("question", ""))
    if "documents" in update:
        places = (", ".join(filter(None, (each["source"], each["location"]))) for each in update["documents"])
        said.append(f"kept {'; '.join(dict.fromkeys(places)) or 'nothing'}")
    if "success_flag" in update:
        said.append(f"success_flag {update['success_flag']}.")
    if evidence := update.get("evidence"):
        said.append(f"Confidence {evidence['confidence']:.2f}.")
    said += [update.get("reason", ""), update.get("web_problem", "")]
    return f"{step.node}: {' '.join(filter(None, said))}".rstrip(": ")


def _report(results: list[Result], current: float) -> str:
    now, best = figures.measured(results), figures.best_threshold(results, current)
    lines = ["From your documents alone, by threshold (# right, x wrong):", "threshold  routing    right    wrong"]
    for threshold, each in figures.trade_off(results, current).items():
        bar = "#" * round(_BAR * (each.right or 0) / 100) + "x" * round(_BAR * (each.wrong or 0) / 100)
        label = "current" if threshold == current else "best" if threshold == best else ""
        shares = "".join(f"{figures.percent(share):>9}" for share in (each.routing, each.right, each.wrong))
        lines.append(f"{threshold:9.2f}{shares}  {bar:.<{_BAR}}  {label}".rstrip())
    lines += [
        "",
        f"Questions: {len(results):,}, at threshold {current:g}",
        "routing {routing} (stayed {stayed}, left {left}), right {right}, wrong {wrong}".format_map(
            {name: figures.percent(share) for name, share in asdict(now).items()}
        ),
        *figures.cautions(results),
    ]
    if best != current:
        lines.append(f"A threshold of {best:g} does better on these questions. `--adopt {best:g}` keeps it.")
    return "\n".join(lines)
