"""A document as the sentences that are compared, without what only its layout or format decides."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from pipeline.language.sentences import Span, sentence_spans
from pipeline.records import PATH_SEPARATOR, Passage
from pipeline.scripts import CJK, HANGUL

_LETTERS = rf"[^\W\d_{CJK}]+"
# Korean is matched by syllables, since a line may break anywhere in a word, but whole words are marked.
_TOKEN = re.compile(rf"\d+(?:[.,]\d+)*|{_LETTERS}(?:[-‐‑'’]{_LETTERS})*|[^\s•◦▪●○■‣`\xad\u200b]")
WORD = re.compile(f"[{HANGUL}]+|{_TOKEN.pattern}")
_SAME = str.maketrans("‘’“”‐‑–—−ㆍ・∙", "''\"\"-----···")
_LAYOUT = re.compile(r"(?<=[^\W\d])- ?(?=[^\W\d])|(?<!\d) | (?!\d)|/(?=\))")

_LONGEST_PARAGRAPH = 1500  # characters; a text without paragraphs is not one clause
_PARAGRAPH = re.compile(r"\S(?:.|\n(?!\s*\n))*")
_LABEL = re.compile(
    r"(?:[-*•◦▪●○■‣·–] +)?(?:"
    r"(?:(?i:section|article|clause|chapter|part) |§ ?)(?P<worded>\d{1,3}(?:\.\d{1,3})*|[IVXL]{1,7})"
    r"(?:[.:]|(?= [A-Z(–—-]|$))"
    r"|제 ?(?P<korean>\d{1,4} ?[편장절관조](?:의 ?\d+)?)(?=[\s(\[【]|$)(?! 제 ?\d+ ?[항호])"
    r"|\(?(?P<listed>\d{1,3}(?:\.\d{1,3})*|[A-Za-z가나다라마바사아자차카타파하]|[ivx]{2,5}|[IVX]{2,5})"
    r"[.)](?= +\S)(?! \d{1,2}\.)"
    r"|(?P<circled>[①-⑳])"
    r"|(?P<bare>\d{1,2}(?:\.\d{1,3})*)(?= +[^\sa-z\d%])"
    r")? *"
)


@dataclass(frozen=True)
class Sentence:
    """`gap` is the white space before it. Its number or bullet ends at `start`, and `label` is that number."""

    text: str
    gap: str
    paragraph: int
    passage: Passage
    start: int = 0
    label: str = ""

    @property
    def is_heading(self) -> bool:
        return any(each and self.text.startswith(each) for each in self.passage["heading"].split(PATH_SEPARATOR))

    @cached_property
    def key(self) -> str:
        """The same for two sentences that say the same."""
        return plain(self.text[self.start :])

    @cached_property
    def tokens(self) -> list[str]:
        return [plain(each) for each in _TOKEN.findall(self.text, self.start)]


def plain(text: str) -> str:
    """Without spacing, bullets and the hyphens within words, and with one kind of quotation mark and of dash."""
    if text.isascii() and text.isalnum():
        return text
    if not text.isascii():
        text = unicodedata.normalize("NFKC", re.sub("[•◦▪●○■‣\xad\u200b]", "", text).translate(_SAME))
    return _LAYOUT.sub("", " ".join(text.replace("`", "").split()))


def sentences_in(passages: Sequence[Passage]) -> list[Sentence]:
    """`passages` are all of one document's."""
    labels = (_LABEL.match(each["text"], start) for each in passages for start, _ in _paragraphs(each))
    numbers = {_label(each) for each in labels if each}
    found: list[Sentence] = []
    paragraph = length = 0
    for passage in passages:
        text, end = passage["text"], 0
        for first, last in _paragraphs(passage):
            gap = text[end:first] if first else passage.get("gap") or "\n\n"
            opens = bool(first) or gap.count("\n") > 1
            if opens or length > _LONGEST_PARAGRAPH:
                paragraph, length = paragraph + 1, 0
            length += last - first
            label, skipped = _opening(passage, text[first:last], numbers) if opens else ("", 0)
            body = text[first + skipped : last]
            for number, (start, stop) in enumerate([(0, len(body))] if passage["row"] else sentence_spans(body)):
                start, stop = first + skipped + start, first + skipped + stop
                if number:
                    found.append(Sentence(text[start:stop], text[end:start], paragraph, passage))
                else:
                    found.append(Sentence(text[first:stop], gap, paragraph, passage, start - first, label))
                end = stop
    return [each for each in found if each.key]


def _paragraphs(passage: Passage) -> Iterator[Span]:
    if passage["row"]:
        return iter([(0, len(passage["text"]))])
    return (each.span() for each in _PARAGRAPH.finditer(passage["text"]))


def _opening(passage: Passage, paragraph: str, numbers: set[str]) -> tuple[str, int]:
    """Its number, and where its words start."""
    found = None if passage["row"] else _LABEL.match(paragraph)
    if not found or not paragraph[found.end() :].strip():
        return "", 0
    if (bare := found["bare"]) and not _is_numbering(bare, paragraph, passage, numbers):
        return "", found.start("bare")
    if (letter := found["listed"]) and _is_an_initial(letter, numbers):
        return "", found.start("listed")
    return _label(found), found.end()


def _label(found: re.Match[str]) -> str:
    return plain(found[found.lastgroup]) if found.lastgroup else ""


def _is_an_initial(letter: str, numbers: set[str]) -> bool:
    """As in "J. Smith", where the document has no "I." and no "K."."""
    is_capital = len(letter) == 1 and letter.isupper()
    return is_capital and not {chr(ord(letter) - 1), chr(ord(letter) + 1), f"{letter}I", f"I{letter}"} & numbers


def _is_numbering(number: str, paragraph: str, passage: Passage, numbers: set[str]) -> bool:
    """ "2.5 GB" is an amount, unless the document also has a 2.4 or a 2.6. A whole number has to open a heading."""
    above, dot, last = number.rpartition(".")
    series = {f"{above}{dot}{int(last) + step}" for step in (-1, 1)} | ({above} if dot and last == "1" else set())
    return bool(series & numbers) and bool(dot or paragraph in passage["heading"].split(PATH_SEPARATOR))
