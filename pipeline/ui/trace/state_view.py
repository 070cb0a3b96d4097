"""State keys and their values: what an update changed, and the whole state before and after."""

from typing import Any

from pipeline.chats import formatting
from pipeline.chats.records import Values
from pipeline.graph.state import APPENDED, Input, Output, merged
from pipeline.notes import note
from pipeline.ui.language import _, current, said
from pipeline.ui.trace.markup import Html, table, tag

_SIGNS = {"appended": "+", "overwritten": "↻", "new": "=", "unchanged": "="}
_HOW = {
    "appended": note("appended"),
    "overwritten": note("overwritten"),
    "new": note("new"),
    "unchanged": note("unchanged"),
    "untouched": note("untouched"),
}
_SCHEMAS = {"input": note("input key"), "internal": note("internal key"), "output": note("output key")}


def schema_of(key: str) -> str:
    if key in Input.__annotations__:
        return "input"
    return "output" if key in Output.__annotations__ else "internal"


def key_name(key: str) -> Html:
    return tag("code", f"t-key {schema_of(key)}", key, title=said(_SCHEMAS[schema_of(key)]))


def legend() -> Html:
    return tag("div", "t-keys", [tag("span", f"t-key {schema}", said(name)) for schema, name in _SCHEMAS.items()])


def changes(before: Values, update: Values) -> Html:
    """A line for each key that the update holds."""
    rows = []
    for key, held in update.items():
        how = _how(key, before, held)
        sign = tag("span", f"t-sign {how}", _SIGNS[how], title=said(_HOW[how]))
        rows.append(
            tag("div", "t-change", key_name(key), sign, tag("span", "t-value", formatting.value(key, held, current())))
        )
    return tag("div", "t-changes", rows)


def diff(before: Values, update: Values) -> Html:
    after = merged(before, update)
    rows = []
    for key in sorted(after, key=lambda key: key not in update):
        how = _how(key, before, update[key]) if key in update else "untouched"
        was = formatting.value(key, before[key], current()) if key in before else "–"
        name = [key_name(key), tag("div", "t-small", f"{said(_SCHEMAS[schema_of(key)])} · {said(_HOW[how])}")]
        if how in ("untouched", "unchanged"):
            cells = [tag("td", "", was, colspan="2")]
        else:
            cells = [tag("td", "t-was", was), tag("td", "t-now", formatting.value(key, after[key], current()))]
        rows.append(tag("tr", how, tag("td", "", name), cells))
    return table(
        "t-diff", [_("State key"), _("Before"), _("After")] if update else [_("State key"), _("Value"), ""], rows
    )


def _how(key: str, before: Values, held: Any) -> str:
    if key in APPENDED:
        return "appended"
    if key not in before:
        return "new"
    return "unchanged" if before[key] == held else "overwritten"
