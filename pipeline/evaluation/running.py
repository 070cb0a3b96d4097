"""Runs an evaluation: asks each question as a user would, outside any chat."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from pipeline.chats.records import Turn
from pipeline.errors import QuestionError
from pipeline.evaluation.cases import Case
from pipeline.evaluation.judging import holds, judge
from pipeline.evaluation.lost.diagnosis import diagnose_answers
from pipeline.evaluation.results import Outage, Outcome, Result
from pipeline.evaluation.store import Evaluations
from pipeline.evaluation.trials import Trial, settings_of
from pipeline.graph.steps import SEARCH_WEB
from pipeline.judging.grades import Grade
from pipeline.library.indexing.trial import Tell
from pipeline.notes import Note, note
from pipeline.records import WebMode
from pipeline.session import Session
from pipeline.web.errors import is_outage


def evaluate(
    session: Session,
    cases: Sequence[Case],
    trial: Trial | None = None,
    name: Note | str | None = None,
    tell: Tell = lambda doing, done: None,
) -> Iterator[tuple[Result, Turn]]:
    """With a `name` it is kept, and the user's word on a reply holds again where its question gets that reply."""
    trial, kept = trial or Trial(), Evaluations(session)
    threshold = session.settings.threshold if trial.threshold is None else trial.threshold
    uses_web = (trial.web_mode or session.settings.web) == "auto" and not all(case.documents for case in cases)
    overruled = {(repr(each.case), each.response): each.overruled for each in kept.overruled() if name}
    with session.trial(trial.tuning, tell) as asked:
        waiting = kept.begin(name, cases, settings_of(asked, threshold, uses_web)) if name else dict(enumerate(cases))
        for result_id, case in (each for each in waiting.items() if kept.can_be_asked(each[1])):
            mode = trial.web_mode or session.settings.web  # read anew, so that turning the web off counts at once
            mode = "off" if mode == "auto" and not uses_web else mode
            result, turn = run_case(asked, case, threshold=threshold, web_mode=mode)
            if name:
                result = replace(result, id=result_id, overruled=overruled.get((repr(case), result.response)))
                kept.add(result, turn)
            yield result, turn


def run_case(session: Session, case: Case, *, threshold: float, web_mode: WebMode | None = None) -> tuple[Result, Turn]:
    """Nobody is there to ask, so a question reaches the web only in the mode "auto". The turn is not stored.

    A question that falls back is asked again with no threshold and no web, to learn what a looser one would give.
    """
    mode = web_mode or session.settings.web
    turn = _ask(session, case, threshold, "off" if mode == "auto" and case.documents else mode)
    outage, grade = _outage(case, turn), _deciding_grade(turn)
    web_tried = turn.state.get("web_status") == "tried"
    local = _ask(session, case, 0, "off") if grade and not grade["success"] and outage != "model" else turn
    offered = (each["quote"] for each in turn.closest if turn.route == "none")
    outcome = Outcome(
        route=turn.route,
        judgement=judge(case, turn.route, turn.response, web_tried),
        threshold=threshold,
        confidence=grade["confidence"] if grade else None,
        if_local=judge(case, "local", local.response, False) if local.route == "local" else None,
        is_offered=any(holds(quote, answer, len(quote)) for quote in offered for answer in case.answers),
        outage=outage,
        seconds=round(turn.seconds, 3),
    )
    if outage:
        outcome = replace(outcome, judgement="unjudged")
    elif case.route == "local" and case.answers:
        outcome = replace(outcome, lost_at="not_lost")
        if Result(case, outcome).is_miss:
            furthest = diagnose_answers(turn, case.answers, session.library)
            outcome = replace(outcome, lost_at=furthest[1].stage if furthest else None)
    return Result(case, outcome, turn.response, closest=turn.closest if turn.route == "none" else []), turn


def _deciding_grade(turn: Turn) -> Grade | None:
    """The documents' last grade, if the threshold had a say in it."""
    grade = None
    for step in turn.steps:
        if step.node == SEARCH_WEB:
            break
        grade = step.update.get("evidence", grade)
    return None if grade is None or grade.get("by_model") else grade


def _outage(case: Case, turn: Turn) -> Outage | None:
    """A question that the documents should have answered is a miss, whatever the web then did."""
    if any(call["problem"] for call in turn.state.get("calls", [])):
        return "model"
    return "web" if case.route != "local" and is_outage(turn.state.get("web_problem")) else None


def _ask(session: Session, case: Case, threshold: float, web_mode: WebMode) -> Turn:
    """A run that broke, as when a model is missing, says nothing about the answers and must not be scored."""
    turn = session.ask(case.question, case.history, scope=case.scope, threshold=threshold, web_mode=web_mode)
    if turn.status != "done":
        why = turn.error or note("A document was removed while it was being read.")
        raise QuestionError(note("“{question}” could not be asked. {why}", question=case.question[:80], why=why))
    return turn
