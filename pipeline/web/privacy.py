"""Decides whether a query may go to a search provider without the user seeing it first."""

import re
import unicodedata
from collections.abc import Sequence

from pipeline.notes import Note, note
from pipeline.web.identifiers import find_identifier
from pipeline.web.own_affairs import find_own_affair

_WORD = re.compile(r"[^\W_]+")
_PARTICLE = re.compile(r"(?:에서|에게|으로|[은는이가을를의에와과도로])\Z")
_IDENTIFIERS = {
    "email": note("The query holds an e-mail address."),
    "key": note("The query holds what looks like a key or password."),
    "number": note("The query holds a long number that could identify someone."),
}


def reason_to_ask(query: str, typed: Sequence[str]) -> Note | None:
    """A sentence for the user, or None if the query may go. `typed` is the user's own messages in this chat.

    The sentence never repeats an identifier, since it is stored and exported with the trace.
    """
    query = _normalised(query)
    if kind := find_identifier(query):
        return _IDENTIFIERS[kind]
    messages = [_normalised(message) for message in typed]
    if _words(query) - _words(" ".join(messages)):
        return note("The query holds words that you did not type, which may come from your documents.")
    if phrase := find_own_affair(query) or _borrowed_affair(query, messages):
        return note("The question seems to be about your own affairs or files (“{phrase}”).", phrase=phrase)
    return None


def _normalised(text: str) -> str:
    """Without the full-width forms, curly apostrophes and invisible characters that pasted text brings."""
    text = unicodedata.normalize("NFKC", text).replace("’", "'")
    return " ".join("".join(each for each in text if unicodedata.category(each) != "Cf").split())


def _borrowed_affair(query: str, messages: Sequence[str]) -> str | None:
    """A resolved follow-up may drop the "my" of a message and keep the rest, which is no less private for that."""
    affairs = {message: find_own_affair(message) for message in messages}
    borrowed = _words(query) - _words(" ".join(message for message in messages if not affairs[message]))
    return next((affairs[message] for message in messages if borrowed & _words(message)), None)


def _words(text: str) -> set[str]:
    """A follow-up may carry a typed word over with "'s" or another Korean particle, which gives nothing away."""
    words = _WORD.findall(re.sub(r"'s\b", "", text.casefold()))
    return {_PARTICLE.sub("", _PARTICLE.sub("", word)) or word for word in words}
