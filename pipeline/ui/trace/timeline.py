"""A run from top to bottom: the input, each node and conditional edge, and the output."""

import json
from collections.abc import Iterator

from pipeline.chats.records import Branch, Step, Turn, Values
from pipeline.graph.state import Output
from pipeline.ui.trace import evidence, state_view, words
from pipeline.ui.trace.diagram import END
from pipeline.ui.trace.markup import Html, fold, joined, lesson, raw, tag

_UNFINISHED = {
    "running": "running",
    "paused": "waiting for you",
    "failed": "failed",
    "stopped": "stopped",
    "crashed": "cut off by a crash",
}
_DRAWN_APART = ("evidence", "candidates", "calls", "checks")


def entries(turn: Turn, purposes: dict[str, str]) -> Iterator[Html]:
    """One piece of HTML each, so that a step which the reader has opened is left alone when the next one arrives."""
    yield _input(turn)
    first_branch = next((step for step in turn.steps if step.branch), None)
    for position in range(len(turn.steps) + 1):
        yield from (_edit(edit["values"]) for edit in turn.edits if edit["before"] == position)
        if position < len(turn.steps):
            step = turn.steps[position]
            yield _node(turn, position, purposes.get(step.node, ""))
            if step.branch:
                yield _branch(step.branch, teach=step is first_branch)
    if turn.status == "done":
        yield _output(turn)
    elif turn.pause and turn.pause.kind == "step":
        purpose = tag("p", "", purposes.get(turn.pause.node))
        yield _entry("node paused", turn.pause.node, "runs next", purpose)
    elif turn.error and not (turn.steps and turn.steps[-1].error):
        yield _entry(f"end {turn.status}", "No output", _UNFINISHED[turn.status], tag("p", "", turn.error))


def _entry(classes: str, name: object, note: str, *content: object) -> Html:
    head = tag("div", "t-head", tag("span", "t-name", name), tag("span", "t-note", note))
    return tag("section", f"t-entry {classes}", head, *content)


def _input(turn: Turn) -> Html:
    given = {key: held for key, held in turn.input.items() if held not in ([], {})}
    taught = lesson(
        "The ", tag("b", "", "state"), " is a dictionary that travels through the graph. It starts as this."
    )
    return _entry("start", "Input", "", taught, state_view.changes({}, given))


def _edit(values: Values) -> Html:
    return _entry("edit", "Changed for this rerun", "", state_view.changes({}, values))


def _node(turn: Turn, position: int, purpose: str) -> Html:
    step, before = turn.steps[position], turn.state_before(position)
    if step.status != "done":
        error = step.error and tag("p", "t-error", step.error)
        folds = tag("div", "t-folds", fold("State", state_view.diff(before, {}), group=f"step-{position}"))
        return _entry(f"node {step.status}", step.node, _UNFINISHED[step.status], tag("p", "", purpose), error, folds)
    taught = lesson(
        "A ", tag("b", "", "node"), " is a function: it reads the state and returns the keys that it changes."
    )
    grade = step.update.get("evidence")
    return _entry(
        "node done",
        step.node,
        words.duration(step.seconds),
        taught if position == 0 else None,
        tag("p", "", words.headline(step) or purpose),
        grade and evidence.gauge(grade),
        state_view.changes(before, step.update, skip=_DRAWN_APART),
        tag("div", "t-folds", [fold(*each, group=f"step-{position}") for each in _details(step, before)]),
    )


def _details(step: Step, before: Values) -> Iterator[tuple[str, Html]]:
    update = step.update
    if update.get("candidates"):
        yield f"Candidates ({len(update['candidates'])})", evidence.candidates(update["candidates"])
    if update.get("evidence", {}).get("signals"):
        yield "Evidence", evidence.signals(update["evidence"])
    if update.get("conversation"):
        yield "History kept", evidence.conversation(update["conversation"])
    if update.get("calls"):
        yield "Prompt and reply", evidence.model_calls(update["calls"])
    if update.get("checks"):
        yield "Checks", evidence.checks(update["checks"])
    yield "State", state_view.diff(before, update)
    yield "JSON", raw(update)


def _branch(branch: Branch, *, teach: bool) -> Html:
    read = [tag("code", "", f"{key} = {_literal(key, held)}") for key, held in branch["read"].items()]
    said = ["Read ", joined(piece for each in read for piece in (each, ", ")), f"and returned “{branch['label']}”."]
    ways = [
        tag(
            "span",
            "t-way taken" if label == branch["label"] else "t-way",
            f"{label} → {'END' if target == END else target}",
            title="taken" if label == branch["label"] else "not taken",
        )
        for label, target in branch["path_map"].items()
    ]
    taught = lesson(
        "At a ",
        tag("b", "", "conditional edge"),
        ", a ",
        tag("b", "", "router"),
        " reads the state and returns a label. The path map below turns that label into the next node.",
    )
    content = [taught if teach else None, tag("p", "", said), tag("div", "t-ways", ways)]
    return _entry("branch", branch["router"], "conditional edge", content)


def _literal(key: str, held: object) -> str:
    return words.value(key, held) if isinstance(held, dict) or held is None else json.dumps(held, ensure_ascii=False)


def _output(turn: Turn) -> Html:
    output = {"response": turn.response, "citations": turn.citations, "route": turn.route}
    held_back = [key for key in turn.state_before(len(turn.steps)) if key not in Output.__annotations__]
    return _entry(
        "end done",
        "Output",
        "",
        lesson("The ", tag("b", "", "output schema"), " lets only these keys through to the caller."),
        state_view.changes({}, output),
        tag("p", "t-small", f"Held back: {', '.join(held_back)}"),
        tag("div", "t-folds", fold("JSON", raw(output), group="output")),
    )
