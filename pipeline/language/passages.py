"""A passage as the models read it: whose it is, and its sentences."""

import re
from functools import lru_cache
from pathlib import PurePosixPath

from pipeline.language.sentences import Span, sentence_spans
from pipeline.records import PATH_SEPARATOR, Citation, Passage

_LONGEST_NAME = 80
_NEAREST_HEADINGS = 3
_REPEATED = 5  # words of a file name that its title has too
_CELL = re.compile(r"(?s)(.+?)(?: \| |\Z)")


def context_of(source: str, title: str, heading: str, text: str = "") -> str:
    """The file name, title and headings that a text leans on, each once, and none that the text opens with."""
    kept: list[str] = []
    for each in (_name_beside(source, title), title, *heading.split(PATH_SEPARATOR)[-_NEAREST_HEADINGS:]):
        each = each.strip()[:_LONGEST_NAME]
        if each and not text.startswith(each):
            kept = [other for other in kept if other.casefold() != each.casefold()] + [each]
    return PATH_SEPARATOR.join(kept)


@lru_cache(maxsize=16)  # a long table asks once for each row
def _name_beside(source: str, title: str) -> str:
    """The file name as words. Where it repeats a long title, only those that the title lacks, to save time."""
    name = "" if "://" in source else re.sub(r"[\s_/-]+", " ", source.removesuffix(PurePosixPath(source).suffix))
    name = name[-_LONGEST_NAME:]
    words, told = name.split(), set(re.findall(r"\w+", title[:_LONGEST_NAME].casefold()))
    rest = [word for word in words if word.casefold() not in told]
    return " ".join(rest) if len(words) - len(rest) >= _REPEATED else name


def pieces_of(text: str, *, is_row: bool) -> list[Span]:
    """The sentences of prose, or the cells of a row."""
    return [cell.span(1) for cell in _CELL.finditer(text)] if is_row else sentence_spans(text)


def spans_of(passage: Passage) -> list[Span]:
    return pieces_of(passage["text"], is_row=passage["row"] is not None)


def sentences_of(passage: Passage) -> list[str]:
    return [passage["text"][start:end] for start, end in spans_of(passage)]


def context_for(passage: Passage) -> str:
    return context_of(passage["source"], passage["title"], passage["heading"], passage["text"])


def section_of(passage: Passage) -> tuple[str, str]:
    return passage["source"], passage["heading"]


def in_context(passage: Passage) -> str:
    return f"{context_for(passage)}: {passage['text']}"


def cite(passage: Passage, quote: str | None = None) -> Citation:
    """Without a quote, the whole passage."""
    return Citation(
        source=passage["source"], location=passage["location"], quote=quote or passage["text"], passage=passage
    )
