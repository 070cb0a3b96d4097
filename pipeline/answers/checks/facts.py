"""Numbers, codes and names: each must stand in the cited passage, and be said there of the same thing."""

import re
from collections.abc import Iterable

from pipeline.answers.checks.evidence import Evidence
from pipeline.answers.checks.quantities import Quantity, units_named
from pipeline.answers.checks.statements import Statement
from pipeline.answers.checks.vocabulary import FRAMING, SYNONYMS, WEEKDAYS
from pipeline.language.words import Word
from pipeline.models.protocols import Embedder

_ASKS_FOR_A_NAME = re.compile(r"(?i)\b(?:who|whom|whose|where)\b|누구|누가|어디|어느|이름")
_POINTS_BACK = re.compile(r"(?i)\b(?:it|its|he|his|she|her|they|their|this|these|that|those)\b")


def invented_number(claim: Statement, evidence: Evidence) -> str | None:
    stated = evidence.quoted.quantities + evidence.labels.quantities
    for number in claim.quantities:
        agreeing = [each for each in stated if number.agrees_with(each)]
        if not any(each.unit == number.unit or _unit_is_implied(number, evidence) for each in agreeing):
            return f"the passage does not give “{claim.text[number.start : number.end]}”"
    return None


def changed_limit(claim: Statement, evidence: Evidence) -> str | None:
    """ "At least" for "up to", or "a year" for "a month"."""
    for clause in claim.clauses:
        own = [each for each in evidence.clauses if _share_a_number(clause, each)]
        if own and clause.bounds and all(each.bounds and each.bounds.isdisjoint(clause.bounds) for each in own):
            return "the passage sets the limit the other way"
        rates = set().union(*(each.rates for each in own)) or evidence.whole.rates | units_named(evidence.whole.text)
        if added := clause.rates - rates:
            return f"the passage does not say “per {min(added)}”"
    return None


def _share_a_number(first: Statement, second: Statement) -> bool:
    return any(one.agrees_with(other) for one in first.quantities for other in second.quantities)


def _unit_is_implied(number: Quantity, evidence: Evidence) -> bool:
    in_a_date = number.unit in ("year", "month of the year", "day") and (
        1000 <= number.value <= 2200 or any(1000 <= each.value <= 2200 for each in evidence.quoted.quantities)
    )
    return not number.unit or in_a_date or evidence.translated or number.unit in units_named(evidence.whole.text)


def invented_code(claim: Statement, evidence: Evidence) -> str | None:
    known = {_bare(code) for code in evidence.whole.codes}
    missing = next((code for code in claim.codes if _bare(code) not in known), None)
    return missing and f"the passage does not have “{missing}”"


def _bare(code: str) -> str:
    return re.sub(r"[-_]", "", code.casefold())


def invented_name(claim: Statement, evidence: Evidence, question: Statement) -> str | None:
    days = [day for day in WEEKDAYS if day in claim.text and WEEKDAYS[day] not in evidence.quoted.text]
    names = [day for day in days if day not in evidence.whole.text]
    asks_for_one = bool(_ASKS_FOR_A_NAME.search(question.text))
    for word in claim.names:
        # A capital at the start says nothing, so an ordinary word there is left to the check on wording.
        ordinary = word.start == 0 and (
            word.stem in FRAMING or word.stem in SYNONYMS or question.holds(word.stem) or not asks_for_one
        )
        in_korean = any(word.text == WEEKDAYS[day] for day in WEEKDAYS if day in evidence.quoted.text)
        if not (ordinary or in_korean or evidence.whole.holds(word.stem)):
            names.append(word.text)
    if names:
        return f"the passage does not name “{names[0]}”"
    if not evidence.translated:
        return None
    # A name that is spelled anew in Korean letters cannot be told from an invented one.
    left_out = any(word.start and not claim.holds(word.stem) for word in evidence.chosen[0].statement.names)
    respelled = left_out and any(not (word.text.isascii() or question.holds(word.stem)) for word in claim.actors)
    gives_one = any(not question.holds(word.stem) for word in claim.names)
    return "a name in translation cannot be checked" if respelled or (asks_for_one and not gives_one) else None


