"""A run as a whole: where its time went, what left the machine, and how it differs from another run."""

from collections.abc import Callable

from pipeline.chats.records import Turn
from pipeline.ui import text
from pipeline.ui.trace import words
from pipeline.ui.trace.markup import Html, joined, table, tag

ROUTES = {"local": "From your documents", "web": "From the web", "none": "No answer"}


def waterfall(turn: Turn) -> Html:
    """Nodes run one after another, so the bars are laid end to end and a pause leaves no gap."""
    total = sum(step.seconds for step in turn.steps)
    if not total:
        return Html()
    rows, elapsed = [], 0.0
    for step in turn.steps:
        place = f"margin-left: {min(elapsed / total, 0.99):.2%}; width: {step.seconds / total:.2%}"
        bar = tag("div", "t-lane", tag("div", f"t-bar {step.node} {step.status}", style=place))
        rows += [tag("code", "", step.node), bar, tag("span", "t-note", words.duration(step.seconds))]
        elapsed += step.seconds
    return _section(f"Time in nodes: {words.duration(total)}", tag("div", "t-waterfall", rows))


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
    nothing = tag("p", "t-nothing", "Nothing so far." if turn.active or turn.pause else "Nothing.")
    return _section("What left this machine", rows or nothing)


def comparison(original: Turn, rerun: Turn) -> Html:
    rows = []
    for name, describe in _COMPARED.items():
        left, right = describe(original), describe(rerun)
        if left or right:
            cells = [tag("td", "plain-text", side or "–") for side in (left, right)]
            rows.append(tag("tr", "" if left == right else "differs", tag("th", "", name), cells))
    return table("t-compare", ["", "Original", "Rerun"], rows)


def edits_of(turn: Turn) -> str:
    return "\n".join(f"{key} = {words.value(key, held)}" for edit in turn.edits for key, held in edit["values"].items())


def _section(title: str, *content: object) -> Html:
    return tag("section", "t-section", tag("div", "t-name", title), joined(content))


def _grades(turn: Turn) -> str:
    graded = (step.update for step in turn.steps if step.node == "grade" and step.status == "done")
    return "\n".join(f"flag {each['success_flag']}: {words.value('evidence', each.get('evidence'))}" for each in graded)


_COMPARED: dict[str, Callable[[Turn], str]] = {
    "Question": lambda turn: turn.query,
    "Changed": edits_of,
    "Outcome": lambda turn: ROUTES[turn.route] if turn.status == "done" else turn.status.capitalize(),
    "Answer": lambda turn: turn.response or turn.error or "",
    "Sources": lambda turn: "\n".join(map(words.place, turn.citations)),
    "Grades": _grades,
    "Path": lambda turn: "\n".join(step.node for step in turn.steps),
    "Sent to": lambda turn: "\n".join(dict.fromkeys(each["to"] for each in turn.disclosures)),
    "Time": lambda turn: words.duration(sum(step.seconds for step in turn.steps)),
}
