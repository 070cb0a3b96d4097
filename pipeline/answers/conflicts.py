"""Shows, after an answer, another source that answers differently."""

import re
from collections.abc import Sequence
from itertools import groupby

from pipeline.answers.layout import shown
from pipeline.judging.grades import Finding, Grade
from pipeline.language.passages import cite
from pipeline.notes import Language, note, say
from pipeline.records import Answer, Citation, Passage

_SURE = 0.85
_NUMBER = re.compile(r"\d+(?:[.,]\d+)*")
_TRUST = {"high": note("high trust"), "normal": note("normal trust"), "low": note("low trust")}


def with_disagreements(answer: Answer, passages: Sequence[Passage], grade: Grade, language: Language) -> Answer:
    response, citations = answer["response"], list(answer["citations"])
    for other in disagreements(passages, grade):
        introduction = note(
            "Another source may differ. {source} ({date}, {trust}) says:",
            source=other["source"],
            date=other["passage"]["date"] or note("undated"),
            trust=_TRUST[other["passage"]["trust"]],
        )
        citations.append(other)
        response += f"\n\n{say(introduction, language)} {shown(other['quote'])} [{len(citations)}]"
    return Answer(response=response, citations=citations)


def disagreements(passages: Sequence[Passage], grade: Grade) -> list[Citation]:
    """One at most for each part of the question."""
    found = []
    for _, (winner, *others) in groupby(grade["findings"], key=lambda each: each["part"]):
        if rival := next((each for each in others if differs(winner, each, passages)), None):
            found.append(cite(passages[rival["passage"]], _direct(rival, passages)))
    return found


def differs(winner: Finding, other: Finding, passages: Sequence[Passage]) -> bool:
    """Another source answers the same matter, and gives other numbers or has lost by trust or date."""
    first, second = passages[winner["passage"]], passages[other["passage"]]
    if other["relation"] != "rival" or first["source"] == second["source"]:
        return False
    said, other_said = _direct(winner, passages), _direct(other, passages)
    numbers, other_numbers = set(_NUMBER.findall(said)), set(_NUMBER.findall(other_said))
    has_lost = (first["trust"], first["date"]) != (second["trust"], second["date"])
    if not numbers or not other_numbers:
        return has_lost and said != other_said
    is_doubtful = not has_lost and other["confidence"] < _SURE  # more likely a passage on something else
    return not (is_doubtful or numbers <= other_numbers or other_numbers <= numbers)


def _direct(finding: Finding, passages: Sequence[Passage]) -> str:
    sentence = finding["sentences"][finding["direct"]]
    return passages[finding["passage"]]["text"][sentence["start"] : sentence["end"]]
