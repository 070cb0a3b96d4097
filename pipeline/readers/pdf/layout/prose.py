"""Makes paragraphs of a page's lines, and mends the words that a line's end divided."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import groupby, pairwise

from pipeline.readers.pdf.layout.geometry import NOWHERE, Box, Line, Style, around
from pipeline.readers.pdf.layout.grid import Cell, Grid
from pipeline.readers.text.wrapping import FIELD, LIST_MARK, is_prose, join_lines
from pipeline.scripts import HANGUL

_STOP = re.compile(r"""[.!?:。！？]["'”’)\]\d]{0,3}[\s⁰¹²³⁴-⁹,]*$""")
_ARTICLE = re.compile(r"제\d+조(?:의\d+)?(?:\(| 삭제)|제\d+[편장절관](?:의\d+)? ")
_NUMBERED = re.compile(r"\d{1,2}(?:\.\d{1,2})* +[^\W\d]")
_PUNCTUATION = ".,;:!?()[]\"'“”‘’"
_DISPLAY_SIZE = 15  # points; a title this large breaks where it looks best
_SPACED_OUT = re.compile(r"^((?:제 ?\d+ ?[편장절관] +)?)([가-힣](?: +[가-힣]){1,30})$")  # a title or a label: "총 칙"
_HANGUL_PAIR = re.compile(f"[{HANGUL}]{{2}}")
_HANGUL_NEIGHBOURS = re.compile(f"(?=([{HANGUL}] ?[{HANGUL}]))")
_KOREAN_ENDING = re.compile(
    "[은는을를의에로와과다며고]|에서|에는|으로|[니습]니?다|[합됩입]니다|하여|하고|하는|한다|된다"
)


@dataclass(eq=False)
class Paragraph:
    """`full` says that the last line reached the margin, so the text may go on in another column or page.

    `listing` has the lines as they are indented, where they may be code. `start` is the first line's box, and `hang`
    how far the later lines are indented from it. `in_cell` is set for the text of a table that is read as prose.
    """

    lines: list[str]
    box: Box
    style: Style
    full: bool
    listing: str = ""
    start: Box = NOWHERE
    hang: float = 0
    in_cell: bool = False
    aside: bool = False
    level: float | None = None  # of a heading

    @property
    def text(self) -> str:
        return join_lines(self.lines)

    @property
    def unfinished(self) -> bool:
        return not _STOP.search(self.lines[-1][-8:])

    def runs_into(self, other: "Paragraph") -> bool:
        first = other.lines[0]
        starts_anew = LIST_MARK.match(first) or _ARTICLE.match(first) or (FIELD.match(first) and not first[0].islower())
        is_apart = any(each.listing or each.aside or each.level or each.style.role == "Field" for each in (self, other))
        if starts_anew or is_apart or not self.unfinished or abs(self.style.size - other.style.size) > 0.6:
            return False
        is_a_bold_line = self.style.bold > other.style.bold and self.start == self.box and not self.full
        if _goes_on(self.lines[-1], first) and not is_a_bold_line:
            return " " in self.lines[-1].strip() or len(self.lines) > 1
        return self.full and self.style.bold == other.style.bold


def paragraphs(items: Iterable[Cell | Grid]) -> list[Paragraph | Grid]:
    items = _with_listings_whole(items)
    margin = max((item.box.right for item in items if isinstance(item, Cell) and item.lines), default=0)
    found: list[Paragraph | Grid] = []
    for item in items:
        if isinstance(item, Grid):
            found.append(item)
            continue
        for index, paragraph in enumerate(_split(item, margin)):
            last = found[-1] if found else None
            if index == 0 and isinstance(last, Paragraph) and _adjoins(last, paragraph) and last.runs_into(paragraph):
                last.lines += paragraph.lines
                last.box, last.full = paragraph.box, paragraph.full
            else:
                found.append(paragraph)
    return found


