"""A run's choices in words, for the rerun form and the comparison."""

import json
from collections.abc import Iterable

from pipeline.chats.choices import choices_of
from pipeline.chats.records import Turn
from pipeline.graph.steps import SEARCH_LOCAL, SEARCH_WEB
from pipeline.notes import note
from pipeline.records import Passage, Scope
from pipeline.settings import PROMPTS
from pipeline.ui import locations, text, tuning
from pipeline.ui.language import _, said
from pipeline.ui.names import WEB_MODES
from pipeline.ui.trace.markup import Html, tag

NAMES = {
    "question": note("Question"),
    "scope": note("Documents searched"),
    "web_mode": note("Web search"),
    "threshold": note("Threshold"),
    "keep": note("Passages"),
    "flag": note("Flag"),
    "web_keep": note("Web passages"),
    "web_flag": note("Web flag"),
    "plans": note("Plan"),
    **tuning.NAMES,
    "graph": note("Graph file"),
}
FLAGS = {None: note("As graded"), 1: note("1: they answer"), 0: note("0: they do not")}
SEARCH_KEEPS = note("As the search ranks them")


def value(name: str, turn: Turn) -> str:
    choices = choices_of(turn)
    if name in tuning.NAMES:
        return tuning.in_words(name, choices.tuning[name]) if name in choices.tuning else _("Not recorded")
    held = getattr(choices, name)
    match name:
        case "flag" | "web_flag":
            return said(FLAGS[held])
        case "keep" | "web_keep" if held is None:
            return said(SEARCH_KEEPS)
        case "keep":
            found = {each["id"]: each for each in local_passages(turn)}
            return _passages([found.get(number) for number in held])
        case "web_keep":
            return _passages([turn.found_by(SEARCH_WEB)[at]["passage"] for at in held])
        case "plans":
            return json.dumps(held, ensure_ascii=False) if held else _("As the question is read")
        case "graph":
            return held or _("Glassrag's own")
        case "scope":
            return scope(held)
        case _ if held is None:
            return _("Not recorded")
        case "web_mode":
            return said(WEB_MODES[held])
        case "threshold":
            return f"{held * 100:g}%"
    return held


def that_apply(turn: Turn) -> list[str]:
    """Without those that could not have counted in this run."""
    choices = choices_of(turn)
    idle = [
        *(() if turn.found_by(SEARCH_WEB) else ("web_keep", "web_flag")),
        *(() if choices.tuning.get("llm_model") else PROMPTS),
        *(() if choices.graph else ("graph",)),
    ]
    return [name for name in NAMES if name not in idle]


def listed(turn: Turn, names: Iterable[str]) -> Html:
    rows = [
        tag("tr", "", tag("th", "", said(NAMES[name])), tag("td", "plain-text", value(name, turn))) for name in names
    ]
    return tag("table", "t-table t-compare", rows)


def settings_used(turn: Turn) -> Html:
    return listed(
        turn, (name for name in that_apply(turn) if name in ("web_mode", "threshold", "graph", *tuning.NAMES))
    )


def scope(limit: Scope) -> str:
    return ", ".join([*limit.get("collections", []), *limit.get("documents", [])]) or _("All documents")


def local_passages(turn: Turn) -> list[Passage]:
    """The candidates, and whatever a search kept besides."""
    kept = [each for step in turn.steps if step.node == SEARCH_LOCAL for each in step.update.get("passages", [])]
    return [*(each["passage"] for each in turn.found_by(SEARCH_LOCAL)), *kept]


def _passages(picked: list[Passage | None]) -> str:
    lines = [
        f"{locations.place(each)}: {text.one_line(each['text'], 60)}"
        if each
        else _("A passage that this run did not use")
        for each in picked
    ]
    return "\n".join(f"• {line}" for line in lines) or _("No passage")
