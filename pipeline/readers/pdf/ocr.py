"""Text in pictures, by Tesseract where it is installed."""

import os
import re
import shutil
import subprocess
import tempfile
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from statistics import mean

from PIL import Image, ImageChops, ImageOps

from pipeline.notes import Note
from pipeline.readers.pdf.layout.geometry import Box, Style, Word, around
from pipeline.readers.pdf.layout.grid import Grid
from pipeline.readers.pdf.layout.page import lay_out
from pipeline.readers.pdf.layout.prose import Paragraph
from pipeline.readers.pdf.ocr_warnings import Problem, warning
from pipeline.readers.places import Unit, named
from pipeline.scripts import HANGUL

DPI = 300  # at 200, small print loses its decimal points
LONGEST_SIDE = 4200  # pixels

_WINDOWS_FOLDER = r"C:\Program Files\Tesseract-OCR"  # its installer does not put it on the path
_NOISE = 25  # Tesseract's confidence, out of 100, below which a line is specks or part of a drawing
_UNSURE = 70
_SURE = 85
_SECONDS = 55  # twice this is still within the time that a page may take
_ANY_LAYOUT, _ONE_COLUMN, _ONE_LINE = "1", "4", "7"
# With the default threshold, the letters of a blurred scan run together and whole words are dropped as noise.
_SETTINGS = ("-c", "preserve_interword_spaces=1", "-c", "thresholding_method=2")
_STYLE = Style(11, False, role="Scan")  # a scan's letter sizes are too uneven to tell headings by
_DENSITIES = b" " * 14 + b"." * 28 + b"#" * 214  # of edges in a row of pixels, out of 255
_LINE_OF_TEXT = re.compile(rb"(?<= )\.{0,12}#[#.]{2,36}#\.{0,12}(?= )")
# Each picture takes seconds. So a document's first 5 are read for 3 lines, as `_lines_of_text` counts them, its first
# 30 for 15 lines, and later ones only if they hold as much as a page does.
_ENOUGH_LINES = ((5, 3), (30, 15))
_PAGE_OF_LINES = 40


