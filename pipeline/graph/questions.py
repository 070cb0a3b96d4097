"""Which texts can be asked at all."""

from pipeline.language.scripts import in_language_of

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
