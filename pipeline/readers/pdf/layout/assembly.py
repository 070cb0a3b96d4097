"""Settles what needs every page: headings, and sentences and tables that cross the end of a column or page."""

from collections import Counter
from itertools import dropwhile, pairwise, takewhile

from pipeline.language.sentences import sentence_spans
from pipeline.readers.outline import Outline, tidy
from pipeline.readers.pdf.layout.contents import set_contents_aside
from pipeline.readers.pdf.layout.figures import figure_of, regions
from pipeline.readers.pdf.layout.geometry import Style, around
from pipeline.readers.pdf.layout.grid import Grid, texts_of
from pipeline.readers.pdf.layout.headings import mark_headings, may_be_heading
from pipeline.readers.pdf.layout.page import Page
from pipeline.readers.pdf.layout.prose import LineJoiner, Paragraph
from pipeline.readers.pdf.layout.prose_tables import unfold_prose_tables
from pipeline.readers.pdf.layout.running_heads import is_marginal, remove_running_heads
from pipeline.readers.pdf.layout.title import title_of
from pipeline.readers.pdf.layout.writing import write_pages
from pipeline.readers.tables.table_shape import is_figure
from pipeline.readers.text.wrapping import CAPTION, LIST_MARK, is_caption
from pipeline.records import Figure

_LOWER_PART = 0.25
_PAGES_OF_FIGURES = 3  # that a sentence may jump


def add_pages(outline: Outline, pages: list[Page], stated_title: str = "") -> list[Figure]:
    joiner = LineJoiner([line for page in pages for paragraph in page.paragraphs for line in paragraph.lines])
    body = _commonest_style(pages)
    for page in pages:
        _join_titles(page, body)
    remove_running_heads(pages, body)
    set_contents_aside(pages)
    outline.title = joiner.join(title_of(pages, body, stated_title))
    found = [(region, page) for page in pages for region in sorted(regions(page, body), key=lambda x: x.box.top)]
    captions = [tidy(joiner.join(region.caption.lines)) if region.caption else "" for region, _ in found]
    for (region, _), caption in zip(found, captions, strict=True):
        if region.grid:
            region.grid.caption = caption
    for page, following in reversed(list(pairwise(pages))):
        _join_table(page, following, body)
    unfold_prose_tables(pages)
    for page in pages:
        _join_around_footnotes(page, body)
    for index in reversed(range(len(pages))):
        _join_sentence(pages[index], pages[index + 1 : index + 2 + _PAGES_OF_FIGURES], body, joiner)
    mark_headings(pages, body, outline.title)
    keys = write_pages(outline, pages, body, joiner)
    wholes = [region.grid and region.grid.whole for region, _ in found]
    return [
        figure_of(region, page, whole.caption if whole else caption, keys.get(whole, "") if whole else "")
        for (region, page), caption, whole in zip(found, captions, wholes, strict=True)
    ]


def _commonest_style(pages: list[Page]) -> Style:
    lengths = Counter({Style(0, False): 0})
    for item in (item for page in pages for item in page.items):
        style = item.style._replace(role="")
        if isinstance(item, Paragraph):
            lengths[style] += sum(map(len, item.lines))
        else:  # tables are often set small, so they count only where there is little else
            lengths[style] += max(len(item.rows) * 10, len(item.lines) * 5)
    return lengths.most_common(1)[0][0]


def _join_titles(page: Page, body: Style) -> None:
    """A caption's number and its title, and the lines of one heading."""
    joined: list[Paragraph | Grid] = []
    for item in page.items:
        last = joined[-1] if joined else None
        if isinstance(last, Paragraph) and isinstance(item, Paragraph) and _continues_title(last, item, body):
            last.lines, last.box, last.style = last.lines + item.lines, around((last.box, item.box)), item.style
        else:
            joined.append(item)
    page.items = joined


def _continues_title(last: Paragraph, item: Paragraph, body: Style) -> bool:
    text, gap = " ".join(last.lines).strip(), item.box.top - last.box.bottom
    if abs(gap) > item.style.size or last.box.shared_width(item.box) <= 0 or LIST_MARK.match(item.lines[0]):
        return False
    if CAPTION.fullmatch(text.rstrip(".:")):
        return True
    tight = gap < item.style.size / 4 and last.style == item.style and len(last.lines) + len(item.lines) <= 3
    titled = may_be_heading(last, text, body) or (is_caption(text) and last.style.bold)
    numbered = item.lines[0][0].isdigit() and not is_caption(text)
    return tight and titled and not numbered and len(text.encode()) > 15 and last.box.width > item.box.width


