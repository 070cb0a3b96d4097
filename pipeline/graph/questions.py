"""Which texts can be asked at all, and how a follow-up becomes a question that stands alone."""

import unicodedata

from pipeline.answers.followups import resolve_followup
from pipeline.answers.history import trim_history
from pipeline.answers.rewriting import rewrite_followup
from pipeline.errors import QuestionError
from pipeline.graph.disclosures import of_calls
from pipeline.graph.parts import Parts
from pipeline.graph.state import Update
from pipeline.language.scripts import in_language_of
from pipeline.models.llm import OnText
from pipeline.records import Message, Scope

MAX_QUESTION_CHARS = 4000


def question_problem(query: str) -> str | None:
    if len(query) > MAX_QUESTION_CHARS:
        return in_language_of(
            query[:MAX_QUESTION_CHARS],
            f"The question is too long: {len(query):,} characters, and the limit is {MAX_QUESTION_CHARS:,}. "
            "Shorten it, or add the text as a document and ask about that.",
            f"질문이 너무 깁니다. {len(query):,}자인데 한도는 {MAX_QUESTION_CHARS:,}자입니다. "
            "질문을 줄이거나, 긴 글은 문서로 추가한 뒤에 물어보세요.",
        )
    if not query.strip():
        return "The question is empty. Type what you would like to know."
    if not any(character.isalnum() for character in query):
        return "The question has no words in it. Type what you would like to know."
    return None


def checked(query: str) -> str:
    """The question as it is stored and searched. Raises QuestionError."""
    if problem := question_problem(query):
        raise QuestionError(problem)
    whole = query.encode(errors="replace").decode()  # half a surrogate pair can be neither stored nor tokenised
    return unicodedata.normalize("NFC", whole.strip())  # macOS pastes Korean as separate letters


def follow_up(query: str, history: list[Message], scope: Scope | None, parts: Parts, on_text: OnText) -> Update:
    """The question made to stand alone, and the history that was kept. Rules take over where no model helps."""
    trimmed = trim_history(history, parts.llm, on_text)
    messages, calls = trimmed["messages"], trimmed["calls"]
    question, resolution = None, ""
    if parts.llm is not None:
        rewrite = rewrite_followup(query, messages, parts.llm, trimmed["summary"], on_text)
        if rewrite["calls"]:
            question, resolution, calls = rewrite["query"], rewrite["reason"], calls + rewrite["calls"]
    if question is None:
        resolved = resolve_followup(query, messages, parts.library, parts.models, scope)
        question, resolution = resolved.query, f"{resolution} {resolved.reason}".strip()
    conversation = {key: value for key, value in trimmed.items() if key != "calls"}
    return {"question": question, "resolution": resolution, "conversation": conversation} | of_calls(calls, parts)
