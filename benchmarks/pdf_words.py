"""Checks, with no labels, that the words read from each page of a PDF are the words on it, each once.

    python -m benchmarks.pdf_words FOLDER [--worst 20]

The words on a page are those of its text layer, as PDFium lists them, so OCR is turned off and a page with a
garbled layer fails. The check sees words that are lost or repeated. It does not see their order, nor whether a heading
or a table is right.
"""

import argparse
import os
import re
import time
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path

import pypdfium2 as pdfium

from pipeline.errors import ReadError
from pipeline.readers import formats
from pipeline.readers.source import Source
from pipeline.records import Block, Extraction

TOLERANCE = 0.02  # of a page's words
FEWEST_WORDS = 20  # a page with fewer is not counted
LONGEST_LABEL = 80  # characters; a column name, unit or merged cell up to this long is meant to come with every row
# A link's address and an empty field, which the reader adds on purpose.
NOT_PRINTED = re.compile(r"\((?:\w+://\S+|\S+@\S+|not filled in)\)|Link on “.*?”: \S+")
MARGIN = 0.15  # of the page's height, in which running heads and page numbers stand


@dataclass
class Output:
    """The words that came out of a page: those that count, and the labels and asides, which may come again."""

    counted: list[str] = field(default_factory=list)
    free: list[str] = field(default_factory=list)


@dataclass
class Result:
    file: str
    page: int
    words: int
    lost: Counter[str]
    added: Counter[str]

    @property
    def error(self) -> float:
        return (self.lost.total() + self.added.total()) / self.words


def words_of(text: str) -> list[str]:
    """Each Korean syllable counts as one, since Korean lines break inside words and titles are spaced out."""
    return re.findall(
        r"[가-힣]|[^\W\d_가-힣]+|\d+", unicodedata.normalize("NFKC", re.sub("[\x02\ufffe\xad]", " ", text)).casefold()
    )


def printed(path: Path) -> tuple[list[list[str]], list[Counter[str]]]:
    """Each page's words, and those in its margins that other pages have there too, which may be left out."""
    pages, margins = [], []
    with pdfium.PdfDocument(path) as document:
        for page in document:
            text, (left, bottom, right, top) = page.get_textpage(), page.get_bbox()
            across, down = MARGIN * (right - left) / 2, MARGIN * (top - bottom)
            strips = [(left, top - down, right, top), (left, bottom, right, bottom + down)]
            strips += [(left, bottom, left + across, top), (right - across, bottom, right, top)]
            pages.append(words_of(shown(text, page.get_bbox())))
            margins.append([words_of(x) for strip in strips for x in text.get_text_bounded(*strip).splitlines()])
    lines = Counter(line for margin in margins for line in set(map(without_numbers, margin)))
    lines[()] += 2  # a page number
    return pages, [Counter(w for line in each if lines[without_numbers(line)] > 1 for w in line) for each in margins]


def shown(text: pdfium.PdfTextPage, page: tuple[float, float, float, float]) -> str:
    """Without the words beyond the page's edge, and with those that are drawn twice in one place once."""
    characters = text.get_text_range()
    if len(characters) != text.count_chars():
        return text.get_text_bounded(*page)
    words = {}
    for word in re.finditer(r"\S+", characters):
        left, bottom, right, top = text.get_charbox(word.start(), loose=True)
        if right >= page[0] and top >= page[1] and left <= page[2] and bottom <= page[3]:
            words[word[0], round(left), round(bottom)] = word[0]
    return " ".join(words.values())


def without_numbers(words: list[str]) -> tuple[str, ...]:
    return tuple(word for word in words if not word.isdigit())


def outputs(blocks: list[Block]) -> dict[int, Output]:
    pages: dict[int, Output] = defaultdict(Output)
    above: list[str] = []
    for block in blocks:
        output, cells = pages[block.page or 0], block.row["cells"] if block.row else []
        text = NOT_PRINTED.sub(" ", block.text)
        words = Counter(words_of(text))
        if block.row:
            labels = [*block.row["columns"], block.row.get("unit", "")]
            labels += [cell for cell in cells if cell in above or cells.count(cell) > 1]
            free = Counter(word for label in labels if len(label) <= LONGEST_LABEL for word in words_of(label))
            own = Counter(word for cell in cells if cell not in labels for word in words_of(cell))
            output.free += free.elements()
            output.counted += (((words - free) | own) & words).elements()
        else:
            (output.free if block.kind == "aside" else output.counted).extend(words_of(text))
        above = cells
    return pages


def unmend(joined: Counter[str], parts: Counter[str], words: list[str]) -> None:
    """A word that one side has whole and the other in two pieces is the same word."""
    for first, second in pairwise(words):
        if joined[first + second] > 0:
            joined[first + second] -= 1
            parts.subtract((first, second))


def check(path: Path, extraction: Extraction) -> Iterator[Result]:
    pages, margins = printed(path)
    found = outputs(extraction.blocks)
    lost, added = [], []
    for number, words in enumerate(pages, 1):
        output = found[number]
        lost.append(Counter(words) - Counter(output.counted))
        added.append(Counter(output.counted) - Counter(words))
        unmend(added[-1], lost[-1], words + [word for following in pages[number : number + 1] for word in following])
        unmend(lost[-1], added[-1], output.counted)
    for index, words in enumerate(pages):
        for later in lost[index + 1 : index + 5]:  # a sentence goes with the page on which it starts
            moved = added[index] & later
            added[index] -= moved
            later -= moved
        free = Counter(found[index + 1].free)
        missing = +lost[index] - margins[index] - free
        unmend(free, missing, words)
        if len(words) >= FEWEST_WORDS:
            yield Result(path.name, index + 1, len(words), +missing, +added[index])


def report(results: list[Result], worst: int) -> None:
    failed = sorted((each for each in results if each.error > TOLERANCE), key=lambda each: -each.error)
    for each in failed[:worst]:
        lost, added = (" ".join(word for word, _ in words.most_common(8)) for words in (each.lost, each.added))
        print(f"{each.file} page {each.page}, {each.words} words")
        print(f"    lost {each.lost.total()}: {lost}\n    added {each.added.total()}: {added}")
    shares = {
        f"pass, within {TOLERANCE:.0%} of their words": len(results) - len(failed),
        "are exact": sum(not each.error for each in results),
        "are off by over half their words": sum(each.error > 0.5 for each in failed),
    }
    print(f"Of {len(results):,} pages in {len({each.file for each in results})} files:")
    for name, count in shares.items():
        print(f"{count / len(results):8.1%} {name} ({count:,})")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--worst", type=int, default=20, help="how many of the worst pages to list")
    arguments = parser.parse_args()
    os.environ["PATH"] = ""  # so that Tesseract is not found
    results: list[Result] = []
    seconds = 0.0
    for path in sorted(arguments.folder.rglob("*.pdf")):
        started = time.process_time()
        try:
            extraction = formats.extract(Source(path), path.name)
        except ReadError as error:
            print(f"{path.name} was refused: {error}")
            continue
        seconds += time.process_time() - started
        results += check(path, extraction)
    report(results, arguments.worst)
    print(f"Reading took {seconds:.0f} CPU seconds.")


if __name__ == "__main__":
    main()
