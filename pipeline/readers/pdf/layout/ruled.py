"""Tables that rules hold together: around each cell, or only between the rows."""

from bisect import bisect
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby, pairwise
from statistics import median

from pipeline.readers.pdf.layout.geometry import MARK, Box, Line, StyleOf, Word, by_level, lines_of
from pipeline.readers.pdf.layout.grid import Cell, Grid, parted, unstacked
from pipeline.readers.pdf.layout.rules import NEAR, Art, Lattice, Rule, edges_of, joined, lattices, seen

Lanes = dict[float, list[Rule]]  # the rules at each position

_MOST_PATHS = 8_000  # more make a map or a chart
_FRAME = 0.88  # of the page's height
_NOTE = 200  # characters; a longer cell across the whole table is a framed note
_TALLEST_ROW = 14  # lines, where only white space parts the columns
_GUTTER = 0.45  # of a line's height


def ruled_tables(words: list[Word], paths: Sequence[Box], art: Art, style_of: StyleOf) -> tuple[list[Grid], list[Word]]:
    """The tables, and the words outside them."""
    if not words or len(paths) > _MOST_PATHS:
        return [], words
    edges = edges_of(path.within(art.page) for path in paths)
    if len(edges[0]) < 2 or len(edges[0]) + len(edges[1]) < 4:
        return [], words
    across, down = seen(edges[0], art, False), seen(edges[1], art, True)
    grids: list[Grid] = []
    for lattice in sorted(lattices(across, _without_frame(down, art.page)), key=lambda each: _frame(each).height):
        if found := list(_grids(words, lattice, art, style_of)):
            grids, words = grids + found, _outside(words, found)
            across = [rule for rule in across if rule not in lattice[0]]
    for ladder in _ladders(joined(across, 4 * NEAR)):
        for lattice in _with_gutters(ladder, words):
            found = [replace(grid, ruled=False) for grid in _grids(words, lattice, art, style_of)]
            found = [grid for grid in found if not _is_running_text(grid)]
            grids, words = grids + found, _outside(words, found)
    return grids, words


def _without_frame(down: list[Rule], page: Box) -> list[Rule]:
    """A border around the page joins everything on it. A table as tall has more such lines than two."""
    tall = [rule for rule in down if rule.end - rule.start > _FRAME * page.height]
    return down if len(tall) > 2 else [rule for rule in down if rule not in tall]


def _outside(words: list[Word], grids: list[Grid]) -> list[Word]:
    taken = {id(word) for grid in grids for line in grid.lines for word in line.words}
    return [word for word in words if id(word) not in taken] if taken else words


def _frame(lattice: Lattice) -> Box:
    across, down = lattice
    xs = [x for rule in across for x in (rule.start, rule.end)]
    ys = [*(rule.at for rule in across), *(y for rule in down for y in (rule.start, rule.end))]
    return Box(min(xs), min(ys), max(xs), max(ys))


def _within(words: list[Word], frame: Box) -> list[Word]:
    left, top, right, bottom = (2 * side for side in frame)  # unpacked by hand, since this runs for every word
    return [w for w in words if top <= w.box[1] + w.box[3] <= bottom and left <= w.box[0] + w.box[2] <= right]


def _ladders(across: list[Rule]) -> Iterator[list[Rule]]:
    """Rules one below the other that end alike. Some may start further in, to pass a cell of several rows."""
    ladders: list[list[Rule]] = []
    for rule in (rule for rule in across if rule.end - rule.start > 20 * NEAR):
        fitting = (x for x in reversed(ladders) if abs(x[0].end - rule.end) < NEAR and rule.start > x[0].start - NEAR)
        if ladder := next(fitting, None):
            ladder.append(rule)
        else:
            ladders.append([rule])
    return (ladder for ladder in ladders if len(ladder) > 3)


