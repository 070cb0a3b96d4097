"""Quotations as a reply: under their headings, with their line breaks, each followed by its citation's number."""

from collections.abc import Sequence

from pipeline.language.citation_marks import replace_citations, replace_marks
from pipeline.language.passages import heading_of
from pipeline.records import PATH_SEPARATOR, Answer, Citation, Passage

BULLET = "• "

Paragraph = str | Sequence[Citation]


def laid_out(*paragraphs: Paragraph, named: bool = False) -> Answer:
    """A paragraph is our own words, or quotations. Their documents are named if there are several, or with `named`."""
    named |= len({each["source"] for one in paragraphs if not isinstance(one, str) for each in one}) > 1
    citations: list[Citation] = []
    texts = []
    for paragraph in filter(None, paragraphs):
        if isinstance(paragraph, str):
            texts.append(paragraph)
        else:
            texts.append(_quoted(paragraph, len(citations) + 1, named))
            citations += paragraph
    return Answer(response="\n\n".join(texts), citations=citations)


def followed_by(first: Answer, second: Answer) -> Answer:
    renumbered = replace_citations(second["response"], lambda number: f"[{number + len(first['citations'])}]")
    return Answer(response=f"{first['response']}\n\n{renumbered}", citations=first["citations"] + second["citations"])


def shown(quote: str) -> str:
    """A source's own footnote marks would pass for citations."""
    return replace_marks(quote, lambda footnote: f"({footnote})").replace("\n\n", "\n")


def name_of(passage: Passage) -> str:
    """Its document's, with any stated date that the name does not give."""
    name = passage["title"] or passage["source"] if passage["origin"] == "web" else passage["source"]
    day = (passage["date"] or "")[:10] if passage.get("is_dated") else ""
    return f"{name} ({day})" if day not in name else name


def _quoted(citations: Sequence[Citation], first: int, named: bool) -> str:
    text, last = "", None
    for number, citation in enumerate(citations, first):
        passage, quote = citation["passage"], citation["quote"]
        place = passage["source"], passage["heading"]
        if last is None or place != (last["source"], last["heading"]):
            heading = "" if quote.startswith(heading_of(passage)) else heading_of(passage)
            name = name_of(passage) if named and (last is None or last["source"] != passage["source"]) else ""
            label = shown(PATH_SEPARATOR.join(filter(None, (name, heading))))
            text += "\n\n" * bool(last) + (f"{label}\n" if label else "")
        elif last["id"] + 1 == passage["id"] and passage.get("gap") == " " and passage["text"].startswith(quote):
            text += " "
        else:
            text += "\n" if last["id"] != passage["id"] else " · " if passage["row"] else " … "
        bullet = BULLET * (f"{BULLET}{quote}" in passage["text"])
        text, last = f"{text}{bullet}{shown(quote)} [{number}]", passage
    return text
