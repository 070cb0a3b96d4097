"""Tables whose cells are drawn with rules."""

from bisect import bisect
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise

from pipeline.readers.pdf.layout.geometry import Box, Line, StyleOf, Word, around, by_level, lines_of
from pipeline.readers.pdf.layout.grid import Cell, Grid, unstacked

Rules = dict[float, list[tuple[float, float]]]  # the stretches that are drawn at each position

_NEAR = 3.0  # points
_MOST_PATHS = 5_000  # more make a map or a chart
_LONGEST_CELL = 1_500  # characters; more make a frame around a column of text


def ruled_tables(words: list[Word], paths: Sequence[Box], style_of: StyleOf) -> tuple[list[Grid], list[Word]]:
    """The tables, and the words outside them."""
    if not 4 <= len(paths) <= _MOST_PATHS:
        return [], words
    grids = []
    for group in touching([edge for path in paths for edge in _edges(path)]):
        frame = around(group)
        across = _rules([(edge.centre[1], edge.left, edge.right) for edge in group if edge.width > edge.height])
        down = _rules([(edge.centre[0], edge.top, edge.bottom) for edge in group if edge.width <= edge.height])
        if len(across) < 3 or not down:
            continue
        for side in (frame.left, frame.right):  # many tables are open at the sides
            if all(abs(side - x) > 2 * _NEAR for x in down):
                down[side] = []
        inside = [word for word in words if frame.holds(*word.box.centre)]
        if grid := _grid(inside, across, down, style_of):
            grids.append(grid)
            words = [word for word in words if not frame.holds(*word.box.centre)]
    return grids, words


def _edges(path: Box) -> list[Box]:
    left, top, right, bottom = path
    if min(path.width, path.height) <= _NEAR * 1.5:
        return [path] if max(path.width, path.height) > 2 * _NEAR else []
    sides = [Box(left, top, left, bottom), Box(right, top, right, bottom)]
    return [Box(left, top, right, top), Box(left, bottom, right, bottom), *sides]


def touching(edges: list[Box], near: float = _NEAR) -> Iterator[list[Box]]:
    """Groups of edges with no empty band between them, either way."""
    pending = [edges] if edges else []
    while pending:
        group = pending.pop()
        parts = _apart(group, 1, near)
        parts = parts if len(parts) > 1 else _apart(group, 0, near)
        if len(parts) > 1:
            pending += parts
        else:
            yield group


def _apart(edges: list[Box], axis: int, near: float) -> list[list[Box]]:
    parts: list[list[Box]] = []
    reach = float("-inf")
    for edge in sorted(edges, key=lambda edge: edge[axis]):
        if edge[axis] > reach + near:
            parts.append([])
        parts[-1].append(edge)
        reach = max(reach, edge[axis + 2])
    return parts


def _rules(stretches: list[tuple[float, float, float]]) -> Rules:
    rules: Rules = defaultdict(list)
    position = float("-inf")
    for at, start, end in sorted(stretches):
        position = position if at - position <= 2 * _NEAR else at
        rules[position].append((start, end))
    return dict(rules)


def _grid(words: list[Word], across: Rules, down: Rules, style_of: StyleOf) -> Grid | None:
    ys, xs = sorted(across), sorted(down)
    if len(xs) < 3 or not words or len(xs) * len(ys) > 20 * len(words):
        return None
    rows: list[list[Cell]] = []
    for top, bottom in pairwise(ys):
        row: list[Cell] = []
        for left, right in pairwise(xs):
            if rows and not _drawn(across[top], (left + right) / 2):
                row.append(rows[-1][len(row)])
            else:
                row.append(row[-1] if row and not _drawn(down[left], (top + bottom) / 2) else Cell([]))
        rows.append(row)
    held = defaultdict(list)
    for word in words:
        x, y = word.box.centre
        held[rows[bisect(ys, y, 1, len(ys) - 1) - 1][bisect(xs, x, 1, len(xs) - 1) - 1]].append(word)
    for cell, its_words in held.items():
        cell.lines = [line for level in by_level(lines_of(its_words, style_of)) for line in level]
    if not _is_table(rows, list(held)):
        return None
    columns = dict.fromkeys(column for column in zip(*rows, strict=True) if any(cell.lines for cell in column))
    distinct = dict.fromkeys(row for row in zip(*columns, strict=True) if any(cell.lines for cell in row))
    return Grid([part for row in distinct for part in unstacked(list(row))], ruled=True)


def _drawn(stretches: list[tuple[float, float]], at: float) -> bool:
    return any(start <= at <= end for start, end in stretches)


def _is_table(rows: list[list[Cell]], cells: list[Cell]) -> bool:
    """Not a diagram, a frame, or a table that has rules between only some of its columns."""
    full_rows = sum(len({cell for cell in row if cell.lines}) > 1 for row in rows)
    divided = sum(any(_far_apart(level) for level in by_level(cell.lines)) for cell in cells)
    return full_rows > 1 and divided <= len(cells) / 5 and all(map(_is_a_cell, cells))


def _is_a_cell(cell: Cell) -> bool:
    """One cell may hold a whole column of short lines, where rows have no rules between them."""
    return len(cell.text) < max(_LONGEST_CELL, 35 * len(cell.lines))


def _far_apart(level: list[Line]) -> bool:
    return len(level) > 1 and any(len(line.text.strip()) > 1 for line in level[1:])
