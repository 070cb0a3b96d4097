"""Where some words stand, whatever a paste did to their spacing, case, hyphens and quotation marks."""

import re
import unicodedata
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

from pipeline.errors import QuestionError
from pipeline.evaluation.judging import LONG_ANSWER, holds, is_contradicted
from pipeline.language.sentences import Span
from pipeline.language.words import words
from pipeline.notes import note
from pipeline.records import Passage
from pipeline.scripts import HAN_AND_KANA, HANGUL

LONGEST = 2000  # characters
_TELLING = 20  # letters; fewer must be whole words, as they could be the middle of others
_MAY_BE_SPACED = 4  # letters; fewer would be found across the ends of two words
_UNIT = 12  # characters after a number
_LETTER = re.compile(rf"[^\W\d_{HANGUL}{HAN_AND_KANA}]")  # of a script that has spaces around its words
_JOINT = re.compile(r"\d(?=\s*[.:/~‐-―-]\s*\d)")  # tells 2.5 and 2-5 from 25
_PAGE_NUMBER = re.compile(r"[\s-]*\d{1,3}[\s-]*")
_MARK_OR_ADDRESS = re.compile(r"\[\d{1,3}\]| \(https?://\S+\)")
_COLUMN_NAME = re.compile(r"(?m)(?:^(?=.* \| )|(?<= \| ))[^|\n]{1,80}?: ")


class Piece(NamedTuple):
    """`span` is None where the passage has the words in another form."""

    passage: Passage
    span: Span | None


Place = list[Piece]  # several where the words run on into the next passage


class _Letters(dict[int, str]):
    """For `str.translate`. Each character is folded alone, so that a match can be traced back to the text."""

    def __missing__(self, code: int) -> str:
        self[code] = "".join(filter(str.isalnum, unicodedata.normalize("NFKC", chr(code)).casefold()))
        return self[code]


_LETTERS = _Letters()


class Words:
    """Raises QuestionError if there are none, or too many."""

    def __init__(self, text: str) -> None:
        self.text = unicodedata.normalize("NFC", text.strip().encode(errors="replace").decode())
        if len(self.text) > LONGEST or not _letters(self.text):
            raise QuestionError(note("Give some words, in {limit:,} characters at most.", limit=LONGEST))
        self.are_few = len(words(self.text)) < LONG_ANSWER
        self._each = list(dict.fromkeys(re.findall(r"[^\W_]+", _bare(self.text))))

    def stand_in(self, text: str) -> bool:
        return any(self._spans([text]))

    def are_meant_by(self, text: str) -> bool:
        """As an evaluation judges a reply: "3" is "three", and most of a long answer's words will do."""
        return holds(text, self.text, len(text))

    def places_in(self, passages: Sequence[Passage]) -> Iterator[Place]:
        """The passages follow one another in a document."""
        for spans in self._spans([each["text"] for each in passages]):
            yield [Piece(passages[at], span) for at, span in spans.items()]

    def lacking_in(self, text: str) -> list[str]:
        """A quick test, in which their order does not count."""
        letters = _letters(text)
        return [each for each in self._each if _letters(each) not in letters]

    def share_in(self, text: str) -> float:
        return 1 - len("".join(self.lacking_in(text))) / max(len("".join(self._each)), 1)

    def part_read_in(self, document: str) -> "Words | None":
        """The longest run of its lines, if all the others are page numbers or stand elsewhere in the document.

        A paste from a PDF takes page numbers and running heads along, and may have its lines in another order.
        """
        letters, runs = _letters(_bare(document)), [""]
        for line in (each for each in _bare(self.text).splitlines() if not _PAGE_NUMBER.fullmatch(each)):
            if _letters(line) not in letters:
                return None
            if _letters(runs[-1] + line) not in letters:
                runs.append("")
            runs[-1] += f"{line}\n"
        longest = max(runs, key=len)
        return Words(longest) if len(_letters(longest)) >= max(_TELLING, len(_letters(self.text)) / 2) else None

    def _spans(self, texts: list[str]) -> Iterator[dict[int, Span]]:
        """By the position of the text. They are sought as they were read, and then as the file shows them."""
        yield from _matches(self.text, texts)
        bare = _bare(self.text), list(map(_bare, texts))
        if bare != (self.text, texts):
            yield from _matches(*bare)


def _letters(text: str) -> str:
    return text.translate(_LETTERS)


def _bare(text: str) -> str:
    """Blanks what Glassrag adds: a row's column names, a link's address, a citation's number."""
    for added in (_MARK_OR_ADDRESS, _COLUMN_NAME):
        text = added.sub(lambda found: " " * len(found[0]), text)
    return text


def _matches(wanted: str, texts: list[str]) -> Iterator[dict[int, Span]]:
    needle, folded = _letters(wanted), list(map(_letters, texts))
    starts = [0, *accumulate(map(len, folded))]
    for found in re.finditer(re.escape(needle), "".join(folded)) if needle else ():
        first, last = (bisect_right(starts, at) - 1 for at in (found.start(), found.end() - 1))
        spans = {
            at: _unfolded(texts[at], max(found.start() - starts[at], 0), min(found.end(), starts[at + 1]) - starts[at])
            for at in range(first, last + 1)
            if folded[at]
        }
        matched = " ".join(texts[at][start:end] for at, (start, end) in spans.items())
        if _is_the_same(wanted, texts[first][: spans[first][0]][-2:], matched, texts[last][spans[last][1] :][:_UNIT]):
            yield spans


def _unfolded(text: str, start: int, end: int) -> Span:
    ends = list(accumulate(len(_LETTERS[ord(each)]) for each in text))
    return bisect_right(ends, start), bisect_right(ends, end - 1) + 1


def _is_the_same(wanted: str, before: str, matched: str, after: str) -> bool:
    """The letters agree. A number must be the same number too, and a few letters whole words."""
    if matched[0].isdigit() and re.search(r"\d[.,]?\Z", before):
        return False
    if matched[-1].isdigit() and re.match(r"[.,]?\d", after):
        return False
    if len({tuple(_JOINT.findall(unicodedata.normalize("NFKC", each))) for each in (wanted, matched)}) > 1:
        return False
    if (length := len(_letters(wanted))) >= _TELLING:
        return True
    edges = (before[-1:] + matched[0], matched[-1] + after[:1])
    if any(len(_LETTER.findall(edge)) == 2 for edge in edges):
        return False
    is_spaced_alike = length >= _MAY_BE_SPACED or len(matched.split()) <= len(wanted.split())
    return is_spaced_alike and not is_contradicted(before + matched + after, wanted)
