"""Puts a checked answer together again: its lists and tables as they were, with citations and marked gaps."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from pipeline.answers.checks.evidence import Evidence
from pipeline.answers.checks.support import Support, why
from pipeline.answers.claims import Claim, Line, cells
from pipeline.language.citation_marks import replace_citations
from pipeline.language.passages import cite
from pipeline.notes import Language, note, say
from pipeline.records import Answer, Passage

_LONGEST_GAP = 80  # characters; sentences this close together are one quotation

Span = tuple[int, int, int]  # a passage's number, and where in it


class CheckedLine(NamedTuple):
    line: Line
    supports: list[Support]


def reassembled(checked: Sequence[CheckedLine], passages: Sequence[Passage], language: Language) -> Answer:
    """Items start with "- " or "1. ", and tables are in pipes. Citations are numbered in order of first use."""
    numbers: dict[Span, int] = {}
    shown: list[str] = []
    columns = 0
    for line, supports in checked:
        if line.kind == "header":
            columns = len(cells(line.written))
            names = _gap_row(supports[0], columns, language) if supports[0].fault else _row(cells(line.written))
            shown += [names, _row(["---"] * columns)]
        elif line.kind == "blank":
            shown += [] if line.written.strip() else [""]
        elif line.kind == "row" and supports[0].fault:
            shown.append(_gap_row(supports[0], columns, language))
        elif line.kind == "row":
            *values, last = cells(line.written)
            shown.append(_row([*values, (last + _marks(supports[0].evidence, numbers)).strip()]))
        else:
            is_title = line.kind == "heading" and not line.claims[0].cited
            sentences = (
                _gap(support, language)
                if support.fault
                else _with_marks(claim, () if is_title else support.evidence, numbers)
                for claim, support in zip(line.claims, supports, strict=True)
            )
            shown.append(line.marker + " ".join(text for text, _ in groupby(sentences)))
    cited = [(passages[number - 1], start, end) for number, start, end in numbers]
    citations = [cite(passage, passage["text"][a:b]) for passage, a, b in cited]
    return Answer(response=re.sub(r"\n{3,}", "\n\n", "\n".join(shown)).strip(), citations=citations)


def _gap(support: Support, language: Language) -> str:
    return say(note("(Withheld: {why}.)", why=why(support)), language)


def _gap_row(support: Support, columns: int, language: Language) -> str:
    return _row([_gap(support, language), *[""] * (columns - 1)])


def _row(values: list[str]) -> str:
    return f"| {' | '.join(values)} |"


def _with_marks(claim: Claim, evidence: Evidence, numbers: dict[Span, int]) -> str:
    """A mark that the sentence reads out stands for the evidence in its passage. The rest is cited at the end."""
    rest = set(evidence)

    def in_place(passage: int) -> str:
        meant = tuple(each for each in evidence if each.number == passage) or evidence
        rest.difference_update(meant)
        return _marks(meant, numbers).lstrip()

    text = replace_citations(claim.text, in_place) if claim.speaks_a_mark else claim.text
    return text + _marks(tuple(sorted(rest)), numbers)


def _marks(evidence: Evidence, numbers: dict[Span, int]) -> str:
    return "".join(f" [{numbers.setdefault(span, len(numbers) + 1)}]" for span in _spans(evidence))


def _spans(evidence: Evidence) -> Iterator[Span]:
    for number, sentences in groupby(evidence, lambda sentence: sentence.number):
        first, *rest = sentences
        start, end = first.start, first.end
        for sentence in rest:
            if sentence.start - end > _LONGEST_GAP:
                yield number, start, end
                start = sentence.start
            end = sentence.end
        yield number, start, end
