"""What to tell and offer the user when the flag is 0."""

from pipeline.graph.context import Context
from pipeline.graph.state import State, Update, question_of, unless_empty
from pipeline.judging.closest import closest_passages
from pipeline.notes import Note, note
from pipeline.records import Citation
from pipeline.search.ranking import is_near


def after_a_miss(state: State, context: Context) -> Update:
    """Empty where nothing was graded, as for a summary."""
    if not state.get("evidence"):
        return {}
    reasons = [each for each in _reasons(state, context) if each not in state.get("misses", [])]
    return unless_empty(misses=reasons, closest=_closest(state, context))


def _reasons(state: State, context: Context) -> list[Note]:
    """Never that the documents do not say: only a reader of all of them could know that."""
    if state["evidence"]["success"]:
        by_hand = state["evidence"].get("by_hand")
        return [note("What was found was set aside for this run, as you asked.")] if by_hand else []
    if state["web_status"] == "tried":
        return [] if state.get("web_problem") else [note("The web pages that were found gave none either.")]
    if not context.library.passage_count():
        return [note("Your library is empty, so add a document first.")]
    limits = []
    if any((state.get("scope") or {}).values()):
        limits.append(note("Only the documents that this chat is limited to were searched."))
    if context.library.unindexed_count():
        limits.append(note("Indexing is unfinished, so asking again later may find more."))
    return limits


def _closest(state: State, context: Context) -> list[Citation]:
    """Of the documents only, and none where nothing came near."""
    if state.get("closest") or state["web_status"] == "tried":
        return []
    current = (each for each in state["candidates"] if each["dropped"] != "expired")
    if not any(is_near(question_of(state), each, context.models) for each in current):
        return []
    by_confidence = sorted(state["evidence"]["findings"], key=lambda each: -each["confidence"])
    return closest_passages([state["passages"][each["passage"]] for each in by_confidence], context.library)
