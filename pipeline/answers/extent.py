"""How far a quotation reaches: the judge's sentences, made whole by the document's structure."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

from pipeline.answers.layout import BULLET
from pipeline.judging.grades import Finding
from pipeline.language.passages import cite, spans_of
from pipeline.records import PATH_SEPARATOR, Citation, Passage

NEEDED = 0.07  # a sentence too many costs a moment; one too few can lose a rule's condition
_SHORT_GAP = 160  # characters
_LONGEST_LIST = 3000
_ITEM = re.compile(r"\s*(?:[•▪◦·*–-]|\(?\d{1,2}[.)]|\(?[a-z가나다라마바사아자차카타파하][.)])\s")


@dataclass(frozen=True)
class _Unit:
    """A sentence. Those of one paragraph, item or command share a `block`."""

    passage: Passage
    start: int
    end: int
    block: int
    is_item: bool

    @property
    def text(self) -> str:
        return self.passage["text"][self.start : self.end]


def quotations(passage: Passage, finding: Finding, section: Sequence[Passage]) -> list[Citation]:
    """`section` is the passage and its neighbours under the same heading, in order."""
    units = _units(section)
    first = next(at for at, unit in enumerate(units) if unit.passage["id"] == passage["id"])
    direct = first + finding["direct"]
    chosen = {direct} | {first + at for at, each in enumerate(finding["sentences"]) if each["needed"] >= NEEDED}
    chosen |= _announced(units, max(chosen), is_direct=max(chosen) == direct)
    chosen |= {at + 1 for at in chosen if at + 2 in chosen and len(units[at + 1].text) <= _SHORT_GAP}
    chosen |= _whole_list(units, chosen)
    while _only_announces(units[direct]) and direct + 1 in chosen:
        direct += 1
    headings = passage["heading"].split(PATH_SEPARATOR)
    return _citations(units, {at for at in chosen if units[at].text not in headings} or chosen, units[direct])


def _units(section: Sequence[Passage]) -> list[_Unit]:
    units: list[_Unit] = []
    for passage in section:
        text, end = passage["text"], 0
        for start, stop in spans_of(passage):
            if not end or "\n" in text[end:start]:
                block, is_item = len(units), bool(_ITEM.match(text, start))
            units.append(_Unit(passage, start, end := stop, block, is_item))
    return units


def _only_announces(unit: _Unit) -> bool:
    """A heading, or an FAQ's question."""
    return unit.text.endswith(("?", "？")) or unit.text in unit.passage["heading"].split(PATH_SEPARATOR)


def _announced(units: list[_Unit], last: int, *, is_direct: bool) -> set[int]:
    """What a lead-in, a heading or a question promises: the block after it, and so on while that promises more."""
    added: set[int] = set()
    while last + 1 < len(units):
        unit, following = units[last], units[last + 1]
        opens_list = is_direct and not added and following.is_item and not unit.is_item
        if not (unit.text.endswith((":", "：")) or _only_announces(unit) or opens_list):
            break
        added |= {at for at in range(last + 1, len(units)) if units[at].block == following.block}
        last = max(added)
    return added


def _whole_list(units: list[_Unit], chosen: set[int]) -> set[int]:
    """A list that is quoted from its lead-in on, or at several items, is quoted to its end."""
    added: set[int] = set()
    for is_item, group in groupby(range(len(units)), key=lambda at: units[at].is_item):
        members = list(group)
        quoted, lead_in = {units[at].block for at in members if at in chosen}, members[0] - 1
        is_wanted = len(quoted) > 1 or (quoted and lead_in in chosen)
        if is_item and is_wanted and sum(len(units[at].text) for at in members) <= _LONGEST_LIST:
            added |= {*members, *_announced(units, members[-1], is_direct=False)}
            added |= {lead_in} if lead_in >= 0 and units[lead_in].text.endswith(":") else set()
    return added


def _citations(units: list[_Unit], chosen: set[int], direct: _Unit) -> list[Citation]:
    """One for each unbroken run within a passage."""
    citations = []
    for (is_chosen, _), group in groupby(enumerate(units), key=lambda each: (each[0] in chosen, each[1].passage["id"])):
        run = [unit for _, unit in group]
        if is_chosen:
            citations.append(cite(run[0].passage, _without_bullet(run[0].passage["text"][run[0].start : run[-1].end])))
            if direct in run:
                citations[-1]["direct"] = _without_bullet(direct.text)
    return citations


def _without_bullet(quote: str) -> str:
    """The readers put it there, so it is not one of the source's words."""
    return quote.removeprefix(BULLET).lstrip() or quote
