"""Which paragraphs are headings, and of what rank."""

import re
from collections import Counter, defaultdict
from itertools import pairwise
from statistics import mode

from pipeline.readers.pdf.layout.geometry import Style, letters
from pipeline.readers.pdf.layout.grid import Grid
from pipeline.readers.pdf.layout.page import Page
from pipeline.readers.pdf.layout.prose import Paragraph
from pipeline.readers.pdf.layout.prose_tables import COLUMN_LEVEL
from pipeline.readers.text.wrapping import BULLETS, LIST_MARK, is_caption
from pipeline.scripts import CJK

_LETTER = r"[^\W\d_]"
_SYLLABLE = f"[{CJK}]"
WORD = re.compile(rf"(?<![\w-])(?:{_LETTER}[&’'/-]?){{3,}}+(?![\w-]*\d)|{_SYLLABLE} *\d* *{_SYLLABLE}")
_SENTENCE_END = re.compile(r"(?:[,;/，、。]|(?<!\b(?:etc|Inc|Ltd))(?<!\b[A-Z])\.|[니한된있없]다|세요|시오)$")
_ONE_WORD = re.compile(r"\W*[A-Za-z]+\W*|\W*\w\w\W*")
_RUN_IN_ARTICLE = re.compile(r"제 ?\d+ ?조(?:의 ?\d+)? ?\([^)]*\) ?[^<\[]{10}")
_ADDRESS = re.compile(r"://|www\.|\w@\w")
NUMBER = re.compile(r"(?:[A-Z](?=\.)|\d{1,2})((?:\.\d{1,2})*)[.)]?\s")
SERIES = re.compile(r"제 ?\d+ ?([편장절관])|(부 *칙)|(?i:(part|chapter|section|article) [\dA-Z]{1,4}\b)")
LARGER = 1.15  # than the body
_MOST_WORDS = 10  # of a heading that is only bold
COVER = 500  # characters of ordinary text, at most
_LOWEST = 0.0  # a level; the others are negative sizes


def may_be_heading(paragraph: Paragraph, text: str, body: Style) -> bool:
    size, bold, _, role = paragraph.style
    if size >= body.size * LARGER or role.startswith("H"):
        brief = (len(paragraph.lines) <= 3 or len(text) < 100) and not _RUN_IN_ARTICLE.match(text)
    elif bold and not body.bold and size >= body.size * 0.95:
        like_a_title = text.isupper() or text.endswith("?") or NUMBER.match(text) or SERIES.match(text)
        brief = len(text.split()) <= (2 * _MOST_WORDS if like_a_title else 6 if text[-1] == ":" else _MOST_WORDS)
    else:
        return False
    # Korean reports head their parts with a square or a circle.
    bulleted = text[0] in BULLETS and LIST_MARK.match(text) and not re.match(f"[□▢■◆◇▶◎●○] ?{_SYLLABLE}", text)
    lower_case = text.lstrip('(“"')[:2].islower() and size < body.size * 1.5 and not LIST_MARK.match(text)
    return brief and is_a_name(paragraph, text) and not (bulleted or lower_case or _SENTENCE_END.search(text))


def is_a_name(paragraph: Paragraph, text: str) -> bool:
    """Rather than a code, an address, a caption or a filled-in field."""
    worded = WORD.search(text) and sum(map(str.isalpha, text[:150])) >= len(text[:150].replace(" ", "")) * 0.4
    plain = not (paragraph.aside or paragraph.listing or paragraph.style.role in ("Field", "Scan"))
    return bool(worded) and plain and not is_caption(text) and not _ADDRESS.search(text)


def is_cover(page: Page, pages: list[Page], body: Style) -> bool:
    if len(pages) < 3 or any(isinstance(item, Grid) and len(item.rows) > 4 for item in page.items):
        return False
    ordinary = [each for each in page.paragraphs if each.style.size < body.size * LARGER]
    sentences = [each for each in ordinary if not each.unfinished and abs(each.style.size - body.size) < 0.3]
    return sum(len(each.text) for each in ordinary) < COVER and not sentences


def mark_headings(pages: list[Page], body: Style, title: str) -> None:
    """Gives each heading its level."""
    cover = next((page for page in pages[:2] if page.items), None)
    pages = [page for page in pages if page is not cover or not is_cover(page, pages, body)]
    depths = {each: depth for page in pages for each, depth in _bookmarked(page).items()}
    found = {
        each: page
        for page in pages
        for each in page.paragraphs
        if each.level is None and (each in depths or may_be_heading(each, each.text, body))
    }
    flow = [item for page in pages for item in page.items]
    for each, following in pairwise(flow):
        if isinstance(each, Paragraph) and each in found and each not in depths and _runs_on(each, following):
            del found[each]
    _rank(list(found), depths)
    _rein_in({each: page.number for each, page in found.items() if each not in depths}, title, len(pages))
    _demote_the_empty(flow, [each for each in found if each not in depths and each.style.size < body.size * 1.3])
    for each in found:
        if each.in_cell and each.level is not None:
            each.level += COLUMN_LEVEL + 500


