"""The lines that a reader sees on a page, and which of them belong together."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from pipeline.readers.pdf.layout.geometry import Box

NEAR = 3.0  # points
_CONTRAST = 6  # of 255 greys
_SLIPS = (0, 1, -2, 2.5)  # points, to get past the gaps of a dotted line


class Rule(NamedTuple):
    """A line across the page at the height `at`, or down it."""

    at: float
    start: float
    end: float

    def reaches(self, point: float) -> bool:
        return self.start - 1.5 * NEAR <= point <= self.end + 1.5 * NEAR


Lattice = tuple[list[Rule], list[Rule]]  # rules that meet: those across, and those down


class Greys(NamedTuple):
    """A picture with one byte to a pixel. `stride` is the length of a row."""

    pixels: memoryview
    stride: int
    scale: float


class Art:
    """The page without its text. Paths may be white, clipped or covered, so only this tells what is seen."""

    def __init__(self, page: Box, paint: Callable[[], Greys]) -> None:
        self.page = page
        self._paint = paint

    @cached_property
    def _greys(self) -> Greys:
        return self._paint()

    def along(self, start: float, end: float, at: float, down: bool = False) -> bytes:
        """The greys on a line across the page at the height `at`, or down it. Beyond the page there are none."""
        pixels, stride, scale = self._greys
        left, top, right, bottom = self.page
        if down:
            x, first, last = int((at - left) * scale), int(max(0, start - top) * scale), int((end - top) * scale)
            return bytes(pixels[first * stride + x : max(0, last) * stride : stride]) if left <= at < right else b""
        row = int((at - top) * scale) * stride
        first, last = int(max(0, start - left) * scale), int((min(end, right) - left) * scale)
        return bytes(pixels[row + first : row + max(0, last)]) if top <= at < bottom else b""

    def within(self, box: Box) -> bytes:
        rows = (box.top + step / 2 for step in range(int(box.height * 2) + 1))
        return b"".join(self.along(box.left, box.right, y) for y in rows)

    def shows(self, rule: Rule, down: bool) -> bool:
        """Whether the grey changes across it, at several spots along it. One end may be clipped or covered."""
        at, start, end = rule

        def is_seen(share: float) -> bool:
            for slip in _SLIPS:
                greys = self.along(at - 2, at + 2, start + (end - start) * share + slip, not down)
                if contrast(greys) > _CONTRAST:
                    return True
            return False

        return is_seen(0.5) and is_seen(0.35) and is_seen(0.65) and (is_seen(0.15) or is_seen(0.85))


def contrast(greys: bytes) -> int:
    return max(greys) - min(greys) if greys else 0


def edges_of(paths: Iterable[Box]) -> tuple[set[Rule], set[Rule]]:
    """Those across, and those down."""
    across, down = set(), set()
    for path in paths:
        left, top, right, bottom = map(round, path)  # so that neighbouring cells share their edges
        if bottom - top <= 1.5 * NEAR and right - left > bottom - top:
            across.add(Rule((top + bottom) / 2, left, right))
        elif right - left <= 1.5 * NEAR:
            down.add(Rule((left + right) / 2, top, bottom))
        else:
            across |= {Rule(top, left, right), Rule(bottom, left, right)}
            down |= {Rule(left, top, bottom), Rule(right, top, bottom)}
    return across, down


def seen(edges: set[Rule], art: Art, down: bool) -> list[Rule]:
    """A dotted line may be made of many short paths, so those are put together first."""
    short = {edge for edge in edges if edge.end - edge.start <= 2 * NEAR}
    pieces = [*(edges - short), *(rule for rule in joined(short, NEAR) if rule.end - rule.start > 6 * NEAR)]
    return joined((piece for piece in pieces if art.shows(piece, down)), NEAR)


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


def lattices(across: Sequence[Rule], down: Sequence[Rule]) -> Iterator[Lattice]:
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
    groups: dict[int, Lattice] = defaultdict(lambda: ([], []))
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
