"""Passages as a language model sees them: numbered, gathered into their sections, and cut to a budget of tokens."""

from collections.abc import Iterable, Sequence
from itertools import groupby

from pipeline.answers.prompts import as_data, wrapped
from pipeline.language.passages import section_of
from pipeline.llm.tokens import clip_to_tokens, estimate_tokens
from pipeline.records import PATH_SEPARATOR, Passage

_LONGEST_LABEL = 200  # characters
_LEAST_PASSAGE_TOKENS = 40
_GAP = "…"


def fitting(passages: Iterable[Passage], room: int) -> list[Passage]:
    """`passages` come best first. One that is too long gives way to shorter ones, unless it is the best."""
    kept: list[Passage] = []
    labelled = set()
    for passage in passages:
        frame = f"{_GAP}\n[{len(kept) + 1}00] \n"
        frame += "" if section_of(passage) in labelled else wrapped(_label(passage, with_standing=True))
        left = room - estimate_tokens(frame)
        if left < _LEAST_PASSAGE_TOKENS:
            break
        if (cost := estimate_tokens(as_data(passage["text"]))) <= left:
            kept.append(passage)
            labelled.add(section_of(passage))
            room = left - cost
        elif not kept:
            return [{**passage, "text": clip_to_tokens(passage["text"], left)}]
    return kept


def in_reading_order(passages: Sequence[Passage]) -> list[Passage]:
    """The best section first, and each in its document's order."""
    places = {section: place for place, section in enumerate(dict.fromkeys(map(section_of, passages)))}
    return sorted(passages, key=lambda each: (places[section_of(each)], each["id"]))


def shown(passages: Sequence[Passage]) -> str:
    """`[n]` is `passages[n - 1]`. Trust and date are told only where they differ."""
    with_standing = len({(each["trust"], each["date"]) for each in passages}) > 1
    sections = []
    for _, group in groupby(enumerate(passages, 1), key=lambda each: section_of(each[1])):
        numbered = list(group)
        lines, last = [_label(numbered[0][1], with_standing)], numbered[0][1]["id"]
        for number, passage in numbered:
            lines += [_GAP] * (passage["id"] > last + 1) + [f"[{number}] {as_data(passage['text'])}"]
            last = passage["id"]
        sections.append(wrapped("\n".join(lines)))
    return "".join(sections)


def _label(passage: Passage, with_standing: bool) -> str:
    names = dict.fromkeys(
        filter(None, (passage["source"], passage["title"], *passage["heading"].split(PATH_SEPARATOR)))
    )
    label = PATH_SEPARATOR.join(names)
    if len(label) > _LONGEST_LABEL:
        label = f"{label[: _LONGEST_LABEL // 4]}{_GAP}{label[-3 * _LONGEST_LABEL // 4 :]}"
    standing = f" ({passage['trust']} trust, {passage['date'] or 'undated'})"
    return as_data(label + standing * with_standing)