def _with_gutters(ladder: list[Rule], words: list[Word]) -> Iterator[Lattice]:
    """Runs of three rows or more with white space down through them all, which stands in for the missing rules."""
    left, right = ladder[0].start, ladder[0].end
    words = _within(words, Box(left - 4 * NEAR, ladder[0].at, right + 4 * NEAR, ladder[-1].at))
    rows = [_within(words, Box(left - 4 * NEAR, a.at, right + 4 * NEAR, b.at)) for a, b in pairwise(ladder)]
    height = median(word.box.height for word in words) if words else 0
    start = 0
    while start < len(rows):
        end, gutters = start, list[float]()
        while end < len(rows) and _is_a_row(rows[end], left, right, height):
            further = _gutters(rows[start : end + 1][-40:])
            if not further or (end - start > 2 and len(further) < len(gutters)):
                break
            end, gutters = end + 1, further
        whole = [rule.start < left + NEAR for rule in ladder[start : end + 1]]
        enough = end - start > 2 and whole[0] and sum(whole) > 2
        if enough and _stand_apart(rows[start:end], gutters) and not _goes_on(rows, start, end):
            yield ladder[start : end + 1], [Rule(x, ladder[start].at, ladder[end].at) for x in gutters]
        start = max(end, start + 1)


def _is_a_row(words: list[Word], left: float, right: float, height: float) -> bool:
    """Rather than a heading or a column of text between two tables."""
    if not words or (min(word.box.height for word in words) > 1.15 * height and not _gutters([words], 1.2)):
        return False
    within = all(left - NEAR < word.box.left and word.box.right < right + NEAR for word in words)
    return within and words[-1].box.bottom - min(word.box.top for word in words) < 1.3 * _TALLEST_ROW * height


def _goes_on(rows: list[list[Word]], start: int, end: int) -> bool:
    """Whether the row above or below has columns too. Then a cell spans some, and alignment tells more."""
    beside = rows[max(0, start - 1) : start] + rows[end : end + 1]
    return any(_gutters([row], 3) for row in beside)


def _gutters(rows: list[list[Word]], width: float = _GUTTER) -> list[float]:
    words = sorted((word for row in rows for word in row), key=lambda word: word.box.left)
    gutters, reach, column = [], float("inf"), list[Word]()
    for word in words:
        if word.box.left - reach > width * word.box.height and not all(MARK.fullmatch(w.text.strip()) for w in column):
            gutters.append((word.box.left + reach) / 2)
            column = []
        reach = max(reach, word.box.right) if gutters or column else word.box.right
        column.append(word)
    return gutters


def _stand_apart(rows: list[list[Word]], gutters: list[float]) -> bool:
    """Most rows have a wide gap, and no row has columns of its own that the gutters miss."""
    own = [_gutters([row], 1.2) for row in rows]
    return sum(map(bool, own)) > len(rows) / 2 and all(len(each) <= len(gutters) for each in own)


def _is_running_text(grid: Grid) -> bool:
    columns = [[line for cell in column for line in cell.lines] for column in zip(*grid.rows, strict=True)]
    return not grid.has_header and all(median(len(line.text) for line in lines) > 30 for lines in columns if lines)


def _lanes(rules: list[Rule], ends: tuple[float, float]) -> Lanes:
    lanes: Lanes = defaultdict(list)
    position = float("-inf")
    for rule in sorted(rules):
        position = position if rule.at - position <= 2 * NEAR else rule.at
        lanes[position].append(rule)
    # Many tables are open at the sides, and one that goes on to the next page is open at the foot.
    return dict(lanes) | {end: [] for end in ends if all(abs(end - at) > 2 * NEAR for at in lanes)}


def _grids(words: list[Word], lattice: Lattice, art: Art, style_of: StyleOf) -> Iterator[Grid]:
    frame = _frame(lattice)
    across, down = _lanes(lattice[0], (frame.top, frame.bottom)), _lanes(lattice[1], (frame.left, frame.right))
    ys, xs = sorted(across), sorted(down)
    if len(xs) < 3 or len(ys) < 2 or len(xs) * len(ys) > 20 * len(words := _within(words, frame)):
        return
    rows = _cells(across, down)
    held = defaultdict(list)
    for word in words:
        x, y = word.box.centre
        held[rows[bisect(ys, y, 1, len(ys) - 1) - 1][bisect(xs, x, 1, len(xs) - 1) - 1]].append(word)
    for cell, its_words in held.items():
        cell.lines = [line for level in by_level(lines_of(its_words, style_of)) for line in level]
    if _is_a_drawing(rows):
        return
    for run in (list(run) for is_note, run in groupby(rows, key=_is_a_note) if not is_note):
        if (filled := _filled(run, xs)) and _is_table(filled):
            merged = {cell for above, row in pairwise(filled) for cell in row if cell in above}
            split = [part for row in filled for part in ([row] if merged.intersection(row) else parted(row))]
            split = [part for row in split for part in unstacked(row)]
            area = [ys[index + end] for index, row in enumerate(rows) if row in run for end in (0, 1)]
            yield Grid(split, Box(xs[0], area[0], xs[-1], area[-1]), ruled=True, shaded=_is_shaded(filled, art))


