"""Quotations as a reply: under their headings, with their line breaks, each followed by its citation's number."""

from collections.abc import Sequence

from pipeline.language.citation_marks import replace_citations, replace_marks
from pipeline.records import PATH_SEPARATOR, Answer, Citation, Passage

BULLET = "• "

Paragraph = str | Sequence[Citation]


def laid_out(*paragraphs: Paragraph) -> Answer:
    """A paragraph is our own words, or quotations."""
    citations: list[Citation] = []
    texts = []
    for paragraph in filter(None, paragraphs):
        if isinstance(paragraph, str):
            texts.append(paragraph)
        else:
            texts.append(_quoted(paragraph, first=len(citations) + 1))
            citations += paragraph
    return Answer(response="\n\n".join(texts), citations=citations)


def followed_by(first: Answer, second: Answer) -> Answer:
    renumbered = replace_citations(second["response"], lambda number: f"[{number + len(first['citations'])}]")
    return Answer(response=f"{first['response']}\n\n{renumbered}", citations=first["citations"] + second["citations"])


def shown(quote: str) -> str:
    """A source's own footnote marks would pass for citations."""
    return replace_marks(quote, lambda footnote: f"({footnote})").replace("\n\n", "\n")


def heading_of(passage: Passage) -> str:
    return passage["heading"].rpartition(PATH_SEPARATOR)[2]


def _quoted(citations: Sequence[Citation], first: int) -> str:
    text, last = "", None
    for number, citation in enumerate(citations, first):
        passage, quote = citation["passage"], citation["quote"]
        place = passage["source"], passage["heading"]
        if last is None or place != (last["source"], last["heading"]):
            heading = heading_of(passage)
            text += "\n\n" * bool(last) + (f"{shown(heading)}\n" if heading and not quote.startswith(heading) else "")
        else:
            text += "\n" if last["id"] != passage["id"] else " · " if passage["row"] else " … "
        bullet = BULLET * (f"{BULLET}{quote}" in passage["text"])
        text, last = f"{text}{bullet}{shown(quote)} [{number}]", passage
    return text
