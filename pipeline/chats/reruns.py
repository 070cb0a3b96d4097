"""Where a rerun or a resumed turn picks up, and with what changed."""

from dataclasses import dataclass, replace

from pipeline.chats.records import Edit, Turn, Values
from pipeline.chats.store import now
from pipeline.errors import QuestionError
from pipeline.library.library import Library
from pipeline.records import Scope
from pipeline.search.ranking import is_expired

_OPTIONS = ("threshold", "forced_flag", "web_mode")


@dataclass(frozen=True)
class Changes:
    """`keep` picks passages by their position among the latest search's candidates."""

    question: str | None = None
    flag: int | None = None
    threshold: float | None = None
    keep: list[int] | None = None
    documents_only: bool = False


def start_of(turn: Turn, position: int, changes: Changes) -> int:
    """`position`, or the nearest step at which the changes still have an effect."""
    nodes = [step.node for step in turn.steps]
    if not 0 <= position < len(nodes):
        raise QuestionError("That run has no such step to start from.")
    if changes.question is not None:
        return 0
    if changes == Changes():
        return position - (nodes[position] == "search_web")  # leave to send is for one run only
    grades = [index for index, node in enumerate(nodes) if node == "grade"]
    if not grades:
        raise QuestionError("That run graded no passages, so only its question can be changed.")
    return max((index for index in grades if index <= position), default=grades[0])


def fork(turn: Turn, position: int, changes: Changes) -> Turn:
    """A new turn that shares the steps before its start."""
    start = start_of(turn, position, changes)
    given = turn.input | {"query": turn.query if changes.question is None else changes.question}
    # Earlier changes stay with the steps that they shaped.
    edits = [edit for edit in turn.edits if edit["before"] < start]
    forked = Turn(
        id=0,
        chat_id=turn.chat_id,
        query=given["query"],
        status="queued",
        created_at=now(),
        rerun_of=turn.id,
        removal=turn.removal,
        outdated=turn.outdated,
        input=given,
        edits=edits,
        steps=turn.steps[:start],
    )
    values = _changed_values(forked, changes)
    return replace(forked, edits=[*edits, Edit(before=start, values=values)]) if values else forked


def still_valid(turn: Turn, library: Library, scope: Scope | None) -> Turn:
    """The turn as it is, or back at its start if its chat's scope has changed or its steps no longer hold."""
    updates = [step.update for step in turn.steps] + [edit["values"] for edit in turn.edits]
    held = {each["id"] for update in updates for each in update.get("passages", []) if each["origin"] == "local"}
    usable = {each["id"] for each in library.passages(sorted(held)) if not is_expired(each)}
    if (
        turn.removal is None
        and not turn.outdated
        and held == usable
        and scope in (None, turn.input.get("scope", scope))
    ):
        return turn
    options = {key: value for edit in turn.edits for key, value in edit["values"].items() if key in _OPTIONS}
    given = turn.input if turn.chat_id is None else {"query": turn.query}  # a chat supplies the rest afresh
    return replace(
        turn,
        input=given,
        edits=[Edit(before=0, values=options)] if options else [],
        steps=[],
        removal=None,
        outdated=False,
    )


def _changed_values(forked: Turn, changes: Changes) -> Values:
    state = forked.state
    wanted: Values = {
        "forced_flag": changes.flag,
        "web_mode": "off" if changes.documents_only else forked.input.get("web_mode"),
    }
    if changes.threshold is not None:
        wanted["threshold"] = changes.threshold
    if changes.question is None and changes.keep is not None:
        wanted["passages"] = [state["candidates"][index]["passage"] for index in changes.keep]
    return {key: value for key, value in wanted.items() if state.get(key) != value}
