"""Plain words for the names and labels that a run stores in English. One that is not listed is shown as it is."""

from pipeline.notes import note
from pipeline.search.picking import NOT_PICKED
from pipeline.ui.language import _, said

PURPOSES = {
    "resolve_query": note("Works out what is asked: a question, a follow-up, or something that needs no search."),
    "search_local": note("Searches your documents by keywords and by meaning, and keeps the best passages."),
    "grade": note("Decides whether the passages answer the question, and sets the success flag."),
    "reword": note("After a miss, has the documents searched once more, in other words."),
    "answer": note("Quotes what answers. A language model, if one is set, also writes a draft."),
    "review": note("Checks the answer against its sources."),
    "ask_web": note("Decides whether the question may go to the web, and asks you where it must."),
    "search_web": note("Searches the web, and ranks the pages as your documents are ranked."),
    "abstain": note("Says that no clear answer was found, and why."),
    "compute_table": note("Answers from a table's rows, if the tables clearly hold what is asked."),
    "summarise": note("Summarises a whole document, or asks which one is meant."),
    "revisit": note("Goes back to the last answer: its source, more of it, or the choice that was picked."),
    "answer_directly": note("Replies without a search: to a greeting, or with the list of documents."),
}

_DROPPED = {
    "ranked too low by keyword and vector to be reranked": note("the search ranked it too low to be read"),
    "no room in the language model's prompt": note("the language model has no room for it"),
    "expired": note("its document has expired"),
    NOT_PICKED: note("you did not pick it"),
}

_REQUESTS = {
    "plan the search": note("plan the search"),
    "summarise the chat": note("summarise the chat"),
    "summarise the document": note("summarise the document"),
    "write the answer": note("write the answer"),
    "try the model on near misses": note("try the model on near misses"),
    "ask about the language model": note("ask about the language model"),
    "search the Chroma server": note("search the Chroma server"),
    "page download": note("page download"),
    "span export": note("span export"),
}

_ROLES = {"system": note("instructions"), "user": note("message"), "assistant": note("reply")}


def why_dropped(label: str) -> str:
    return _("others scored higher") if label.startswith("not among the best") else said(_DROPPED.get(label, label))


def request_purpose(label: str) -> str:
    if label not in _REQUESTS and label.endswith(" search"):
        return _("{provider} search", provider=label.removesuffix(" search"))
    return said(_REQUESTS.get(label, label))


def role(label: str) -> str:
    return said(_ROLES.get(label, label))
