"""Decides whether one claim follows from the passages: exactly for names and figures, and by entailment for meaning."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice
from typing import Literal

from pipeline.answers.checks import exact
from pipeline.answers.checks.evidence import Evidence, Sources
from pipeline.answers.checks.names import Names, is_translation
from pipeline.answers.claims import clauses_of
from pipeline.models.entailment import Entailment, Inference
from pipeline.notes import Note, note

# Probabilities of entailment, chosen with benchmarks/claims.py. The model calls many a fair paraphrase "not said",
# so the first look needs little. Each further one is another chance for a false claim, and needs more.
LEAST_AT_FIRST = 0.05
LEAST_LATER = 0.3
LEAST_IN_OTHER_WORDS = 0.4  # also with a number that the evidence only implies
CERTAIN = 0.9
_LIKELY = 0.5
_NEGLIGIBLE = 0.15  # of contradiction
_BETTER_DENIED = 4.5  # a true denial has at least so many times the odds of its opposite

_DENIAL = re.compile(
    r"(?i)(?:(?<=\bcan)(?:not|['’]t)|(?<=\bw)(?P<will>on['’]t)|n['’]t| not| never)\b(?=(?: be)? ?(?P<denied>\w{0,4}))"
)
_MOST_DENIALS = 3

Fault = Literal["citation", "number", "code", "name", "contradicted", "denial", "unsupported", "wrong reply", "empty"]


@dataclass(frozen=True)
class Support:
    """What a claim rests on, or why it fails.

    `detail` is the number, code or name at fault. `entailed` is None where the model was not asked.
    """

    evidence: Evidence = ()
    fault: Fault | None = None
    detail: str = ""
    entailed: float | None = None
    contradicted: float = 0.0


def why(support: Support, *, in_full: bool = False) -> Note:
    """Why it is withheld. Only the trace names a false number, code or name: in the answer it would be remembered."""
    reason = {
        "citation": note("it cites a passage that was not given"),
        "number": note("it has a number that the sources do not give"),
        "code": note("it has a code or address that the sources do not give"),
        "name": note("it has a name that the sources do not give"),
        "denial": note("it denies something that the sources do not deny"),
        "contradicted": note("the sources seem to say otherwise"),
        "unsupported": note("the sources do not support it"),
        "wrong reply": note("the sources answer the question differently"),
        "empty": note("it says nothing that can be checked"),
    }[support.fault or "unsupported"]
    return note("{why} ({detail})", why=reason, detail=support.detail) if in_full and support.detail else reason


@dataclass(frozen=True)
class Checker:
    question: str
    sources: Sources
    model: Entailment

    def check(self, claim: str, numbers: Collection[int]) -> Support:
        """The model often fails to put two facts together, so a claim also stands if each of its clauses does."""
        whole = self._best_look(claim, numbers)
        if whole.fault in ("contradicted", "unsupported") and len(clauses := clauses_of(claim)) > 1:
            whole = self._by_clauses(clauses, numbers, CERTAIN if whole.contradicted > CERTAIN else 0) or whole
        name = None if whole.fault else self._names.missing_from(claim)
        if name and not is_translation(claim, self.sources.around(whole.evidence)):
            return replace(whole, fault="name", detail=name)
        return whole

    def contradicts(self, reply: str, evidence: Evidence, other_reply: str = "") -> bool:
        """For a "Yes" or a "Six months", which says nothing until it is read after the question.

        With `other_reply`, that one must fit instead: some questions draw a contradiction whatever follows them.
        """
        asked = next(self.sources.candidates(self.question, {each.number for each in evidence}), ())
        text = self.sources.read(tuple(sorted({*evidence, *asked})))
        [judged] = self.model.judge([(text, f"{self.question} {exact.with_numbers_as_in(reply, text)}")])
        if judged.contradicted <= _LIKELY or not other_reply:
            return judged.contradicted > _LIKELY
        return self.model.judge([(text, f"{self.question} {other_reply}")])[0].entailed > _LIKELY

    @cached_property
    def _names(self) -> Names:
        return Names(f"{self.question}\n{self.sources.whole}")

    def _by_clauses(self, clauses: list[str], numbers: Collection[int], least: float) -> Support | None:
        found = []
        for clause in clauses:
            found.append(self._best_look(clause, numbers, least))
            if found[-1].fault:
                return None
        weakest = min(found, key=lambda each: each.entailed or 1)
        return replace(weakest, evidence=tuple(sorted({sentence for each in found for sentence in each.evidence})))

    def _best_look(self, claim: str, numbers: Collection[int], least: float = 0) -> Support:
        failed: list[Support] = []
        for evidence in self.sources.candidates(claim, numbers):
            if any(evidence == each.evidence for each in failed):
                continue
            support = self._against(claim, evidence, max(least, LEAST_LATER if failed else LEAST_AT_FIRST))
            if support.fault in (None, "denial"):
                return support
            failed.append(support)
            least = CERTAIN if support.contradicted > CERTAIN else least
        return failed[0] if failed else Support(fault="unsupported")

    def _against(self, claim: str, evidence: Evidence, least: float) -> Support:
        if len(evidence) == 1 and self.sources.stands_alone(evidence[0]) and claim.split() == evidence[0].text.split():
            return Support(evidence)
        text, around = self.sources.read(evidence), self.sources.around(evidence)
        if code := exact.missing_code(claim, around):
            return Support(evidence, "code", code)
        for number in (implied := exact.missing_numbers(claim, f"{self.sources.places(evidence)}\n{text}")):
            if not exact.may_be_implied(number, claim, around, self.question):
                return Support(evidence, "number", claim[number.start : number.end])
        if implied or not self.sources.has_the_words_of(claim, evidence):
            least = max(least, LEAST_IN_OTHER_WORDS)
        claim = exact.with_numbers_as_in(claim, text)
        [judged] = self.model.judge([(text, claim)])
        support = Support(evidence, entailed=judged.entailed, contradicted=judged.contradicted)
        if judged.contradicted > max(judged.entailed, _NEGLIGIBLE):
            return replace(support, fault="contradicted")
        if judged.entailed < least:
            return replace(support, fault="unsupported")
        opposites = self.model.judge([(text, each) for each in _without_a_denial(claim, text)])
        if any(_odds(judged) < _BETTER_DENIED * _odds(each) for each in opposites):
            return replace(support, fault="denial")
        return support


def _without_a_denial(claim: str, text: str) -> Iterator[str]:
    """The model can overlook a "not" in a long sentence. It shows, since the sentence then fits as well without it.

    One that the text has too, before the same word, needs no such test.
    """
    given = {each["denied"].lower() for each in _DENIAL.finditer(text)}
    own = (each for each in _DENIAL.finditer(claim) if each["denied"].lower() not in given)
    for denial in islice(own, _MOST_DENIALS):
        yield claim[: denial.start()] + ("ill" if denial["will"] else "") + claim[denial.end() :]


def _odds(inference: Inference) -> float:
    return (inference.entailed + 1e-6) / (inference.contradicted + 1e-6)
