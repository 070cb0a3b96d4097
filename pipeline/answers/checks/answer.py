"""Checks every claim of an answer, each with what the lines around it tell."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from pipeline.answers.checks import exact
from pipeline.answers.checks.evidence import Sentence
from pipeline.answers.checks.support import Checker, Support
from pipeline.answers.claims import Claim, Line, admits_a_gap, is_one_clause, says_no_answer


def check_lines(lines: Sequence[Line], checker: Checker) -> Iterator[list[Support]]:
    """What each claim of each line rests on. Lazy, so that the caller can stop once the direct answer fails."""
    claims = [claim for line in lines for claim in line.claims]
    index = 0
    for line in lines:
        supports = []
        for claim in line.claims:
            if line.kind == "header":
                support = _of_header(claim, checker)
            else:
                support = _without_evidence(claim, index, checker) or _by_evidence(
                    claim, _cited(claims, index), checker
                )
            if support.fault == "name" and line.kind == "heading":  # where every word may have a capital
                support = replace(support, fault=None, detail="")
            if support.fault in ("contradicted", "denial") and claim.text.endswith(":"):
                support = _with_first_item(claims, index, checker) or support
            if index == 0 and not support.fault and _is_wrong_reply(claim, support, checker):
                support = replace(support, fault="wrong reply")
            supports.append(support)
            index += 1
        yield supports


def _cited(claims: list[Claim], index: int) -> tuple[int, ...]:
    """Writers often cite once for several sentences, so an uncited one takes its neighbour's passages."""
    return next((each.cited for each in [*claims[index:], *reversed(claims[:index])] if each.cited), ())


def _of_header(claim: Claim, checker: Checker) -> Support:
    """A column's name is judged with each cell under it, so here only its figures are."""
    given = f"{checker.question}\n{checker.sources.whole}"
    if code := exact.missing_code(claim.text, given):
        return Support(fault="code", detail=code)
    for number in exact.missing_numbers(claim.text, given):
        if number.value != 1:
            return Support(fault="number", detail=claim.text[number.start : number.end])
    return Support()


def _without_evidence(claim: Claim, index: int, checker: Checker) -> Support | None:
    """What can be decided without reading any evidence."""
    passages = checker.sources.passages
    if unknown := [number for number in claim.cited if not 1 <= number <= len(passages)]:
        return Support(fault="citation", detail=str(unknown[0]))
    is_gap = admits_a_gap(claim.text) and not claim.cited  # "No information is shared [1]" is a claim like any other
    if not claim.meaning or says_no_answer(claim.text) or (index == 0 and is_gap):
        return Support(fault="empty")
    if is_gap and is_one_clause(claim.text) and not exact.missing_numbers(claim.text, checker.question):
        return Support()
    is_own_count = claim.step is None or claim.step <= index + 1
    if not is_own_count and not any(re.search(rf"(?<!\d){claim.step}[.)]", each["text"]) for each in passages):
        return Support(fault="number", detail=str(claim.step))
    return None


def _by_evidence(claim: Claim, cited: tuple[int, ...], checker: Checker) -> Support:
    if claim.lead_in and claim.is_fragment and not claim.text.endswith("."):
        return _in_any_passage(f"{claim.lead_in} {claim.meaning}", cited, checker)
    evidence: set[Sentence] = set()
    for part in claim.parts or [claim.meaning]:
        support = _in_any_passage(part, cited, checker)
        if support.fault:
            return support
        evidence.update(support.evidence)
    if claim.lead_in:
        in_its_list = _in_any_passage(f"{claim.lead_in} {claim.meaning}", cited, checker)
        # A phrase says only what its lead-in makes of it. A whole sentence must just not be turned round by it.
        if not claim.text.endswith(".") or in_its_list.fault in ("contradicted", "denial"):
            return in_its_list
    return replace(support, evidence=tuple(sorted(evidence)))


def _with_first_item(claims: list[Claim], index: int, checker: Checker) -> Support | None:
    """Read alone, "It does not cover:" denies whatever the source says that it does cover."""
    item = next((each for each in claims[index + 1 : index + 2] if each.lead_in), None)
    if item is None:
        return None
    return _in_any_passage(f"{claims[index].meaning} {item.meaning}", _cited(claims, index), checker)


def _in_any_passage(claim: str, cited: tuple[int, ...], checker: Checker) -> Support:
    """A true sentence may have the wrong passage's number after it, and is then given the right one."""
    given = range(1, len(checker.sources.passages) + 1)
    support = checker.check(claim, cited or given)
    if support.fault in ("number", "code", "unsupported") and cited and set(cited) != set(given):
        elsewhere = checker.check(claim, given)
        return support if elsewhere.fault else elsewhere
    return support


def _is_wrong_reply(claim: Claim, support: Support, checker: Checker) -> bool:
    if not (checker.question and support.evidence):
        return False
    if claim.says_yes is not None:
        reply, other = ("Yes.", "No.") if claim.says_yes else ("No.", "Yes.")
        return checker.contradicts(reply, support.evidence, other)
    return claim.is_fragment and not claim.text.endswith(":") and checker.contradicts(claim.text, support.evidence)
