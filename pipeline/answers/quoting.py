"""The default answer: the sources' own words, whole and in their order."""

from collections.abc import Sequence
from itertools import groupby

from pipeline.answers.conflicts import differs, with_disagreements
from pipeline.answers.extent import Extent, Unit, extent_of
from pipeline.answers.layout import BULLET, Paragraph, laid_out
from pipeline.judging.grades import Finding, Grade, Sentence
from pipeline.language.passages import cite, heading_of, path_of, section_of, spans_of
from pipeline.language.question import Question
from pipeline.language.terms import query_terms, terms
from pipeline.library.library import Library
from pipeline.notes import Language, note, say
from pipeline.records import Answer, Citation, Passage
from pipeline.search.places import Place, place_named
from pipeline.search.precedence import one_overrules

YOUR_CHOICE = note("This passage is your choice. The judge was not sure that it answers.")

# Chosen on held-out libraries.
ALSO_ANSWERS = 0.05  # the least odds of a further passage, as a share of the winner's
UNLIKELY = 0.15
AS_WELL = 0.2
CAME_CLOSE = 0.2
ROOM = 1130  # characters, past which only a list goes on
_NEEDED_CELL = 0.25
_NARROW_ROW = 200
_NEIGHBOURS = (16, 48)  # passages before and after


class _Quotations:
    """What is quoted so far, by section. The sections stay in the order in which they came, and nothing comes twice."""

    def __init__(self) -> None:
        self._sections: dict[object, set[Unit]] = {}
        self._cells: dict[Unit, list[Citation]] = {}
        self._direct: set[Unit] = set()

    def add(self, extent: Extent, cells: list[Citation], *, is_winner: bool = False) -> None:
        """`cells` stand for the extent's row, where that is too wide to quote whole."""
        section = extent.direct.source, extent.direct.passage["heading"]
        if cells and extent.direct not in self._units():
            self._cells[extent.direct] = cells
        self._sections.setdefault(section, set()).update(set(extent.units) - self._units())
        if is_winner:
            self._direct.add(extent.direct)

    def add_if_it_fits(self, extent: Extent, cells: list[Citation]) -> None:
        """The headings and citation numbers count too, roughly."""
        units = self._units() | set(() if cells else extent.units)
        quotes = [each["quote"] for each in [*cells, *(cell for row in self._cells.values() for cell in row)]]
        quotes += [each.text for each in units if each not in self._cells]
        headings = {heading_of(each.passage) for each in units}
        if sum(len(each) + 2 for each in [*quotes, *headings]) <= ROOM:
            self.add(extent, cells)

    def citations(self) -> list[Citation]:
        found: list[Citation] = []
        for units in self._sections.values():
            for run in _runs(sorted(units, key=lambda each: each.place)):
                first, *rest = self._cells.get(run[0]) or [_cited(run)]
                if direct := self._direct & set(run):
                    first.setdefault("direct", _without_bullet(direct.pop().text))
                found += [first, *rest]
        return found

    def _units(self) -> set[Unit]:
        return set().union(*self._sections.values())