class Scanner:
    """Reads one document's pictures, and remembers which it could not."""

    def __init__(self, unit: Unit = "page") -> None:
        self._unit = unit
        self._problems: dict[Problem, list[int]] = defaultdict(list)
        self._skipped: Problem = "skipped" if unit == "picture" else "skipped within"
        self._seen: set[int] = set()
        self._pictures = 0
        self._program = shutil.which("tesseract") or shutil.which("tesseract", path=_WINDOWS_FOLDER) or ""

    def wants(self, picture: Image.Image, number: int, known: int = 0) -> bool:
        """Whether a picture beside other text is worth reading. One that may hold a little is named as unread.

        `known` counts the characters on top of it. They may be what it shows, as where a slide's text has a shadow.
        """
        small = picture.convert("L")
        small.thumbnail((1000, 1000))
        if (fingerprint := hash(small.tobytes())) in self._seen:  # a logo or a background
            return False
        self._seen.add(fingerprint)
        lines = max(_lines_of_text(small), _lines_of_text(small.transpose(Image.Transpose.TRANSPOSE)) // 3) - known // 6
        if lines >= next((fewest for most, fewest in _ENOUGH_LINES if self._pictures < most), _PAGE_OF_LINES):
            self._pictures += 1
            return True
        if lines > 0:
            self.skip(number)
        return False

    def skip(self, number: int) -> None:
        """Names the picture, or its page, as unread."""
        self._problems[self._skipped].append(number)

    def read(self, picture: Image.Image, number: int, sure: bool = False) -> list[Paragraph | Grid]:
        return laid_out(self.words(picture, number, sure))[0]

    def words_in(self, picture: Image.Image, number: int, area: Box, sure: bool = False) -> list[Word]:
        """With their boxes on the page, of which the picture shows `area`."""
        scale, corner = area.width / picture.width, area[:2] * 2
        return [
            word._replace(box=Box(*(start + side * scale for start, side in zip(corner, word.box, strict=True))))
            for word in self.words(picture, number, sure)
        ]

    def words(self, picture: Image.Image, number: int, sure: bool = False) -> list[Word]:
        """In reading order, with their boxes in pixels. `sure` drops the doubtful lines, as a drawing gives many."""
        grey = picture.convert("L")
        if sum(grey.histogram()[:200]) < 20:  # a blank page
            return []
        if not self._program or not self._languages:
            self._problems["needs OCR"].append(number)
            return []
        try:
            words, confidence = self._best_reading(grey, _UNSURE if sure else _NOISE)
        except (subprocess.SubprocessError, OSError):
            self._problems["failed"].append(number)
            return []
        if "kor" not in self._languages:
            self._problems["needs Korean"].append(number)
        elif not words:
            self._problems["blank" if not sure else self._skipped].append(number)
        elif confidence < _UNSURE:
            self._problems["unsure"].append(number)
        else:
            self._problems["read"].append(number)
        return words

    def word(self, picture: Image.Image) -> str:
        """What a picture of one English word says, or nothing."""
        if not self._program or "eng" not in self._languages:
            return ""
        try:
            return self._run(ImageOps.expand(picture, 20, picture.tobytes()[0]), _ONE_LINE, ["eng"])[0]
        except (subprocess.SubprocessError, OSError):
            return ""

    def warnings(self) -> list[Note]:
        return [warning(problem, named(self._unit, numbers)) for problem, numbers in self._problems.items()]

    @cached_property
    def _languages(self) -> list[str]:
        listed = subprocess.run([self._program, "--list-langs"], capture_output=True, stdin=subprocess.DEVNULL)
        return [language for language in ("kor", "eng") if language.encode() in listed.stdout.split()]

    def _best_reading(self, picture: Image.Image, least: int) -> tuple[list[Word], float]:
        """Tesseract's layout analysis can take Korean for vertical text, or skip it, so it is read as a column too."""
        freely = words, confidence = _recognised(*self._run(picture, _ANY_LAYOUT), least)
        is_settled = confidence >= _SURE or (words and least > _NOISE)
        if is_settled and not any(re.search(f"[{HANGUL}]", word.text) for word in words):
            return freely
        as_a_column = _recognised(*self._run(picture, _ONE_COLUMN), least)
        return as_a_column if _worth(*as_a_column) > 1.1 * _worth(*freely) else freely

    def _run(self, picture: Image.Image, layout: str, languages: Sequence[str] = ()) -> tuple[str, str]:
        with tempfile.TemporaryDirectory() as folder:
            picture.save(Path(folder, "page.pgm"))
            options = ["-l", "+".join(languages or self._languages), "--psm", layout, "--dpi", str(DPI)]
            subprocess.run(
                [self._program, "page.pgm", "page", *options, *_SETTINGS, "txt", "tsv"],
                cwd=folder,
                env={**os.environ, "OMP_THREAD_LIMIT": "1"},  # its threads only fight each other on a small machine
                stdin=subprocess.DEVNULL,
                capture_output=True,
                check=True,
                timeout=_SECONDS,
            )
            return Path(folder, "page.txt").read_text("utf-8"), Path(folder, "page.tsv").read_text("utf-8")


def laid_out(words: list[Word]) -> tuple[list[Paragraph | Grid], int]:
    """And the quarter turns that brought them upright."""
    turn = _turn(words)
    return lay_out([word._replace(box=word.box.turned(turn)) for word in words], lambda _: _STYLE), turn


def _lines_of_text(grey: Image.Image) -> int:
    """A quick guess: bands that are dense with sharp edges, between empty ones. A line counts once in each strip."""
    edges = ImageChops.difference(grey, ImageChops.offset(grey, 2, 0)).point([0] * 50 + [255] * 206)
    strips = max(1, round(grey.width / 160))
    densities = edges.resize((strips, grey.height), Image.Resampling.BOX).tobytes().translate(_DENSITIES)
    return sum(len(_LINE_OF_TEXT.findall(b"  " + densities[strip::strips] + b"  ")) for strip in range(strips))


def _recognised(text: str, table: str, least: int) -> tuple[list[Word], float]:
    """Tesseract's table has the boxes but cuts Korean into syllables, so the spaces come from its text."""
    lines: dict[tuple[str, ...], list[tuple[Word, float]]] = defaultdict(list)
    position = 0
    for record in table.split("\n")[1:]:
        fields = record.split("\t")
        if len(fields) == 12 and (word := fields[11].strip()):
            left, top, width, height = map(int, fields[6:10])
            position = max(text.find(word, position), position) + len(word)
            spaced = word + " " * text[position : position + 1].isspace()
            box = Box(left, top, left + width, top + height)
            lines[tuple(fields[2:5])].append((Word(spaced, box, position), float(fields[10])))
    words: list[Word] = []
    for line in lines.values():
        if mean(confidence for _, confidence in line) >= least:
            words += _levelled([word for word, _ in line])
    return words, mean([confidence for line in lines.values() for _, confidence in line] or [0])


def _worth(words: list[Word], confidence: float) -> float:
    return confidence * sum(len(word.text.strip()) for word in words)


def _levelled(line: list[Word]) -> list[Word]:
    """Gives each word the height of its neighbours, as type has, rather than that of its own ink."""
    turn = _turn(line)
    boxes = [word.box.turned(turn) for word in line]
    levelled = []
    for index, (word, box) in enumerate(zip(line, boxes, strict=True)):
        near = around(boxes[max(0, index - 4) : index + 5])
        spare = near.height / 8
        levelled.append(
            word._replace(box=Box(box.left, near.top - spare, box.right, near.bottom + spare).turned(-turn))
        )
    return levelled


def _turn(words: list[Word]) -> int:
    """The quarter turns that bring the text upright, from the way in which most words follow each other."""
    votes = Counter({0: 0})
    for word, following in pairwise(words):
        x, y = (end - start for start, end in zip(word.box.centre, following.box.centre, strict=True))
        votes[(0 if x > 0 else 2) if abs(x) > abs(y) else (1 if y > 0 else 3)] += 1
    return votes.most_common(1)[0][0] if len(words) > 2 else 0
