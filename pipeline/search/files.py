"""Documents that a question names by their file names, or by a word of their own such as a brand."""

import re
from pathlib import PurePosixPath

from pipeline.language.passages import document_of
from pipeline.language.question import Question
from pipeline.language.terms import query_terms, terms
from pipeline.library.records import Document
from pipeline.library.view import LibraryView
from pipeline.records import Candidate, Scope
from pipeline.search.ranking import lower

OTHER_DOCUMENT = 0.4  # off the fused score
_FILE_NAME = re.compile(r"\w\.[a-zA-Z][a-zA-Z\d]{1,4}(?![a-zA-Z\d])")


def has_file_name(text: str) -> bool:
    return bool(_FILE_NAME.search(text))


def files_named_in(text: str, library: LibraryView, scope: Scope | None) -> dict[str, list[Document]]:
    """Lists the library only for a text that seems to name a file."""
    return files_named(text, library.documents(scope)) if has_file_name(text) else {}


def files_named(text: str, documents: list[Document]) -> dict[str, list[Document]]:
    """By the name as it was typed. A name without its folders may fit several documents."""
    found: dict[str, list[Document]] = {}
    for document in documents:
        for name in (document.name, PurePosixPath(document.name).name):
            if name.casefold() in text.casefold() and (
                typed := re.search(rf"(?i)(?<![\w/-]){re.escape(name)}(?![a-z\d])", text)
            ):
                found.setdefault(typed[0], []).append(document)
                break
    return {name: each for name, each in found.items() if not any(name in other for other in found.keys() - {name})}


def by_document(question: Question, candidates: list[Candidate], library: LibraryView) -> list[Candidate]:
    """Lowers the passages of a document that never uses the words by which the question names another."""
    passages = {each["passage"]["document_id"] or 0: each["passage"] for each in candidates}
    names = {term for each in passages.values() for term in terms(document_of(each))}
    for text in (question.text, *reversed(question.earlier)):
        users = [library.documents_using(term, list(passages)) for term in query_terms(text) if term in names]
        if named := set().union(*(each for each in users if len(each) < len(passages))):
            for candidate in candidates:
                lower(candidate, OTHER_DOCUMENT * (candidate["passage"]["document_id"] not in named))
            break
    return sorted(candidates, key=lambda each: -each["fused"])
