"""Two runs of a question side by side: the choices that differ, and what came of them."""

from collections.abc import Callable

from pipeline.chats import formatting
from pipeline.chats.choices import choices_of
from pipeline.chats.records import Turn
from pipeline.graph.steps import GRADE
from pipeline.notes import Note, note
from pipeline.ui import locations
from pipeline.ui.language import _, said, stored
from pipeline.ui.names import ROUTES
from pipeline.ui.trace import choice_words, headlines
from pipeline.ui.trace.markup import Html, folds, joined, table, tag


def run_names(family: list[int]) -> dict[int, str]:
    return {run: _("Rerun {number}", number=at) if at else _("Original") for at, run in enumerate(family)}


def compared(earlier: Turn, later: Turn, names: dict[int, str]) -> Html:
    runs, heads = (earlier, later), [names[earlier.id], names[later.id]]
    differing = choices_of(earlier).differences(choices_of(later))
    changed = [
        _row(choice_words.NAMES[name], *(choice_words.value(name, run) for run in runs), differs=True)
        for name in differing
    ]
    same = [name for name in choice_words.that_apply(later) if name not in differing]
    results = [
        _row(title, left, right, differs=left != right)
        for title, describe in _RESULTS
        for left, right in [(describe(earlier), describe(later))]
        if left or right
    ]
    results.append(_row(note("Time"), *(formatting.duration(run.seconds) for run in runs), differs=False))
    return joined(
        [
            table("t-compare t-changed", [_("Changed"), *heads], changed)
            if changed
            else tag("p", "t-changed", _("Both runs had the same choices.")),
            folds("same", {_("The same in both"): choice_words.listed(later, same)}),
            table("t-compare t-results", [_("Result"), *heads], results),
        ]
    )


def _row(title: Note, left: str, right: str, *, differs: bool) -> Html:
    sign = differs and tag("span", "t-differs", " ≠", title=_("These differ"))
    cells = [tag("td", "plain-text", side or "–") for side in (left, right)]
    return tag("tr", "differs" if differs else "", tag("th", "", said(title), sign or None, scope="row"), cells)


def _outcome(turn: Turn) -> str:
    return said(ROUTES[turn.route]) if turn.status == "done" else said(formatting.UNFINISHED[turn.status]).capitalize()


def _grades(turn: Turn) -> str:
    graded = (step.update for step in turn.steps if step.node == GRADE and step.status == "done")
    return "\n".join(map(headlines.flag_and_confidence, graded))


def _understood(turn: Turn) -> str:
    question = next((step.update["question"] for step in turn.steps if "question" in step.update), "")
    return "" if question == turn.query else question


_RESULTS: list[tuple[Note, Callable[[Turn], str]]] = [
    (note("Outcome"), _outcome),
    (note("Answer"), lambda turn: turn.response or stored(turn.error or "")),
    (note("Sources"), lambda turn: "\n".join(locations.place(cited["passage"]) for cited in turn.citations)),
    (note("Understood as"), _understood),
    (note("Grades"), _grades),
    (note("Steps"), lambda turn: " → ".join(step.node for step in turn.steps)),
    (note("Web query"), lambda turn: turn.state.get("web_query", "")),
    (note("Sent to"), lambda turn: "\n".join(dict.fromkeys(each["to"] for each in turn.disclosures))),
]
