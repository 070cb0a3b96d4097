"""A question about a table: whether the search leads there, and the node that answers it."""

from pipeline.graph.context import Context
from pipeline.graph.state import State, Update, off_the_web, uncited, unless_empty, with_caveats
from pipeline.notes import Note, language_of, note, say
from pipeline.records import Answer
from pipeline.search.ranking import Ranking
from pipeline.tables.answering import answer_from_plans, offer
from pipeline.tables.choosing import ABOUT_A_TABLE, SURE_OF_TEXT, Chooser
from pipeline.tables.source import Source


def source_of(state: State, ranking: Ranking, context: Context) -> Update:
    if given := state.get("given_plans"):
        return {"source": Source(kind="table"), "table_plans": given}
    is_by_hand = state.get("picked") is not None or state.get("forced_flag") is not None
    if is_by_hand or state["request"]["kind"] == "wrong" or state.get("evidence"):
        return {"source": Source(kind="text", data_rows=(state.get("source") or {}).get("data_rows", []))}
    found = [each["passage"] for each in ranking.candidates if each["dropped"] != "expired"]
    chooser = Chooser(
        context.library,
        state.get("scope"),
        context.models.word_embedder,
        found,
        language_of(state["query"]),
        follows_up=bool(state["request"].get("earlier")),
        is_chained=bool(state["request"].get("chained")),
    )
    written = state.get("table_plans") or [] if state["request"].get("by_model") else None
    choice = chooser.choose(state["question"], state.get("parts") or [], state.get("history") or [], written)
    update = {"source": choice.source} | unless_empty(reason=choice.reason, readings=choice.readings)
    if choice.passed_over and choice.passed_over in state["query"]:  # only the user's own words outlive an erasure
        update["misses"] = [note("I found nothing in the table that stands for “{word}”.", word=choice.passed_over)]
    if choice.source["kind"] == "text" and choice.source.get("table", 0) >= ABOUT_A_TABLE:
        update |= off_the_web(note("The web was not searched, because this is about your own table."))
    return update | ({"table_plans": choice.plans} if choice.plans or written else {})


def compute_table(state: State, context: Context) -> Update:
    """Carries out the plans on a table's rows or, where none is sure, offers the readings."""
    language = language_of(state["query"])
    if not (plans := state.get("table_plans")):
        update = offered(state, " ".join(say(each, language) for each in state.get("misses", [])))
        reason = note("No reading is sure enough to be given as the answer.")
        return update | {"reason": reason, "response": with_caveats(update["response"], state)}
    outcome = answer_from_plans(plans, context.library, state.get("scope"), language)
    return {
        "reason": outcome.reason,
        "document_ids": outcome.document_ids,
        "response": with_caveats(outcome.response, state),
        "citations": outcome.citations,
        "route": "local" if outcome.citations else "none",
    } | unless_empty(value=outcome.value, plans=outcome.document_ids and plans)


def offered(state: State, before: str) -> Update:
    readings = state["readings"]
    response = f"{before}\n\n{offer(readings, language_of(state['query']))}".lstrip()
    return {"document_ids": sorted({each["document_id"] for each in readings})} | uncited(response)


def why_not_quoted(chosen: Answer, state: State) -> Note | None:
    """One row of data may look like an answer to a question about many, or about one that is not there."""
    if not state.get("evidence") or state["evidence"].get("by_hand"):
        return None
    sure = {each["passage"] for each in state["evidence"]["findings"] if each["confidence"] >= SURE_OF_TEXT}
    if len(sure) == 1 and state["source"].get("table", 0) < ABOUT_A_TABLE:
        return None  # the judge is sure of this row alone, and knows words for a column that the ranker does not
    first = chosen["citations"][0]["passage"]
    if first["origin"] == "local" and first["id"] in state["source"].get("data_rows", []):
        return note("A table's row came close, but the question does not ask for that row alone.")
    return None
