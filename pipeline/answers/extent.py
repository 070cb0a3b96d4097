"""How far a quotation reaches: the judge's sentences, made whole by the document's structure."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import accumulate, groupby, zip_longest

from pipeline.judging.grades import Finding
from pipeline.language.passages import announces, is_lead_in, is_title, path_of, spans_of
from pipeline.readers.remarks import is_comment
from pipeline.records import Passage

# Chosen on held-out libraries. A sentence too many costs a moment; one too few can lose a rule's condition.
NEEDED = 0.07
SHORT_INTRODUCTION = 300  # characters
SHORT_REST = 400
ALL_NEEDED = 0.6
FURTHER = 400  # of a passage that is not the winner
SHORT_GAP = 160
LONGEST_LIST = 3000
_ITEM = re.compile(r"\s*(?:[•▪◦·*+–-]\s|\(?\d{1,2}[.)]\s|\(?[a-z가나다라마바사아자차카타파하][.)]\s|[①-⑳])")


@dataclass(frozen=True)
class Unit:
    """A sentence, or a whole row. Those of one paragraph, item or command share a `block`."""

    source: str
    place: tuple[int, int]  # its passage's id, and where it starts there
    end: int = field(compare=False)
    passage: Passage = field(compare=False)
    block: int = field(compare=False)
    is_item: bool = field(compare=False)

    @property
    def text(self) -> str:
        return self.passage["text"][self.place[1] : self.end]

    @property
    def is_heading(self) -> bool:
        return self.text in path_of(self.passage)


@dataclass(frozen=True)
class Extent:
    """In the document's order. `direct` answers most directly."""

    units: list[Unit]
    direct: Unit


def extent_of(passage: Passage, finding: Finding, section: Sequence[Passage], room: int) -> Extent:
    """`section` is the passage and its neighbours, in order, with any subsections.

    With `room`, in characters, a section that is asked for comes whole, or else in outline.
    """
    units = _units(section)
    first = next(at for at, unit in enumerate(units) if unit.passage["id"] == passage["id"])
    own = [at for at, unit in enumerate(units) if unit.passage["heading"] == passage["heading"]]
    direct, chosen = first, {first}
    if not passage["row"]:
        direct = first + finding["direct"]
        chosen = {first + at for at in _needed(finding, room)}
        chosen = _made_whole(units, chosen, direct) & set(own)
    if room and finding.get("section"):
        chosen = _filled(units, chosen, room, 0)
    elif room and _goes_on(units, chosen, passage):
        chosen = _filled(units, chosen, room, max(chosen))
    while is_title(units[direct].text, units[direct].passage) and direct + 1 in chosen:
        direct += 1
    told = {units[at].passage["heading"] for at in chosen if not units[at].is_heading}  # a reply shows these headings
    kept = [units[at] for at in sorted(chosen) if not (units[at].is_heading and units[at].passage["heading"] in told)]
    return Extent(kept, units[direct] if units[direct] in kept else kept[0])


def _units(section: Sequence[Passage]) -> list[Unit]:
    units: list[Unit] = []
    for passage in section:
        text, end = passage["text"], 0
        for start, stop in [(0, len(text))] if passage["row"] else spans_of(passage):
            if not units or "\n" in (text[end:start] if end else passage.get("gap") or "\n"):
                block, is_item = len(units), bool(_ITEM.match(text, start)) and not passage["row"]
            units.append(Unit(passage["source"], (passage["id"], start), end := stop, passage, block, is_item))
    return units


def _needed(finding: Finding, room: int) -> list[int]:
    """The direct sentence, and the likeliest others that there is room for."""
    sentences = finding["sentences"]
    likely = sorted(
        (at for at, each in enumerate(sentences) if each["needed"] >= NEEDED), key=lambda at: -sentences[at]["needed"]
    )
    likely = list(dict.fromkeys([finding["direct"], *likely]))
    lengths = accumulate(sentences[at]["end"] - sentences[at]["start"] for at in likely)
    return [at for at, length in zip(likely, lengths, strict=True) if length <= (room or FURTHER) or at == likely[0]]