def _with_listings_whole(items: Iterable[Cell | Grid]) -> list[Cell | Grid]:
    """Empty lines and deep indents part code into several blocks."""
    joined: list[Cell | Grid] = []
    for item in items:
        last = joined[-1] if joined else None
        if isinstance(last, Cell) and isinstance(item, Cell) and last.lines and item.lines:
            above, below = last.lines[-1], item.lines[0]
            if above.style.fixed and below.style.fixed and 0 < below.box.top - above.box.top < 2.6 * below.box.height:
                joined[-1] = Cell(last.lines + item.lines)
                continue
        joined.append(item)
    return joined


def _adjoins(last: Paragraph, paragraph: Paragraph) -> bool:
    gap = paragraph.box.top - last.box.bottom
    next_column = gap < 0 and paragraph.box.left > last.box.left and len(last.lines) > 1
    return next_column or -last.style.size < gap < 2 * last.style.size


def _split(block: Cell, page_margin: float) -> Iterator[Paragraph]:
    if not block.lines:
        return
    margin = block.box.right if _is_wrapped(block, page_margin) else page_margin
    runs: list[list[Line]] = []
    for fixed, group in groupby(block.lines, key=lambda line: line.style.fixed):
        lines = list(group)
        announced = not runs or bool(_STOP.search(runs[-1][-1].text[-8:]))
        if fixed and announced and not is_prose(" ".join(line.text for line in lines)):
            yield from (_paragraph(run, margin) for run in runs)
            yield replace(_paragraph(lines, margin), listing=_listing(lines))
            runs = []
            continue
        for line in lines:
            if not runs or _breaks(runs[-1], line, margin):
                runs.append([])
            runs[-1].append(line)
    yield from (_paragraph(run, margin) for run in runs)


def _listing(lines: list[Line]) -> str:
    left = min(line.box.left for line in lines)
    width = max(1.0, lines[0].style.size * 0.6)  # of a letter
    return "\n".join(" " * round((line.box.left - left) / width) + line.text for line in lines)


def _is_wrapped(block: Cell, page_margin: float) -> bool:
    """Whether the block's own right edge is a margin, or merely where its longest line happens to end."""
    starts = [line.text[0] for line in block.lines[1:]]
    caseless = sum(start.isalpha() and not start.isupper() for start in starts) > 1
    return any(map(str.islower, starts)) or (caseless and block.box.width > page_margin / 3)


