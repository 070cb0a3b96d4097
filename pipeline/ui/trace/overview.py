"""A run as a whole: where its time went, and what left the machine."""

from pipeline.chats import formatting
from pipeline.chats.records import Turn
from pipeline.graph.steps import SEARCH_WEB
from pipeline.notes import counted
from pipeline.records import Disclosure
from pipeline.ui import text
from pipeline.ui.language import _, said, stored
from pipeline.ui.trace import glossary, headlines
from pipeline.ui.trace.markup import Html, preformatted, tag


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
            headlines.outcome(step),
            tag("span", "t-lane", tag("span", "t-bar web" if step.node == SEARCH_WEB else "t-bar", style=place)),
            tag("span", "t-note", formatting.duration(step.seconds) if step.seconds else ""),
        ]
        kind = f"t-row {step.status}{' inherited' * turn.inherits(step)}"
        rows.append(tag("button", kind, cells, value=f"step-{number}", title=_("Go to this step")))
        elapsed += step.seconds
    return tag("div", "t-waterfall", rows)


def disclosures(turn: Turn) -> Html:
    sent = turn.disclosures
    if not sent:
        nothing = _("Nothing has left this machine.") if turn.active or turn.pause else _("Nothing left this machine.")
        return tag("div", "t-left nothing", nothing)
    summary = counted(
        "Left this machine: {count} request to {hosts}",
        "Left this machine: {count} requests to {hosts}",
        len(sent),
        hosts=", ".join(dict.fromkeys(each["to"] for each in sent)),
    )
    return tag("details", "t-left", tag("summary", "", said(summary)), list(map(_request, sent)))


def _request(sent: Disclosure) -> Html:
    about = f" · {glossary.request_purpose(sent['purpose'])} · {text.one_line(stored(sent['sent']), 200)}"
    return tag("details", "t-sent", tag("summary", "", tag("b", "", sent["to"]), about), preformatted(sent["sent"]))
