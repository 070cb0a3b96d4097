"""A passage as the models read it: whose it is, and its sentences."""

import re
from functools import lru_cache
from pathlib import PurePosixPath

from pipeline.language.sentences import Span, sentence_spans
from pipeline.records import PATH_SEPARATOR, Citation, Passage

_LONGEST_NAME = 80
_NEAREST_HEADINGS = 3
_REPEATED = 5  # words of a file name that its title has too
_ADDRESS = re.compile(r" \((https?://[^\s/]+)\S*\)")
_CELL = re.compile(r"(?s)(.+?)(?: \| |\Z)")


def context_of(source: str, title: str, heading: str, text: str = "", subject: str = "", lead_in: str = "") -> str:
    """What a text leans on: its document, headings and lead-in, each once, and none that the text opens with."""
    kept: list[str] = []
    names = (*_document_named(source, title, subject), *heading.split(PATH_SEPARATOR)[-_NEAREST_HEADINGS:])
    for each in (*(name.strip()[:_LONGEST_NAME] for name in names), lead_in):
        if each and not text.startswith(each):
            kept = [other for other in kept if other.casefold() != each.casefold()] + [each]
    return PATH_SEPARATOR.join(kept)


@lru_cache(maxsize=16)  # a long table asks once for each row
def _document_named(source: str, title: str, subject: str) -> tuple[str, str, str]:
    """Its subject, file name and title. To save time, the first two leave out what would only repeat the rest."""
    name = "" if "://" in source else re.sub(r"[\s_/-]+", " ", source.removesuffix(PurePosixPath(source).suffix))
    name = name[-_LONGEST_NAME:]
    words, told = name.split(), set(re.findall(r"\w+", title[:_LONGEST_NAME].casefold()))
    rest = [word for word in words if word.casefold() not in told]
    untold = " ".join(word for word in subject.split() if word not in f"{name} {title[:_LONGEST_NAME]}".casefold())
    return untold, " ".join(rest) if len(words) - len(rest) >= _REPEATED else name, title


def pieces_of(text: str, *, is_row: bool) -> list[Span]:
    """The sentences of prose, or the cells of a row."""
    return [cell.span(1) for cell in _CELL.finditer(text)] if is_row else sentence_spans(text)


def spans_of(passage: Passage) -> list[Span]:
    return pieces_of(passage["text"], is_row=passage["row"] is not None)


def sentences_of(passage: Passage) -> list[str]:
    return [passage["text"][start:end] for start, end in spans_of(passage)]


def without_addresses(text: str, *, keep_hosts: bool = False) -> str:
    """For the models. The readers put a link's address after its words, where it would drown them."""
    return _ADDRESS.sub(r" (\1)" if keep_hosts else " (link)", text) if "://" in text else text


def context_for(passage: Passage) -> str:
    """The judge cannot tell that 2025-12-11 is "11 December", so it is given the question's words for the date."""
    leans_on = passage.get("subject", ""), passage.get("lead_in", "")
    context = context_of(passage["source"], passage["title"], passage["heading"], passage["text"], *leans_on)
    return PATH_SEPARATOR.join(filter(None, (passage.get("dated_as"), context)))


def document_of(passage: Passage) -> str:
    """The words that say which document it is from."""
    return " ".join(_document_named(passage["source"], passage["title"], passage.get("subject", "")))


def path_of(passage: Passage) -> list[str]:
    """Its headings, outermost first."""
    return passage["heading"].split(PATH_SEPARATOR) if passage["heading"] else []


def heading_of(passage: Passage) -> str:
    """The nearest."""
    return passage["heading"].rpartition(PATH_SEPARATOR)[2]


def is_title(sentence: str, passage: Passage) -> bool:
    """One of the passage's headings, or an FAQ's question."""
    return sentence.endswith(("?", "？")) or sentence in path_of(passage)


def is_lead_in(sentence: str) -> bool:
    return sentence.endswith((":", "："))


def announces(sentence: str, passage: Passage) -> bool:
    """It is no answer without what follows it."""
    return is_lead_in(sentence) or is_title(sentence, passage)


def section_of(passage: Passage) -> tuple[str, str]:
    return passage["source"], passage["heading"]


def in_context(passage: Passage) -> str:
    return f"{context_for(passage)}: {passage['text']}"


def cite(passage: Passage, quote: str | None = None) -> Citation:
    """Without a quote, the whole passage."""
    return Citation(
        source=passage["source"], location=passage["location"], quote=quote or passage["text"], passage=passage
    )
