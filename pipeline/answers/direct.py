"""Requests that need no search and never go to the web: small talk, the document list, summaries and table sums."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Literal

from typing_extensions import TypedDict

from pipeline.answers import small_talk
from pipeline.answers.summaries.summary import summarise
from pipeline.answers.summaries.target import WHICH_ONE, documents_to_summarise
from pipeline.language.scripts import in_language_of
from pipeline.library.library import Library
from pipeline.models.llm import LanguageModel, ModelCall, OnText
from pipeline.notes import say
from pipeline.records import Citation, Message, Route, Scope
from pipeline.tables import answer_from_tables, concerns_tables

if TYPE_CHECKING:
    from pipeline.models.local import Models

_MOST_CHOICES = 10


class Request(TypedDict):
    """Holds no document text. `query` is the request in full; `documents` are the ids that a summary may be of."""

    kind: small_talk.Kind | Literal["summary", "table"]
    reason: str
    query: str
    documents: list[int]


class DirectAnswer(TypedDict):
    """`reason` says how the response came about. `document_ids` are the documents whose text it holds."""

    response: str
    citations: list[Citation]
    route: Route
    reason: str
    calls: list[ModelCall]
    document_ids: list[int]


def recognise(
    query: str, history: Sequence[Message], library: Library, models: "Models", scope: Scope | None = None
) -> Request | None:
    """None for a question that is to be searched for."""
    if kind := small_talk.kind_of_small_talk(query):
        return Request(kind=kind, reason=f"The whole message is of the kind “{kind}”.", query=query, documents=[])
    query = small_talk.without_pleasantries(query)
    documents = documents_to_summarise(query, history, library, scope)
    if documents is not None:
        reason = "It asks for a summary of a whole document, which a few passages cannot give."
        return Request(kind="summary", reason=reason, query=query, documents=[each.id for each in documents])
    previous = next((each["content"] for each in reversed(history) if each["role"] == "user"), "")
    if concerns_tables(query, previous, library, scope) and (
        outcome := answer_from_tables(query, previous, library, models, scope)
    ):
        reason = "It asks for a count, total, average or extreme over a table, which a few rows cannot give."
        return Request(kind="table", reason=reason, query=outcome.question, documents=[])
    return None


def answer_directly(
    request: Request,
    query: str,
    library: Library,
    models: "Models",
    llm: LanguageModel | None,
    scope: Scope | None = None,
    on_text: OnText | None = None,
) -> DirectAnswer:
    """`on_text` is as for `llm.complete`, and hears a written summary before it is checked."""
    match request["kind"]:
        case "summary":
            return _summary(request, query, library, models, llm, scope, on_text)
        case "table":
            return _table(request, query, library, models, scope)
        case "document list":
            listed = small_talk.list_documents(query, library.documents(scope))
            return _plain(listed, "local", "Listed from the library's record.")
        case kind:
            return _plain(small_talk.small_talk_reply(kind, query), "local", "A fixed reply.")


def _plain(response: str, route: Route, reason: str) -> DirectAnswer:
    return DirectAnswer(response=response, citations=[], route=route, reason=reason, calls=[], document_ids=[])


def _summary(
    request: Request,
    query: str,
    library: Library,
    models: "Models",
    llm: LanguageModel | None,
    scope: Scope | None,
    on_text: OnText | None,
) -> DirectAnswer:
    wanted = set(request["documents"])
    documents = [each for each in library.documents(scope) if each.id in wanted]
    if len(documents) > 1:
        names = [f"• {each.name}" for each in documents[:_MOST_CHOICES]] + ["…"] * (len(documents) > _MOST_CHOICES)
        return _plain("\n".join([in_language_of(query, *WHICH_ONE), *names]), "none", "Several documents fit.")
    passages = library.document_passages(documents[0].name) if documents else []
    if not passages:
        missing = (
            "There is no such document to summarise. Upload it first.",
            "요약할 문서가 없습니다. 먼저 올려 주세요.",
        )
        return _plain(in_language_of(query, *missing), "none", "No document fits.")
    document = documents[0]
    if document.expired:
        expired = (
            f"{document.name} expired on {document.valid_until}, so I do not answer from it.",
            f"{document.name} 문서는 {document.valid_until}에 만료되어 요약하지 않습니다.",
        )
        return _plain(in_language_of(query, *expired), "none", "The document has expired.")
    answer, reason, calls = summarise(query, passages, models, llm, on_text)
    response = "\n".join([answer["response"], *document.warnings])
    citations = answer["citations"]
    return DirectAnswer(
        response=response, citations=citations, route="local", reason=reason, calls=calls, document_ids=[document.id]
    )


def _table(request: Request, query: str, library: Library, models: "Models", scope: Scope | None) -> DirectAnswer:
    """Works it out afresh, since a request is stored in traces and must hold none of the table's text."""
    outcome = answer_from_tables(request["query"], "", library, models, scope)
    if outcome is None:
        changed = in_language_of(query, "The table has just changed. Ask again.", "표가 바뀌었습니다. 다시 물어보세요.")
        return _plain(changed, "none", "The table has changed.")
    response, citations = outcome.response, outcome.citations
    return DirectAnswer(
        response=response,
        citations=citations,
        route="local" if citations else "none",
        reason=say(outcome.reading),
        calls=[],
        document_ids=outcome.document_ids,
    )
