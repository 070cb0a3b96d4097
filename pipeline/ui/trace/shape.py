"""What the trace reads from the compiled graph, so that a node of the user's own shows up by itself."""

from functools import lru_cache
from typing import Any, NamedTuple

from pipeline.graph.own import own_graph
from pipeline.graph.steps import ANSWER, GRADE, type_of
from pipeline.session import Session
from pipeline.ui.language import said

START, END = "__start__", "__end__"


class Edge(NamedTuple):
    source: str
    target: str
    label: str | None = None  # set on a conditional edge


class Router(NamedTuple):
    function: Any
    reads: list[str]


class Shape(NamedTuple):
    functions: dict[str, Any]
    schemas: dict[str, Any]  # of START and END
    routers: dict[str, Router]  # by the node that they follow
    edges: list[Edge]
    replaced: dict[str, Any]  # the user's own judge and writer, by the node that calls them


@lru_cache(4)  # bounded, since it keeps each session alive
def shape_of(session: Session) -> Shape:
    from pipeline.graph.build import NODES  # imports LangGraph

    builder: Any = session.graph.builder
    branches = [(source, branch) for source, named in builder.branches.items() for branch in named.values()]
    edges = [
        Edge(source, target, str(label)) for source, branch in branches for label, target in (branch.ends or {}).items()
    ]
    edges += [Edge(source, target) for source, target in sorted(builder.edges)]
    own = own_graph(session.settings.graph)
    unbound = {node.__name__: node for node in (*NODES, *(each.function for each in own.nodes.values()))}
    return Shape(
        {name: unbound[name] for name in builder.nodes},
        {START: builder.input_schema, END: builder.output_schema},
        {
            source: Router(branch.path.func, list(getattr(branch.input_schema, "__annotations__", ())))
            for source, branch in branches
        },
        edges,
        {GRADE: own.judge, ANSWER: own.writer},
    )


def purposes_of(shape: Shape) -> dict[str, str]:
    """In the visitor's language. A node that `STEPS` lacks is described by its docstring."""
    return {
        name: said(type_of(name).purpose or (function.__doc__ or "").strip().partition("\n")[0])
        for name, function in shape.functions.items()
    }