def _length(units: list[Unit], chosen: Sequence[int] | set[int]) -> int:
    return sum(len(units[at].text) + 1 for at in chosen)


def _made_whole(units: list[Unit], chosen: set[int], direct: int) -> set[int]:
    """A reviewer's comment comes whole, and so does what the last sentence announces."""
    comments = {units[at].block for at in chosen if is_comment(units[units[at].block].text)}
    chosen = chosen | {at for at, unit in enumerate(units) if unit.block in comments}
    chosen |= _announced(units, max(chosen), is_direct=max(chosen) == direct)
    chosen |= {at + 1 for at in chosen if at + 2 in chosen and len(units[at + 1].text) <= SHORT_GAP}
    return chosen | _whole_list(units, chosen)


def _announced(units: list[Unit], last: int, *, is_direct: bool) -> set[int]:
    """What a lead-in, a heading or a question promises: the block after it, and so on while that promises more."""
    added: set[int] = set()
    while last + 1 < len(units):
        unit, following = units[last], units[last + 1]
        opens_list = is_direct and not added and following.is_item and not unit.is_item
        if not (announces(unit.text, unit.passage) or opens_list):
            break
        added |= {at for at in range(last + 1, len(units)) if units[at].block == following.block}
        last = max(added)
    return added


def _whole_list(units: list[Unit], chosen: set[int]) -> set[int]:
    """A list that is quoted from its lead-in on, or at several items, is quoted to its end."""
    added: set[int] = set()
    for is_item, group in groupby(range(len(units)), key=lambda at: units[at].is_item):
        members = list(group)
        quoted, lead_in = {units[at].block for at in members if at in chosen}, members[0] - 1
        is_wanted = len(quoted) > 1 or (quoted and lead_in in chosen)
        if is_item and is_wanted and _length(units, members) <= LONGEST_LIST:
            added |= {*members, *_announced(units, members[-1], is_direct=False)}
        if is_item and quoted and lead_in >= 0 and is_lead_in(units[lead_in].text):
            added.add(lead_in)  # it may turn the item round: "We do not cover:"
    return added


def _goes_on(units: list[Unit], chosen: set[int], passage: Passage) -> bool:
    """The answer runs to the end of its passage, and the rest of the section completes it.

    So it does after a few words that announce subsections, before a short subsection such as a meeting's resolution,
    and where nearly every sentence is needed.
    """
    own = [at for at, unit in enumerate(units) if unit.passage["id"] == passage["id"] and not unit.is_heading]
    if passage["row"] or not own or not (rest := range(own[-1] + 1, len(units))):
        return False
    is_all_needed = own[-1] in chosen and len(own) > 2 and len(chosen & set(own)) >= ALL_NEEDED * len(own)
    if units[rest[0]].passage["heading"] == passage["heading"]:
        return is_all_needed and not units[max(chosen)].is_item  # a list has an end of its own
    return _length(units, rest) <= SHORT_REST or (own[-1] in chosen and _length(units, own) <= SHORT_INTRODUCTION)


def _filled(units: list[Unit], chosen: set[int], room: int, start: int) -> set[int]:
    """From `start` on, as room allows. Each subsection in turn gives its next sentence, so all of them are named."""
    depth = min(len(path_of(each.passage)) for each in units)
    parts = [
        list(group)
        for _, group in groupby(range(start, len(units)), key=lambda at: path_of(units[at].passage)[: depth + 1])
    ]
    chosen, full = set(chosen), set()
    room -= _length(units, chosen)
    for turn in zip_longest(*parts):
        for part, at in enumerate(turn):
            if at is None or at in chosen or part in full:
                continue
            if (units[at].is_heading and at == parts[part][0]) or len(units[at].text) < room:
                chosen.add(at)
                room -= len(units[at].text) + 1
            else:
                full.add(part)
    return chosen
