"""The lines that a reader sees on a page, and which of them belong together."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from pipeline.readers.pdf.layout.geometry import Box

if TYPE_CHECKING:
    from numpy import ndarray

NEAR = 3.0  # points
_CONTRAST = 6  # of 255 greys
_MOSTLY = 0.85


class Rule(NamedTuple):
    """A line across the page at the height `at`, or down it."""

    at: float
    start: float
    end: float

    def reaches(self, point: float) -> bool:
        return self.start - 1.5 * NEAR <= point <= self.end + 1.5 * NEAR


class Art:
    """The page without its text, in greys. Paths may be white, clipped or covered, so only this tells what is seen."""

    def __init__(self, page: Box, paint: Callable[[], "ndarray"]) -> None:
        self.page = page
        self._paint = paint

    @cached_property
    def _greys(self) -> "ndarray":
        return self._paint()

    def crop(self, box: Box) -> "ndarray":
        scale = self._greys.shape[1] / self.page.width
        left, right = (max(0, round((x - self.page.left) * scale)) for x in (box.left, box.right))
        top, bottom = (max(0, round((y - self.page.top) * scale)) for y in (box.top, box.bottom))
        return self._greys[top:bottom, left:right]

    def grey(self, box: Box) -> float:
        crop = self.crop(box)
        return float(crop.mean()) if crop.size else 255

    def shows(self, rule: Rule, down: bool, share: float = _MOSTLY) -> bool:
        at, start, end = rule
        strip = self.crop(Box(at - 2, start, at + 2, end)).T if down else self.crop(Box(start, at - 2, end, at + 2))
        if not strip.size:
            return False
        seen = strip.max(axis=0) - strip.min(axis=0) > _CONTRAST
        if seen.all():
            return True
        dashes = seen[: len(seen) // 7 * 7].reshape(-1, 7).any(axis=1)  # a dotted line counts
        return bool(dashes.sum() > share * len(dashes))


def edges_of(paths: Iterable[Box]) -> tuple[set[Rule], set[Rule]]:
    """Those across, and those down."""
    across, down = set(), set()
    for left, top, right, bottom in paths:
        if bottom - top <= 1.5 * NEAR and right - left > bottom - top:
            across.add(Rule((top + bottom) / 2, left, right))
        elif right - left <= 1.5 * NEAR:
            down.add(Rule((left + right) / 2, top, bottom))
        else:
            across |= {Rule(top, left, right), Rule(bottom, left, right)}
            down |= {Rule(left, top, bottom), Rule(right, top, bottom)}
    return across, down


def seen(edges: set[Rule], art: Art, down: bool) -> list[Rule]:
    """Whole lines are tried first, since a table is often drawn cell by cell."""
    pieces: list[Rule] = []
    for run in _runs(edges, 0.5, 0.5):
        whole = _whole(run)
        if whole.end - whole.start > 2 * NEAR and art.shows(whole, down, _MOSTLY if len(run) == 1 else 0.999):
            pieces.append(whole)
        elif len(run) > 1:
            pieces += [edge for edge in run if edge.end - edge.start > 2 * NEAR and art.shows(edge, down)]
    return joined(pieces, NEAR)


def joined(edges: Iterable[Rule], gap: float) -> list[Rule]:
    """Pieces in line with each other become one rule, as do the two strokes of a double line."""
    return sorted(map(_whole, _runs(edges, 1.4 * NEAR, gap)))


def _whole(run: list[Rule]) -> Rule:
    longest = max(run, key=lambda edge: edge.end - edge.start)
    return Rule(longest.at, run[0].start, max(edge.end for edge in run))


def _runs(edges: Iterable[Rule], beside: float, gap: float) -> Iterator[list[Rule]]:
    lanes: list[list[Rule]] = []
    for edge in sorted(edges):
        if not lanes or edge.at - lanes[-1][0].at > beside:
            lanes.append([])
        lanes[-1].append(edge)
    for lane in lanes:
        run: list[Rule] = []
        reach = float("-inf")
        for edge in sorted(lane, key=lambda edge: edge.start):
            if run and edge.start > reach + gap:
                yield run
                run = []
            run.append(edge)
            reach = max(reach, edge.end)
        yield run


def lattices(across: Sequence[Rule], down: Sequence[Rule]) -> Iterator[tuple[list[Rule], list[Rule]]]:
    """The sets of rules that meet, from sorted ones."""
    heights = [rule.at for rule in across]
    leaders = list(range(len(across)))

    def leader(index: int) -> int:
        while leaders[index] != index:
            leaders[index] = leaders[leaders[index]]
            index = leaders[index]
        return index

    posts = []
    for post in down:
        near = range(bisect_left(heights, post.start - 1.5 * NEAR), bisect_right(heights, post.end + 1.5 * NEAR))
        met = [index for index in near if across[index].reaches(post.at)]
        if met:
            posts.append((met[0], post))
        for index in met[1:]:
            leaders[leader(index)] = leader(met[0])
    groups: dict[int, tuple[list[Rule], list[Rule]]] = defaultdict(lambda: ([], []))
    for index, rule in enumerate(across):
        groups[leader(index)][0].append(rule)
    for index, post in posts:
        groups[leader(index)][1].append(post)
    return (group for group in groups.values() if group[1])


def touching(boxes: list[Box], near: float) -> Iterator[list[Box]]:
    """Groups of boxes with no empty band between them, either way."""
    pending = [boxes] if boxes else []
    while pending:
        group = pending.pop()
        parts = _apart(group, 1, near)
        parts = parts if len(parts) > 1 else _apart(group, 0, near)
        if len(parts) > 1:
            pending += parts
        else:
            yield group


def _apart(boxes: list[Box], axis: int, near: float) -> list[list[Box]]:
    parts: list[list[Box]] = []
    reach = float("-inf")
    for box in sorted(boxes, key=lambda box: box[axis]):
        if box[axis] > reach + near:
            parts.append([])
        parts[-1].append(box)
        reach = max(reach, box[axis + 2])
    return parts
