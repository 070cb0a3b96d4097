"""The nodes. Each makes one decision: it reads the state, calls plain code, and returns only the keys that it changes.

An expected failure, such as the web being down, is written to the state and ends in an honest reply. A bug raises.
"""

from typing import cast

from pipeline.answers import direct
from pipeline.answers.summaries.summary import propose_summary, why_no_summary
from pipeline.answers.writers import Brief, QuotingWriter
from pipeline.errors import QuestionError
from pipeline.graph import grading, reading, reviewing
from pipeline.graph.context import Context
from pipeline.graph.permission import permitted_query, web_query, web_refusal
from pipeline.graph.questions import MAX_QUESTION_CHARS, checked
from pipeline.graph.revisiting import revisit_answer
from pipeline.graph.state import State, Update, parts_of
from pipeline.models.heads import split_follow_up
from pipeline.notes import language_of, note, say
from pipeline.planning.last_turn import LastTurn
from pipeline.planning.plans import Request, request
from pipeline.search.library import narrowed, search_library
from pipeline.search.pages import rank_pages
from pipeline.search.picking import with_picked
from pipeline.search.ranking import Ranking, together
from pipeline.tables import NotInTable, answer_from_plans, answer_from_tables


def resolve_query(state: State, context: Context) -> Update:
    """Works out what is being asked: a question, a follow-up, two things at once, or something that needs no search."""
    try:
        query = checked(state.get("query", ""))
    except QuestionError as error:
        why_not = say(error.message, language_of(state.get("query", "")[:MAX_QUESTION_CHARS]))
        return {"request": request("unusable"), "resolution": why_not}
    plan = context.planner.plan(query, state.get("history") or [], state.get("scope"))
    update: Update = {"question": plan.question, "resolution": plan.resolution, "request": plan.request}
    update |= _unless_empty(parts=plan.parts, leads=plan.leads, conversation=plan.conversation)
    update |= _unless_empty(searches=plan.searches, table_plans=plan.table_plans, excerpts=plan.excerpts)
    if plan.rejected is not None:
        why = note("The web was not searched, because this was about the last answer.")
        update |= {"rejected": plan.rejected, "web_status": "not allowed", "web_problem": why}
    return update


def search_local(state: State, context: Context) -> Update:
    """Searches your documents by keywords and by meaning, and has the judge rank what it found."""
    library, models, scope = context.library, context.models, state.get("scope")
    leads, rejected = state.get("leads") or [], state.get("rejected") or []
    found = [search_library(part, library, models, scope, leads=leads, without=rejected) for part in parts_of(state)]
    searched = [each.question for each in found]
    for wording in state.get("searches") or []:
        named = narrowed(state["question"], library, scope)
        found.append(search_library(wording, library, models, named, without=rejected))
    ranking = with_picked(_kept(found, state, context), state.get("picked"), library, scope)
    return _found(ranking) | _unless_empty(
        parts=searched != parts_of(state) and searched,
        caveats=ranking.notes,
    )


def grade(state: State, context: Context) -> Update:
    """Decides whether the latest search's passages answer the question, and sets the success flag."""
    threshold = state.get("threshold")
    threshold = context.settings.threshold if threshold is None else threshold
    update: Update = {"draft": None} if state.get("draft") else {}  # it was written from other passages
    if not context.judging_llm:
        evidence = context.judge.grade(parts_of(state), state["passages"], threshold)
    elif state["passages"] and state.get("forced_flag") is None:
        evidence, update = reading.read(state, context.judging_llm, threshold, context)
    else:
        evidence = reading.local_grade(state, [], threshold, context)
    update |= {"success_flag": int(evidence["success"]), "reason": grading.reason(evidence), "evidence": evidence}
    if not state.get("web_status"):
        update["web_status"] = "not tried"
    if (forced := state.get("forced_flag")) is not None:
        flag = int(bool(forced and state["passages"]))
        why = note("Set to {flag} by hand. {reason}", flag=flag, reason=update["reason"])
        update |= {"success_flag": flag, "reason": why if flag == forced else update["reason"], "forced_flag": None}
    elif whole_table := grading.about_table(state, evidence, update.get("draft")):
        # The web cannot know a table's total either.
        return update | {
            "success_flag": 0,
            "reason": whole_table,
            "web_status": "not allowed",
            "web_problem": whole_table,
        }
    if not update["success_flag"]:
        closest = grading.closest(state, evidence, context)
        update |= _unless_empty(misses=grading.misses(state, evidence, context), closest=closest)
    return update


def reword(state: State, context: Context) -> Update:
    """After a miss, has the documents searched once more, in the other words that the language model offered."""
    return {"searches": state["rewordings"], "rewordings": [], "reworded": True}


def answer(state: State, context: Context) -> Update:
    """Quotes what answers, whole and in the document's order. A language model, if one is set, also writes a draft."""
    evidence, writer = state["evidence"], context.writer
    if written := state.get("draft"):  # it came with the verdict
        writer = QuotingWriter(context.library)
        evidence = reading.of_cited(evidence, written, state["passages"]) if evidence.get("by_model") else evidence
    brief = Brief(state["question"], parts_of(state), state["passages"], evidence, language_of(state["query"]))
    proposal, draft = writer.write(brief, context.show_draft)
    return {"proposal": proposal} | _unless_empty(draft=draft)


