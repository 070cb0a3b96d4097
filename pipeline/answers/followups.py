"""Resolves a follow-up question from the chat, with no language model."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from pipeline.answers import subjects
from pipeline.answers.flag.gaps import CODE, Text, other_code, telling_words
from pipeline.answers.history import split_into_turns
from pipeline.answers.small_talk import kind_of_small_talk, without_pleasantries
from pipeline.language.sentences import sentences
from pipeline.language.words import content_stems
from pipeline.library.library import Library
from pipeline.models.local import Models
from pipeline.records import Message, Scope
from pipeline.search.ranking import in_context

_PASSAGES = 2
_ABOUT_AS_WELL = 2.0  # reranker logits
_ASIDES = re.compile(
    r"(?i)^(?:(?:so|btw|by the way|anyway|oops|sorry|well|actually|i meant?|i (?:want|would like) to know"
    r"|(?:are you saying|do you (?:mean|know))(?: that| if)?|(?:can|could) you tell me)[,.!]* +)+"
    r"|,? +(?:please|pls)(?=\W*$)"
)
_STANDS_ALONE = "The question stands on its own."


@dataclass(frozen=True)
class Resolution:
    query: str
    reason: str


def resolve_followup(
    query: str, history: Sequence[Message], library: Library, models: Models, scope: Scope | None = None
) -> Resolution:
    query = _question_in(query)
    previous, reply = _latest_turn(history)
    if whole := subjects.completed(query, previous, reply):
        return Resolution(whole, "Its wording points back, so it was completed from the previous question.")
    subject = subjects.subject_of(previous)
    if not subject or subjects.named_in(query) or content_stems(subject) & content_stems(query):
        return Resolution(query, _STANDS_ALONE)
    if _stays_on(subject, query, library, models, scope):
        return Resolution(subjects.with_subject(query, subject), "It names no subject, and the previous one fits.")
    return Resolution(query, _STANDS_ALONE)


def _question_in(message: str) -> str:
    """Without the remarks around it, where one sentence asks something and needs none of them."""
    message = without_pleasantries(message)
    asking = [each for each in sentences(message) if each.endswith("?")]
    stands_alone = len(asking) == 1 and len(telling_words(asking[0])) >= 2 and not subjects.points_back(asking[0])
    question = asking[0] if stands_alone and not CODE.search(message.replace(asking[0], "")) else message
    return bare if telling_words(bare := _ASIDES.sub("", question)) else question


def _latest_turn(history: Sequence[Message]) -> tuple[str, str]:
    """The latest question, itself completed from those before it, and the reply to it."""
    previous = reply = ""
    for first, *rest in split_into_turns(history):
        if first["role"] == "user" and not kind_of_small_talk(first["content"]):
            asked = _question_in(first["content"].strip())
            previous = subjects.completed(asked, previous, reply) or asked
            reply = " ".join(message["content"] for message in rest)
    return previous, reply


def _stays_on(subject: str, query: str, library: Library, models: Models, scope: Scope | None) -> bool:
    """Passages are scored against the query as typed, so that the old subject cannot win by itself."""

    def found_by(text: str) -> list[str]:
        hits = library.keyword_search(text, _PASSAGES, scope, expired=False)
        return [in_context(passage) for passage in library.passages(dict(hits))]

    alone = found_by(query)
    if alone and other_code(subject, Text(alone[0])) and len(telling_words(query)) <= 2:
        return True  # "What is the weight?" must not get another model's
    on_subject = [text for text in found_by(f"{subject} {query}") if _covers(text, subject) and _covers(text, query)]
    if not on_subject or on_subject[0] == alone[0]:
        return False
    scores = models.reranker.score(query, [alone[0], *on_subject])
    return max(scores[1:]) >= scores[0] - _ABOUT_AS_WELL


def _covers(text: str, wording: str) -> bool:
    asked, passage = telling_words(wording), Text(text)
    return 2 * sum(map(passage.holds, asked)) > len(asked)
