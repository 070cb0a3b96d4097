"""Lays the graph out in two columns: the main line, and beside it the side branches.

Everything stands on the lines of a grid, which diagram.css sizes. An edge runs straight between neighbours, or else
through the gutter between the columns, so it never crosses a box.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import count

from pipeline.graph.steps import FOLDS, GRADE
from pipeline.ui.trace.shape import END, START, Edge

FLAG = "__flag__"  # the router after `grade`, the only one with a box of its own

Point = tuple[int, int]  # a column line and a row line
MAIN, SIDE, WIDE = (1, 3), (7, 9), (1, 9)  # the column lines at a box's left and right
LANES = (4, 5, 6)
TOP, UPPER, MIDDLE, LOWER, BOTTOM = range(1, 6)  # the lines of a row; a gap follows the last


@dataclass(frozen=True)
class Box:
    """A node, a schema, the flag, or a fold with the nodes that it holds."""

    name: str
    row: int
    columns: tuple[int, int]
    folded: tuple[str, ...] = ()

    def line(self, which: int) -> int:
        return self.row * BOTTOM + which


@dataclass(frozen=True)
class Arrow:
    """It stands for all `edges` between two boxes. A quiet one is shown only when taken or pointed at."""

    source: str
    target: str
    edges: list[Edge]
    points: list[Point]
    is_quiet: bool


def laid_out(nodes: Iterable[str], edges: list[Edge]) -> tuple[list[Box], list[Arrow]]:
    line = _main_line(edges)
    aside = [name for name in nodes if name not in line]
    folds = {fold.title["key"]: tuple(name for name in fold.nodes if name in aside) for fold in FOLDS}
    home = {name: title for title, held in folds.items() for name in held}
    links: dict[tuple[str, str], list[Edge]] = {}
    if GRADE in line and (ways := [edge for edge in edges if edge.source == GRADE and edge.label]):
        line.insert(line.index(GRADE) + 1, FLAG)
        links[GRADE, FLAG] = ways
    for edge in edges:
        source = FLAG if edge in links.get((GRADE, FLAG), []) else home.get(edge.source, edge.source)
        if source != (target := home.get(edge.target, edge.target)):
            links.setdefault((source, target), []).append(edge)

    beside = [title for title, held in folds.items() if held] + [name for name in aside if name not in home]
    rows = _rows(line, beside, [(source, target) for source, target in links if source not in folds])
    boxes = {name: Box(name, rows[name], WIDE if name == START else MAIN) for name in line}
    boxes |= {name: Box(name, rows[name], SIDE, folds.get(name, ())) for name in beside}
    boxes[END] = Box(END, max(rows.values()) + 1, WIDE)
    return sorted(boxes.values(), key=lambda box: (box.row, box.columns)), _arrows(boxes, links)


def _main_line(edges: list[Edge]) -> list[str]:
    """Each node's first way out, up to END."""
    first = {edge.source: edge.target for edge in reversed(edges)}
    line = [START]
    while (following := first.get(line[-1], END)) not in (*line, END):
        line.append(following)
    return line


def _rows(line: list[str], beside: list[str], links: list[tuple[str, str]]) -> dict[str, int]:
    """A side node stands by the node that it loops back to, or else in the first free row from where it is entered."""
    rows = {name: row for row, name in enumerate(line)}
    filled = {0}
    for name in beside:
        entered = min((rows[source] for source, target in links if target == name and source in rows), default=1)
        back = [rows[target] for source, target in links if source == name and target in line[:entered]]
        free = next(row for row in count(entered) if row not in filled)
        rows[name] = next((row for row in back if row not in filled), free)
        filled.add(rows[name])
    return rows


def _arrows(boxes: dict[str, Box], links: dict[tuple[str, str], list[Edge]]) -> list[Arrow]:
    straight = {ends: _straight(boxes[ends[0]], boxes[ends[1]], boxes.values()) for ends in links}
    left = {source for (source, _), points in straight.items() if points}
    entered = {target for (_, target), points in straight.items() if points}
    arrows = []
    for (source, target), edges in links.items():
        start, end = boxes[source], boxes[target]
        is_needed = (source not in left and not start.folded) or target not in entered  # or a box would hang loose
        points = straight[source, target]
        arrows.append(Arrow(source, target, edges, points or _by_lane(start, end), not points and not is_needed))
    return arrows


def _straight(start: Box, end: Box, boxes: Iterable[Box]) -> list[Point]:
    """Nothing unless they are neighbours. A fold grows downwards, so it is only entered, and from the side."""
    if start.folded:
        return []
    if start.row == end.row:
        return [(_inner_side(start), start.line(MIDDLE)), (_inner_side(end), end.line(MIDDLE))]
    column = SIDE if SIDE in (start.columns, end.columns) else MAIN
    upper, lower = sorted((start, end), key=lambda box: box.row)
    is_blocked = any(upper.row < box.row < lower.row and box.columns == column for box in boxes)
    if is_blocked or end.folded or not {start.columns, end.columns} <= {column, WIDE}:
        return []
    points = [(column[0] + 1, upper.line(BOTTOM)), (column[0] + 1, lower.line(TOP))]
    return points if start is upper else points[::-1]


def _by_lane(start: Box, end: Box) -> list[Point]:
    lane = LANES[end.row % len(LANES)]

    def to_lane(box: Box, port: int) -> list[Point]:
        if box.columns == WIDE:
            return [(lane, box.line(BOTTOM if box.name == START else TOP))]
        return [(_inner_side(box), box.line(port)), (lane, box.line(port))]

    if start.row == end.row:
        return [(_inner_side(start), start.line(LOWER)), (_inner_side(end), end.line(LOWER))]
    return to_lane(start, LOWER) + to_lane(end, UPPER)[::-1]


def _inner_side(box: Box) -> int:
    return MAIN[1] if box.columns == MAIN else SIDE[0]
