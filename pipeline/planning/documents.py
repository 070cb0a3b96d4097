"""Which document a request for a summary means."""

import re
from pathlib import PurePosixPath

from pipeline.language.terms import STOP_WORDS, terms
from pipeline.library.records import Document
from pipeline.planning.last_turn import LastTurn
from pipeline.scripts import is_korean
from pipeline.search.files import files_named, has_file_name

_CHOICE = re.compile(r"(?m)^\d+\. (.+)$")


def documents_meant(query: str, last: LastTurn) -> list[Document]:
    """The one that is named, else the one last cited, else those it may be. None if a named file is not there."""
    documents = last.library.documents(last.scope)
    if (named := documents_named(query, documents)) or has_file_name(query):
        return named
    cited = {each["source"] for each in last.citations()[:1]}
    return [each for each in documents if each.name in cited] or documents


def documents_named(query: str, documents: list[Document]) -> list[Document]:
    """By file name, or else by the most words of a name or title."""
    if has_file_name(query):
        return [each for named in files_named(query, documents).values() for each in named]
    asked = set(terms(query)) - STOP_WORDS

    def fit(document: Document) -> tuple[int, int]:
        name = set(terms(str(PurePosixPath(document.name).with_suffix(""))))
        return len(asked & {*name, *terms(document.title)}), name <= asked

    best = max(map(fit, documents), default=(0, 0))
    return [each for each in documents if best[0] and fit(each) == best]


def without_its_name(query: str, documents: list[Document]) -> str:
    """With "file" in place of a document's name or title, as it is said: "the annual report". Else ""."""
    for document in documents_named(query, documents)[:1]:
        for name in (document.title, PurePosixPath(document.name).stem):
            words = re.findall(r"[^\W_]+", name)
            if words and (said := re.search(r"[\W_]*".join(words), query, re.IGNORECASE)):
                return query.replace(said[0], "파일" if is_korean(query) else "file")
    return ""


def documents_offered(last: LastTurn) -> list[Document]:
    """Those that the last reply listed, in its order."""
    names = _CHOICE.findall(last.reply["content"])
    by_name = {each.name: each for each in last.library.documents(last.scope)} if names else {}
    return [by_name[name] for name in names if name in by_name]