def quote_answer(
    parts: Sequence[Question], passages: Sequence[Passage], grade: Grade, library: Library, language: Language
) -> Answer:
    if grade.get("by_hand") and not grade["success"]:
        return laid_out(whole_of(passages[grade["findings"][0]["passage"]], library), say(YOUR_CHOICE, language))
    places = [place for each in parts if (place := place_named(each.text)) and place.is_all_asked]
    if len(places) == len(parts) and all(wholes := [_whole_place(each, passages) for each in places]):
        return laid_out(*wholes)
    by_part = {part: list(findings) for part, findings in groupby(grade["findings"], key=lambda each: each["part"])}
    answered = _answered(by_part, passages, grade["threshold"])
    quoted = _Quotations()

    def quotation(finding: Finding, room: int = 0) -> tuple[Extent, list[Citation]]:
        passage = passages[finding["passage"]]
        section = section_around(passage, library, finding.get("section", 0) if room else 0)
        return extent_of(passage, finding, section, room), _cells(parts[finding["part"]], passage, finding)

    for winner, *_ in answered.values():
        quoted.add(*quotation(winner, ROOM // len(by_part)), is_winner=True)
    further = [each for winner, *others in answered.values() for each in others if _adds(winner, each, passages)]
    if answered == by_part:
        for finding in sorted(further, key=lambda each: -each["confidence"]):
            quoted.add_if_it_fits(*quotation(finding))
    for winner, *others in answered.values():
        if level := _shared_level(winner, [each for each in others if each in further], passages):
            quoted.add_if_it_fits(*quotation(winner | {"section": level}, ROOM - 100))
    paragraphs: list[Paragraph] = [quoted.citations()]
    for best, *_ in (findings for part, findings in by_part.items() if part not in answered):
        paragraphs.append(
            say(note("I found no clear answer to this part: “{part}”", part=parts[best["part"]].text), language)
        )
        if best["confidence"] >= CAME_CLOSE:
            closest = _Quotations()
            closest.add(*quotation(best))
            paragraphs += [say(note("This came closest:"), language), closest.citations()]
    return with_disagreements(paragraphs, passages, grade, language)


def _answered(
    by_part: dict[int, list[Finding]], passages: Sequence[Passage], threshold: float
) -> dict[int, list[Finding]]:
    """Half a question is hard to judge alone, so less is asked of one that the other half's section answers."""
    winners = [findings[0] for findings in by_part.values()]
    sure = {section_of(passages[each["passage"]]) for each in winners if each["confidence"] >= threshold}
    return {
        each["part"]: by_part[each["part"]]
        for each in winners
        if not sure
        or each["confidence"] >= (threshold / 2 if section_of(passages[each["passage"]]) in sure else threshold)
    }


def _shared_level(winner: Finding, others: list[Finding], passages: Sequence[Passage]) -> int:
    """Of a section whose rows or subsections answer alike, so that the rest of them belong to the answer; or 0."""
    passage = passages[winner["passage"]]
    level = len(path_of(passage)) - (not passage["row"])
    peers = [passages[each["passage"]] for each in others if _odds(each) >= AS_WELL * _odds(winner)]
    peers = [
        each for each in peers if each["source"] == passage["source"] and bool(each["row"]) == bool(passage["row"])
    ]
    peers = [each for each in peers if path_of(each)[:level] == path_of(passage)[:level]]
    count = len(peers) - 1 if passage["row"] else len({each["heading"] for each in peers} - {passage["heading"]})
    return max(level, 0) if count > 0 else 0


def whole_of(passage: Passage, library: Library) -> list[Citation]:
    """All of a passage that the user chose, and the rest of any list that it opens or is part of."""
    sentences = [Sentence(start=start, end=end, needed=1.0) for start, end in spans_of(passage)]
    finding = Finding(part=0, passage=0, confidence=1.0, sentences=sentences, direct=len(sentences) - 1, relation=None)
    quoted = _Quotations()
    quoted.add(extent_of(passage, finding, section_around(passage, library), ROOM), [])
    return quoted.citations()


def section_around(passage: Passage, library: Library, level: int = 0) -> list[Passage]:
    """The passage among its unbroken neighbours under the same heading, or that of this `level`, subsections too."""
    stored = library.passages_around(passage["id"], *_NEIGHBOURS) if passage["origin"] == "local" else {}
    path = path_of(passage)[: level or None]
    alike = {at: each for at, each in stored.items() if path_of(each)[: len(path) or None] == path}
    if not path:  # without a heading, nothing says that a table belongs to the text beside it
        alike = {at: each for at, each in alike.items() if not (each["row"] or passage["row"])}
    first = last = 0
    while first - 1 in alike:
        first -= 1
    while last + 1 in alike:
        last += 1
    if level and (-first == _NEIGHBOURS[0] or last == _NEIGHBOURS[1]):
        return section_around(passage, library)  # a part of a long chapter must not pass for the whole
    return [alike[at] if at else passage for at in range(first, last + 1)]


def _whole_place(place: Place, passages: Sequence[Passage]) -> list[Citation]:
    """In the best-ranked document that has such a place."""
    there = list(filter(place.holds, passages))
    return [cite(each) for each in sorted(there, key=lambda each: each["id"]) if each["source"] == there[0]["source"]]


def _runs(units: list[Unit]) -> list[list[Unit]]:
    """Each is unbroken, within one passage."""
    runs: list[list[Unit]] = []
    for unit in units:
        last = runs[-1][-1] if runs else None
        if last and last.place[0] == unit.place[0] and not unit.passage["text"][last.end : unit.place[1]].strip():
            runs[-1].append(unit)
        else:
            runs.append([unit])
    return runs


def _cited(run: list[Unit]) -> Citation:
    return cite(run[0].passage, _without_bullet(run[0].passage["text"][run[0].place[1] : run[-1].end]))


def _without_bullet(quote: str) -> str:
    """The readers put it there, so it is not one of the source's words."""
    return quote.removeprefix(BULLET).lstrip() or quote


def _cells(question: Question, row: Passage, finding: Finding) -> list[Citation]:
    """A narrow row is quoted whole. A wide one gives the cell that answers, and those that tell which row it is."""
    if not row["row"]:
        return []
    cells = [row["text"][each["start"] : each["end"]] for each in finding["sentences"]]
    direct, asked = finding["direct"], set(query_terms(question))
    if len(row["text"]) <= _NARROW_ROW:
        return [cite(row) | {"direct": cells[direct]}]
    naming = [at for at, cell in enumerate(cells) if len(cell) < 80 and asked & set(terms(cell.partition(": ")[2]))]
    needed = [at for at, each in enumerate(finding["sentences"]) if each["needed"] >= _NEEDED_CELL]
    opening = [at for at, cell in enumerate(cells[:2]) if len(cell) < 80]
    first, *rest = (cite(row, cells[at]) for at in dict.fromkeys([direct, *needed, *naming[:2], *opening]))
    return [first | {"direct": cells[direct]}, *rest]


def _adds(winner: Finding, other: Finding, passages: Sequence[Passage]) -> bool:
    """An answer is not mixed with a source that differs, or that says the same with less trust or earlier."""
    is_outranked = one_overrules(passages[winner["passage"]], passages[other["passage"]])
    is_close = _odds(other) >= ALSO_ANSWERS * _odds(winner) and other["confidence"] >= UNLIKELY
    return is_close and not (is_outranked or other["relation"] == "sibling" or differs(winner, other, passages))


def _odds(finding: Finding) -> float:
    return finding["confidence"] / max(1 - finding["confidence"], 1e-4)
