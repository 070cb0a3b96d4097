"""Whether a question may go to the web, and the pause that asks."""

from langgraph.types import interrupt

from pipeline.graph.parts import Caller, Parts
from pipeline.graph.state import State
from pipeline.graph.wording import say
from pipeline.language.scripts import is_korean
from pipeline.web.privacy import reason_to_ask

# The reranker's logit from which a passage is on the question's topic, even if it lacks the answer. It is low on
# purpose: a web search wrongly withheld costs less than a confidential question sent.
CLOSE_MATCH = -4.0


def web_refusal(state: State, parts: Parts) -> str | None:
    """Why the web is closed to this question, whoever asks; None if it is open."""
    if _mode(state, parts) == "off":
        return say("web off here" if state.get("web_mode") else "web off", state["query"])
    close = {
        document_id
        for candidate in state.get("candidates", [])
        if (document_id := candidate["passage"]["document_id"]) is not None
        and candidate["rerank"] is not None
        and candidate["rerank"] >= CLOSE_MATCH
    }
    if collection := parts.library.web_forbidden(state.get("scope"), sorted(close)):
        return say("web forbidden", state["query"], collection=collection)
    return None


def permitted_query(state: State, parts: Parts, caller: Caller) -> tuple[str, str]:
    """The exact query that may be sent; else "" and why not. Pauses the run where the user has to decide.

    A resumed node starts again from its first line, so nothing here has an effect.
    """
    query, question = state["query"], state["question"]
    if refusal := web_refusal(state, parts):
        return "", refusal
    typed = [query, *(message["content"] for message in state.get("history") or [] if message["role"] == "user")]
    reason = reason_to_ask(question, typed, is_korean(query))
    if _mode(state, parts) == "auto" and not reason and not caller.has_decided:
        return question, ""
    if not caller.can_ask:
        return "", say("query needs leave", query, reason=reason) if reason else say("web needs leave", query)
    decision = interrupt({"query": question, "providers": parts.web.providers, "reason": reason or ""})
    return decision["query"].strip(), say("web skipped", query)


def _mode(state: State, parts: Parts) -> str:
    mode = state.get("web_mode") or parts.settings.web
    return mode if mode in ("auto", "ask") else "off"
