"""Charts and maps. Their labels mean nothing without the marks that they stand beside."""

import re
from collections import defaultdict
from itertools import pairwise

from pipeline.readers.pdf.layout.geometry import Box, Line, StyleOf, Word, around, lines_of
from pipeline.readers.pdf.layout.rules import touching
from pipeline.readers.text.wrapping import is_caption, names_a_table

_TICK = re.compile(r"[$€£₩]?(\d[\d,]*(?:\.\d+)?)[%kKM]?")
# A quick sign of a caption, or of an axis that starts at zero.
_HINT = re.compile(r"(?m)F[iI][gG]|그림|^[$€£₩]?0(?:\.0+)?[%kKM]?\s*$")
_FEWEST_MARKS = 5
_MOST_TEXT = 0.25  # of the area; a table has more
_REACH = 45  # points around the marks, in which their labels stand
_SENTENCE = 6  # words


def without_charts(
    words: list[Word], paths: list[Box], pictures: list[Box], style_of: StyleOf
) -> tuple[list[Word], list[Box], list[Line]]:
    """The other words, the other paths, and the charts' labels."""
    hinted = paths and _HINT.search("\n".join([word.text for word in words]))
    lines = lines_of(words, style_of) if hinted else []
    captions = [line.box for line in lines if _is_figure_caption(line.text)]
    if not captions and not _has_an_axis(lines):
        return words, paths, []
    kept: list[Box] = []
    labels: dict[int, Line] = {}
    for group in touching(paths, _REACH / 3):
        frame = around(group)
        near = [line for line in lines if _grown(frame).holds(*line.box.centre)]
        marks = _marks(group, near) + [each for each in pictures if frame.holds(*each.centre)] * _FEWEST_MARKS
        axis = _has_an_axis(near)
        named = any(box.top < frame.bottom + _REACH and frame.top - _REACH < box.bottom for box in captions)
        if not (marks and (axis or (named and len(marks) >= _FEWEST_MARKS))) or _is_crowded(frame, near):
            kept += group
            continue
        area = _area(group, around(marks), near)
        for index, line in enumerate(lines):
            is_within = area.shared_width(line.box) > 0 and area.top < line.box.centre[1] < area.bottom
            if is_within and _is_label(lines, index):
                labels[index] = line
    levels = {round(line.box.top) for line in labels.values() if _is_tick(line)}
    labels |= {index: line for index, line in enumerate(lines) if round(line.box.top) in levels and _is_tick(line)}
    rest = [word for index, line in enumerate(lines) if index not in labels for word in line.words]
    return rest, kept, list(labels.values())


def _grown(box: Box) -> Box:
    return Box(box.left - _REACH, box.top - _REACH / 3, box.right + _REACH / 3, box.bottom + _REACH / 2)


def _area(paths: list[Box], marks: Box, lines: list[Line]) -> Box:
    """The border around the chart and its caption, or else the ground near its marks and axes."""
    captions = [line.box for line in lines if _is_figure_caption(line.text)]
    borders = [path for path in paths if path.holds(*marks.centre) and any(path.holds(*x.centre) for x in captions)]
    ground = [path for path in paths if path.shared_width(marks) > 0 and path.width < 2 * marks.width + _REACH]
    return min(borders, key=lambda path: path.area, default=_grown(around([marks, *ground])))


def _is_figure_caption(text: str) -> bool:
    return is_caption(text) and not names_a_table(text)


def _is_tick(line: Line) -> bool:
    return bool(_TICK.fullmatch(line.text.strip()))


def _has_an_axis(lines: list[Line]) -> bool:
    """Numbers in line that go up from zero in equal steps, to the right or upwards."""
    runs: dict[tuple[str, int], list[tuple[float, float]]] = defaultdict(list)
    for tick in filter(_is_tick, lines):
        value = float(re.sub(r"[^\d.]", "", tick.text))
        runs["across", round(tick.box.top)].append((tick.box.left, value))
        for side, x in (("left", tick.box.left), ("right", tick.box.right)):
            runs[side, round(x / 3)].append((-tick.box.top, value))
    for run in runs.values():
        values = [value for _, value in sorted(run)]
        steps = {round(following - value, 6) for value, following in pairwise(values)}
        if len(values) > 3 and values[0] == 0 and len(steps) == 1 and min(steps) > 0:
            return True
    return False


def _marks(paths: list[Box], lines: list[Line]) -> list[Box]:
    """Bars, dots and curves, unlike rules and boxes of text."""
    shapes = [path for path in paths if min(path.width, path.height) > 3][:300]
    return [shape for shape in shapes if not any(shape.holds(*line.box.centre) for line in lines)]


def _is_crowded(frame: Box, lines: list[Line]) -> bool:
    written = sum(line.box.area for line in lines if frame.holds(*line.box.centre))
    return written > _MOST_TEXT * frame.width * frame.height


def _is_label(lines: list[Line], index: int) -> bool:
    """Rather than a line of a caption or a paragraph, which may be as short."""
    box = lines[index].box
    neighbours = lines[max(0, index - 2) : index + 3]
    block = [x for x in neighbours if abs(box.top - x.box.top) < 2.6 * box.height and abs(box.left - x.box.left) < 12]
    return not any(len(line.words) >= _SENTENCE or _is_figure_caption(line.text) for line in block)
