"""Holds each sentence of a draft against the passages that it cites. One failed sentence rejects the draft."""

from typing import TYPE_CHECKING, Literal

from typing_extensions import TypedDict

from pipeline.answers.checks import facts, wording
from pipeline.answers.checks.evidence import Evidence, find_evidence
from pipeline.answers.checks.statements import Statement
from pipeline.answers.checks.vocabulary import FRAMING
from pipeline.answers.claims import Claim, admits_a_gap, split_into_claims
from pipeline.answers.writing import Draft
from pipeline.language.scripts import in_language_of, is_korean
from pipeline.language.words import content_stems
from pipeline.models.protocols import Embedder, Reranker
from pipeline.records import Answer, Citation, Passage

if TYPE_CHECKING:
    from pipeline.models.local import Models

# Reranker logits, set on the cases in tests/answers/review_cases.py.
LEAST_SUPPORT = 0.0
LEAST_SUPPORT_IN_TRANSLATION = 2.0
LEAST_RELEVANCE = -3.0
_GAP_WORDS = content_stems("specify mention say give detail exact whether 언급 정보 확인")


class SentenceCheck(TypedDict):
    """`cited` counts the draft's passages. `support` is the reranker's logit, where the check got that far."""

    sentence: str
    cited: list[int]
    support: float | None
    problem: str | None


class Verdict(TypedDict):
    """`answer` is set where the draft is accepted. Where it is rejected, `note` is a line for the quoted answer.

    `reason` and `checks` repeat the draft's words, and so may hold document text.
    """

    outcome: Literal["accepted", "rejected", "declined"]
    reason: str
    note: str
    checks: list[SentenceCheck]
    answer: Answer | None


Supported = list[tuple[str, Evidence | None]]


def review_draft(query: str, draft: Draft, models: "Models", summarising: bool = False) -> Verdict:
    """A summary need not answer the query, only keep to its passages."""
    if draft["problem"]:
        note = in_language_of(
            query,
            f"This is quoted, since no answer could be written. {draft['problem']}",
            f"언어 모델이 답을 쓰지 못해 원문을 인용했습니다. {draft['problem']}",
        )
        return Verdict(outcome="rejected", reason=draft["problem"], note=note, checks=[], answer=None)
    if draft["declined"]:
        reason = "The language model says that the passages do not answer the question."
        return Verdict(outcome="declined", reason=reason, note="", checks=[], answer=None)
    claims = split_into_claims(draft["text"])
    if draft["call"] and draft["call"]["cut_short"]:
        claims = claims[:-1]
    if not any(claim.cited for claim in claims):
        return _rejected(query, "The written answer has no finished sentence that cites a passage.", [])
    if is_korean(query) != is_korean(" ".join(claim.text for claim in claims)) and _has_prose(claims):
        return _rejected(query, "The written answer is not in the question's language.", [])
    checks, supported = _check_all(Statement(query), claims, draft["passages"], models)
    for number, check in enumerate(checks, 1):
        if check["problem"]:
            return _rejected(query, f"Sentence {number} failed its check: {check['problem']}.", checks)
    if not summarising and not _is_relevant(query, supported, models.reranker):
        return _rejected(query, "The written answer is not about the question.", checks)
    reason = "Each sentence agrees with the passage that it cites."
    answer = _with_citations(supported, draft["passages"])
    return Verdict(outcome="accepted", reason=reason, note="", checks=checks, answer=answer)


def _rejected(query: str, reason: str, checks: list[SentenceCheck]) -> Verdict:
    note = in_language_of(
        query,
        "This is quoted, since the written answer did not pass its check against the sources.",
        "언어 모델이 쓴 답이 출처 대조를 통과하지 못해 원문을 인용했습니다.",
    )
    return Verdict(outcome="rejected", reason=reason, note=note, checks=checks, answer=None)


def _has_prose(claims: list[Claim]) -> bool:
    """A bare name or number is in no language."""
    return any(not word.text[0].isupper() for claim in claims for word in Statement(claim.text).words)


