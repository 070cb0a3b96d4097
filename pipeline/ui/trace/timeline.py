"""A run from top to bottom: the input, each node and conditional edge, and the output."""

import json
from collections.abc import Iterator

from pipeline.chats import words
from pipeline.chats.records import Branch, Step, Turn, Values
from pipeline.graph.state import APPENDED, Output
from pipeline.ui.trace import evidence, lessons, state_view
from pipeline.ui.trace.markup import Html, folds, joined, raw, tag

UNFINISHED = {
    "running": "running",
    "paused": "waiting for you",
    "failed": "failed",
    "stopped": "stopped",
    "crashed": "cut off by a crash",
}


def entries(turn: Turn, purposes: dict[str, str]) -> Iterator[Html]:
    """One piece of HTML each, so that a step which the reader has opened is left alone when the next one arrives."""
    given = {key: held for key, held in turn.input.items() if held not in ([], {})}
    yield _entry("start", "Input", "", lessons.STATE, state_view.changes({}, given))
    first_branch = next((step for step in turn.steps if step.branch), None)
    for position in range(len(turn.steps) + 1):
        for edit in turn.edits:
            if edit["before"] == position:
                yield _entry("edit", "Changed for this rerun", "", state_view.changes({}, edit["values"]))
        if position < len(turn.steps):
            step = turn.steps[position]
            yield _node(turn, position, purposes.get(step.node, ""))
            if step.branch:
                yield _branch(step.branch, teach=step is first_branch)
    if turn.status == "done":
        yield _output(turn)
    elif turn.pause and turn.pause.kind == "step":
        state = folds("next", {"State": state_view.diff(turn.state, {})})
        yield _entry("node paused", turn.pause.node, "runs next", tag("p", "", purposes.get(turn.pause.node)), state)
    elif turn.error and not (turn.steps and turn.steps[-1].error):
        yield _entry(f"end {turn.status}", "No output", UNFINISHED[turn.status], tag("p", "", turn.error))


def _entry(classes: str, name: object, note: str, *content: object, **attributes: str) -> Html:
    head = tag("div", "t-head", tag("span", "t-name", name), tag("span", "t-note", note))
    return tag("section", f"t-entry {classes}", head, *content, **attributes)


def _node(turn: Turn, position: int, purpose: str) -> Html:
    step, before, name = turn.steps[position], turn.state_before(position), f"step-{position + 1}"
    if step.status != "done":
        error = step.error and tag("p", "t-error", step.error)
        state = folds(name, {"State": state_view.diff(before, {})})
        return _entry(
            f"node {step.status}", step.node, UNFINISHED[step.status], tag("p", "", purpose), error, state, id=name
        )
    update = step.update
    is_first_append = bool(APPENDED & update.keys()) and not APPENDED & before.keys()
    return _entry(
        "node done",
        step.node,
        "from the original run" if turn.inherits(step) else words.duration(step.seconds),
        lessons.NODE if position == 0 else None,
        tag("p", "", words.headline(step) or purpose),
        evidence.best_passage(update["passages"][0]) if update.get("passages") else None,
        evidence.judged(update["evidence"], before.get("passages", [])) if update.get("evidence") else None,
        evidence.gauge(update["evidence"]) if update.get("evidence") else None,
        state_view.changes(before, update),
        lessons.REDUCER if is_first_append else None,
        folds(name, dict(_details(step, before))),
        id=name,
    )


def _details(step: Step, before: Values) -> Iterator[tuple[str, Html]]:
    update = step.update
    if update.get("candidates"):
        yield "Candidates", evidence.candidates(update["candidates"])
    if update.get("conversation"):
        yield "History kept", evidence.conversation(update["conversation"])
    if update.get("calls"):
        yield "Prompt and reply", evidence.model_calls(update["calls"])
    if update.get("checks"):
        yield "Checks", evidence.checks(update["checks"])
    yield "Before and after", state_view.diff(before, update)
    yield "JSON", raw(update)


def _branch(branch: Branch, *, teach: bool) -> Html:
    def way(label: str, classes: str) -> Html:
        return tag("span", classes, f"{label} → {words.node_name(branch['path_map'][label])}")

    read = [tag("code", "", f"{key} = {_literal(key, held)}") for key, held in branch["read"].items()]
    said = ["Read ", read[:1], [joined([" and ", each]) for each in read[1:]], f", and returned “{branch['label']}”."]
    others = [way(label, "t-way") for label in branch["path_map"] if label != branch["label"]]
    content = [
        lessons.ROUTER if teach else None,
        tag("p", "", said),
        tag("div", "t-ways", tag("span", "t-small", "taken"), way(branch["label"], "t-way taken")),
        tag("div", "t-ways", tag("span", "t-small", "not taken"), others),
    ]
    return _entry("branch", branch["router"], "router, on a conditional edge", content)


def _literal(key: str, held: object) -> str:
    return words.value(key, held) if isinstance(held, dict) or held is None else json.dumps(held, ensure_ascii=False)


def _output(turn: Turn) -> Html:
    output = {key: getattr(turn, key) for key in Output.__annotations__ if key != "closest" or turn.closest}
    held_back = [key for key in turn.state if key not in output]
    return _entry(
        "end done",
        "Output",
        "",
        lessons.OUTPUT,
        state_view.changes({}, output),
        tag("p", "t-small", f"Held back: {', '.join(held_back)}"),
        folds("output", {"JSON": raw(output)}),
    )
