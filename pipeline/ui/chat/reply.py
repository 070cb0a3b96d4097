"""A reply's plain text as HTML: its headings, its most direct sentences, and numbers that open its citations."""

import re
from collections.abc import Iterator

from pipeline.answers.layout import name_of, shown
from pipeline.chats.records import Turn
from pipeline.language.citation_marks import replace_citations
from pipeline.language.passages import heading_of
from pipeline.records import PATH_SEPARATOR
from pipeline.ui import text
from pipeline.ui.formatting import formatted


def reply_html(turn: Turn) -> str:
    def marker(number: int) -> str:
        if not 1 <= number <= len(turn.citations):  # a footnote of the quoted text's own
            return f"[{number}]"
        return f'<span class="marker" data-opens="source_{turn.id}_{number}">[{number}]</span>'

    if readings := turn.computed.get("readings"):  # the page has a card for each
        lines = (line for line in turn.response.split("\n") if not any(each["reading"] in line for each in readings))
        return text.html("\n".join(lines))
    if turn.citations and not any("direct" in each for each in turn.citations):  # a quotation keeps its own look
        return formatted(turn.response, lambda said: replace_citations(text.html(said), marker))
    pieces, at = [], 0
    for start, end, element in sorted(_emphases(turn)):
        if start >= at:
            before, within = text.html(turn.response[at:start]), text.html(turn.response[start:end])
            pieces.append(f"{before}<{element}>{within}</{element}>")
            at = end
    return replace_citations("".join([*pieces, text.html(turn.response[at:])]), marker)


def _emphases(turn: Turn) -> Iterator[tuple[int, int, str]]:
    for citation in turn.citations:
        direct, passage = shown(citation.get("direct", "")), citation["passage"]
        name, heading = (re.escape(shown(each)) for each in (name_of(passage), heading_of(passage)))
        quote = shown(citation["quote"])
        is_all = direct == quote and all("direct" in each for each in turn.citations)
        if direct and not is_all and (start := turn.response.find(direct, max(turn.response.find(quote), 0))) >= 0:
            yield start, start + len(direct), "mark"
        for line in re.finditer(rf"(?m)^(?=.)(?:{name}|(?:{name}{PATH_SEPARATOR})?{heading})$", turn.response):
            yield line.start(), line.end(), "b"
