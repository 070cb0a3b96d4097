"""The nodes for messages that ask for something else than an answer. Where that does not fit, the search goes on."""

from pipeline.answers import direct
from pipeline.answers.layout import shown
from pipeline.answers.summaries.summary import propose_summary, why_no_summary
from pipeline.comparing.changes import NotComparable
from pipeline.comparing.documents import compare_documents as compare
from pipeline.comparing.reply import reply_to
from pipeline.graph.context import Context
from pipeline.graph.state import State, Update, off_the_web, uncited, unless_empty
from pipeline.library.records import Document
from pipeline.notes import language_of, note, say
from pipeline.search.figures import figures_asked_for
from pipeline.search.files import has_file_name


def summarise(state: State, context: Context) -> Update:
    """Summarises a whole document, or asks which one is meant."""
    wanted, language = set(state["request"]["documents"]), language_of(state["query"])
    documents = [each for each in context.library.documents(state.get("scope")) if each.id in wanted]
    if why := why_no_summary(documents, language):
        return uncited(why)
    passages = context.library.document_passages(documents[0].name)
    prompt = context.prompt("summary_prompt")
    proposal, draft = propose_summary(state["query"], passages, context.llm, context.show_draft, prompt)
    update = {"proposal": proposal, "document_ids": [documents[0].id], "web_status": "not allowed"}
    return update | unless_empty(caveats=documents[0].warnings, draft=draft)


def compare_documents(state: State, context: Context) -> Update:
    """Lists what changed between two versions of a document."""
    documents = _documents(state, context)
    if len(documents) < 2:
        return {"reason": note("One of the two documents has just left the library.")}
    old, new = documents
    try:
        comparison = compare(context.library, old.name, new.name)
    except NotComparable as error:
        if not has_file_name(state["query"]):
            return {"reason": error.message}
        why = note("The web was not searched, because this is about your own documents.")
        return {"reason": error.message, "caveats": [error.message]} | off_the_web(why)
    reason = note("Compared {old} with {new}, clause by clause.", old=old.name, new=new.name)
    reply = reply_to(comparison, language_of(state["query"]))
    return {"reason": reason, "document_ids": [old.id, new.id], **reply, "route": "local"}


def show_figure(state: State, context: Context) -> Update:
    """Finds the figure or table that is asked for, by its number or its caption."""
    names = [each.name for each in _documents(state, context)]
    found = figures_asked_for(state["query"], context.library, context.models, {"documents": names}) if names else []
    if not found:
        return {"reason": note("No figure or table has that number or subject, so it is searched for.")}
    is_ambiguous = len({each.figure.document for each in found}) > 1
    lines = [
        f"{each.figure.document}: " * is_ambiguous + f"{shown(each.figure.figure.caption)} [{number}]"
        for number, each in enumerate(found, 1)
    ]
    if is_ambiguous:
        lines.append(say(note("Name a file to see only its own."), language_of(state["query"])))
    return {"response": "\n".join(lines), "citations": [each.citation for each in found], "route": "local"}


def answer_directly(state: State, context: Context) -> Update:
    """Replies without a search: to a greeting, or with the list of documents."""
    kind = state["request"]["kind"]
    if kind == "unusable":
        return uncited(state["resolution"])
    language = language_of(state["query"])
    if kind == "documents":
        response = direct.list_documents(context.library.documents(state.get("scope")), language)
    else:
        response = say(direct.SMALL_TALK[kind], language)
    return uncited(response, "local")


def _documents(state: State, context: Context) -> list[Document]:
    """In the request's order."""
    known = {each.id: each for each in context.library.documents(state.get("scope"))}
    return [known[each] for each in state["request"]["documents"] if each in known]
