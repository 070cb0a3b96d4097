"""Shows, after an answer, another source that answers differently."""

import re
from collections.abc import Sequence
from itertools import groupby

from pipeline.answers.layout import Paragraph, laid_out, name_of, shown
from pipeline.judging.grades import Finding, Grade, direct_sentence
from pipeline.language.passages import cite
from pipeline.library.wording import TRUST
from pipeline.notes import Language, Note, note, say
from pipeline.records import Answer, Citation, Passage
from pipeline.search.precedence import is_preferred, one_overrules, standing

_SURE = 0.85
_NUMBER = re.compile(r"\d+(?:[.,]\d+)*")


def with_disagreements(
    answer: Answer | list[Paragraph], passages: Sequence[Passage], grade: Grade, language: Language
) -> Answer:
    """Quotations that are not yet laid out get their documents' names if another source follows them."""
    others = disagreements(passages, grade)
    answer = laid_out(*answer, named=bool(others)) if isinstance(answer, list) else answer
    response, citations = answer["response"], list(answer["citations"])
    for other in others:
        citations.append(other)
        introduction = say(_introduction(other["passage"], passages[grade["findings"][0]["passage"]]), language)
        response += f"\n\n{introduction} {shown(other['quote'])} [{len(citations)}]"
    return Answer(response=response, citations=citations)


def _introduction(other: Passage, winner: Passage) -> Note:
    if one_overrules(winner, other) and other["trust"] == winner["trust"] and is_preferred(winner, other):
        return note("Earlier, {source} said:", source=name_of(other))
    return note(
        "Another source may differ. {source} ({date}, {trust}) says:",
        source=other["source"],
        date=other["date"] or note("undated"),
        trust=TRUST[other["trust"]],
    )


def disagreements(passages: Sequence[Passage], grade: Grade) -> list[Citation]:
    """One at most for each part of the question."""
    found = []
    for _, (winner, *others) in groupby(grade["findings"], key=lambda each: each["part"]):
        if differing := [each for each in others if differs(winner, each, passages)]:
            rival = max(differing, key=lambda each: standing(passages[each["passage"]]))
            found.append(cite(passages[rival["passage"]], direct_sentence(rival, passages)))
    return found


def differs(winner: Finding, other: Finding, passages: Sequence[Passage]) -> bool:
    """Another source answers the same matter, and gives other numbers or has lost by trust or date."""
    first, second = passages[winner["passage"]], passages[other["passage"]]
    if other["relation"] != "rival" or (first["source"], first["date"]) == (second["source"], second["date"]):
        return False
    said, other_said = direct_sentence(winner, passages), direct_sentence(other, passages)
    numbers, other_numbers = set(_NUMBER.findall(said)), set(_NUMBER.findall(other_said))
    has_lost = one_overrules(first, second)
    if not numbers or not other_numbers:
        return has_lost and said != other_said
    is_doubtful = not has_lost and other["confidence"] < _SURE  # more likely a passage on something else
    return not (is_doubtful or numbers <= other_numbers or other_numbers <= numbers)