def _bookmarked(page: Page) -> dict[Paragraph, int]:
    depths = {letters(title): depth for title, depth in page.bookmarks if letters(title)}
    found: dict[Paragraph, int] = {}
    for each in sorted(page.paragraphs if depths else (), key=lambda each: (-each.style.size, not each.style.bold)):
        if len(each.lines) < 4 and is_a_name(each, each.text) and (depth := depths.pop(letters(each.text), 0)):
            found[each] = depth
    return found


def _runs_on(paragraph: Paragraph, following: Paragraph | Grid) -> bool:
    """As the first half of a sentence does."""
    if not isinstance(following, Paragraph) or LIST_MARK.match(following.lines[0]):
        return False
    return following.lines[0][0].islower() and paragraph.style.size < 1.15 * following.style.size and paragraph.full


def _rank(found: list[Paragraph], depths: dict[Paragraph, int]) -> None:
    """By size. Among headings of one size, by the depth that bookmarks, tags or numbers give, then by capitals."""
    sizes, rank = {}, 0.0
    for size in sorted({each.style.size for each in found}):  # sizes that are nearly alike count as one
        sizes[size] = rank = rank if size < rank * 1.06 else size
    looks = {each: (sizes[each.style.size], each.style.bold, each.text.isupper()) for each in found}
    stated = {each: depths.get(each) or _depth(each) for each in found}
    usual: dict[object, list[int]] = defaultdict(list)
    for each in filter(stated.get, found):
        usual[looks[each]].append(stated[each])
    counts = Counter(letters(each.text) for each in found)
    series: dict[object, list[Paragraph]] = defaultdict(list)
    for each in found:
        size, bold, capitals = looks[each]
        depth = stated[each] or mode(usual[looks[each]] or [1 if capitals else 5])
        each.level = -size + (min(depth, 9) * 4 - 2 * capitals - bold) / 100
        if named := SERIES.match(each.text):
            series[letters("".join(named.groups("")))].append(each)
        elif each in depths:
            series[depths[each]].append(each)
        elif _ONE_WORD.fullmatch(each.text) and counts[letters(each.text)] > 2:
            each.level = _LOWEST  # such as "Warning", which heads only its own box
    for members in series.values():  # chapters are of one rank, however they are set
        level = mode(each.level for each in members)
        for each in members:
            each.level = level


def _rein_in(pages: dict[Paragraph, int], title: str, page_count: int) -> None:
    """A heading in type of its own, such as a large warning on an early page, does not head half the document."""
    levels = {each: each.level or _LOWEST for each in pages}
    closing: list[Paragraph] = []  # the later headings that no heading between outranks, the nearest last
    for each in reversed(pages):
        under = []
        while closing and levels[closing[-1]] > levels[each]:
            under.append(closing.pop())
        span = (pages[closing[-1]] if closing else page_count) - pages[each]
        if under and span > max(4, page_count / 2) and not SERIES.match(each.text) and each.text != title:
            each.level = levels[each] = levels[under[-1]]
            closing.append(under[-1])
        closing.append(each)


def _depth(heading: Paragraph) -> int:
    if heading.style.role.startswith("H"):
        return int(heading.style.role[1])
    number = NUMBER.match(heading.text)
    return number[1].count(".") + 1 if number and (number[1] or heading.text[0].isdigit()) else 0


def _demote_the_empty(flow: list[Paragraph | Grid], doubtful: list[Paragraph]) -> None:
    """Bold lines with nothing under them are labels, or the items of a list."""
    empty = {
        each
        for each, following in pairwise([*flow, None])
        if isinstance(each, Paragraph) and each.level is not None
        if following is None or (isinstance(following, Paragraph) and _closes(following, each.level))
    }
    runs: list[list[Paragraph]] = []
    for each in doubtful:
        numbered = bool(runs) and each.text[0].isdigit() and runs[-1][-1].text[0].isdigit()
        if not (numbered and runs[-1][-1].level == each.level):
            runs.append([])
        runs[-1].append(each)
    for run in runs:
        is_a_list = len(empty.intersection(run)) >= len(run) / 2
        for each in run:
            if is_a_list or (each in empty and not each.text[0].isdigit()):
                each.level = None


def _closes(following: Paragraph, level: float) -> bool:
    return following.level is not None and following.level <= level + 0.005 and not SERIES.match(following.text)
