"""Text in pictures, by Tesseract where it is installed."""

import os
import re
import shutil
import subprocess
import tempfile
from collections import Counter, defaultdict
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from statistics import mean

from PIL import Image

from pipeline.language.scripts import HANGUL
from pipeline.notes import Note
from pipeline.readers.pdf.layout.geometry import Box, Style, Word, around
from pipeline.readers.pdf.layout.grid import Grid
from pipeline.readers.pdf.layout.page import lay_out
from pipeline.readers.pdf.layout.prose import Paragraph
from pipeline.readers.pdf.ocr_warnings import Problem, warning
from pipeline.readers.places import Unit, named

DPI = 300  # at 200, small print loses its decimal points
LONGEST_SIDE = 4200  # pixels

_NOISE = 25  # Tesseract's confidence, out of 100, below which a line is specks or part of a drawing
_UNSURE = 70
_SURE = 85
_SECONDS = 55  # twice this is still within the time that a page may take
_ANY_LAYOUT, _ONE_COLUMN = "1", "4"
# With the default threshold, the letters of a blurred scan run together and whole words are dropped as noise.
_SETTINGS = ("-c", "preserve_interword_spaces=1", "-c", "thresholding_method=2")
_STYLE = Style(11, False)  # a scan's letter sizes are too uneven to tell headings by


class Scanner:
    """Reads one document's pictures, and remembers which it could not."""

    def __init__(self, unit: Unit = "page") -> None:
        self._unit = unit
        self._problems: dict[Problem, list[int]] = defaultdict(list)
        # The Windows installer does not put Tesseract on the path.
        self._program = shutil.which("tesseract") or shutil.which("tesseract", path=r"C:\Program Files\Tesseract-OCR")

    def read(self, picture: Image.Image, number: int) -> list[Paragraph | Grid]:
        words = self.words(picture, number)
        turn = _turn(words)
        return lay_out([word._replace(box=word.box.turned(turn)) for word in words], lambda _: _STYLE)

    def words(self, picture: Image.Image, number: int) -> list[Word]:
        """In reading order, with their boxes in the picture's pixels."""
        grey = picture.convert("L")
        if sum(grey.histogram()[:200]) < 20:  # a blank page
            return []
        if not self._program or not self._languages:
            self._problems["needs OCR"].append(number)
            return []
        try:
            words, confidence = self._best_reading(self._program, grey)
        except (subprocess.SubprocessError, OSError):
            self._problems["failed"].append(number)
            return []
        if "kor" not in self._languages:
            self._problems["needs Korean"].append(number)
        elif not words:
            self._problems["blank"].append(number)
        elif confidence < _UNSURE:
            self._problems["unsure"].append(number)
        else:
            self._problems["read"].append(number)
        return words

    def skip(self, number: int) -> None:
        self._problems["skipped" if self._unit == "picture" else "skipped within"].append(number)

    def warnings(self) -> list[Note]:
        return [warning(problem, named(self._unit, numbers)) for problem, numbers in self._problems.items()]

    @cached_property
    def _languages(self) -> list[str]:
        listed = subprocess.run([str(self._program), "--list-langs"], capture_output=True, stdin=subprocess.DEVNULL)
        return [language for language in ("kor", "eng") if language.encode() in listed.stdout.split()]

    def _best_reading(self, program: str, picture: Image.Image) -> tuple[list[Word], float]:
        """Tesseract's layout analysis can take Korean for vertical text, or skip it, so it is read as a column too."""
        laid_out = words, confidence = _recognised(*self._run(program, picture, _ANY_LAYOUT))
        if confidence >= _SURE and not any(re.search(f"[{HANGUL}]", word.text) for word in words):
            return laid_out
        as_a_column = _recognised(*self._run(program, picture, _ONE_COLUMN))
        return as_a_column if _worth(*as_a_column) > 1.1 * _worth(*laid_out) else laid_out

    def _run(self, program: str, picture: Image.Image, layout: str) -> tuple[str, str]:
        with tempfile.TemporaryDirectory() as folder:
            picture.save(Path(folder, "page.pgm"))
            options = ["-l", "+".join(self._languages), "--psm", layout, "--dpi", str(DPI)]
            subprocess.run(
                [program, "page.pgm", "page", *options, *_SETTINGS, "txt", "tsv"],
                cwd=folder,
                env={**os.environ, "OMP_THREAD_LIMIT": "1"},  # its threads only fight each other on a small machine
                stdin=subprocess.DEVNULL,
                capture_output=True,
                check=True,
                timeout=_SECONDS,
            )
            return Path(folder, "page.txt").read_text("utf-8"), Path(folder, "page.tsv").read_text("utf-8")


def _recognised(text: str, table: str) -> tuple[list[Word], float]:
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
        if mean(confidence for _, confidence in line) >= _NOISE:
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
