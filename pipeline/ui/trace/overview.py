"""A run as a whole: where its time went, what left the machine, and how it differs from another run."""

from collections.abc import Callable

from pipeline.chats import words
from pipeline.chats.records import Step, Turn
from pipeline.ui import text
from pipeline.ui.trace.markup import Html, table, tag
from pipeline.ui.trace.timeline import UNFINISHED

_ROUTES = {"local": "From your documents", "web": "From the web", "none": "No answer"}


def waterfall(turn: Turn) -> Html:
    """Nodes run one after another, so the bars are laid end to end and a pause leaves no gap."""
    total = sum(step.seconds for step in turn.steps)
    if not total:
        return Html()
    rows, elapsed = [], 0.0
    for number, step in enumerate(turn.steps, 1):
        place = f"margin-left: {min(elapsed / total, 0.98):.2%}; width: {step.seconds / total:.2%}"
        cells = [
            tag("code", "", step.node),
            _outcome(step),
            tag("span", "t-lane", tag("span", "t-bar web" if step.node == "search_web" else "t-bar", style=place)),
            tag("span", "t-note", words.duration(step.seconds) if step.seconds else ""),
        ]
        rows.append(tag("button", f"t-row {step.status}", cells, value=f"step-{number}", title="Go to this step"))
        elapsed += step.seconds
    return tag("div", "t-waterfall", rows)


def disclosures(turn: Turn) -> Html:
    rows = [
        tag(
            "details",
            "t-sent",
            tag("summary", "", tag("b", "", each["to"]), f" · {each['purpose']} · {text.one_line(each['sent'], 200)}"),
            tag("pre", "t-raw", each["sent"]),
        )
        for each in turn.disclosures
    ]
    if not rows:
        nothing = "Nothing has left this machine." if turn.active or turn.pause else "Nothing left this machine."
        return tag("div", "t-left nothing", nothing)
    hosts = ", ".join(dict.fromkeys(each["to"] for each in turn.disclosures))
    return tag(
        "details",
        "t-left",
        tag("summary", "", f"Left this machine: {words.count(len(rows), 'request')} to {hosts}"),
        rows,
    )


def comparison(original: Turn, rerun: Turn) -> Html:
    rows = []
    for name, describe in _COMPARED.items():
        left, right = describe(original), describe(rerun)
        if left or right:
            cells = [tag("td", "plain-text", side or "–") for side in (left, right)]
            rows.append(tag("tr", "" if left == right else "differs", tag("th", "", name), cells))
    return table("t-compare", ["", "Original", "Rerun"], rows)


def _edits(turn: Turn) -> str:
    return "\n".join(f"{key} = {turn.input[key]}" for key in turn.input if key not in ("history", "query"))


def _outcome(step: Step) -> Html:
    """A step's result in a few words."""
    update = step.update
    if step.status != "done":
        return tag("span", "t-outcome missed", UNFINISHED[step.status])
    if "success_flag" in update:
        confidence = f" · {words.percent(update['evidence']['confidence'])}" if "evidence" in update else ""
        kind = "passed" if update["success_flag"] else "missed"
        return tag("span", f"t-outcome {kind}", f"flag {update['success_flag']}{confidence}")
    if "candidates" in update:
        return tag("span", "t-outcome", f"kept {len(update['passages'])} of {len(update['candidates'])}")
    return tag("span", "t-outcome")


def _grades(turn: Turn) -> str:
    graded = (step.update for step in turn.steps if step.node == "grade" and step.status == "done")
    return "\n".join(f"flag {each['success_flag']}: {words.value('evidence', each.get('evidence'))}" for each in graded)


_COMPARED: dict[str, Callable[[Turn], str]] = {
    "Question": lambda turn: turn.query,
    "Changed": _edits,
    "Outcome": lambda turn: _ROUTES[turn.route] if turn.status == "done" else turn.status.capitalize(),
    "Answer": lambda turn: turn.response or turn.error or "",
    "Sources": lambda turn: "\n".join(words.place(cited["passage"]) for cited in turn.citations),
    "Grades": _grades,
    "Path": lambda turn: " → ".join(step.node for step in turn.steps),
    "Sent to": lambda turn: "\n".join(dict.fromkeys(each["to"] for each in turn.disclosures)),
    "Time": lambda turn: words.duration(turn.seconds),
}
