"""Whether a question may go to the web, and the pause that asks."""

from langgraph.types import interrupt

from pipeline.graph.context import Context
from pipeline.graph.state import State, question_of
from pipeline.notes import Note, note
from pipeline.records import Citation
from pipeline.search.ranking import is_near
from pipeline.web.privacy import reason_to_ask


def permitted_query(state: State, context: Context, closest: list[Citation]) -> tuple[str, Note | None]:
    """The exact query that may be sent; else "" and why not.

    Pauses the run where the user has to decide, and offers `closest` meanwhile. A resumed node starts again from its
    first line, so nothing here has an effect.
    """
    if refusal := web_refusal(state, context):
        return "", refusal
    typed = [state["query"], *(each["content"] for each in state.get("history") or [] if each["role"] == "user")]
    query, caller = question_of(state).in_words, context.caller
    reason = reason_to_ask(query, typed)
    if _mode(state, context) == "auto" and not reason and not caller.has_decided:
        return query, None
    if not caller.can_ask:
        return "", _needs_permission(reason)
    decision = interrupt(
        {"query": query, "providers": context.web.providers, "reason": reason or "", "closest": closest}
    )
    return decision["query"].strip(), note("You chose not to search the web.")


def web_refusal(state: State, context: Context) -> Note | None:
    """Why the web is closed to this question, whoever asks."""
    if _mode(state, context) == "off":
        if context.settings.web != "off":
            return note("The web was not searched, because this question was limited to your documents.")
        return note("The web was not searched, because web search is off.")
    # Being on the topic is enough: a web search wrongly withheld costs less than a confidential question sent.
    near = (each["passage"] for each in state["candidates"] if is_near(question_of(state), each, context.models))
    documents = sorted({each["document_id"] for each in near if each["document_id"] is not None})
    if collection := context.library.web_forbidden(state.get("scope"), documents):
        return note(
            "The web was not searched, because the collection “{collection}” is marked “never use the web”.",
            collection=collection,
        )
    return None


def _needs_permission(reason: Note | None) -> Note:
    if reason:
        return note(
            "Nothing was sent to the web. {reason} Such a query needs your permission, and nobody could be asked. "
            "To allow it, ask in the app or a terminal, where you can check the query first.",
            reason=reason,
        )
    return note(
        "Nothing was sent to the web, because that needs your permission and nobody could be asked. "
        "To allow it, set GLASSRAG_WEB=auto or pass --web auto, or ask in the app or a terminal."
    )


def _mode(state: State, context: Context) -> str:
    mode = state.get("web_mode") or context.settings.web
    return mode if mode in ("auto", "ask") else "off"
