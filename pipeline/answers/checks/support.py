"""Decides whether one claim follows from the passages: exactly for its figures, and by entailment for its meaning."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Literal

from pipeline.answers.checks import exact
from pipeline.answers.checks.evidence import Evidence, Sources
from pipeline.models.entailment import Entailment

# The probability of entailment that each look at the evidence needs. The model calls many a fair paraphrase
# "not said", so the first needs little. Each further one is another chance for a false claim, and needs more.
LEAST_ENTAILED = (0.1, 0.35, 0.7, 0.7)
LEAST_IN_OTHER_WORDS = 0.4
LEAST_WITH_AN_IMPLIED_NUMBER = 0.6
MOST_CONTRADICTED = 0.5
CERTAIN = 0.9

# For the second look. Without it, the model finds no support for a sentence's "also" or "according to the documents".
_FRAME = "In addition, the documents also say:"

Fault = Literal["citation", "number", "code", "contradicted", "unsupported", "wrong reply", "empty"]


@dataclass(frozen=True)
class Finding:
    """`detail` is the number or code at fault. `entailed` is None where the model was not asked."""

    evidence: Evidence = ()
    fault: Fault | None = None
    detail: str = ""
    entailed: float | None = None
    contradicted: float = 0.0


@dataclass(frozen=True)
class Checker:
    question: str
    sources: Sources
    model: Entailment

    def check(self, claim: str, numbers: Collection[int], before: str = "") -> Finding:
        """`before` is the answer's previous sentence, already checked, to which an "it" or a "this" may point."""
        failed: list[Finding] = []
        for look, evidence in enumerate(self.sources.candidates(claim, numbers)):
            if look > 1 and any(evidence == each.evidence for each in failed):
                continue
            least = CERTAIN if any(each.contradicted > CERTAIN for each in failed) else LEAST_ENTAILED[look]
            finding = self._against(claim, evidence, f"{before} {_FRAME} ".lstrip() if look == 1 else "", least)
            if not finding.fault:
                return finding
            failed.append(finding)
        return failed[0] if failed else Finding(fault="unsupported")

    def belies(self, reply: str, evidence: Evidence, other_reply: str = "") -> bool:
        """For a "Yes" or a "Six months", which says nothing until it is read after the question.

        With `other_reply`, that one must fit instead: some questions draw a contradiction whatever follows them.
        """
        asked = next(self.sources.candidates(self.question, {each.number for each in evidence}), ())
        text = self.sources.read(tuple(sorted({*evidence, *asked})))
        [judged] = self.model.judge([(text, f"{self.question} {exact.with_numbers_as_in(reply, text)}")])
        if judged.contradicted <= MOST_CONTRADICTED or not other_reply:
            return judged.contradicted > CERTAIN
        return self.model.judge([(text, f"{self.question} {other_reply}")])[0].entailed > MOST_CONTRADICTED

    def _against(self, claim: str, evidence: Evidence, opening: str, least: float) -> Finding:
        if len(evidence) == 1 and self.sources.stands_alone(evidence[0]) and claim.split() == evidence[0].text.split():
            return Finding(evidence)
        text, around = self.sources.read(evidence), self.sources.around(evidence)
        if code := exact.missing_code(claim, around):
            return Finding(evidence, "code", code)
        for number in exact.missing_numbers(claim, f"{self.sources.names(evidence)}\n{text}"):
            if not exact.may_be_implied(number, claim, around, self.question):
                return Finding(evidence, "number", claim[number.start : number.end])
            least = max(least, LEAST_WITH_AN_IMPLIED_NUMBER)
        is_lead_in = claim.endswith(":")  # "as follows" is in no source
        if not (is_lead_in or self.sources.has_the_words_of(claim, evidence)):
            least = max(least, LEAST_IN_OTHER_WORDS)
        [judged] = self.model.judge([(opening + text, exact.with_numbers_as_in(claim, text))])
        finding = Finding(evidence, entailed=judged.entailed, contradicted=judged.contradicted)
        if judged.contradicted > MOST_CONTRADICTED:
            return replace(finding, fault="contradicted")
        return finding if judged.entailed >= least else replace(finding, fault="unsupported")
