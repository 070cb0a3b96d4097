"""`glassrag eval`: measures routing and answers on the user's own questions."""

import argparse
import sys
from itertools import starmap
from pathlib import Path
from typing import Any

from pipeline.api.outputs import place_of, update_of
from pipeline.chats.records import Step, Turn
from pipeline.cli.options import add_command
from pipeline.cli.output import show, show_json, tell
from pipeline.cli.questioning import warm_up
from pipeline.errors import SettingError
from pipeline.evaluation import figures
from pipeline.evaluation.cases import MOST_BYTES, Case, CasesError, read_cases
from pipeline.evaluation.lost.losses import STAGES
from pipeline.evaluation.marks import marked_cases
from pipeline.evaluation.results import Result
from pipeline.evaluation.running import evaluate
from pipeline.evaluation.store import checked_name
from pipeline.evaluation.trials import Trial
from pipeline.graph.steps import RESOLVE_QUERY
from pipeline.notes import Note, note, say
from pipeline.readers.text.decoding import decode
from pipeline.session import Session
from pipeline.settings import TUNABLE, WEB_MODES, checked_tuning, from_environment, parse

_BAR = 30  # characters


def register(commands: argparse._SubParsersAction) -> None:
    parser = add_command(commands, "eval", _evaluate, "measure routing and answers on questions of your own")
    given = parser.add_mutually_exclusive_group(required=True)
    given.add_argument("file", nargs="?", metavar="FILE", help="CSV, XLSX or JSON Lines: question, and answer or route")
    given.add_argument("--marked", action="store_true", help="use the answers marked right or wrong in chats")
    parser.add_argument("--json", action="store_true", help="print JSON")
    parser.add_argument("--web", choices=WEB_MODES, help="the web mode, for this command only; only auto sends")
    parser.add_argument("--keep", action="store_true", help="keep the results, for the Evaluate page")
    parser.add_argument("--name", help="keep the results under this name")
    parser.add_argument(
        "--set",
        action="append",
        default=[],
        metavar="SETTING=VALUE",
        help=f"for this evaluation only; repeatable; @FILE reads the value. One of: threshold, {', '.join(TUNABLE)}",
    )
    parser.add_argument("--adopt", metavar="THRESHOLD", help='then use this threshold from now on: 0 to 1, or "best"')


def _evaluate(arguments: argparse.Namespace, session: Session) -> int:
    adopted = _threshold_to_adopt(arguments.adopt)
    trial, name, cases = _trial(arguments), _name(arguments), _cases(arguments, session)
    if arguments.adopt == "best" and trial.tuning:
        raise SettingError("A threshold that is best for other settings cannot be adopted. Leave out --set or --adopt.")
    warm_up(session)
    current = session.settings.threshold if trial.threshold is None else trial.threshold
    results, misses = [], []
    for number, (result, turn) in enumerate(evaluate(session, cases, trial, name, _tell_progress), 1):
        results.append(result)
        misses += [(result, turn)] if result.is_miss else []
        if sys.stderr.isatty():
            tell(f"Asked {number:,} of {len(cases):,}".ljust(70), end="\n" if number == len(cases) else "\r")
    if arguments.json:
        show_json(_as_json(results, misses, current))
    else:
        show("\n\n".join([*starmap(_miss, misses), _report(results, current)]))
    if arguments.adopt:
        adopted = figures.best_threshold(results, current) if adopted is None else adopted
        session.choose(threshold=adopted)
        tell(f"The threshold is now {adopted:g}.")
    return 0


def _tell_progress(doing: Note | str, _done: float) -> None:
    if sys.stderr.isatty():
        tell(f"{say(doing):<70}", end="\r")


def _trial(arguments: argparse.Namespace) -> Trial:
    given = {}
    for each in arguments.set:
        name, sign, value = each.partition("=")
        if not sign:
            raise SettingError(f"--set takes SETTING=VALUE, such as candidates=40, not {each!r}.")
        try:
            text = decode(Path(value[1:]).read_bytes())[0] if value.startswith("@") else value
        except OSError as error:
            raise SettingError(f"{value[1:]} cannot be read: {error.strerror}.") from error
        given[name.strip().lower().replace("-", "_")] = text
    threshold = parse({"threshold": given.pop("threshold")})["threshold"] if "threshold" in given else None
    return Trial(checked_tuning(given), threshold, arguments.web)


def _name(arguments: argparse.Namespace) -> Note | str | None:
    """None if it is not to be kept."""
    if arguments.name is not None:
        return checked_name(arguments.name)
    return (note("Marked answers") if arguments.marked else Path(arguments.file).name) if arguments.keep else None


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
    measured = figures.measured(results)
    return {
        "questions": len(results),
        "threshold": current,
        **measured.rounded(),
        "counts": {name: {"count": some, "of": of} for name, (some, of) in measured.counts.items()},
        "lost": figures.losses(results),
        "best_threshold": figures.best_threshold(results, current),
        "thresholds": [
            {"threshold": key, **each.rounded()} for key, each in figures.trade_off(results, current).items()
        ],
        "notes": list(map(say, figures.cautions(results))),
        "set_apart": [{"question": each.case.question, "failed": each.outage} for each in results if each.outage],
        "misses": [
            {
                "question": each.case.question,
                "expected_route": each.case.route,
                "expected_answers": each.case.answers,
                "judgement": each.judgement,
                "lost_at": each.lost_at,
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
    lost = f"  where it was lost: {say(STAGES[result.lost_at]).lower()}\n" if result.lost_at else ""
    return (
        f"{say(result.verdict)}: {result.case.question}\n  expected: {say(result.case.expectation)}\n"
        f"  got ({turn.route}): {' '.join(turn.response.split())}\n{lost}    {trace}"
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
        right, wrong = (round(_BAR * (each.share(name) or 0) / 100) for name in ("right", "wrong"))
        bar = "#" * right + "x" * wrong
        label = "current" if threshold == current else "best" if threshold == best else ""
        shares = "".join(f"{each.percent(name):>9}" for name in ("routing", "right", "wrong"))
        lines.append(f"{threshold:9.2f}{shares}  {bar:.<{_BAR}}  {label}".rstrip())
    if any((lost := figures.losses(results)).values()):
        lines += ["", "Where the misses were lost:", *(f"{count:9,}  {say(STAGES[at])}" for at, count in lost.items())]
    lines += [
        "",
        f"Questions: {len(results):,}, at threshold {current:g}",
        ", ".join(f"{name} {say(now.in_words(name))}" for name in ("right", "wrong", "declined", "shown")),
        f"routing {now.percent('routing')}: stayed {say(now.in_words('stayed'))}, left {say(now.in_words('left'))}",
        *map(say, figures.cautions(results)),
    ]
    if best != current:
        lines.append(f"A threshold of {best:g} does better on these questions. `--adopt {best:g}` keeps it.")
    return "\n".join(lines)
