"""The nodes on a question's way through the documents and the web. `tables`, `tasks`, `across` and `revisiting` hold
those of the side branches.

Each makes one decision: it reads the state, calls plain code, and returns only the keys that it changes.
An expected failure, such as the web being down, is written to the state and ends in an honest reply. A bug raises.
"""

from functools import partial

from pipeline.answers.writers import Brief
from pipeline.errors import QuestionError
from pipeline.graph import reviewing, tables
from pipeline.graph.context import Context
from pipeline.graph.misses import after_a_miss
from pipeline.graph.permission import permitted_query, web_refusal
from pipeline.graph.state import State, Update, off_the_web, parts_of, question_of, uncited, unless_empty, with_caveats
from pipeline.judging.grades import reason_for
from pipeline.language.question import Question
from pipeline.notes import language_of, listed, note, say
from pipeline.planning.limits import MAX_QUESTION_CHARS, checked
from pipeline.planning.plans import Request
from pipeline.search.library import narrowed, search_library
from pipeline.search.pages import rank_pages
from pipeline.search.picking import with_picked
from pipeline.search.ranking import Ranking


def resolve_query(state: State, context: Context) -> Update:
    """Works out what is being asked: a question, a follow-up, two things at once, or something that needs no search."""
    try:
        query = checked(state.get("query", ""))
    except QuestionError as error:
        why_not = say(error.message, language_of(state.get("query", "")[:MAX_QUESTION_CHARS]))
        return {"request": Request(kind="unusable"), "resolution": why_not}
    if state.get("given_plans"):
        return {"question": query, "resolution": note("Its plan was given."), "request": Request(kind="question")}
    plan = context.planner.plan(query, state.get("history") or [], state.get("scope"))
    request = plan.request
    update: Update = {"question": plan.question, "resolution": plan.resolution, "request": request}
    update |= unless_empty(
        parts=plan.parts, searches=plan.searches, table_plans=plan.table_plans, excerpts=plan.excerpts
    )
    if request["kind"] == "wrong":
        update |= off_the_web(note("The web was not searched, because this was about the last answer."))
    return update


def search_local(state: State, context: Context) -> Update:
    """Searches your documents by keywords and by meaning, ranks what it found, and weighs it against the tables."""
    library, models, scope, parts = context.library, context.models, state.get("scope"), parts_of(state)
    leads, rejected = state["request"].get("leads", []), state["request"].get("rejected", [])
    search = partial(search_library, library=library, models=models, without=rejected, options=context.search_options)
    found = [search(part, scope=scope, leads=leads) for part in parts]
    searched = [each.question for each in found]
    for wording in state.get("searches") or []:
        named = narrowed(question_of(state), library, scope)
        found.append(search(Question(wording), scope=named))
    ranking = with_picked(context.keep(found, state), state.get("picked"), library, scope)
    update = _found(ranking) | tables.source_of(state, ranking, context)
    if searched != parts:  # an acronym was spelt out
        update["parts"] = [each.text for each in searched]
    return update | unless_empty(caveats=ranking.notes)


def grade(state: State, context: Context) -> Update:
    """Decides whether the latest search's passages answer the question, and sets the success flag."""
    evidence = context.judge(state).grade(parts_of(state), state["passages"], context.threshold(state))
    update: Update = {"success_flag": int(evidence["success"]), "reason": reason_for(evidence), "evidence": evidence}
    if not state.get("web_status"):
        update["web_status"] = "not tried"
    if "draft" in evidence or state.get("draft"):  # an earlier one was written from other passages
        update |= {"draft": evidence.pop("draft", None)} | unless_empty(rewordings=evidence.pop("rewordings", None))
    if (forced := state.get("forced_flag")) is not None:
        update["forced_flag"] = None
        if state["passages"] or not forced:
            why = note("Set to {flag} by hand. {reason}", flag=int(bool(forced)), reason=update["reason"])
            update |= {"success_flag": int(bool(forced)), "reason": why, "evidence": evidence | {"by_hand": True}}
    return update


def reword(state: State, context: Context) -> Update:
    """After a miss, has the documents searched once more, in the other words that the language model offered."""
    return {"searches": state["rewordings"], "rewordings": []}


def answer(state: State, context: Context) -> Update:
    """Quotes what answers, whole and in the document's order. A language model, if one is set, also writes a draft."""
    language = language_of(state["query"])
    brief = Brief(question_of(state), parts_of(state), state["passages"], state["evidence"], language)
    proposal, draft = context.writer(state).write(brief, context.show_draft)
    return {"proposal": proposal} | unless_empty(draft=draft)


def review(state: State, context: Context) -> Update:
    """Checks the answer against its sources. A draft that fails gives way to the quotations."""
    chosen, update = reviewing.chosen_answer(state, context)
    if fault := reviewing.unverified(chosen["citations"], context.library):
        miss = note("The answer could not be traced to a source that is still there, so it was withheld.")
        return update | {"success_flag": 0, "reason": fault, "misses": [miss]}
    if reviewing.rests_on_invention(chosen, update.get("checks", []), state, context):
        miss = note("The language model wrote what the sources do not say, and the rest does not answer.")
        return update | {"success_flag": 0, "reason": miss, "misses": [miss]}
    if why := tables.why_not_quoted(chosen, state):
        return update | {"success_flag": 0, "reason": why, "misses": [why]}
    response, route = with_caveats(chosen["response"], state), chosen["citations"][0]["passage"]["origin"]
    if state.get("readings"):  # a table's readings are offered only where there is no answer
        update["readings"] = []
    return update | {"success_flag": 1, **chosen, "response": response, "route": route}


def ask_web(state: State, context: Context) -> Update:
    """Decides whether the question may go to the web, and asks you where it must."""
    update = after_a_miss(state, context)
    query, refusal = permitted_query(state, context, update.get("closest", []))
    if not query:
        return update | off_the_web(refusal)
    if query == question_of(state).in_words:
        return update | {"web_query": query}
    # Pages are ranked and graded for what was sent, so the reply must say what that was.
    sent = note("The web was searched for your rewording: “{query}”", query=query)
    reworded = {"question": query, "request": Request(kind="question"), "parts": []}
    return update | {"web_query": query, **reworded, "caveats": [sent]}


def search_web(state: State, context: Context) -> Update:
    """Searches the web, and ranks the pages as your documents are ranked."""
    if refusal := web_refusal(state, context):  # a step-through can wait here while the settings change
        return off_the_web(refusal)
    result = context.web.search(state["web_query"])
    ranked = [rank_pages(part, result.pages, context.models, context.search_options) for part in parts_of(state)]
    found = context.keep(ranked, state)
    return {"web_status": "tried", **_found(found)} | unless_empty(
        web_problem=result.problem and note("The web search failed. {problem}", problem=result.problem),
        reason=result.notes and listed(result.notes),
        misses=list(result.hindrances),
    )


def abstain(state: State, context: Context) -> Update:
    """Says that no clear answer was found, and why."""
    update = after_a_miss(state, context)
    misses = [*state.get("misses", []), *update.get("misses", [])]
    why = [note("I found no clear answer."), *misses, state.get("web_problem") or ""]
    if state.get("closest") or update.get("closest"):
        why.append(note("The closest passages are below."))
    said = dict.fromkeys(say(each, language_of(state["query"])) for each in why)
    response = with_caveats(" ".join(filter(None, said)), state)
    return update | uncited(response) | (tables.offered(state, response) if state.get("readings") else {})


def _found(ranking: Ranking) -> Update:
    return {"documents": ranking.kept, "passages": ranking.kept, "candidates": ranking.candidates}
