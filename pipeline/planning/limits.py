"""Which texts can be asked at all, and which histories can come with them."""

import unicodedata

from pipeline.errors import QuestionError
from pipeline.notes import Worded, note
from pipeline.records import Message

MAX_QUESTION_CHARS = 4000


def question_problem(query: str) -> Worded | None:
    if len(query) > MAX_QUESTION_CHARS:
        too_long = note(
            "The question is too long: {length:,} characters, and the limit is {limit:,}. "
            "Shorten it, or add the text as a document and ask about that.",
            length=len(query),
            limit=MAX_QUESTION_CHARS,
        )
        return Worded(too_long)
    if not query.strip():
        return Worded(note("The question is empty. Type what you would like to know."))
    if not any(character.isalnum() for character in query):
        return Worded(note("The question has no words in it. Type what you would like to know."))
    return None


def checked(query: str) -> str:
    """The question as it is stored and searched. Raises QuestionError."""
    if problem := question_problem(query):
        raise QuestionError(problem)
    whole = query.encode(errors="replace").decode()  # half a surrogate pair can be neither stored nor tokenised
    return unicodedata.normalize("NFC", whole.strip())  # macOS pastes Korean as separate letters


def as_history(given: object) -> list[Message] | None:
    """None unless it is a list of messages. Any other keys are dropped, so that nobody can make up a citation."""
    if not isinstance(given, list) or not all(
        isinstance(each, dict) and each.get("role") in ("user", "assistant") and isinstance(each.get("content"), str)
        for each in given
    ):
        return None
    return [Message(role=each["role"], content=each["content"].encode(errors="replace").decode()) for each in given]
