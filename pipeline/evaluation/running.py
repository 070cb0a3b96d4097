"""Asks each question as a user would, outside any chat."""

from dataclasses import dataclass

from pipeline.assistant import Assistant
from pipeline.chats.records import Turn
from pipeline.errors import QuestionError
from pipeline.evaluation.cases import Case
from pipeline.evaluation.judging import Judgement, judge
from pipeline.records import Route, WebMode


@dataclass(frozen=True)
class Result:
    """`if_local` judges the answer from the documents, which is given at any threshold up to `confidence`.

    It is None where they give none at any threshold. `turn` is kept only for a miss.
    """

    case: Case
    route: Route
    judgement: Judgement
    confidence: float | None
    if_local: Judgement | None
    turn: Turn | None

    @property
    def fault(self) -> str:
        """What kind of miss it is."""
        return {"wrong": "Wrong answer", "missed": "No answer"}.get(self.judgement, "Right, by the wrong route")


def run_case(
    assistant: Assistant, case: Case, *, threshold: float, web_mode: WebMode | None = None, store: bool = False
) -> Result:
    """Nobody is there to ask, so a question reaches the web only in the mode "auto". `store` keeps a miss's trace.

    A question that falls back is asked again with no threshold and no web, to learn what a looser one would give.
    """
    turn = _ask(assistant, case, threshold, web_mode, store)
    web_tried = any(step.update.get("web_status") == "tried" for step in turn.steps)
    judgement = judge(case, turn.route, turn.response, web_tried)
    grade = next((step.update["evidence"] for step in turn.steps if step.node == "grade"), None)
    local = _ask(assistant, case, 0, "off", False) if grade and not grade["success"] else turn
    if_local = judge(case, "local", local.response, False) if local.route == "local" else None
    misrouted = case.route is not None and (turn.route == "local") != (case.route == "local")
    is_miss = misrouted or judgement in ("wrong", "missed")
    if store and not is_miss:
        assistant.chats.delete_turns([turn.id])
    confidence = grade["confidence"] if grade else None
    return Result(case, turn.route, judgement, confidence, if_local, turn if is_miss else None)


def _ask(assistant: Assistant, case: Case, threshold: float, web_mode: WebMode | None, store: bool) -> Turn:
    """A run that broke, as when a model is missing, says nothing about the answers and must not be scored."""
    turn = assistant.ask(
        case.question, case.history, scope=case.scope, threshold=threshold, web_mode=web_mode, store=store
    )
    if turn.error:
        raise QuestionError(f"{case.question[:80]!r} could not be asked. {turn.error}")
    return turn