def _join_around_footnotes(page: Page, body: Style) -> None:
    """A sentence goes on at the top of the next column, past the small print at the foot of this one."""
    last: Paragraph | None = None
    passed = False
    for item in page.items.copy():
        if not _is_body(item, page, body):
            passed = True
            continue
        if passed and last and isinstance(item, Paragraph) and item.box.top < last.box.bottom and last.runs_into(item):
            last.lines, last.box, last.full = last.lines + item.lines, item.box, item.full
            page.items.remove(item)
        else:
            last = item if isinstance(item, Paragraph) else None
        passed = False


def _join_sentence(page: Page, following: list[Page], body: Style, joiner: LineJoiner) -> None:
    """It is cited by the page on which it starts."""
    last = next((item for item in reversed(page.items) if _is_body(item, page, body)), None)
    flow = ((item, each) for each in following for item in each.items if _is_body(item, each, body))
    first, its_page = next((pair for pair in flow if not _is_a_caption(pair[0])), (None, page))
    if not (isinstance(last, Paragraph) and isinstance(first, Paragraph) and last.runs_into(first)):
        return
    labelled = any(each.box.level_with(first.start) and each.box.right < first.box.left for each in its_page.paragraphs)
    if first.lines[0][0].islower() or (_reaches_the_foot(last, page) and not labelled):
        text = joiner.join(first.lines)
        end = sentence_spans(text)[0][1]
        last.lines.append(text[:end])
        first.lines, first.style = [text[end:].strip()], body
        if not first.lines[0]:
            its_page.items.remove(first)


def _join_table(page: Page, following: Page, body: Style) -> None:
    last = next((item for item in reversed(page.items) if _is_body(item, page, body)), None)
    first = next((item for item in following.items if _is_body(item, following, body)), None)
    if isinstance(last, Grid) and isinstance(first, Grid) and _goes_on(last, first, page):
        last.pages = [page.number] * len(last.rows) + (first.pages or [following.number] * len(first.rows))
        _carry_label(last, first)
        last.rows += first.rows
        first.continues = last
        following.items.remove(first)


def _carry_label(table: Grid, rest: Grid) -> None:
    """The rows that the page's end cut off from their label get it again, below any repeated column names."""
    headers = [texts_of(row) for row in table.rows[:3]]
    rows = dropwhile(lambda row: texts_of(row) in headers, rest.rows)
    first = next(rows, None)
    if table.ruled and first and not (empty := first[0]).lines:
        for row in [first, *takewhile(lambda row: row[0] is empty, rows)]:
            row[0] = table.rows[-1][0]


def _is_a_caption(item: Paragraph | Grid) -> bool:
    return isinstance(item, Paragraph) and is_caption(" ".join(item.lines))


def _is_body(item: Paragraph | Grid, page: Page, body: Style) -> bool:
    footnote = isinstance(item, Paragraph) and item.style.size < body.size * 0.95 and not item.in_cell
    wrapped = isinstance(item, Paragraph) and item.style[:3] == body[:3] and (item.full or item.lines[0][0].islower())
    return not footnote and (wrapped or not is_marginal(item, page, body))


def _reaches_the_foot(item: Paragraph | Grid, page: Page) -> bool:
    box = item.frame if isinstance(item, Grid) and item.frame else item.box
    return box.bottom > page.box.bottom - page.box.height * _LOWER_PART


def _goes_on(table: Grid, other: Grid, page: Page) -> bool:
    if table.aside or other.aside or len(table.rows[0]) != len(other.rows[0]):
        return False
    if table.rows[0][0].text == other.rows[0][0].text and table.has_header is False:  # another copy of a form
        return False
    if other.caption and CAPTION.findall(other.caption)[:1] != CAPTION.findall(table.caption)[:1]:
        return False
    header, last, first = texts_of(table.rows[0]), texts_of(table.rows[-1]), texts_of(other.rows[0])
    same_kinds = all(is_figure(a) == is_figure(b) for a, b in zip(last, first, strict=True) if a and b)
    if table.frame and other.frame and abs(table.frame.width - other.frame.width) > 0.1 * table.frame.width:
        return header == first
    return header == first or (same_kinds and not other.is_bold(0) and _reaches_the_foot(table, page))
