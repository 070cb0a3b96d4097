"""The laid-out graph as HTML, with a run's path on it. Its text is the page's own, so it never shrinks."""

from itertools import pairwise

from pipeline.chats.records import Turn
from pipeline.graph.steps import ASK_WEB, FOLDS, GRADE, SEARCH_WEB
from pipeline.ui.language import _, said
from pipeline.ui.trace.layout import BOTTOM, FLAG, MAIN, TOP, Arrow, Box, Point, laid_out
from pipeline.ui.trace.markup import Html, tag
from pipeline.ui.trace.shape import END, START, Shape, purposes_of

Taken = set[tuple[str, str]]


def diagram(shape: Shape, turn: Turn | None) -> Html:
    marks, taken = _progress(turn)
    boxes, arrows = laid_out(shape.functions, shape.edges)
    drawn = [_fold(box, shape, marks) if box.folded else _box(box, shape, marks) for box in boxes]
    grid = tag("div", "t-graph", drawn, [_arrow(each, taken) for each in arrows], style=f"--rows: {boxes[-1].row}")
    lines = {"t-line": _("edge"), "t-line dashed": _("conditional edge"), "t-line taken": _("path taken")}
    return tag(
        "div", "t-diagram", grid, tag("div", "t-legend", [tag("span", kind, name) for kind, name in lines.items()])
    )


def choices(shape: Shape) -> list[str]:
    """What a click can open. A button's value is its place in this list, whose first entry closes the card."""
    return ["", START, *shape.functions, END]


def _progress(turn: Turn | None) -> tuple[dict[str, str], Taken]:
    if turn is None:
        return {}, set()
    visits = [(START, "done"), *((step.node, step.status) for step in turn.steps)]
    if turn.pause and turn.pause.kind == "step":
        visits.append((turn.pause.node, "paused"))
    if turn.status == "done":
        visits.append((END, "done"))
    if any(step.node == GRADE and step.branch for step in turn.steps):
        visits.insert(0, (FLAG, "done"))
    return dict(visits), set(pairwise(name for name, status in visits))


def _box(box: Box, shape: Shape, marks: dict[str, str]) -> Html:
    place = _area((box.columns[0], box.line(TOP)), (box.columns[1], box.line(BOTTOM)))
    return _button(box.name, shape, marks, style=place, **{"data-box": box.name})


def _fold(box: Box, shape: Shape, marks: dict[str, str]) -> Html:
    """While it is closed, it shows only the nodes that the run entered."""
    title = said(next(fold.title for fold in FOLDS if fold.title["key"] == box.name))
    joined = {(edge.source, edge.target) for edge in shape.edges}
    nodes = [
        _button(name, shape, marks, "follows" * ((before, name) in joined))
        for before, name in pairwise(("", *box.folded))
    ]
    opener = tag("button", "t-opener", title, value=box.name, **{"aria-expanded": "false"})
    place = _area((box.columns[0], box.line(TOP)), (box.columns[1], box.line(BOTTOM) + 1))
    return tag("div", "t-branch", opener, nodes, style=place, **{"data-box": box.name})


def _button(name: str, shape: Shape, marks: dict[str, str], kind: str = "", **attributes: str) -> Html:
    label: object = name
    if name == FLAG:
        kind, label, about = "router", "success_flag", _("conditional edge")
    elif schema := shape.schemas.get(name):
        keys = [key for key in schema.__annotations__ if key in schema.__required_keys__]
        keys += ["…"] * bool(schema.__optional_keys__)
        kind, about = "schema", ", ".join(schema.__annotations__)
        label = [tag("b", "", _("Input") if name == START else _("Output")), " ", ", ".join(keys)]
    else:
        kind, about = "web" if name in (ASK_WEB, SEARCH_WEB) else kind, purposes_of(shape)[name]
    value = str(choices(shape).index(GRADE if name == FLAG else name))
    classes = f"t-node {marks.get(name, 'idle')} {kind}"
    return tag("button", classes, label, id=f"node-{name}", value=value, title=about, **attributes)


def _arrow(arrow: Arrow, taken: Taken) -> Html:
    is_taken = any((edge.source, edge.target) in taken for edge in arrow.edges)
    is_dashed = arrow.target != FLAG and all(edge.label for edge in arrow.edges)
    pieces = [tag("i", _direction(start, end), style=_area(start, end)) for start, end in pairwise(arrow.points)]
    if arrow.source == FLAG and len(arrow.points) == 2:
        x, y = arrow.points[0]
        place = _area((x, y - 2), (x + 1, y)) if x == MAIN[1] else _area((x, y), (x + 1, y + 1))
        flag = int(arrow.edges[0].label == "success")
        pieces.append(tag("span", "t-flag", f"= {flag}", style=place))
    classes = f"t-edge {'taken' if is_taken else 'idle'}{' dashed' * is_dashed}{' quiet' * arrow.is_quiet}"
    stands_for = " ".join(f"{edge.source}-{edge.target}" for edge in arrow.edges if arrow.target != FLAG)
    return tag("div", classes, pieces, **{"data-from": arrow.source, "data-edges": stands_for, "aria-hidden": "true"})


def _direction(start: Point, end: Point) -> str:
    if start[0] == end[0]:
        return "down" if start < end else "up"
    return "right" if start < end else "left"


def _area(corner: Point, opposite: Point) -> str:
    (left, right), (top, bottom) = map(sorted, zip(corner, opposite, strict=True))
    return f"grid-area: {top} / {left} / {bottom} / {right}"
