"""Picks sentences that stand for a whole document: one from each of a few stretches, from first to last."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from itertools import groupby
from typing import TypeVar

from pipeline.answers.summaries.abstract import is_summary_heading, own_summary
from pipeline.language.passages import cite, heading_of, without_addresses
from pipeline.language.sentences import sentences
from pipeline.language.terms import STOP_WORDS, terms
from pipeline.records import PATH_SEPARATOR, Citation, Passage

MOST_SENTENCES = 12
_AFTER_ITS_OWN = 5
_FEW_SENTENCES = 6  # of a document with few stretches
_SAMPLE_OF_A_STRETCH = 40  # passages; bounds the work on a long book
_BACK_MATTER = re.compile(
    r"(?i)[\d. ]*(?:references|bibliography|acknowledge?ments?|(?:table of )?contents|참고 ?문헌|목차)"
)

T = TypeVar("T")


def spread(items: Sequence[T], count: int) -> list[T]:
    """Evenly spaced, with the first and the last among them."""
    if len(items) <= count:
        return list(items)
    return [items[round(index * (len(items) - 1) / max(1, count - 1))] for index in range(count)]


def key_sentences(passages: list[Passage]) -> list[Citation]:
    """The document's own summary leads, and then fewer sentences stand for the rest."""
    if not (own := own_summary(passages)):
        return _picked(passages)
    told, cover = {each["passage"]["id"] for each in own}, own[0]["passage"]
    under = cover["heading"] if is_summary_heading(heading_of(cover)) else None
    rest = [each for each in passages if each["id"] not in told and not (under and each["heading"].startswith(under))]
    return own + spread(_picked(rest), _AFTER_ITS_OWN)


def _picked(passages: list[Passage]) -> list[Citation]:
    body = [each for each in passages if not _BACK_MATTER.fullmatch(heading_of(each))] or passages
    prose = [each for each in body if not each["row"] and any(map(_is_prose, _sentences(each)))]
    if 4 * len(prose) < len(body):  # mostly rows, slides or lists
        rows = [each for each in body if each["row"]]
        kept = {each["id"] for each in spread(rows, 3) + spread([each for each in body if not each["row"]], 9)}
        prose = [each for each in body if each["id"] in kept]
    else:  # a section that is only a list or a table still has its say
        kept, told = {each["id"] for each in prose}, {each["heading"] for each in prose}
        prose = [each for each in body if each["id"] in kept or (each["heading"] and each["heading"] not in told)]
    stretches = [spread(stretch, _SAMPLE_OF_A_STRETCH) for stretch in _stretches(prose)]
    counts = [Counter(term for each in stretch for term in terms(each["text"])) for stretch in stretches]
    holding = Counter(term for count in counts for term in count)
    chosen: dict[str, Citation] = {}
    for stretch, count in zip(stretches, counts, strict=True):
        weights = {term: math.log1p(n) * math.log1p(len(counts) / holding[term]) for term, n in count.items()}
        options = [
            (_weight(sentence, weights) * (1.5 if index == 0 else 1), sentence, passage)
            for passage in stretch
            for index, sentence in enumerate(_sentences(passage))
            if sentence not in chosen
        ]
        ranked = sorted(options, key=lambda option: (_is_prose(option[1]), option[0]), reverse=True)
        best = ranked[:1] + [each for each in ranked[1 : _FEW_SENTENCES // len(stretches)] if _is_prose(each[1])]
        chosen |= {each[1]: cite(each[2], each[1]) for each in options if each in best}
    return list(chosen.values())


def _stretches(passages: list[Passage]) -> list[list[Passage]]:
    """Sections where there is a fitting number of them. The opening and the close always stand alone."""
    sections = [list(section) for _, section in groupby(passages, key=lambda each: each["heading"])]
    if len(sections) < MOST_SENTENCES // 2:
        sections = [[passage] for passage in passages]
    if len(sections) <= MOST_SENTENCES:
        return sections
    middle, count = sections[1:-1], MOST_SENTENCES - 2
    runs = [middle[index * len(middle) // count : (index + 1) * len(middle) // count] for index in range(count)]
    return [sections[0], *([passage for section in run for passage in section] for run in runs), sections[-1]]


def _sentences(passage: Passage) -> list[str]:
    found = [passage["text"]] if passage["row"] else sentences(passage["text"])
    return [each for each in found if each not in passage["heading"].split(PATH_SEPARATOR)] or found


def _is_prose(sentence: str) -> bool:
    return len(sentence) >= 15 and bool(re.search(r"[.!。다][\"'”’)\]\d\[]*$", sentence[-20:]))


def _weight(sentence: str, weights: dict[str, float]) -> float:
    found = terms(without_addresses(sentence))
    leans_back = re.match(r"(?i)(?:it|he|she|they|these|those|however|but|also)\b|그러나|또한|그[는녀]", sentence)
    total = sum(weights.get(term, 0) for term in set(found) - STOP_WORDS)
    return total / (len(found) + 10) * (0.6 if leans_back else 1)
