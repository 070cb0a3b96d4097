"""Holds each sentence of a draft against the passages. One that fails is withheld, and the rest stands."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from typing_extensions import TypedDict

from pipeline.answers.checks.answer import check_lines
from pipeline.answers.checks.evidence import Sources
from pipeline.answers.checks.layout import CheckedLine, reassembled
from pipeline.answers.checks.support import CERTAIN, Checker, Support, why
from pipeline.answers.claims import Claim, Line, opening, says_no_answer, split_into_lines
from pipeline.errors import ModelError
from pipeline.judging.grades import MODEL_DECLINED
from pipeline.llm.client import Draft
from pipeline.models.local import Models
from pipeline.notes import Language, Note, language_of, note, say
from pipeline.records import Answer, Passage
from pipeline.scripts import is_korean

CUT_OFF = note("The reply was cut off here, so it may be incomplete. Open its sources for the rest.")


class SentenceCheck(TypedDict):
    """`cited` counts the draft's passages. `support` is the probability of entailment, where the model was asked."""

    sentence: str
    cited: list[int]
    support: float | None
    problem: str | None


class Review(TypedDict):
    """`answer` is set where the draft is accepted, and itself says where a sentence was withheld, and why.

    Otherwise quote instead, with `note` as a line under the quotation. `reason` and `checks` repeat the
    draft's words, and so may hold document text. All are in the question's language.
    """

    reason: str
    note: str
    checks: list[SentenceCheck]
    answer: Answer | None


def review_draft(query: str, draft: Draft, models: Models, summarising: bool = False) -> Review:
    """A summary has no direct answer, so its first sentence is withheld like any other."""
    language = language_of(query)
    if problem := draft["problem"]:
        line = note("This is quoted, since no answer could be written. {problem}", problem=problem)
        return _rejected(problem, language, line=line)
    if draft["declined"] and not only_seems_to_decline(draft, models):
        line = note("This is quoted. The language model found no answer in it, so read it with care.")
        return _rejected(MODEL_DECLINED, language, line=line)
    lines = split_into_lines(draft["text"])
    if draft["call"] and draft["call"]["cut_short"]:
        lines = _without_last_claim(lines)
    if fault := _fault_of_the_whole(query, [claim for line in lines for claim in line.claims]):
        return _rejected(fault, language)
    try:
        return _reviewed(lines, "" if summarising else query, draft["passages"], models, language)
    except ModelError as error:
        line = note("This is quoted, since the written answer could not be checked. {problem}", problem=error.message)
        return _rejected(error.message, language, line=line)


def only_seems_to_decline(draft: Draft, models: Models) -> bool:
    """Whether an opening such as "No information is shared [1]" is just what its passage says."""
    first = None if says_no_answer(draft["text"]) else opening(draft["text"])
    if not (first and first.cited):
        return False
    checker = Checker("", Sources(draft["passages"], models.embedder), models.entailment)
    try:
        support = checker.check(first.meaning, first.cited)
    except ModelError:
        return False
    return not support.fault and (support.entailed is None or support.entailed > CERTAIN)


def checked_lines(
    question: str, lines: Sequence[Line], passages: Sequence[Passage], models: Models
) -> Iterator[CheckedLine]:
    """Raises ModelError."""
    checker = Checker(question, Sources(passages, models.embedder), models.entailment)
    return map(CheckedLine, lines, check_lines(lines, checker))


def _reviewed(lines: list[Line], question: str, passages: list[Passage], models: Models, language: Language) -> Review:
    checked: list[CheckedLine] = []
    checks: list[SentenceCheck] = []
    is_answered = not question
    for each in checked_lines(question, lines, passages, models):
        checked.append(each)
        pairs = list(zip(each.line.claims, each.supports, strict=True))
        checks += [_as_check(claim, support, language) for claim, support in pairs]
        for claim, support in pairs:
            if is_answered or each.line.kind in ("heading", "header"):
                break
            is_answered = not claim.text.endswith(":")  # after a lead-in, the direct answer is still to come
            if support.fault and (is_answered or support.fault != "unsupported"):
                reason = note("The direct answer failed its check: {why}.", why=why(support, in_full=True))
                return _rejected(reason, language, checks)
    answer = reassembled(checked, passages, language)
    if not answer["citations"]:
        first = next((check["problem"] for check in checks if check["problem"]), why(Support(fault="empty")))
        return _rejected(note("No sentence of the written answer is supported: {why}.", why=first), language, checks)
    if withheld := sum(bool(check["problem"]) for check in checks):
        reason = note(
            "Withheld {count} of {total} sentences. The rest are supported.", count=withheld, total=len(checks)
        )
    else:
        reason = note("Each sentence is supported by the words that it cites.")
    return Review(reason=say(reason, language), note="", checks=checks, answer=answer)


def _as_check(claim: Claim, support: Support, language: Language) -> SentenceCheck:
    used = [] if support.fault else [sentence.number for sentence in support.evidence]
    return SentenceCheck(
        sentence=claim.text,
        cited=list(dict.fromkeys(used or claim.cited)),
        support=support.entailed,
        problem=say(why(support, in_full=True), language) if support.fault else None,
    )


def _rejected(
    reason: Note | str, language: Language, checks: Sequence[SentenceCheck] = (), line: Note | None = None
) -> Review:
    line = line or note("This is quoted, since the written answer did not pass its check against the sources.")
    return Review(reason=say(reason, language), note=say(line, language), checks=list(checks), answer=None)


def _without_last_claim(lines: list[Line]) -> list[Line]:
    last = max((index for index, line in enumerate(lines) if line.claims), default=None)
    if last is None:
        return []
    finished = lines[last].claims[:-1]
    return [*lines[:last], replace(lines[last], claims=finished)] if finished else lines[:last]


def _fault_of_the_whole(query: str, claims: list[Claim]) -> Note | None:
    if not any(claim.cited for claim in claims):
        return note("The written answer has no finished sentence that cites a passage.")
    said = " ".join(claim.text for claim in claims)
    # A bare name or figure is in no language.
    words = [word for word in said.split() if word[0].isalpha() and not word[0].isupper()]
    if len(words) > 1 and is_korean(query) != is_korean(said):
        return note("The written answer is not in the question's language.")
    return None
