"""Collects a document's blocks in reading order, and gives each its place."""

import re
import unicodedata
from dataclasses import replace
from typing import Literal

from pipeline.readers import limits
from pipeline.readers.source import Source
from pipeline.records import Block, Extraction, Row

_INVISIBLE = re.compile("[\x00-\x08\x0e-\x1b\x7f\xad\u200b\u2060\ufeff\ufffe\uffff\ud800-\udfff]")
_LONGEST_HEADING = 200
_PARAGRAPHS_A_PLACE = 10


def tidy(text: str) -> str:
    """One line, with Hangul and accents composed as a keyboard types them."""
    return " ".join(unicodedata.normalize("NFC", _INVISIBLE.sub("", text)).split())


class Outline:
    """A block's location is `place` where the format has pages, slides or sheets, and otherwise its heading."""

    def __init__(self, source: Source) -> None:
        self.title = ""
        self.date: str | None = None
        self.warnings: list[str] = []
        self.blocks: list[Block] = []
        self.place = ""
        self.page: int | None = None
        self.heading = ""
        self.progress = source.progress
        self._tables = 0
        self.characters = 0

    def turn_to(self, page: int) -> None:
        self.page, self.place = page, f"page {page}"

    def add_heading(self, text: str) -> None:
        text = tidy(text)
        if len(text) > _LONGEST_HEADING:
            self._add(text, "text")
        elif text:
            self.heading = text
            self._add(text, "heading")

    def add_paragraph(self, text: str) -> None:
        self._add(tidy(text), "text")

    def add_lines(self, text: str) -> None:
        """For code, addresses and the like, whose line breaks mean something."""
        self._add("\n".join(filter(None, map(tidy, text.splitlines()))), "text")

    def add_row(self, text: str, row: Row, position: str) -> None:
        self._add(text, "row", row, position)

    def next_table(self) -> str:
        self._tables += 1
        return f"table {self._tables}"

    def finish(self) -> Extraction:
        return Extraction(_numbered(self.blocks), tidy(self.title)[:_LONGEST_HEADING], self.date, self.warnings)

    def _add(
        self, text: str, kind: Literal["text", "heading", "row"], row: Row | None = None, position: str = ""
    ) -> None:
        if not text:
            return
        location = ", ".join(filter(None, (self.place or self.heading, position)))
        self.blocks.append(Block(text, location, self.heading, self.page, kind, row))
        self.characters += len(text)
        limits.refuse_over(limits.MAX_CHARACTERS, self.characters, "characters of text")
        limits.refuse_over(limits.MAX_BLOCKS, len(self.blocks), "paragraphs and rows")
        if len(self.blocks) % 5_000 == 0:
            self.progress()


def _numbered(blocks: list[Block]) -> list[Block]:
    """Text under no heading is placed by runs of paragraphs, since a chunk never spans two locations."""
    unplaced = [index for index, block in enumerate(blocks) if not block.location]
    for start in range(0, len(unplaced), _PARAGRAPHS_A_PLACE):
        run = unplaced[start : start + _PARAGRAPHS_A_PLACE]
        location = f"paragraphs {start + 1}-{start + len(run)}" if len(run) > 1 else f"paragraph {start + 1}"
        for index in run:
            blocks[index] = replace(blocks[index], location=location)
    return blocks