def misplaced_number(claim: Statement, evidence: Evidence, embedder: Embedder) -> str | None:
    """ "Children pay $20", where the passage says that adults pay $20 and children $8."""
    for clause in claim.clauses:
        for number in clause.quantities:
            own = [each for each in evidence.clauses if any(map(number.agrees_with, each.quantities))]
            if not own:
                continue
            stated = next(filter(number.agrees_with, own[0].quantities))
            others = (each for each in evidence.clauses if each not in own)
            rivals = [each for each in others if _competes(number, each, clause) or _competes(stated, each, clause)]
            if not evidence.translated:
                misplaced = _fits_a_rival(clause, own, rivals, set()) or _is_about_another(clause, own, evidence)
            elif misplaced := bool(rivals):
                said, *sources = embedder.embed_passages([_without_numbers(each) for each in (clause, *own, *rivals)])
                misplaced = max(range(len(sources)), key=lambda index: said @ sources[index]) >= len(own)
            if misplaced:
                return f"the passage gives “{clause.text[number.start : number.end]}” for something else"
    return None


def _is_about_another(clause: Statement, own: list[Statement], evidence: Evidence) -> bool:
    """ "The deposit is £950", where the passage gives £950 as the rent and names the deposit elsewhere."""
    about = [stem for stem in clause.telling if evidence.whole.holds(stem) and not evidence.labels.holds(stem)]
    sentences = [evidence.sentence_of(each) for each in own]
    return bool(about) and not any(_POINTS_BACK.search(each.text) or any(map(each.holds, about)) for each in sentences)


def _competes(number: Quantity, other: Statement, clause: Statement) -> bool:
    def kind(quantity: Quantity) -> str:
        if 1000 <= quantity.value <= 2200 and quantity.unit in ("", "year"):
            return "date"
        return "duration" if quantity.unit in ("minute", "hour", "day", "week", "month", "year") else quantity.unit

    unused = (each for each in other.quantities if not any(map(each.agrees_with, clause.quantities)))
    return any(kind(each) == kind(number) for each in unused)


def _without_numbers(statement: Statement) -> str:
    text = statement.text
    for number in reversed(statement.quantities):
        text = text[: number.start] + text[number.end :]
    return text


def misplaced_name(claim: Statement, evidence: Evidence) -> str | None:
    """ "Bob leads Heron", where the passage says that Ann leads Heron and Bob leads Kite."""
    for clause in claim.clauses:
        for name in clause.actors:
            own = [each for each in evidence.clauses if each.holds(name.stem)]
            if not own or any(all(map(each.holds, clause.telling)) for each in own):
                continue
            others = (each for each in evidence.clauses if each not in own)
            rivals = [each for each in others if any(not clause.holds(word.stem) for word in each.actors)]
            if _fits_a_rival(clause, own, rivals, {word.stem for word in clause.actors if _adjoins(word, name)}):
                return f"the passage says something else of “{name.text}”"
    return None


def _adjoins(word: Word, name: Word) -> bool:
    return word.start <= name.end + 1 and name.start <= word.end + 1


def _fits_a_rival(clause: Statement, own: list[Statement], rivals: Iterable[Statement], apart: set[str]) -> bool:
    """Whether the clause has more of what is particular to a rival than of what is particular to its own source."""

    def share(source: Statement, other: Statement) -> float:
        particular = [stem for stem in source.telling - apart if not other.holds(stem)]
        return sum(map(clause.holds, particular)) / len(particular) if particular else 0

    if any(all(map(each.holds, clause.telling)) for each in own):
        return False
    return any(all(share(rival, each) > share(each, rival) for each in own) for rival in rivals)