def review(state: State, context: Context) -> Update:
    """Checks the answer against its sources. A draft that fails gives way to the quotations."""
    chosen, update = reviewing.chosen_answer(state, context)
    if fault := reviewing.unverified(chosen["citations"], context.library):
        miss = note("The answer could not be traced to a source that is still there, so it was withheld.")
        return update | {"success_flag": 0, "reason": fault, "misses": [miss]}
    if reviewing.rests_on_invention(chosen, update.get("checks", []), state, context):
        miss = note("The language model wrote what the sources do not say, and the rest does not answer.")
        closest = grading.closest(state, state["evidence"], context)
        return update | {"success_flag": 0, "reason": miss, "misses": [miss]} | _unless_empty(closest=closest)
    response, route = _with_caveats(chosen["response"], state), chosen["citations"][0]["passage"]["origin"]
    if route == "local" and state.get("closest"):  # left from before the rewording
        update["closest"] = []
    return update | {"success_flag": 1, **chosen, "response": response, "route": route}


def ask_web(state: State, context: Context) -> Update:
    """Decides whether the question may go to the web, and asks you where it must."""
    query, refusal = permitted_query(state, context)
    if not query:
        return {"web_status": "not allowed", "web_problem": refusal}
    if query == web_query(state):
        return {"web_query": query}
    # Pages are ranked and graded for what was sent, so the reply must say what that was.
    sent = note("The web was searched for your rewording: “{query}”", query=query)
    return {"web_query": query, "question": query, "parts": [], "caveats": [sent]}


def search_web(state: State, context: Context) -> Update:
    """Searches the web, and ranks the pages as your documents are ranked."""
    if refusal := web_refusal(state, context):  # a step-through can wait here while the settings change
        return {"web_status": "not allowed", "web_problem": refusal}
    result = context.web.search(state["web_query"])
    found = _kept([rank_pages(part, result.pages, context.models) for part in parts_of(state)], state, context)
    return {"web_status": "tried", **_found(found)} | _unless_empty(
        web_problem=result.problem and note("The web search failed. {problem}", problem=result.problem),
        notes=list(result.notes),
        misses=list(result.hindrances),
    )


def abstain(state: State, context: Context) -> Update:
    """Says that no clear answer was found, and why."""
    why = [note("I found no clear answer."), *state.get("misses", []), state.get("web_problem") or ""]
    if state.get("closest"):
        why.append(note("The closest passages are below."))
    said = dict.fromkeys(say(each, language_of(state["query"])) for each in why)
    return {"response": _with_caveats(" ".join(filter(None, said)), state), "citations": [], "route": "none"}


def compute_table(state: State, context: Context) -> Update:
    """Answers from a table's rows, if the tables clearly hold what is asked. Otherwise the search goes on."""
    earlier, latest = split_follow_up(state["question"])
    update: Update = {}
    try:
        outcome = answer_from_plans(state.get("table_plans") or [], latest, context.library, state.get("scope"))
    except NotInTable as why:
        outcome, update = None, {"notes": [note("The language model's plan was set aside. {why}", why=str(why))]}
    outcome = outcome or answer_from_tables(latest, earlier, context.library, context.models, state.get("scope"))
    if outcome is None:
        return update | {"reason": note("No table clearly holds this, so it is searched for.")}
    return update | {
        "question": outcome.question,
        "reason": outcome.reading,
        "document_ids": outcome.document_ids,
        "response": outcome.response,
        "citations": outcome.citations,
        "route": "local" if outcome.citations else "none",
    }


def summarise(state: State, context: Context) -> Update:
    """Summarises a whole document, or asks which one is meant."""
    wanted, language = cast(Request, state["request"])["documents"], language_of(state["query"])
    documents = [each for each in context.library.documents(state.get("scope")) if each.id in set(wanted)]
    if why := why_no_summary(documents, language):
        return {"response": why, "citations": [], "route": "none"}
    passages = context.library.document_passages(documents[0].name)
    proposal, draft = propose_summary(state["query"], passages, context.llm, context.show_draft)
    update = {"proposal": proposal, "document_ids": [documents[0].id], "web_status": "not allowed"}
    return update | _unless_empty(caveats=documents[0].warnings, draft=draft)


def revisit(state: State, context: Context) -> Update:
    """Goes back to the last answer: shows its source, more of it, or the choice that was picked."""
    last = LastTurn(state.get("history") or [], context.library, state.get("scope"))
    given = revisit_answer(cast(Request, state["request"]), last, language_of(state["query"]))
    route = given["citations"][0]["passage"]["origin"] if given["citations"] else "none"
    return {**given, "route": route} | _unless_empty(rejected=last.refused_with_it())


def answer_directly(state: State, context: Context) -> Update:
    """Replies without a search: to a greeting, or with the list of documents."""
    kind = cast(Request, state["request"])["kind"]
    if kind == "unusable":
        return {"response": state["resolution"], "citations": [], "route": "none"}
    language = language_of(state["query"])
    if kind == "documents":
        response = direct.list_documents(context.library.documents(state.get("scope")), language)
    else:
        response = say(direct.SMALL_TALK[kind], language)
    return {"response": response, "citations": [], "route": "local"}


def _kept(rankings: list[Ranking], state: State, context: Context) -> Ranking:
    llm = context.judging_llm
    return reading.widened(rankings, state, llm, context) if llm else together(rankings)


def _found(ranking: Ranking) -> Update:
    return {"documents": ranking.kept, "passages": ranking.kept, "candidates": ranking.candidates}


def _with_caveats(response: str, state: State) -> str:
    caveats = dict.fromkeys(say(each, language_of(state["query"])) for each in state.get("caveats", []))
    return "\n\n".join([response, *caveats])


def _unless_empty(**values: object) -> Update:
    return {key: value for key, value in values.items() if value}
