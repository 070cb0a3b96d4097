"""Documents that a question names by their file names."""

import re
from pathlib import PurePosixPath

from pipeline.library.records import Document
from pipeline.library.view import LibraryView
from pipeline.records import Scope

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
