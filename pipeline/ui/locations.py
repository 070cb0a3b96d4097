"""A passage's location in the visitor's language. It is stored in English, as in "Sales, row 7"."""

import re

from pipeline.chats import formatting
from pipeline.notes import Language, note, say
from pipeline.records import Passage
from pipeline.ui import language as visitor

_NUMBERED = re.compile(r"(?:^|(?<=, ))([a-z]+) (\d+(?:-\d+)?)(?=, |$)")
_SNIPPET = note("search snippet")
_KEYS = {
    each["key"]
    for each in (
        note("page {which}"),
        note("pages {which}"),
        note("slide {which}"),
        note("row {which}"),
        note("table {which}"),
        note("paragraph {which}"),
        note("paragraphs {which}"),
        note("line {which}"),
        note("lines {which}"),
        note("cell {which}"),
        note("message {which}"),
    )
}


def place(passage: Passage) -> str:
    return formatting.place({**passage, "location": located(passage["location"])})


def located(location: str, language: Language | None = None) -> str:
    language = language or visitor.current()
    if location == _SNIPPET["key"]:
        return say(_SNIPPET, language)

    def reworded(found: re.Match[str]) -> str:
        key = f"{found[1]} {{which}}"
        return say({"key": key, "values": {"which": found[2]}}, language) if key in _KEYS else found[0]

    return _NUMBERED.sub(reworded, location)
