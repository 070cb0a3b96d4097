"""Which answer is given, the written or the quoted one, and the last check on its citations."""

from collections.abc import Sequence

from pipeline.answers.conflicts import with_disagreements
from pipeline.answers.review import review_draft
from pipeline.answers.summaries.summary import written_summary
from pipeline.graph.context import Context
from pipeline.graph.state import State, Update, parts_of
from pipeline.language.passages import context_for
from pipeline.language.sentences import sentences
from pipeline.library.library import Library
from pipeline.notes import Note, language_of, note, say
from pipeline.records import Answer, Citation
from pipeline.search.ranking import NEAR


def chosen_answer(state: State, context: Context) -> tuple[Answer | None, Update]:
    """None where the language model says that the passages do not answer. The update tells why."""
    quoted, draft, language = state["proposal"], state.get("draft"), language_of(state["query"])
    if not draft:
        return quoted, {"reason": note("Each quotation stands word for word in its source.")}
    is_summary = bool(state.get("document_ids"))
    verdict = review_draft(state["question"], draft, context.models, summarising=is_summary)
    update: Update = {"reason": verdict["reason"]} | ({"checks": verdict["checks"]} if verdict["checks"] else {})
    if verdict["outcome"] == "declined":
        return None, update
    if verdict["answer"] is None:
        response = "\n\n".join([quoted["response"], say(verdict["note"], language)])
        return Answer(response=response, citations=quoted["citations"]), update
    if not is_summary and not _is_to_the_point(verdict["answer"], state, context):
        return quoted, update | {"reason": note("The written answer is true to its source, but not to the question.")}
    if not is_summary:
        return with_disagreements(verdict["answer"], state["passages"], state["evidence"], language), update
    if written := written_summary(verdict["answer"], draft, language):
        return written, update
    return quoted, update | {"reason": note("The written summary left out the start, the middle or the end.")}


def _is_to_the_point(written: Answer, state: State, context: Context) -> bool:
    """Stops a true but idle sentence, and a reply that obeyed an instruction in a passage."""
    texts = [sentences(each["quote"]) for each in written["citations"]]
    contexts = [context_for(each["passage"]) for each in written["citations"]]
    judged = (each for part in parts_of(state) for each in context.models.judge.read(part, texts, contexts))
    return any(each.log_odds >= NEAR for each in judged)


def unverified(citations: Sequence[Citation], library: Library) -> Note | None:
    """What is wrong with the citations, or None. A document can be removed or edited while a question is running."""
    if not citations:
        return note("The answer cites nothing.")
    local = [citation["passage"]["id"] for citation in citations if citation["passage"]["origin"] == "local"]
    stored = {passage["id"] for passage in library.passages(local)}
    for number, citation in enumerate(citations, 1):
        passage = citation["passage"]
        if not citation["quote"] or citation["quote"] not in passage["text"]:
            return note("Quotation {number} does not stand word for word in its passage.", number=number)
        if passage["origin"] == "local" and passage["id"] not in stored:
            return note("The passage behind quotation {number} has just left the library.", number=number)
    return None
