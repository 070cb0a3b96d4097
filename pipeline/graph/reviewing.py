"""Which answer is given, the written or the quoted one, and the last check on its citations."""

from collections.abc import Sequence

from pipeline.answers.conflicts import disagreements, with_disagreements
from pipeline.answers.layout import followed_by
from pipeline.answers.review import CUT_OFF, SentenceCheck, review_draft
from pipeline.answers.rewriting import review_rewritten
from pipeline.answers.summaries.summary import written_summary
from pipeline.graph.context import Context
from pipeline.graph.state import State, Update, parts_of, question_of, unless_empty
from pipeline.language.passages import context_for
from pipeline.language.sentences import sentences
from pipeline.library.library import Library
from pipeline.notes import Note, language_of, note, say
from pipeline.records import Answer, Citation
from pipeline.search.ranking import NEAR


def chosen_answer(state: State, context: Context) -> tuple[Answer, Update]:
    """Also gives the update that records why it was chosen."""
    quoted, draft, language = state["proposal"], state.get("draft"), language_of(state["query"])
    if not draft:
        return quoted, {"reason": note("Each quotation stands word for word in its source.")}
    if state["request"]["kind"] == "rewrite":
        chosen, verdict = review_rewritten(state["query"], quoted, draft, context.models)
        return chosen, {"reason": verdict["reason"], "checks": verdict["checks"]}
    is_summary = bool(state.get("document_ids"))
    verdict = review_draft(question_of(state), draft, context.models, summarising=is_summary)
    update: Update = {"reason": verdict["reason"]} | unless_empty(checks=verdict["checks"])
    if (written := verdict["answer"]) is None:
        return Answer(response=f"{quoted['response']}\n\n{verdict['note']}", citations=quoted["citations"]), update
    if is_summary:
        if summary := written_summary(written, draft, language):
            return summary, update
        return quoted, update | {"reason": note("The written summary left out the start, the middle or the end.")}
    if state["evidence"].get("by_model"):
        if draft["call"] and draft["call"]["cut_short"]:  # a list that lacks its last steps looks whole
            written = written | {"response": f"{written['response']}\n\n{say(CUT_OFF, language)}"}
        return _with_the_other_side(written, state), update
    if not _is_to_the_point(written, state, context):
        return quoted, update | {"reason": note("The written answer is true to its source, but not to the question.")}
    return _with_nothing_lost(written, quoted, state), update


def _with_the_other_side(written: Answer, state: State) -> Answer:
    """Adds a source that differs from the one that the model used, unless the model told of both."""
    passages, grade = state["passages"], state["evidence"]
    used = {each["source"] for each in written["citations"]}
    differing = {each["source"] for each in disagreements(passages, grade)}
    if used & differing or passages[grade["findings"][0]["passage"]]["source"] not in used:
        return written
    return with_disagreements(written, passages, grade, language_of(state["query"]))


def _with_nothing_lost(written: Answer, quoted: Answer, state: State) -> Answer:
    """A model that is not trusted to judge may drop a condition, so the quotations follow unless it used them all."""
    used = " ".join(each["quote"] for each in written["citations"])
    passages, grade = state["passages"], state["evidence"]
    differing = disagreements(passages, grade)
    answering = (each for each in quoted["citations"] if each not in differing)
    if all(sentence in used for each in answering for sentence in sentences(each["quote"])):
        return with_disagreements(written, passages, grade, language_of(state["query"]))
    return followed_by(written, quoted)


def rests_on_invention(chosen: Answer, checks: Sequence[SentenceCheck], state: State, context: Context) -> bool:
    """A model that made something up may have made up its verdict too, so what is left must bear on the question."""
    is_its_verdict = bool(state.get("evidence")) and state["evidence"].get("by_model", False)
    return is_its_verdict and any(each["problem"] for each in checks) and not _is_to_the_point(chosen, state, context)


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
