"""Small pieces of HTML. Text is escaped unless it is already `Html`, so a forgotten call cannot let markup through."""

import json
from collections.abc import Iterable

from pipeline.ui import text


class Html(str):
    pass


def tag(name: str, classes: str, *children: object, **attributes: str) -> Html:
    """A child that is None or empty is left out, and a list is spliced in."""
    if classes:
        attributes["class"] = classes
    named = "".join(f' {key.rstrip("_")}="{text.html(value)}"' for key, value in attributes.items())
    return Html(f"<{name}{named}>{joined(children)}</{name}>")


def joined(children: Iterable[object]) -> Html:
    return Html("".join(map(_child, children)))


def table(classes: str, head: Iterable[object], rows: list[Html]) -> Html:
    heading = tag("thead", "", tag("tr", "", [tag("th", "", cell, scope="col") for cell in head]))
    return tag("div", "t-scroll", tag("table", f"t-table {classes}", heading, tag("tbody", "", rows)))


def folds(group: str, contents: dict[str, Html]) -> Html:
    """Titles that share a line. One at a time opens below it, in the browser alone, with no rerun."""
    pairs = [
        [tag("details", "t-fold", tag("summary", "", title), name_=f"folds-{group}"), tag("div", "t-folded", content)]
        for title, content in contents.items()
    ]
    return tag("div", "t-folds", pairs)


def icon_button(icon: str, label: str, classes: str, *children: object, value: str) -> Html:
    """For a script in the page to act on. `icon` is a Material symbol's name."""
    symbol = tag("span", "t-icon", icon, translate="no", **{"aria-hidden": "true"})
    named = {"title": label, "aria-label": label}
    return tag("button", f"t-icon-button {classes}", symbol, *children, value=value, **named)


def raw(value: object) -> Html:
    return preformatted(json.dumps(value, ensure_ascii=False, indent=2))


def preformatted(content: str) -> Html:
    """It scrolls, so the keyboard must be able to reach it."""
    return tag("pre", "t-raw", content, tabindex="0")


def _child(child: object) -> str:
    if isinstance(child, list):
        return joined(child)
    if child is None:
        return ""
    return child if isinstance(child, Html) else text.html(str(child))