def _check_all(
    question: Statement, claims: list[Claim], passages: list[Passage], models: "Models"
) -> tuple[list[SentenceCheck], Supported]:
    checks: list[SentenceCheck] = []
    supported: Supported = []
    for index, claim in enumerate(claims):
        says_yes, rest = claim.yes_or_no
        statement = Statement(rest)
        # Writers often cite once for two sentences, so an uncited one is held to its neighbour's passage.
        cited = next(each.cited for each in [*claims[index:], *reversed(claims[:index])] if each.cited)
        check = SentenceCheck(sentence=claim.text, cited=list(cited), support=None, problem=None)
        checks.append(check)
        if unknown := [number for number in cited if not 1 <= number <= len(passages)]:
            check["problem"] = f"it cites [{unknown[0]}], and the last passage given was [{len(passages)}]"
        elif not statement.words and not statement.quantities:
            check["problem"] = "it says nothing that can be checked"
        elif index and _only_admits_a_gap(statement, question):
            supported.append((claim.text, None))
        else:
            evidence = find_evidence(statement, {number: passages[number - 1] for number in cited}, models.reranker)
            check["problem"] = _fault(statement, evidence, question, models.embedder)
            if not check["problem"] and says_yes is not None:
                check["problem"] = wording.wrong_yes_or_no(says_yes, statement, evidence, question)
            if not check["problem"]:
                check["support"], check["problem"] = _support(statement, evidence, models.reranker)
            supported.append((claim.text, evidence))
    return checks, supported


def _only_admits_a_gap(claim: Statement, question: Statement) -> bool:
    new = [stem for stem in claim.stems - FRAMING - _GAP_WORDS if not question.holds(stem)]
    return admits_a_gap(claim.text) and not new and not claim.quantities


def _fault(claim: Statement, evidence: Evidence, question: Statement, embedder: Embedder) -> str | None:
    return (
        facts.invented_code(claim, evidence)
        or facts.invented_number(claim, evidence)
        or facts.changed_limit(claim, evidence)
        or facts.invented_name(claim, evidence, question)
        or wording.changed_negation(claim, evidence)
        or wording.opposite_word(claim, evidence)
        or wording.new_words(claim, evidence, question)
        or facts.misplaced_number(claim, evidence, embedder)
        or facts.misplaced_name(claim, evidence)
    )


def _support(claim: Statement, evidence: Evidence, reranker: Reranker) -> tuple[float | None, str | None]:
    """The reranker judges whatever is not simply the words of one sentence of the passage."""
    if not evidence.translated and all(map(evidence.chosen[0].statement.holds, claim.telling)):
        return None, None
    support = float(reranker.score(claim.text, [f"{evidence.labels.text}\n{evidence.quoted.text}"])[0])
    least = LEAST_SUPPORT_IN_TRANSLATION if evidence.translated else LEAST_SUPPORT
    return support, None if support >= least else "the passage does not support it"


def _is_relevant(query: str, supported: Supported, reranker: Reranker) -> bool:
    """Stops a true but idle sentence, and a reply that obeyed an instruction in a passage."""
    said = " ".join(f"{text} {evidence.quoted.text if evidence else ''}" for text, evidence in supported)
    asked = Statement(query).telling
    return (
        2 * sum(map(Statement(said).holds, asked)) > len(asked) or reranker.score(query, [said])[0] >= LEAST_RELEVANCE
    )


def _with_citations(supported: Supported, passages: list[Passage]) -> Answer:
    """Numbers the citations in order of first use. A cited passage that lent nothing is left out."""
    numbers: dict[tuple[int, int, int], int] = {}
    sentences = []
    for text, evidence in supported:
        chosen = evidence.chosen if evidence else []
        marks = ""
        for number in dict.fromkeys(sentence.number for sentence in chosen):
            start = min(sentence.start for sentence in chosen if sentence.number == number)
            end = max(sentence.end for sentence in chosen if sentence.number == number)
            marks += f" [{numbers.setdefault((number, start, end), len(numbers) + 1)}]"
        sentences.append(text + marks)
    cited = [(passages[number - 1], start, end) for number, start, end in numbers]
    citations = [
        Citation(source=passage["source"], location=passage["location"], quote=passage["text"][a:b], passage=passage)
        for passage, a, b in cited
    ]
    return Answer(response=" ".join(sentences), citations=citations)
