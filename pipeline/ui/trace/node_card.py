"""What a click on the diagram opens: a node's updates, its ways out, and its source code."""

import inspect
from pathlib import Path
from typing import Any

import streamlit as st

from pipeline.chats import formatting
from pipeline.chats.records import Turn
from pipeline.ui.language import _, said
from pipeline.ui.trace import state_view, timeline
from pipeline.ui.trace.diagram import choices
from pipeline.ui.trace.markup import Html, icon_button, tag
from pipeline.ui.trace.shape import END, START, Shape, purposes_of

MOST_UPDATES = 5  # a node that asks each document runs once for every one of them


def show_node_card(shape: Shape, turn: Turn | None) -> None:
    names = choices(shape)
    # Hidden: diagram.js picks from it.
    name = st.radio(_("Node shown"), names, format_func=lambda name: f"#{names.index(name)}", key="trace_node")
    if not name:
        return
    with st.container(key="node_card", gap="xsmall"):
        title = {START: _("Input"), END: _("Output")}.get(name, name)
        close = icon_button("close", _("Close"), "t-close", value="0")
        head = tag("div", "t-head", tag("span", "t-name", title), close, **{"data-shown": str(names.index(name))})
        purpose = tag("p", "", purposes_of(shape).get(name))
        st.html(tag("div", "", head, purpose, turn and _updates(shape, turn, name), _ways_out(shape, name)))
        if own := shape.replaced.get(name):
            _show_source(own)
        _show_source(shape.schemas.get(name) or shape.functions[name])
        if router := shape.routers.get(name):
            _show_source(router.function)


def _updates(shape: Shape, turn: Turn, name: str) -> list[Html]:
    if name == START:
        return [state_view.changes({}, timeline.input_of(turn))]
    if name == END:
        return [state_view.changes({}, timeline.output_of(turn))] if turn.status == "done" else []
    positions = [position for position, step in enumerate(turn.steps) if step.node == name]
    shown = [_update(shape, turn, position) for position in positions[:MOST_UPDATES]]
    if more := len(positions) - len(shown):
        shown.append(tag("p", "t-small", _("Further updates under Steps: {count}", count=more)))
    return shown or [tag("p", "t-small", _("This run has not entered it."))]


def _update(shape: Shape, turn: Turn, position: int) -> Html:
    step = turn.steps[position]
    status = formatting.duration(step.seconds) if step.status == "done" else said(formatting.UNFINISHED[step.status])
    return tag(
        "div",
        "t-update",
        tag("p", "t-small", _("Step {number}", number=position + 1), " · ", status),
        state_view.changes(turn.state_before(position), step.update),
        step.branch and timeline.ways(step.branch, shape.routers.get(step.node), untaken=False),
    )


def _ways_out(shape: Shape, name: str) -> Html | None:
    ways = [
        tag("span", "t-way", f"{edge.label or ''} → {formatting.node_name(edge.target)}")
        for edge in shape.edges
        if edge.source == name
    ]
    return tag("div", "t-ways", tag("span", "t-small", _("ways out")), tag("div", "", ways)) if ways else None


def _show_source(definition: Any) -> None:
    try:
        lines, first = inspect.getsourcelines(definition)
    except (OSError, TypeError):
        st.caption(_("Its source code cannot be read."))
        return
    module = definition.__module__
    file = f"{module.replace('.', '/')}.py" if "." in module else Path(inspect.getfile(definition)).name
    st.html(tag("p", "t-small", f"{file}:{first}"))
    st.code("".join(lines), language="python", wrap_lines=True)
