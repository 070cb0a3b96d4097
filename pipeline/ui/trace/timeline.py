"""A run from top to bottom: the input, each node and conditional edge, and the output."""

from collections.abc import Iterator

from pipeline.chats import formatting
from pipeline.chats.records import Branch, Step, Turn, Values
from pipeline.graph.state import APPENDED
from pipeline.ui.language import _, current, said, stored
from pipeline.ui.trace import choice_words, evidence, grade_view, lessons, state_view
from pipeline.ui.trace.headlines import headline
from pipeline.ui.trace.lessons import lesson
from pipeline.ui.trace.markup import Html, folds, raw, tag
from pipeline.ui.trace.shape import Router, Shape, purposes_of


def entries(turn: Turn, shape: Shape) -> Iterator[Html]:
    """One piece of HTML each, so that a step which the reader has opened is left alone when the next one arrives."""
    given, purposes = input_of(turn), purposes_of(shape)
    used = folds("input", {_("Settings used"): choice_words.settings_used(turn)})
    yield _entry(
        "start", _("Input"), "", lesson(lessons.STATE), state_view.changes({}, given), state_view.legend(), used
    )
    first_branch = next((step for step in turn.steps if step.branch), None)
    for position in range(len(turn.steps) + 1):
        for edit in turn.edits:
            if edit["before"] == position:
                yield _entry("edit", _("Changed by hand"), "", state_view.changes({}, edit["values"]))
        if position < len(turn.steps):
            step = turn.steps[position]
            yield _node(turn, position, purposes.get(step.node, ""))
            if step.branch:
                taught = lesson(lessons.ROUTER) if step is first_branch else None
                chosen = ways(step.branch, shape.routers.get(step.node))
                yield _entry("branch", step.branch["router"], _("router"), taught, chosen)
    if turn.status == "done":
        yield _output(turn)
    elif turn.pause and turn.pause.kind == "step":
        state = folds("next", {_("State"): state_view.diff(turn.state, {})})
        yield _entry("node paused", turn.pause.node, _("runs next"), tag("p", "", purposes.get(turn.pause.node)), state)
    elif turn.error and not (turn.steps and turn.steps[-1].error):
        why = tag("p", "", stored(turn.error))
        yield _entry(f"end {turn.status}", _("No output"), said(formatting.UNFINISHED[turn.status]), why)


def input_of(turn: Turn) -> Values:
    return {key: held for key, held in turn.input.items() if key == "picked" or held not in ([], {})}


def output_of(turn: Turn) -> Values:
    given: Values = {"response": turn.response, "citations": turn.citations, "route": turn.route}
    return given | ({"closest": turn.closest} if turn.closest else {}) | dict(turn.computed)


def _entry(classes: str, name: object, note: str, *content: object, **attributes: str) -> Html:
    head = tag("div", "t-head", tag("span", "t-name", name), tag("span", "t-note", note))
    return tag("section", f"t-entry {classes}", head, *content, **attributes)


def _node(turn: Turn, position: int, purpose: str) -> Html:
    step, before, name = turn.steps[position], turn.state_before(position), f"step-{position + 1}"
    anchor = {"id": name, "tabindex": "-1"}
    if step.status != "done":
        error = step.error and tag("p", "t-error", stored(step.error))
        state = folds(name, {_("State"): state_view.diff(before, {})})
        status = said(formatting.UNFINISHED[step.status])
        return _entry(f"node {step.status}", step.node, status, tag("p", "", purpose), error, state, **anchor)
    update = step.update
    is_first_append = bool(APPENDED & update.keys()) and not APPENDED & before.keys()
    first_repeat = next((at for at, each in enumerate(turn.steps) if turn.position_of(each.node) != at), None)
    return _entry(
        "node done",
        step.node,
        _("from the earlier run") if turn.inherits(step) else formatting.duration(step.seconds),
        lesson(lessons.NODE) if position == 0 else None,
        lesson(lessons.LOOP) if position == first_repeat else None,
        tag("p", "", said(headline(step, before)) or purpose),
        grade_view.explained(update, before),
        state_view.changes(before, update),
        lesson(lessons.REDUCER) if is_first_append else None,
        folds(name, dict(_details(step, before))),
        **anchor,
    )


def _details(step: Step, before: Values) -> Iterator[tuple[str, Html]]:
    update = step.update
    if update.get("candidates"):
        yield _("Candidates"), evidence.candidates(update["candidates"])
    if (grade := update.get("evidence")) and grade["findings"] and before.get("passages"):
        if grade.get("by_model"):
            yield _("The local judge's opinion"), grade_view.local_opinion(grade, before)
        elif len(grade["findings"]) > 1:
            yield _("Every passage's grade"), grade_view.all_graded(grade, before["passages"])
    if kept := (update.get("request") or {}).get("conversation") or update.get("conversation"):  # up to format 9
        yield _("History kept"), evidence.conversation(kept)
    if update.get("calls"):
        yield _("Prompt and reply"), evidence.model_calls(update["calls"])
    if update.get("checks"):
        yield _("Checks"), evidence.checks(update["checks"])
    yield _("Before and after"), state_view.diff(before, update)
    yield "JSON", raw(update)


def ways(branch: Branch, router: Router | None, *, untaken: bool = True) -> Html:
    """What a router read, and where it led. A key that it looked for in vain can decide too, so it is listed."""

    def way(label: str, classes: str) -> Html:
        return tag("span", classes, f"{label} → {formatting.node_name(branch['path_map'][label])}")

    read = [tag("code", "", f"{key} = {_literal(key, held)}") for key, held in branch["read"].items()]
    if router and router.function.__name__ == branch["router"]:  # a stored run may have had another
        read += [
            tag("span", "t-small", _("{key} is not set", key=key)) for key in router.reads if key not in branch["read"]
        ]
    others = [label for label in branch["path_map"] if untaken and label != branch["label"]]
    lines = {
        _("it read"): read,
        _("taken"): [way(branch["label"], "t-way taken")],
        _("not taken"): [way(label, "t-way") for label in others],
    }
    rows = [[tag("span", "t-small", title), tag("div", "", held)] for title, held in lines.items() if held]
    return tag("div", "t-ways", rows)


def _literal(key: str, held: object) -> str:
    """Words are quoted, as in the router's code. All else reads as it does in the node above."""
    return f'"{held}"' if held and isinstance(held, str) else formatting.value(key, held, current())


def _output(turn: Turn) -> Html:
    output = output_of(turn)
    held_back = [key for key in turn.state if key not in output]
    return _entry(
        "end done",
        _("Output"),
        "",
        lesson(lessons.OUTPUT),
        state_view.changes({}, output),
        tag("p", "t-small", _("Held back: {keys}", keys=", ".join(held_back))),
        folds("output", {"JSON": raw(output)}),
    )
