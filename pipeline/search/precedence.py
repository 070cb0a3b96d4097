"""Which of two sources counts for more: the more trusted, and then the newer."""

import re

from pipeline.records import Passage

# In log-odds
TRUST_STEP = 6.0  # more than ranking.ABOUT_EQUAL and DATE_STEP together, so that trust comes first
DATE_STEP = 3.0

_EDITION = re.compile(r" \(\d+\)(?=\.\w+\Z)|(?<!\d)(?:19|20)\d\d(?!\d)")  # a second upload's number, or a year
_TRUST_RANK = {"low": 0, "normal": 1, "high": 2}


def standing(passage: Passage) -> tuple[int, str]:
    """Sorts the more trusted, and then the newer, last."""
    return _TRUST_RANK[passage["trust"]], passage["date"] or ""


def are_versions(passage: Passage, other: Passage) -> bool:
    """Of two uploads under one name, or under names that differ only in a year."""
    names = {passage["source"], other["source"]}
    return len(names) > len({_EDITION.sub("", each) for each in names})


def one_overrules(passage: Passage, other: Passage) -> bool:
    """Whether either of the two is meant to count for more: by its trust, or by a date that is no mere file time."""
    is_dated = (passage.get("is_dated") and other.get("is_dated")) or are_versions(passage, other)
    return passage["trust"] != other["trust"] or bool(is_dated and passage["date"] != other["date"])


def is_preferred(passage: Passage, other: Passage) -> bool:
    """For its trust or its date."""
    pair = [passage, other]
    return sum(preference(passage, pair)) > sum(preference(other, pair))


def preference(passage: Passage, equals: list[Passage]) -> tuple[float, float]:
    """What trust and date add to a passage's score, among passages that answer about equally well."""
    trust = _TRUST_RANK[passage["trust"]] - min(_TRUST_RANK[each["trust"]] for each in equals)
    dates = sorted({each["date"] for each in equals if each["date"] and each["trust"] == passage["trust"]})
    if len(dates) < 2:
        return trust * TRUST_STEP, 0.0
    newness = dates.index(passage["date"]) / (len(dates) - 1) if passage["date"] else 0.5
    return trust * TRUST_STEP, round(newness * DATE_STEP, 3)
