"""The words that differ between two versions of a clause, and whether they are amounts, dates or negations."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from rapidfuzz.distance import Indel

from pipeline.comparing.sentences import WORD, Sentence, plain
from pipeline.language.dates import MONTHS
from pipeline.language.quantities import quantities
from pipeline.language.sentences import Span
from pipeline.scripts import HANGUL

Concern = Literal["amount", "date", "negation"]

_CHANCE = 3  # bytes; fewer between two edits agree by chance
_ADDRESS = re.compile(r" ?\((?:https?://|mailto:)(?:[^\s()]|\([^\s()]*\))+\)")
_NUMBER = r"\d+(?:\.\d+)*"
_REFERENCE = re.compile(
    rf"(?:\b(?i:(?:sub)?(?:section|clause|paragraph)|article|chapter|part|item)s? |§§? ?){_NUMBER}(?:\(\w+\))*"
    rf"(?:(?:,? (?:and|or|to|through) |, |[-–]){_NUMBER}(?:\(\w+\))*)*|제 ?\d+ ?[편장절관조항호](?:의 ?\d+)?"
)
_REFERRED = re.compile(rf"\d+ ?[편장절관조](?:의 ?\d+)?|{_NUMBER}|(?<=\()\w+")
_MONTH = "(?:{})\\b\\.?".format("|".join(f"{name}|{name[:3]}" for name in MONTHS))
_DAY = r"\d{1,2}(?:st|nd|rd|th)?\b"
_DATE = re.compile(
    rf"\b(?:{_DAY} (?:of )?{_MONTH}(?:,? \d{{4}})?|{_MONTH} (?:\d{{4}}|{_DAY}(?:,? \d{{4}})?)|(?!May){_MONTH})"
    r"|(?<!\d)(?:\d{4}[-./] ?\d{1,2}[-./] ?\d{1,2}|\d{1,2}[-./]\d{1,2}[-./]\d{4}|\d\d[./]\d\d[./]\d\d"
    r"|\d{4}년(?: ?\d{1,2}월)?(?: ?\d{1,2}일)?|\d{1,2}월(?: ?\d{1,2}일)?)(?!\d)"
    r"|(?<![\d$€£₩.,])(?:19|20)\d\d(?![\d원%]|[.,]\d)"
)
_NEGATION = re.compile(
    r"(?i)\b(?:not|no(?!\.? ?\d)|never|none|neither|nor|cannot|without|non)\b|n['’]t\b"
    rf"|않|없|아니|아닌|아닙|못|불가|금지|(?<![{HANGUL}])안(?= ?[되된됩돼] ?| )"
)


class Edit(NamedTuple):
    """A stretch of the old text, and what stands there now. One of them may be empty."""

    old: Span
    new: Span


@dataclass(frozen=True)
class Text:
    """Sentences as they stand, with where each starts. `tokens` leave out the numbers that open paragraphs."""

    text: str
    starts: list[int]
    tokens: list[re.Match[str]]

    @classmethod
    def of(cls, sentences: Sequence[Sentence], *, with_addresses: bool = True) -> "Text":
        text = "".join(each.gap + each.text for each in sentences)[len(sentences[0].gap) if sentences else 0 :]
        read = text if with_addresses else _ADDRESS.sub(_blanked, text)
        starts: list[int] = []
        tokens: list[re.Match[str]] = []
        end = 0
        for sentence in sentences:
            starts.append(end + len(sentence.gap) if starts else 0)
            end = starts[-1] + len(sentence.text)
            tokens += WORD.finditer(read, starts[-1] + sentence.start, end)
        return cls(text, starts, tokens)

    def span(self, start: int, stop: int) -> Span:
        """Of these tokens."""
        if start < stop:
            return self.tokens[start].start(), self.tokens[stop - 1].end()
        at = self.tokens[start - 1].end() if start else 0
        return at, at


def has_address(sentences: Sequence[Sentence]) -> bool:
    return any(_ADDRESS.search(each.text) for each in sentences)


def edits_between(old: Text, new: Text) -> list[Edit]:
    before, after = ([plain(token[0]) for token in each.tokens] for each in (old, new))
    runs: list[list[int]] = []
    for each in (each for each in Indel.opcodes(before, after) if each.tag != "equal"):
        old_start, old_stop, new_start, new_stop = each.src_start, each.src_end, each.dest_start, each.dest_end
        if runs and len("".join(before[runs[-1][1] : old_start]).encode()) < _CHANCE:
            runs[-1][1::2] = old_stop, new_stop
        else:
            runs.append([old_start, old_stop, new_start, new_stop])
    edits = (Edit(old.span(*run[:2]), new.span(*run[2:])) for run in runs)
    return [each for each in edits if plain(old.text[slice(*each.old)]) != plain(new.text[slice(*each.new)])]


def follows_renumbering(edit: Edit, old: str, new: str, renumbered: set[tuple[str, str]]) -> bool:
    """Whether it only keeps a reference, such as "see section 5", pointing at the same clause."""
    before, after = _referred(old, edit.old), _referred(new, edit.new)
    if not before or len(before) != len(after) or before == after:
        return False
    return all(a == b or (a, b) in renumbered for a, b in zip(before, after, strict=True))


def marks_in(text: str, spans: Sequence[Span]) -> list[Span]:
    """What to highlight. Neighbours become one."""
    marks: list[Span] = []
    for start, end in (each for each in spans if each[0] < each[1]):
        if marks and not text[marks[-1][1] : start].strip():
            start = marks.pop()[0]
        marks.append((start, end))
    return marks


def concerns_of(old: str, new: str, edits: Sequence[Edit]) -> list[Concern]:
    before, after = Counter(_facts(old, [each.old for each in edits])), Counter(_facts(new, [x.new for x in edits]))
    return sorted({concern for concern, _ in (before - after) + (after - before)})


def _facts(text: str, spans: Sequence[Span]) -> Iterator[tuple[Concern, object]]:
    """Those that the edits touch. The numbers of dates, references and addresses are no amounts."""

    def is_touched(start: int, end: int) -> bool:
        return any(first <= end and start <= last for first, last in spans)

    for pattern in (_ADDRESS, _REFERENCE):
        text = pattern.sub(_blanked, text)
    yield from (("date", plain(each[0])) for each in _DATE.finditer(text) if is_touched(*each.span()))
    yield from (("negation", None) for each in _NEGATION.finditer(text) if is_touched(*each.span()))
    amounts = quantities(_DATE.sub(_blanked, text))
    counts = (each for each in amounts if each.unit or not text[: each.end].endswith(("rd", "th")))  # "third party"
    touched = (each for each in counts if is_touched(each.start, each.end))
    yield from (("amount", (place, each.value, each.unit)) for place, each in enumerate(touched))


def _blanked(found: re.Match[str]) -> str:
    """As long as the match, so that positions in the text still hold."""
    return " " * len(found[0])


def _referred(text: str, span: Span) -> list[str]:
    """The clause numbers in the reference that holds the span."""
    around = (each for each in _REFERENCE.finditer(text) if each.start() <= span[0] and span[1] <= each.end())
    return [plain(number) for each in around for number in _REFERRED.findall(each[0])]
