"""Collects a document's blocks in reading order, and gives each its place."""

import re
import textwrap
import unicodedata
from collections.abc import Sequence
from dataclasses import replace

from pipeline.notes import Note, Worded, listed, note
from pipeline.readers import limits, remarks
from pipeline.readers.contents import set_aside
from pipeline.readers.owners.clauses import nests_under
from pipeline.readers.owners.paths import with_owners
from pipeline.readers.source import Source
from pipeline.readers.tables.scales import with_scales
from pipeline.readers.text.wrapping import LIST_MARK, is_caption, names_a_table
from pipeline.records import PATH_SEPARATOR, Block, BlockKind, Extraction, Row

BULLET = "•"
BOXES = "☐☑☒"
BLANK = "(not filled in)"  # a form's field; without it, the label would seem to announce the next line
STRUCK_OUT = note("struck-out text")
HIDDEN_TEXT = note("hidden text")
HIDDEN_SHEETS = note("hidden sheets")
HIDDEN_SLIDES = note("hidden slides")
FORM_CONTROLS = note("whether boxes are ticked, and what other form controls hold")

_INVISIBLE = re.compile("\x1b\\[[0-9;]*[mK]|[\x00-\x08\x0e-\x1b\x7f\xad\u200b\u2060\ufeff\ufffe\uffff\ud800-\udfff]")
_LIGATURE = re.compile("[ﬀ-ﬆ]")
_LONGEST_HEADING = 200
_DEEPEST_PATH = 12
_PARAGRAPHS_A_PLACE = 10
_CAPTION_REACH = 3  # blocks; a note may stand between a caption and its table
_THINGS_NAMED = 10


def tidy(text: str) -> str:
    """One line, with Hangul, accents and ligatures as a keyboard types them."""
    return " ".join(_as_typed(text).split())


def check_box(ticked: bool) -> str:
    """A check box or a radio button."""
    return " ☒ " if ticked else " ☐ "


def _as_typed(text: str) -> str:
    text = _INVISIBLE.sub("", text)
    if text.isascii():
        return text
    return _LIGATURE.sub(lambda found: unicodedata.normalize("NFKC", found[0]), unicodedata.normalize("NFC", text))