def _paragraph(run: list[Line], margin: float) -> Paragraph:
    last = run[-1]
    full = len(last.text) > 25 and margin - last.box.right < 3 * last.box.height
    style = run[len(run) // 2].style._replace(bold=all(line.style.bold for line in run), fixed=run[0].style.fixed)
    box, start = around(line.box for line in run), run[0].box
    return Paragraph([line.text for line in run], box, style, full, start=start, hang=last.box.left - start.left)


def _breaks(run: list[Line], line: Line, margin: float) -> bool:
    last = run[-1]
    height = last.box.height
    stopped = bool(_STOP.search(last.text[-8:]))
    if last.style.role != line.style.role or last.words[-1].filled:
        return not line.text[0].islower() or last.style.size > 1.12 * line.style.size
    shrinks = last.style.size > 1.25 * line.style.size
    if _goes_on(last.text, line.text) and not (stopped or shrinks or LIST_MARK.match(line.text)) and " " in last.text:
        return False
    if last.text.strip().isdigit() and line.text.strip().isdigit():  # line numbers, or a chart's axis
        return False
    if abs(last.style.size - line.style.size) > 0.12 * line.style.size:
        return True
    if last.style == line.style and line.style.size >= _DISPLAY_SIZE and not stopped and len(run) < 3:
        return bool(LIST_MARK.match(line.text) or (_NUMBERED.match(line.text) and _NUMBERED.match(run[0].text)))
    if FIELD.match(line.text) and FIELD.match(run[0].text):
        return True
    if _ARTICLE.match(line.text) and (stopped or last.text.rstrip()[-1] in ">]"):
        return True
    if last.style.bold and line.style.bold and len(run) == 1 and last.text.isupper() and not line.text.isupper():
        return True
    next_word = min(line.words[0].box.width, 8 * height)
    had_room = last.box.right + next_word + 2 * height < margin or len(last.text) < 12
    if had_room:
        return not (last.style == line.style and _centred(last.box, line.box) and not stopped)
    if last.style.bold != line.style.bold and (stopped or len(run) < 3):
        return True
    if LIST_MARK.match(line.text):
        return stopped or not line.text[0].isdigit() or bool(LIST_MARK.match(run[0].text))
    spaced = len(run) > 1 and line.box.top - last.box.top > last.box.top - run[-2].box.top + height / 4
    return spaced or (stopped and line.box.left > last.box.left + height / 2 and not LIST_MARK.match(last.text))


def _goes_on(line: str, following: str) -> bool:
    """In lower case, within brackets, or with an aside after a word."""
    is_open = line.rfind("(") > line.rfind(")") and ")" in following.partition("(")[0]
    return following[0].islower() or is_open or (following[0] == "(" and line.rstrip()[-1:].islower())


def _centred(above: Box, box: Box) -> bool:
    return abs(above.centre[0] - box.centre[0]) < 2 < abs(above.left - box.left) and above.width > box.width


class LineJoiner:
    """Joins a paragraph's lines. A divided word is judged by how the rest of the document spells it."""

    def __init__(self, lines: list[str]) -> None:
        self._lines = lines

    @cached_property
    def _vocabulary(self) -> set[str]:
        words: set[str] = set()
        divided = False
        for line in self._lines:
            words.update(line.split()[divided:])
            divided = line.endswith("-")
        return {word.strip(_PUNCTUATION).lower() for word in words}

    @cached_property
    def _keeps_spaces(self) -> bool:
        """Word and Hangul keep the space at a line's end, so there a line without one ends inside a word."""
        return sum(line.endswith(" ") for line in self._lines) > len(self._lines) / 5

    @cached_property
    def _pairs(self) -> Counter[str]:
        """Hangul syllables that follow each other within a line, with or without a space."""
        return Counter(pair for line in self._lines for pair in _HANGUL_NEIGHBOURS.findall(line))

    @cached_property
    def _breaks_words(self) -> bool:
        """Whether lines end wherever the margin falls, as is usual in Korean, rather than at spaces."""
        ends = [a[-1:] + b[:1] for a, b in pairwise(self._lines) if len(a) > 20 and _HANGUL_PAIR.match(a[-1:] + b[:1])]
        return sum(self._pairs[end] > self._pairs[" ".join(end)] for end in ends) > len(ends) / 5

    def join(self, lines: Iterable[str]) -> str:
        mended: list[str] = []
        previous = ""
        for line in lines:
            if previous.rstrip()[-1:] in ("-", "\xad") and self._is_soft_hyphen(previous, line):
                mended[-1] = mended[-1].rstrip()[:-1] + line
            elif _HANGUL_PAIR.match(previous[-1:] + line[:1]) and self._is_one_word(previous, line):
                mended[-1] += line
            else:
                mended.append(line)
            previous = line
        return _SPACED_OUT.sub(lambda found: found[1] + found[2].replace(" ", ""), join_lines(mended))

    def _is_soft_hyphen(self, line: str, following: str) -> bool:
        start, end = line.split()[-1][:-1].lstrip(_PUNCTUATION), following.split()[0].rstrip(_PUNCTUATION)
        if line.rstrip()[-1] == "\xad":
            return True
        if not (start[-1:].isalpha() and end[:1].isalpha()) or end in ("and", "or"):
            return False
        known, head, tail = self._vocabulary, start.lower(), end.lower()
        if head + tail in known:
            return True
        both_words = head in known and tail in known and len(tail) > 2
        compound = f"{head}-{tail}" in known or "-" in head or both_words or len(head) == 1  # no word breaks so early
        return end[0].islower() and not start.isupper() and not compound

    def _is_one_word(self, line: str, following: str) -> bool:
        start, end = line.split()[-1].lstrip(_PUNCTUATION), following.split()[0].rstrip(_PUNCTUATION)
        if start + end in self._vocabulary or _KOREAN_ENDING.fullmatch(end):
            return True
        together, apart = (self._pairs[line[-1] + gap + following[0]] for gap in ("", " "))
        if together != apart and len(line) > 20 and not self._keeps_spaces and self._breaks_words:
            return together > apart
        return self._keeps_spaces and len(line) > 20 and (together > 0 or not apart)