def _cells(across: Lanes, down: Lanes) -> list[list[Cell]]:
    rows: list[list[Cell]] = []
    for top, bottom in pairwise(sorted(across)):
        row: list[Cell] = []
        for left, right in pairwise(sorted(down)):
            if rows and not _drawn(across[top], (left + right) / 2):
                row.append(rows[-1][len(row)])
            else:
                row.append(row[-1] if row and not _drawn(down[left], (top + bottom) / 2) else Cell([]))
        rows.append(row)
    return rows


def _drawn(rules: list[Rule], at: float) -> bool:
    return any(start <= at <= end for _, start, end in rules)


def _is_a_drawing(rows: list[list[Cell]]) -> bool:
    """A table's cells are rectangles. The ground between the boxes of a diagram is not."""
    places = defaultdict(list)
    for y, row in enumerate(rows):
        for x, cell in enumerate(row):
            places[cell].append((x, y))
    odd = (cell for cell, at in places.items() if len({x for x, _ in at}) * len({y for _, y in at}) > len(at))
    return sum(len(cell.text) for cell in odd) > 0.3 * sum(len(cell.text) for cell in places)


def _is_a_note(row: list[Cell]) -> bool:
    return row[0] is row[-1] and len(row[0].text) > _NOTE


def _filled(rows: list[list[Cell]], xs: list[float]) -> list[list[Cell]]:
    """Without the rows and columns that hold nothing of their own. A wide, empty column may go on from another page."""
    columns = list(zip(*rows, strict=True))
    for index, (left, right) in reversed(list(enumerate(pairwise(xs)))):
        own = {cell for cell in columns[index] if cell.lines}
        beside = {
            cell for column in columns[max(0, index - 1) : index] + columns[index + 1 : index + 2] for cell in column
        }
        if own <= beside and (own or right - left < (xs[-1] - xs[0]) / 3):
            del columns[index]
    return [list(row) for row in dict.fromkeys(zip(*columns, strict=True)) if any(cell.lines for cell in row)]


def _is_table(rows: list[list[Cell]]) -> bool:
    """Not a frame, a banner, a list in boxes, or a table that has rules between only some of its columns."""
    cells = {cell for row in rows for cell in row if cell.lines}
    widths = [len({cell for cell in row if cell.lines}) for row in rows]
    divided = sum(any(map(_far_apart, by_level(cell.lines))) for cell in cells if len(cell.lines) > 1)
    listed = len(rows[0]) == 2 and all(MARK.fullmatch(row[0].text) or len(row[0].text) == 0 for row in rows)
    tall = max(len(cell.lines) for cell in cells) > 3 and len(rows[0]) > 1
    continued = widths[0] > 1 and len(rows) > 2  # column names, above rows whose label is on the page before
    enough = sum(width > 1 for width in widths) > 1 or max(widths) > 2 or tall or continued
    return enough and divided <= len(cells) / 5 and not (listed and not tall)


def _far_apart(level: list[Line]) -> bool:
    """Unlike the words of a justified line, or a mark and its item."""
    return not MARK.fullmatch(level[0].text.strip()) and any(
        len(line.text.strip()) > 1
        and (line.box.left - before.box.right > 1.5 * line.box.height or line.text[0].isdigit())
        for before, line in pairwise(level)
    )


def _is_shaded(rows: list[list[Cell]], art: Art) -> bool:
    """Whether the first row has a ground of its own, unlike one of alternating stripes."""
    if len(rows) < 2:
        return False
    first, *body = (_grey([cell for cell in row if cell.lines][-1].box, art) for row in rows[:3] + rows[-1:])
    return abs(first - body[-1]) > 6 and all(abs(first - grey) > 6 for grey in body[1:])


def _grey(box: Box, art: Art) -> float:
    return median(art.along(box.left, box.right, box.centre[1]) or [255])
