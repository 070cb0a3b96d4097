"""The compiled graph as Graphviz source. Colours come from trace.css, by class, so that they follow the theme."""

from functools import cache
from itertools import pairwise
from typing import NamedTuple

from pipeline.chats import formatting
from pipeline.chats.records import Turn
from pipeline.graph.steps import type_of
from pipeline.session import Session
from pipeline.ui.language import said

START, END = "__start__", "__end__"

_STYLE = """rankdir=LR; bgcolor=transparent; nodesep=0.07; ranksep=0.2; pad=0.04;
node [shape=box style="rounded,filled" fontname=Helvetica fontsize=11 height=0.32 width=0 margin="0.05,0"];
edge [arrowsize=0.55 fontname=Helvetica fontsize=9];"""


class Edge(NamedTuple):
    source: str
    target: str
    label: str | None  # set on a conditional edge


class Shape(NamedTuple):
    purposes: dict[str, str]
    edges: list[Edge]


@cache
def shape_of(session: Session) -> Shape:
    """Read from the compiled graph, so a node added in build.py shows up by itself."""
    from pipeline.graph.build import NODES  # imports LangGraph

    builder = session.graph.builder
    edges = [
        Edge(source, target, str(label))
        for source, branches in builder.branches.items()
        for branch in branches.values()
        for label, target in (branch.ends or {}).items()
    ]
    edges += [Edge(source, target, None) for source, target in sorted(builder.edges)]
    documented = {node.__name__: (node.__doc__ or "").partition("\n")[0] for node in NODES}
    return Shape({name: documented.get(name, "") for name in builder.nodes}, edges)


def purposes_of(shape: Shape) -> dict[str, str]:
    """In the visitor's language. A node that `STEPS` lacks is described by its docstring."""
    return {name: said(type_of(name).purpose or documented) for name, documented in shape.purposes.items()}


def as_dot(shape: Shape, turn: Turn | None) -> str:
    marks, taken = _progress(turn)
    purposes, main_line = purposes_of(shape), _main_line(shape.edges)
    depths = _depths(shape.edges, main_line)
    lines = [_STYLE]
    for name in (START, *shape.purposes, END):
        end = 'shape=plaintext style="" fontsize=9 height=0.2 margin=0.01' if name in (START, END) else ""
        label = formatting.node_name(name).replace("_", "_\\n")  # on two lines, or the text would be tiny
        group = "group=main" if name in main_line else ""
        marked = f'id="node-{name}" class="{marks.get(name, "idle")}"'
        tooltip = purposes.get(name, name).replace('"', "'")
        lines.append(f'"{name}" [label="{label}" {marked} tooltip="{tooltip}" {group} {end}];')
    for source, target, condition in shape.edges:
        mark = "taken" if (source, target) in taken else "idle"
        style = f'style=dashed tooltip="{condition}"' if condition else 'tooltip=" "'
        # Graphviz would give a loop's last node a column of its own, and the panel is narrow.
        backward = target != END and depths[target] < depths[source]
        ends = f'"{target}" -> "{source}" [dir=back' if backward else f'"{source}" -> "{target}" ['
        style += " weight=20" * (source in main_line and target in main_line[main_line.index(source) + 1 :][:1])
        style += " constraint=false" * (depths[target] == depths[source] and target != END)
        lines.append(f'{ends} {style} class="{mark}" id="edge-{source}-{target}"];')
    return "digraph {\n" + "\n".join(lines) + "\n}"


def _progress(turn: Turn | None) -> tuple[dict[str, str], set[tuple[str, str]]]:
    if turn is None:
        return {}, set()
    visits = [(START, "done"), *((step.node, step.status) for step in turn.steps)]
    if turn.pause and turn.pause.kind == "step":
        visits.append((turn.pause.node, "paused"))
    if turn.status == "done":
        visits.append((END, "done"))
    return dict(visits), set(pairwise(name for name, _ in visits))


def _depths(edges: list[Edge], main_line: list[str]) -> dict[str, int]:
    depths = {name: depth for depth, name in enumerate(main_line)}
    for name in (reached := list(main_line)):
        for edge in edges:
            if edge.source == name and edge.target not in depths:
                depths[edge.target] = depths[name] + 1
                reached.append(edge.target)
    return depths


def _main_line(edges: list[Edge]) -> list[str]:
    """Each node's first way out, which is drawn straight."""
    first = {edge.source: edge.target for edge in reversed(edges)}
    line = [START]
    while (following := first.get(line[-1])) and following not in line:
        line.append(following)
    return line
