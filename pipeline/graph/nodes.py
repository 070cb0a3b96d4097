"""The nodes. Each reads the state, calls plain code, and returns only the keys that it changes.

An expected failure, such as the web being down, is written to the state and ends in an honest reply. A bug raises.
"""

from typing import cast

from langgraph.runtime import Runtime

from pipeline.answers import direct
from pipeline.answers.grading import grade_passages
from pipeline.answers.quoting import quote_answer
from pipeline.answers.review import review_draft
from pipeline.answers.writing import write_answer
from pipeline.errors import QuestionError
from pipeline.graph import disclosures, replies
from pipeline.graph.live import announce, caller_of, listen
from pipeline.graph.parts import Parts
from pipeline.graph.permission import permitted_query, web_refusal
from pipeline.graph.questions import checked, follow_up
from pipeline.graph.state import State, Update
from pipeline.graph.wording import say
from pipeline.search.local import search_library
from pipeline.search.pages import rank_pages


def resolve_query(state: State, runtime: Runtime, parts: Parts) -> Update:
    """Works out what is being asked: a follow-up is completed from the chat, and a greeting needs no search."""
    history, scope = state.get("history"), state.get("scope")
    try:
        query = checked(state.get("query", ""))
    except QuestionError as error:
        return {"request": {"kind": "unusable", "reason": str(error)}}
    request = direct.recognise(query, history or [], parts.library, parts.models, scope)
    if request or not history:
        return {"question": query, "request": request}
    return {"request": None} | follow_up(query, history, scope, parts, listen(runtime, parts))


def answer_directly(state: State, runtime: Runtime, parts: Parts) -> Update:
    """Replies without a search: to a greeting, or with a document list, a summary or a total over a table."""
    request, library = cast(direct.Request, state["request"]), parts.library
    if "question" not in state:  # it was empty or too long
        return {"response": request["reason"], "citations": [], "route": "none"}
    on_text = listen(runtime, parts, show=True)
    given = direct.answer_directly(
        request, state["question"], library, parts.models, parts.llm, state.get("scope"), on_text
    )
    if fault := replies.unverified(given["citations"], library):
        update: Update = {
            "response": say("unsupported", state["query"]),
            "citations": [],
            "route": "none",
            "reason": fault,
        }
    else:
        update = {key: value for key, value in given.items() if key != "calls"}
    return update | disclosures.of_calls(given["calls"], parts)


def search_local(state: State, parts: Parts) -> Update:
    """Searches your documents by keywords and by meaning, then reranks what it found."""
    found = search_library(state["question"], parts.library, parts.models, state.get("scope"))
    return {"documents": found.kept, "passages": found.kept, "candidates": found.candidates} | _unless_empty(
        caveats=found.notes + replies.about_expired(found.expired, state, parts.models),
        disclosures=disclosures.to_chroma_server(state["question"], parts),
    )


def grade(state: State, parts: Parts) -> Update:
    """Decides whether the latest search's passages answer the question, and sets the success flag."""
    threshold = state.get("threshold")
    threshold = parts.settings.threshold if threshold is None else threshold
    evidence = grade_passages(state["question"], state["passages"], parts.models, threshold)
    update: Update = {"success_flag": int(evidence["success"]), "reason": evidence["reason"], "evidence": evidence}
    if (forced := state.get("forced_flag")) is not None:
        flag = int(bool(forced and state["passages"]))
        update |= {"success_flag": flag, "reason": f"Set to {flag} by hand. {evidence['reason']}", "forced_flag": None}
    elif why := replies.about_table(state, evidence):  # the web cannot know a table's total either
        return update | {"success_flag": 0, "reason": why, "web_status": "not allowed", "web_problem": why}
    if "web_status" not in state:
        refusal = web_refusal(state, parts)
        update |= {"web_status": "not allowed", "web_problem": refusal} if refusal else {"web_status": "not tried"}
    if not update["success_flag"]:
        update |= _unless_empty(misses=replies.about_miss(state, evidence, parts.library))
    return update


def search_web(state: State, runtime: Runtime, parts: Parts) -> Update:
    """Asks first where it must, then searches the web and ranks the pages as it ranks your documents."""
    query, refusal = permitted_query(state, parts, caller_of(runtime))
    if not query:
        return {"web_status": "not allowed", "web_problem": refusal, "passages": [], "candidates": []}
    announce(runtime, {"to": " or ".join(parts.web.providers), "purpose": "web search", "sent": query})
    result = parts.web.search(query)
    found = rank_pages(state["question"], result.pages, parts.models)
    update = {"web_status": "tried", "documents": found.kept, "passages": found.kept, "candidates": found.candidates}
    return update | _unless_empty(
        web_problem=result.problem and say("web failed", state["query"], problem=result.problem),
        notes=[*result.notes, *found.notes],
        disclosures=list(result.disclosures),
    )


def answer(state: State, runtime: Runtime, parts: Parts) -> Update:
    """Quotes the sentences that answer, or has the language model write a draft, which streams."""
    question, passages = state["question"], state["passages"]
    if parts.llm is None:
        return {"proposal": quote_answer(question, passages, state["evidence"], parts.models)}
    chat = state.get("conversation")
    messages, summary = (chat["messages"], chat["summary"]) if chat else ([], "")
    passages = replies.to_write_from(state)
    draft = write_answer(question, passages, messages, parts.llm, listen(runtime, parts, show=True), summary)
    return {"draft": draft, "proposal": None} | disclosures.of_calls([draft["call"]] if draft["call"] else [], parts)


def review(state: State, parts: Parts) -> Update:
    """Checks the answer against its sources. A draft that fails is replaced by quotations."""
    question, query, proposal = state["question"], state["query"], state["proposal"]
    update: Update = {"reason": "Each quotation stands word for word in its source."}
    note = ""
    if proposal is None:
        verdict = review_draft(question, state["draft"], parts.models)
        update = {"reason": verdict["reason"]} | _unless_empty(checks=verdict["checks"])
        if verdict["outcome"] == "declined":
            return update | {"success_flag": 0, "misses": [say("declined", query)]}
        proposal, note = replies.from_verdict(verdict, state, parts.models)
    if fault := replies.unverified(proposal["citations"], parts.library, required=True):
        return update | {"success_flag": 0, "reason": fault, "misses": [say("unsupported", query)]}
    response = replies.joined(proposal["response"], note, *state.get("caveats", []))
    route = proposal["citations"][0]["passage"]["origin"]
    return update | {"success_flag": 1, "response": response, "citations": proposal["citations"], "route": route}


def abstain(state: State, parts: Parts) -> Update:
    """Says that there is no answer, and why."""
    why = [say("no answer", state["query"]), *dict.fromkeys(state.get("misses", [])), state.get("web_problem", "")]
    return {"response": replies.joined(" ".join(why), *state.get("caveats", [])), "citations": [], "route": "none"}


def _unless_empty(**values: object) -> Update:
    return {key: value for key, value in values.items() if value}
