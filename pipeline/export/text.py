"""An answer with its sources, to paste into a mail."""

from collections.abc import Callable

from pipeline.chats.records import Turn
from pipeline.notes import language_of, note, say
from pipeline.records import Citation

Located = Callable[[str], str]  # puts a location, such as "page 3", into the reader's language

SOURCES = note("Sources")


def with_sources(turn: Turn, located: Located = str) -> str:
    lines = []
    for number, citation in enumerate(turn.citations, 1):
        quote = quote_of(citation, turn.response)
        lines.append(f"[{number}] {place_of(citation, located)}" + (quote and f": “{quote}”"))
    if not lines:
        return turn.response
    return "\n".join([turn.response, "", f"{say(SOURCES, language_of(turn.query))}:", *lines])


def quote_of(citation: Citation, response: str) -> str:
    """On one line. Empty if the response has just quoted it."""
    quote = " ".join(citation["quote"].split())
    return "" if quote in " ".join(response.split()) else quote


def place_of(citation: Citation, located: Located) -> str:
    return ", ".join(filter(None, (citation["source"], located(citation["location"]), citation["passage"].get("url"))))
