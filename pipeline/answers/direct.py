"""Replies that need no search: to small talk, and to questions about Glassrag or its library."""

from pipeline.library.records import Document
from pipeline.notes import Language, Note, note, say

MOST_LISTED = 50

SMALL_TALK = {
    "greeting": note("Hello! Ask me anything about your documents."),
    "thanks": note("Glad to help. Ask again whenever you like."),
    "goodbye": note("Goodbye!"),
    "help": note(
        "I answer questions from your documents and cite the passages. When they have no answer I can search the "
        "web, if you allow it. I can also list your documents, summarise one, and count, total or average a table."
    ),
}
NEEDS_A_MODEL = note("Rewriting an answer needs a language model. You can connect one in Settings.")


def is_small_talk(reply: str) -> bool:
    fixed = *SMALL_TALK.values(), NEEDS_A_MODEL
    return any(reply.strip() == say(each, language) for each in fixed for language in ("en", "ko"))


def list_documents(documents: list[Document], language: Language) -> str:
    if not documents:
        return say(note("There are no documents yet. Upload a file to begin."), language)
    opening = (
        note("You have {count:,} documents:", count=len(documents)) if documents[1:] else note("You have 1 document:")
    )
    return f"{say(opening, language)}\n{numbered(documents, MOST_LISTED, language)}"


def numbered(documents: list[Document], most: int, language: Language) -> str:
    """So that the next message can pick one."""
    names: list[Note | str] = [
        note("{name} (expired)", name=each.name) if each.expired else each.name for each in documents[:most]
    ]
    lines = [f"{number}. {say(name, language)}" for number, name in enumerate(names, 1)]
    if len(documents) > most:
        lines.append(say(note("The library lists {count:,} more.", count=len(documents) - most), language))
    return "\n".join(lines)