class Outline:
    """A block's location is `place` where the format has pages, slides or sheets, and otherwise its heading.

    `depth` is the number of lists that are open, for the formats that nest them, and `quote_depth` that of
    quotations. Any text may hold `remarks`.
    """

    def __init__(self, source: Source | None = None) -> None:
        self.title = ""
        self.date: str | None = None
        self.warnings: list[Note] = []
        self.blocks: list[Block] = []
        self.place = ""
        self.page: int | None = None
        self.depth = self.quote_depth = 0
        self.quote_depths: list[int] = []  # of each block
        self.progress = source.progress if source else lambda: None
        self.characters = 0
        self._headings: list[tuple[float, str]] = []
        self._path = ""
        self._section_starts: list[int] = []
        self._labels: dict[int, tuple[str, ...]] = {}
        self._entries: set[int] = set()
        self.left_out: dict[Worded, dict[Worded, None]] = {}
        self._tables = 0

    @property
    def heading(self) -> str:
        """The nearest one."""
        return self._headings[-1][1] if self._headings else ""

    def turn_to(self, page: int) -> None:
        self.page, self.place = page, f"page {page}"

    def start_section(self, *names: str) -> None:
        """Closes every heading. What follows belongs to `names`, which no later heading closes."""
        self._open([(float("-inf"), tidy(name)[:_LONGEST_HEADING]) for name in names if name.strip()])

    def add_heading(self, text: str, level: float = 1) -> None:
        """Closes the headings of the same level or a greater one. One in a list stays under a peer above the list."""
        level += self.depth / 10
        whole = tidy(text)
        text = remarks.bare(whole)
        if not text or len(text) > _LONGEST_HEADING:
            self._add(whole, "text")
        else:
            above = self._headings.copy()
            while above and above[-1][0] >= level and not (above[-1][0] == level and nests_under(text, above[-1][1])):
                above.pop()
            self._open([*above, (level, text)])
            self._add(text, "heading")
            for each in remarks.on_cell(whole, text):
                self._add(each, "text")

    def close_headings(self, level: float) -> None:
        """Those of this level or a greater one."""
        if self._headings and self._headings[-1][0] >= level:
            self._open([heading for heading in self._headings if heading[0] < level])

    def add_paragraph(self, text: str) -> None:
        text = tidy(text)
        self._add(text, "item" if LIST_MARK.match(text) else "text")

    def add_lines(self, text: str, mark: str = "") -> None:
        """For text whose line breaks mean something. With a number or bullet as `mark`, it is a list item."""
        if text := "\n".join(filter(None, map(tidy, text.splitlines()))):
            self._add(f"{mark} {text}".lstrip(), "item" if mark or LIST_MARK.match(text) else "text")

    def add_entry(self, text: str, mark: str = "") -> None:
        """For a line that only points to another part of the document. Several in a row are a table of contents."""
        start = len(self.blocks)
        self.add_lines(text, mark)
        self._entries.update(range(start, len(self.blocks)))

    def add_code(self, text: str) -> None:
        lines = (line.rstrip() for line in _as_typed(text).replace("\xa0", " ").splitlines())
        self._add(textwrap.dedent("\n".join(lines)).strip("\n"), "code")

    def add_aside(self, text: str) -> None:
        self._add("\n".join(filter(None, map(tidy, text.splitlines()))), "aside")

    def add_row(self, text: str, row: Row, position: str, labels: tuple[str, ...] = ()) -> None:
        """`labels` are the table's caption and the row's section."""
        if text and any(labels):
            self._labels[len(self.blocks)] = labels
        self._add(text, "row", row, position)

    def caption(self) -> str:
        """That of a table which starts here."""
        for block in reversed(self.blocks[-_CAPTION_REACH:]):
            if block.row or block.page != self.page:
                break
            if names_a_table(block.text) and is_caption(block.text):
                return block.text[:_LONGEST_HEADING]
        return ""

    def next_table(self) -> str:
        self._tables += 1
        return f"table {self._tables}"

    def leave_out(self, what: Note, which: Note | str = "") -> None:
        """For the file's result, as in "hidden sheets" and "Old prices"."""
        self.left_out.setdefault(Worded(what), {})[Worded(which)] = None

    def finish(self) -> Extraction:
        left_out = [left_out_note(what.message, list(filter(None, which))) for what, which in self.left_out.items()]
        warnings = [Worded(each) for each in self.warnings + left_out]
        blocks = list(with_owners(set_aside(self.blocks, self._entries), self._section_starts, self._labels))
        return Extraction(
            _numbered(with_scales(blocks)), tidy(remarks.bare(self.title))[:_LONGEST_HEADING], self.date, warnings
        )

    def _open(self, headings: list[tuple[float, str]]) -> None:
        self._headings = headings[-_DEEPEST_PATH:]
        self._path = PATH_SEPARATOR.join(dict.fromkeys(name for _, name in self._headings))
        self._section_starts.append(len(self.blocks))

    def _add(self, text: str, kind: BlockKind, row: Row | None = None, position: str = "") -> None:
        if remarks.holds_any(text):
            self._add(remarks.with_addresses(text), kind, row, position)
            for each in remarks.on_sentences(text):
                self._add(each, "text")
            return
        if not text:
            return
        location = ", ".join(filter(None, (self.place or self.heading, position)))
        self.blocks.append(Block(text, location, self._path, self.page, kind, row, depth=self.depth))
        self.quote_depths.append(self.quote_depth)
        self.characters += len(text)
        limits.refuse_over(limits.MAX_CHARACTERS, self.characters, limits.CHARACTERS)
        limits.refuse_over(limits.MAX_BLOCKS, len(self.blocks), limits.BLOCKS)
        if len(self.blocks) % 5_000 == 0:
            self.progress()


def first_few(things: Sequence[Note | str]) -> Note:
    named, more = listed(things[:_THINGS_NAMED], ", "), len(things) - _THINGS_NAMED
    return note("{named} and {count:,} more", named=named, count=more) if more > 0 else named


def left_out_note(what: Note | str, which: Sequence[Note | str] = ()) -> Note:
    if which:
        return note("Left out: {what} ({which}).", what=what, which=first_few(which))
    return note("Left out: {what}.", what=what)


def _numbered(blocks: list[Block]) -> list[Block]:
    """Text under no heading is placed by runs of paragraphs, since a chunk never spans two locations."""
    runs: list[list[int]] = []
    for index in (index for index, block in enumerate(blocks) if not block.location):
        before, block = blocks[index - 1], blocks[index]
        tied = block.kind in ("item", "code") or before.kind == "heading" or before.text[-1] in ":?"
        if not runs or len(runs[-1]) >= _PARAGRAPHS_A_PLACE * (4 if tied else 1):
            runs.append([])
        runs[-1].append(index)
    start = 1
    for run in runs:
        location = f"paragraphs {start}-{start + len(run) - 1}" if len(run) > 1 else f"paragraph {start}"
        for index in run:
            blocks[index] = replace(blocks[index], location=location)
        start += len(run)
    return blocks
