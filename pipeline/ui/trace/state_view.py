"""State keys and their values: what an update changed, and the whole state before and after."""

from typing import Any

from pipeline.chats.records import Values
from pipeline.graph.state import APPENDED, Input, Output, merged
from pipeline.ui.trace import words
from pipeline.ui.trace.markup import Html, lesson, table, tag

_SIGNS = {"appended": "+", "overwritten": "↻", "new": "=", "same": "="}


def schema_of(key: str) -> str:
    if key in Input.__annotations__:
        return "input"
    return "output" if key in Output.__annotations__ else "internal"


def key_name(key: str) -> Html:
    return tag("code", f"t-key {schema_of(key)}", key, title=f"{schema_of(key)} key")


def changes(before: Values, update: Values, skip: tuple[str, ...] = ()) -> Html:
    """A line for each key that the update holds."""
    rows = []
    for key, held in update.items():
        if key not in skip:
            how = _how(key, before, held)
            sign = tag("span", f"t-sign {how}", _SIGNS[how], title=how)
            rows.append(tag("div", "t-change", key_name(key), sign, tag("span", "t-value", words.value(key, held))))
    return tag("div", "t-changes", rows)


def diff(before: Values, update: Values) -> Html:
    after = merged(before, update)
    rows = []
    for key in sorted(after, key=lambda key: key not in update):
        how = _how(key, before, update[key]) if key in update else "untouched"
        was = words.value(key, before[key]) if key in before else "–"
        name = [key_name(key), tag("div", "t-small", f"{schema_of(key)} · {how}")]
        if how in ("untouched", "same"):
            cells = [tag("td", "", was, colspan="2")]
        else:
            cells = [tag("td", "t-was", was), tag("td", "t-now", words.value(key, after[key]))]
        rows.append(tag("tr", how, tag("td", "", name), cells))
    return tag(
        "div",
        "",
        table("t-diff", ["Key", "Before", "After"], rows),
        lesson(
            "An update overwrites a key (↻), unless the key has a ", tag("b", "", "reducer"), ", which appends (+)."
        ),
    )


def _how(key: str, before: Values, held: Any) -> str:
    if key in APPENDED:
        return "appended"
    if key not in before:
        return "new"
    return "same" if before[key] == held else "overwritten"
