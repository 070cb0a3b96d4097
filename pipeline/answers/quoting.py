"""The default answer: the sources' own words, whole and in their order."""

from collections.abc import Sequence

from pipeline.answers.conflicts import differs, with_disagreements
from pipeline.answers.extent import quotations
from pipeline.answers.layout import Paragraph, laid_out
from pipeline.judging.grades import Finding, Grade, Sentence
from pipeline.language.passages import cite, spans_of
from pipeline.language.question import Question
from pipeline.language.terms import query_terms, terms
from pipeline.library.library import Library
from pipeline.notes import Language, note, say
from pipeline.records import Answer, Citation, Passage
from pipeline.search.places import Place, place_named

YOUR_CHOICE = note("This passage is your choice. The judge was not sure that it answers.")

ALSO_ANSWERS = 0.08  # the least odds of a further passage, as a share of the winner's
_UNLIKELY = 0.18
_ROOM = 1100  # characters, past which no further passage is added
_AT_A_GLANCE = 450
_NEEDED_CELL = 0.25
_NARROW_ROW = 200
_NEIGHBOURS = (3, 6)  # passages before and after


def quote_answer(
    parts: Sequence[Question], passages: Sequence[Passage], grade: Grade, library: Library, language: Language
) -> Answer:
    if grade.get("by_hand") and not grade["success"]:
        chosen = passages[grade["findings"][0]["passage"]]
        return laid_out(whole_of(chosen, library), say(YOUR_CHOICE, language))
    paragraphs: list[Paragraph] = []
    quoted: list[Citation] = []
    for part, question in enumerate(parts):
        findings = [each for each in grade["findings"] if each["part"] == part]
        if not findings:
            continue
        if grade["success"] and findings[0]["confidence"] < grade["threshold"]:
            paragraphs.append(say(note("I found no clear answer to this part: “{part}”", part=question.text), language))
            continue
        if (place := place_named(question.text)) and place.is_all_asked and (whole := _whole_place(place, passages)):
            paragraphs.append(whole)
            continue
        further = [each for each in findings[1:] if _adds(findings[0], each, passages)]
        new = _new(_quotations(question, [findings[0], *further], passages, library, _ROOM // len(parts)), quoted)
        paragraphs.append(new)
        quoted += new
    return with_disagreements(laid_out(*paragraphs), passages, grade, language)


def whole_of(passage: Passage, library: Library) -> list[Citation]:
    """All of a passage that the user chose, and the rest of any list that it opens or is part of."""
    if passage["row"]:
        return [cite(passage)]
    sentences = [Sentence(start=start, end=end, needed=1.0) for start, end in spans_of(passage)]
    finding = Finding(part=0, passage=0, confidence=1.0, sentences=sentences, direct=len(sentences) - 1, relation=None)
    return [
        cite(each["passage"], each["quote"]) for each in quotations(passage, finding, section_around(passage, library))
    ]


def _whole_place(place: Place, passages: Sequence[Passage]) -> list[Citation]:
    """In the best-ranked document that has such a place."""
    there = list(filter(place.holds, passages))
    return [cite(each) for each in sorted(there, key=lambda each: each["id"]) if each["source"] == there[0]["source"]]


def _quotations(
    question: str, findings: list[Finding], passages: Sequence[Passage], library: Library, room: int
) -> list[Citation]:
    """In the document's order, except that a long answer opens with the winner's section."""
    found: list[Citation] = []
    for finding in findings:
        passage = passages[finding["passage"]]
        if passage["row"]:
            own = _cells(question, passage, finding)
        else:
            own = _new(quotations(passage, finding, section_around(passage, library)), found)
        if not found or sum(len(each["quote"]) for each in found + own) <= room:
            found += [cite(each["passage"], each["quote"]) for each in own] if found else own
    is_short = sum(len(each["quote"]) for each in found) <= _AT_A_GLANCE and not found[0]["passage"]["row"]
    places = [each["source"] if is_short else _section(each["passage"]) for each in found]
    order = sorted(range(len(found)), key=lambda at: (places.index(places[at]), found[at]["passage"]["id"]))
    return [found[at] for at in order]


def section_around(passage: Passage, library: Library) -> list[Passage]:
    """The passage, among its unbroken neighbours under the same heading."""
    stored = library.passages_around(passage["id"], *_NEIGHBOURS) if passage["origin"] == "local" else {}
    alike = {at: each for at, each in stored.items() if _section(each) == _section(passage) and not each["row"]}
    first = last = 0
    while first - 1 in alike:
        first -= 1
    while last + 1 in alike:
        last += 1
    return [alike[at] if at else passage for at in range(first, last + 1)]


def _section(passage: Passage) -> tuple[str, str, int | None]:
    return passage["source"], passage["heading"], passage["id"] if passage["row"] else None


def _cells(question: str, row: Passage, finding: Finding) -> list[Citation]:
    """A narrow row is quoted whole. A wide one gives the cell that answers, and those that tell which row it is."""
    cells = [row["text"][each["start"] : each["end"]] for each in finding["sentences"]]
    direct, asked = finding["direct"], set(query_terms(question))
    if len(row["text"]) <= _NARROW_ROW:
        return [cite(row) | {"direct": cells[direct]}]
    naming = [at for at, cell in enumerate(cells) if len(cell) < 80 and asked & set(terms(cell.partition(": ")[2]))]
    needed = [at for at, each in enumerate(finding["sentences"]) if each["needed"] >= _NEEDED_CELL]
    opening = [at for at, cell in enumerate(cells[:2]) if len(cell) < 80]
    first, *rest = (cite(row, cells[at]) for at in dict.fromkeys([direct, *needed, *naming[:2], *opening]))
    return [first | {"direct": cells[direct]}, *rest]


def _new(citations: list[Citation], quoted: list[Citation]) -> list[Citation]:
    """A wider quotation of words that are there already is left out too, since it would repeat them."""
    return [
        each
        for each in citations
        if not any(each["quote"] in old["quote"] or old["quote"] in each["quote"] for old in quoted)
    ]


def _adds(winner: Finding, other: Finding, passages: Sequence[Passage]) -> bool:
    """An answer is not mixed with a source that differs, or that is less trusted or of another date."""
    first, second = passages[winner["passage"]], passages[other["passage"]]
    is_equal = (first["trust"], first["date"]) == (second["trust"], second["date"])
    is_close = _odds(other) >= ALSO_ANSWERS * _odds(winner) and other["confidence"] >= _UNLIKELY
    return is_close and is_equal and not (other["relation"] == "sibling" or differs(winner, other, passages))


def _odds(finding: Finding) -> float:
    return finding["confidence"] / max(1 - finding["confidence"], 1e-4)
