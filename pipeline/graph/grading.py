"""What follows from a grade: its reason in plain words, and what to tell and offer the user after a miss."""

from pipeline.answers.writing import Draft, cited_in
from pipeline.graph.context import Context
from pipeline.graph.state import State
from pipeline.judging.closest import closest_passages
from pipeline.judging.grades import Grade
from pipeline.judging.signals import OTHER_CODE, PLACE
from pipeline.notes import Note, note
from pipeline.records import Citation
from pipeline.search.ranking import is_near
from pipeline.tables import why_not_from_rows


def reason(grade: Grade) -> Note:
    """It holds no document text, so it can outlive an erasure."""
    if grade.get("by_model") and grade["success"]:
        return note("The language model read the passages and found the answer in them.")
    if grade.get("by_model"):
        return note("The language model says that the passages do not answer the question.")
    if not grade["findings"]:
        return note("The search found nothing to judge.")
    figures = {"sure": min(grade["confidence"], 0.99), "needed": grade["threshold"]}
    if grade["success"] and PLACE in grade["signals"]:
        return note("The passage stands at the place that the question names.")
    if grade["success"] and grade["preferred"]:
        return note("Several sources answer. The more trusted or newer one wins, at {sure:.0%}.", **figures)
    if grade["success"]:
        return note("The judge is {sure:.0%} sure that this passage answers, and {needed:.0%} is enough.", **figures)
    if OTHER_CODE in grade["signals"]:
        return note("The best passage is about another code or year, so the judge is only {sure:.0%} sure.", **figures)
    return note(
        "The judge is only {sure:.0%} sure that the best passage answers, and {needed:.0%} is needed.", **figures
    )


def about_table(state: State, grade: Grade, draft: Draft | None) -> Note | None:
    """Why a row that seems to answer must not be quoted: the question is about all the rows."""
    if not grade["success"] or not grade["findings"]:
        return None
    answering = (
        cited_in(draft)[0] if draft and grade.get("by_model") else state["passages"][grade["findings"][0]["passage"]]
    )
    return why_not_from_rows(state["question"], state["passages"], answering)


def misses(state: State, grade: Grade, context: Context) -> list[Note]:
    """Never that the documents do not say: only a reader of all of them could know that."""
    if grade["success"]:
        return [note("What was found was set aside for this run, as you asked.")]
    if state.get("web_status") == "tried":
        return [] if state.get("web_problem") else [note("The web pages that were found gave none either.")]
    if not context.library.passage_count():
        return [note("Your library is empty, so add a document first.")]
    limits = []
    if any((state.get("scope") or {}).values()):
        limits.append(note("Only the documents that this chat is limited to were searched."))
    if context.library.unindexed_count():
        limits.append(note("Indexing is unfinished, so asking again later may find more."))
    return limits


def closest(state: State, grade: Grade, context: Context) -> list[Citation]:
    """Of the documents only, once in a run, and none where nothing came near."""
    if state.get("closest"):
        return []
    current = [each for each in state["candidates"] if each["dropped"] != "expired"]
    if state.get("web_status") == "tried" or not any(is_near(state["question"], c, context.models) for c in current):
        return []
    by_confidence = sorted(grade["findings"], key=lambda each: -each["confidence"])
    return closest_passages([state["passages"][each["passage"]] for each in by_confidence], context.library)
